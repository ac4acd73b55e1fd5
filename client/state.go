package client

import (
	"cmp"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/clock"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/statesync"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// stateFollower keeps a client in step with a sector that sends state.
type stateFollower struct {
	*Client
	replica  *statesync.Replica
	wished   wire.Wish // as the server has it
	fastLink bool
}

func newStateFollower(c *Client) (follower, error) {
	replica, err := statesync.NewReplica(c.stage, c.offer, uint16(c.player), c.session.outbox, &c.choices)
	if err != nil {
		return nil, err
	}
	f := &stateFollower{Client: c, replica: replica}
	return f, f.sendWish()
}

func (f *stateFollower) started() bool                   { return f.replica.Started() }
func (f *stateFollower) fill(r *wire.Report)             { f.replica.Fill(r) }
func (f *stateFollower) open() physics.Tick              { return 0 }
func (f *stateFollower) guess(input sim.Entry)           { f.replica.Guess(input) }
func (f *stateFollower) overrides(sim.Seat, string) bool { return false }

func (f *stateFollower) receive(now time.Duration, payload []byte) error {
	return f.replica.Receive(now, payload)
}

func (f *stateFollower) handle(message wire.Message) (bool, error) {
	switch m := message.(type) {
	case *wire.Charge:
		f.replica.Take(m)
	case *wire.Facts:
		for _, a := range m.Events {
			if part, ok := f.rules.Part(int(a.Part), sim.EventType); ok {
				f.announcer.Final(sim.Event{Tick: a.Tick, Part: part, Data: a.Data})
			}
		}
		if err := f.replica.Learn(m); err != nil {
			return true, fmt.Errorf("the server sent too much: %w", err)
		}
	default:
		return false, nil
	}
	return true, nil
}

func (f *stateFollower) advance(now time.Duration, times clock.Times) {
	f.fail(f.sendWish())
	f.stats.Confirmed = f.replica.Complete()
	if f.match = f.replica.Match(); f.match == nil {
		return
	}
	present, rerun := f.replica.Advance(times, &f.picture)
	f.picture.present(f.match.World(), f.replica, now, present, times)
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
	f.fastLink = f.offer.Mode == wire.Authoritative && f.session.outbox.Clock.RoundTrip() < limit

	wish := f.wish
	wish.Detail = uint8(f.choices.Detail())
	switch {
	case f.config.Prediction == PredictNothing || f.fastLink || !f.choices.CanSimulate:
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

// SetRemote changes how other bodies are shown.
func (c *Client) SetRemote(remote Remote) error {
	err := (&Config{Remote: remote}).check()
	if err == nil {
		c.choices.Style = statesync.Style(cmp.Or(remote, Interpolate))
	}
	return err
}

// SetRemoteFor changes how one body is shown. Zero returns it to the default.
func (c *Client) SetRemoteFor(body physics.BodyID, remote Remote) error {
	if err := (&Config{Remote: remote}).check(); err != nil {
		return err
	}
	if c.choices.Styles == nil {
		c.choices.Styles = map[physics.BodyID]statesync.Style{}
	}
	if c.choices.Styles[body] = statesync.Style(remote); remote == 0 {
		delete(c.choices.Styles, body)
	}
	return nil
}

// SetPrediction changes which bodies the client runs ahead of the server.
func (c *Client) SetPrediction(prediction Prediction) error {
	err := (&Config{Prediction: prediction}).check()
	if err == nil {
		c.config.Prediction = prediction
	}
	return err
}

// SetViewpoint moves a spectator's region of interest.
func (c *Client) SetViewpoint(at vec.Vec3) error {
	if !(at.Len() <= limits.MaxCoordinate) {
		return fmt.Errorf("cannot look at %v: it is outside the world", at)
	}
	c.wish.Looks, c.wish.At = true, at
	return nil
}

// Simulates reports whether the client's own physics moves a body: any in
// rollback mode, and otherwise one that it predicts, owns or shows by [Simulate].
func (c *Client) Simulates(body physics.BodyID) bool {
	remote := c.picture.remote
	return c.match != nil && (remote == nil || remote.StyleOf(body) == statesync.Simulate)
}

// Reported returns a body's pose as the server last sent it. A sector in rollback mode sends none.
func (c *Client) Reported(body physics.BodyID) (vec.Pose, bool) {
	if c.picture.remote == nil {
		return vec.Pose{}, false
	}
	return c.picture.remote.Reported(body)
}
