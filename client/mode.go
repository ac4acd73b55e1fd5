package client

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/rollback"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// startMode makes the client half of the sector's mode, once the server has admitted the client.
func (c *Client) startMode(now, sectorTime time.Duration) error {
	conn, host := &c.conn, modeHost{c}
	config := mode.ClientConfig{
		Offer: c.offer, Rules: c.rules, Stage: c.stage, Player: uint16(c.player),
		Repeats: c.config.Repeats, NoClockLead: c.config.NoClockLead || c.offer.NoClockLead && !c.config.ClockLead,
		Nearby: conn.joinedNearby, JoinedAt: conn.joinedAt, WelcomedAt: now, SectorTime: sectorTime,
		Host: host, Observer: &c.render, Events: &c.gameEvents, Stats: &c.modeStats, Stopwatch: c.config.Stopwatch,
	}
	if c.offer.Mode == wire.Rollback {
		conn.netcode = rollback.NewClient(config, rollback.ClientOptions{Full: c.config.FullRollback, Stopwatch: c.config.Stopwatch, Listener: host})
	} else {
		netcode, err := statesync.NewClient(config, &c.settings)
		if err != nil {
			return err
		}
		conn.netcode = netcode
		conn.replica = netcode.Replica
	}
	conn.outbox = conn.netcode.Outbox()
	return nil
}

// modeHost is a client as a [mode.ClientHost] and a [rollback.Listener]. It keeps their methods out of the public API.
type modeHost struct{ c *Client }

func (h modeHost) Queue(m wire.Message) error { return h.c.queue(m) }

func (h modeHost) SetMatch(m *match.Match) { h.c.match = m }

func (h modeHost) Render(now, sectorTime time.Duration, times clock.Times) {
	h.c.render.update(h.c.match.World(), h.c.conn.replica, now, sectorTime, times)
}

func (h modeHost) Desynced(tick physics.Tick) { h.c.emit(Event{Kind: Desynced, Tick: tick}) }

func (h modeHost) Diagnosed(tick physics.Tick, text string) {
	h.c.emit(Event{Kind: Diagnosed, Tick: tick, Value: text})
}

func (h modeHost) Slowed(tick physics.Tick, delay time.Duration) {
	h.c.emit(Event{Kind: Slowed, Tick: tick, Value: delay})
}

func (h modeHost) Skipping(tick physics.Tick, behind time.Duration) {
	h.c.emit(Event{Kind: Skipping, Tick: tick, Value: behind})
}
