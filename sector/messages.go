package sector

import (
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
)

// handle acts on a client's reliable message. An error refuses the client.
func (ses *session) handle(now time.Duration, message wire.Message) error {
	greeted, joined := ses.sector != nil, ses.player != nil
	switch m := message.(type) {
	case *wire.Hello:
		if !greeted {
			return ses.hello(m)
		}
	case *wire.SceneRequest:
		if greeted && !ses.sentScene {
			ses.sentScene = true
			return ses.conn.Queue(wire.Marshal(&wire.Scene{Data: ses.sector.scene}))
		}
	case *wire.Join:
		if greeted && !joined {
			return ses.join(now, m)
		}
	case *wire.Desync:
		if joined {
			ses.desync(m)
			return nil
		}
	case *wire.Custom:
		if joined {
			return ses.custom(now, m)
		}
	}
	return fmt.Errorf("the client sent a %T out of turn", message)
}

func (ses *session) hello(m *wire.Hello) error {
	if m.Simulation != physics.SimulationVersion {
		return fmt.Errorf("the server runs simulation version %d and the client version %d; both need the same release",
			physics.SimulationVersion, m.Simulation)
	}
	sector, ok := ses.server.Sector(m.Sector)
	if !ok {
		var names []string
		for _, s := range ses.server.sectors {
			names = append(names, s.Name())
		}
		return fmt.Errorf("the server has no sector %q; it has %q", m.Sector, names)
	}
	ses.sector = sector
	ses.queue(&sector.offer)
	return nil
}

func (ses *session) join(now time.Duration, m *wire.Join) error {
	s := ses.sector
	if m.SceneHash != s.offer.SceneHash {
		return nil
	}
	at := s.time(now)
	p, err := s.admit(m)
	if err != nil {
		return err
	}
	p.session, ses.player = ses, p
	ses.light, ses.downlink = m.Light, rollback.NewDownlink(s.leader, &p.intake, at)
	ses.queue(&wire.Welcome{Player: uint16(p.ID), Token: p.token, Time: at})
	return nil
}

func (ses *session) desync(m *wire.Desync) {
	if ses.downlink.Streaming() {
		ses.server.stats.Desyncs++
		ses.sector.emit(Event{Kind: Desynced, Player: ses.player.Player, Tick: m.Tick})
		ses.downlink.Stop()
	}
}

func (ses *session) custom(now time.Duration, m *wire.Custom) error {
	if !ses.messages.Take(now, wire.MessageLimit.Bunched(wire.Timeout)) {
		return errors.New("the client sent messages faster than the limit")
	}
	value, part, err := m.Value(ses.sector.rules())
	if err != nil {
		return err
	}
	if !part.FromPlayers {
		return fmt.Errorf("only the server may send the message %q", part.Name)
	}
	from := ses.player.Player
	ses.sector.emit(Event{Kind: Message, Player: from, Name: part.Name, Value: value})
	if part.Relayed {
		m.From, m.Name = uint16(from.ID), from.Name
		ses.sector.deliver(Everyone, m)
	}
	return nil
}
