package client

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/rollback"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// maxCatchUp is the most new time that one Advance simulates, so that a client
// which is far behind still draws frames and answers the server.
const maxCatchUp = 500 * time.Millisecond

// rollbackFollower keeps a client in step with a sector that sends only entries.
type rollbackFollower struct {
	*Client
	timing   rollback.Timing
	stream   *rollback.Stream
	timeline *rollback.ClientTimeline // nil until a keyframe comes, and for a light client

	governor rollback.LoadGovernor
	skipping bool // a Skip has gone, and no keyframe has come since

	suspicion *rollback.DesyncHistory // from a desync until the server's evidence or keyframe

	following bool         // a keyframe has come
	corrected bool         // the server's news calls for running ticks again
	repairing bool         // a Desync has gone, and no keyframe has come since
	lastInput physics.Tick // of any own input, sent or seen
}

func newRollbackFollower(c *Client) *rollbackFollower {
	timing := rollback.NewTiming(c.offer.TickRate, c.offer.LateWindow)
	return &rollbackFollower{Client: c, timing: timing, stream: rollback.NewStream(timing, c.conn.outbox)}
}

func (f *rollbackFollower) started() bool       { return f.following }
func (f *rollbackFollower) fill(r *wire.Report) { f.stream.Fill(r) }

func (f *rollbackFollower) handle(message wire.Message) (bool, error) {
	switch m := message.(type) {
	case *wire.Keyframe:
		return true, f.load(m)
	case *wire.DesyncState:
		return true, f.examine(m)
	}
	return false, nil
}

// load takes a keyframe, at a join or for a repair.
func (f *rollbackFollower) load(k *wire.Keyframe) error {
	if !f.config.Light {
		timeline, err := rollback.NewClientTimeline(f.stage, f.timing, k, f.conn.outbox.Unacked(), f.config.FullRollback)
		if err != nil {
			return fmt.Errorf("the server sent a %w", err)
		}
		f.timeline, f.match, f.corrected = timeline, timeline.Match(), true
		f.announcer.Rewound(0)
	}
	if f.repairing {
		f.stats.Repairs++
	}
	f.stream.Start(k)
	f.following, f.repairing, f.skipping, f.suspicion = true, false, false, nil
	return nil
}

func (f *rollbackFollower) receive(now time.Duration, payload []byte) error {
	progress, err := f.stream.Receive(now, payload)
	if err != nil || f.timeline == nil {
		return err
	}
	for _, e := range progress.Entries {
		if e.Kind == match.Input && e.Player == uint16(f.player) {
			f.lastInput = max(f.lastInput, e.Tick)
		}
	}
	corrections, err := f.timeline.Apply(progress, f.conn.outbox.Unacked())
	f.stats.Corrections += corrections
	f.corrected = f.corrected || f.timeline.Stale() > 0
	return err
}

func (f *rollbackFollower) open() physics.Tick {
	if f.timeline == nil {
		return 0
	}
	return f.timeline.FirstOpenTick()
}

func (f *rollbackFollower) guess(input match.Entry) {
	if f.timeline != nil {
		f.timeline.InsertPredicted(input)
		f.lastInput = max(f.lastInput, input.Tick)
	}
}

// overrides waits until nothing is on its way. A difference then means that the
// server refused an input, or cleared it in an absence.
func (f *rollbackFollower) overrides(controller match.Controller, wanted string) bool {
	t := f.timeline
	return t != nil && controller.Input != wanted && t.Stale() == 0 && t.Tick() > f.lastInput && len(f.conn.outbox.Unacked()) == 0
}

// advance runs the match to the end of the tick that the present lies in. The
// picture is drawn inside that tick, so an input stamped with it shows at once.
func (f *rollbackFollower) advance(now time.Duration, times clock.Times) {
	t := f.timeline
	if t == nil {
		return
	}
	effort := rollback.AdvanceCost{RolledBack: t.Stale() > 0, Lag: times.Ahead - times.Arrived}
	times.Ahead -= f.governor.Delay()
	started, before, reached := f.stopwatch(), t.Work(), t.Tick()
	goal := min(f.rate.Ticks(times.Ahead), t.Horizon())
	target := max(min(goal, reached+f.rate.Ticks(maxCatchUp)), reached)
	if f.corrected {
		f.stats.rolledBack(t.Stale())
	}
	t.Rewind()
	f.announcer.Rewound(t.Tick())
	world := f.match.World()
	for t.Tick() < target {
		if t.Tick() >= reached && f.stopwatch()-started > maxWork {
			target = t.Tick() + 1
		}
		if t.Tick() == target-1 {
			f.render.BeforeLastStep(world)
		}
		f.announcer.Ran(t.Step().Events)
		f.render.AfterStep(world, f.corrected)
		work := t.Work()
		f.stats.Simulated, f.stats.Reused = f.stats.Simulated+work.Simulated-before.Simulated, f.stats.Reused+work.Reused-before.Reused
		before = work
	}
	f.corrected = false
	effort.Work, effort.Behind = f.stopwatch()-started, f.rate.Time(max(goal-target, 0))
	f.govern(now, effort)
	f.render.update(world, nil, now, times.Ahead, times)

	t.ConfirmAndCheck(f.checked)
	f.stats.Confirmed = t.Confirmed()
	f.announcer.Confirm(t.Confirmed())
}

// checked raises one alarm for a difference, however many hashes show it.
func (f *rollbackFollower) checked(check rollback.HashCheck) {
	if f.repairing {
		return
	}
	f.stats.HashChecks++
	f.stats.CheckedTick, f.stats.CheckedHash = check.Tick, check.Hash
	if !check.Agrees {
		f.stats.Desyncs++
		f.repairing = true
		f.emit(Event{Kind: Desynced, Tick: check.Tick})
		suspicion, alarm := f.timeline.CaptureDesync(check.Tick)
		f.suspicion = suspicion
		f.fail(f.queue(alarm))
	}
}

// examine says what differs in a desync, to the client's caller and to the server.
func (f *rollbackFollower) examine(e *wire.DesyncState) error {
	if f.suspicion == nil {
		return nil
	}
	finding := f.suspicion.Diagnose(e)
	f.suspicion = nil
	if finding == nil {
		return nil
	}
	f.emit(Event{Kind: Diagnosed, Tick: finding.Tick, Value: finding.Text})
	return f.queue(finding)
}
