package client

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// stateFollower keeps a client in step with a sector that sends state.
type stateFollower struct {
	*Client
	replica  *statesync.Replica
	wished   wire.Subscription // as the server has it
	fastLink bool
}

func newStateFollower(c *Client) (follower, error) {
	replica, err := statesync.NewReplica(c.stage, c.offer, uint16(c.player), c.conn.outbox, &c.settings)
	if err != nil {
		return nil, err
	}
	f := &stateFollower{Client: c, replica: replica}
	return f, f.sendWish()
}

func (f *stateFollower) started() bool                           { return f.replica.Started() }
func (f *stateFollower) fill(r *wire.Report)                     { f.replica.Fill(r) }
func (f *stateFollower) open() physics.Tick                      { return 0 }
func (f *stateFollower) guess(input match.Entry)                 { f.replica.PredictInput(input) }
func (f *stateFollower) overrides(match.Controller, string) bool { return false }

func (f *stateFollower) receive(now time.Duration, payload []byte) error {
	return f.replica.Receive(now, payload)
}

func (f *stateFollower) handle(message wire.Message) (bool, error) {
	switch m := message.(type) {
	case *wire.Assignment:
		f.replica.ReceiveAssignment(m)
	case *wire.ReliableUpdate:
		for _, a := range m.Events {
			if part, ok := f.rules.Part(int(a.Part), match.EventType); ok {
				f.announcer.Final(match.Event{Tick: a.Tick, Part: part, Data: a.Data})
			}
		}
		if err := f.replica.ReceiveReliable(m); err != nil {
			return true, fmt.Errorf("the server sent too much: %w", err)
		}
	default:
		return false, nil
	}
	return true, nil
}

func (f *stateFollower) advance(now time.Duration, times clock.Times) {
	f.fail(f.sendWish())
	f.stats.Confirmed, f.stats.Updated = f.replica.Complete(), f.replica.Updated()
	f.match = f.replica.Match()
	if f.match == nil {
		return
	}
	present, rerun := f.replica.Advance(times, &f.render)
	f.render.update(f.match.World(), f.replica, now, present, times)
	f.stats.rolledBack(rerun)
	f.stats.Corrections += f.replica.Corrections
	f.replica.Corrections = 0
}

// sendWish tells the server what the client's settings now call for.
func (f *stateFollower) sendWish() error {
	limit := f.config.PredictAbove
	if !f.fastLink { // the link must be clearly fast, so that prediction does not flicker
		limit -= limit / 5
	}
	f.fastLink = f.offer.Mode == wire.Authoritative && f.conn.outbox.Clock.RoundTrip() < limit

	wish := f.subscription
	wish.Detail = uint8(f.settings.Detail())
	switch {
	case f.config.Prediction == PredictNothing || f.fastLink || !f.settings.CanSimulate:
	case f.config.Prediction == PredictTouched:
		wish.Prediction = wire.PredictTouched
	default:
		wish.Prediction = wire.PredictOwn
	}
	if wish == f.wished {
		return nil
	}
	f.wished = wish
	return f.queue(&wish)
}
