package sector

import (
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// handle acts on a client's reliable message. An error refuses the client.
func (ses *session) handle(now time.Duration, message wire.Message) error {
	greeted, joined := ses.sector != nil, ses.downlink != nil
	switch m := message.(type) {
	case *wire.Hello:
		if !greeted {
			return ses.hello(m)
		}
	case *wire.SceneRequest:
		if greeted && ses.upload.file == nil {
			if err := ses.checkAdmitted(); err != nil {
				return err
			}
			return ses.uploadScene(m.From)
		}
	case *wire.ArtRequest:
		if !greeted && ses.upload.file == nil {
			return ses.uploadArt(m.Name)
		}
	case *wire.Join:
		if greeted && !joined {
			return ses.join(now, m)
		}
	case *wire.Custom:
		if ses.player != nil {
			return ses.custom(now, m)
		}
	case *wire.Diagnosis:
		if joined {
			ses.conclude(m)
			return nil
		}
	case *wire.Identify, *wire.Request, *wire.Watch:
		return ses.consult(now, message)
	default:
		if joined && ses.downlink.Handle(message) {
			if desync, ok := message.(*wire.Desync); ok {
				ses.desync(now, desync)
			}
			return nil
		}
	}
	return fmt.Errorf("the client sent a %T out of turn", message)
}

func (ses *session) hello(m *wire.Hello) error {
	if m.Simulation != physics.SimulationVersion {
		return fmt.Errorf("the server runs simulation version %d and the client version %d; both need the same release",
			physics.SimulationVersion, m.Simulation)
	}
	ses.tellPeers()
	return ses.enter(m.Sector)
}

func (ses *session) join(now time.Duration, m *wire.Join) error {
	s := ses.sector
	if err := ses.checkAdmitted(); err != nil || m.SceneHash != s.offer.SceneHash {
		return err
	}
	at := s.time(now)
	welcome := wire.Welcome{Art: s.art.Index(), Time: at, StartTick: s.startTick}
	var sender *mode.InputSource
	if m.Spectate {
		if len(s.spectators) >= s.maxSpectators {
			return fmt.Errorf("sector %q has room for %d spectators", s.Name(), s.maxSpectators)
		}
		s.spectators = append(s.spectators, ses)
	} else if to, _ := s.roster.Locate(handoff.KeyOf(m.Token)); m.Resume && to != "" {
		ses.follow(handoff.KeyOf(m.Token))
		return nil
	} else {
		p, err := s.admit(m, ses.identity.Name)
		if err != nil {
			return err
		}
		p.session, ses.player, sender = ses, p, &p.sender
		p.stays = m.NoPortals
		welcome.Player, welcome.Token = uint16(p.ID), p.token
	}
	ses.light, ses.inbox = m.Light, mode.NewInbox(s.netcode, s.rate, sender, &ses.server.inputs)
	ses.downlink = s.netcode.Connect(at, mode.Connection{Peer: ses, Inbox: ses.inbox, Player: welcome.Player, Light: m.Light})
	ses.reviewViewpoint(now)
	ses.Queue(&welcome)
	if p := ses.player; p != nil && p.barred != "" {
		ses.Queue(&wire.PortalRefusal{Reason: p.barred})
		p.barred = ""
	}
	return nil
}

func (ses *session) custom(now time.Duration, m *wire.Custom) error {
	if !ses.messages.Take(now, wire.MessageLimit.WithJitter(wire.Timeout)) {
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
