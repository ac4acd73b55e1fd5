package record

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// Intervals is how often a tap yields the whole match, beside the first time. Zero is only when refreshed.
type Intervals struct {
	// Keyframes cost a rebase, and so come at most once a second. Those that joins cause count too.
	Keyframes time.Duration
	// States take the place of keyframes once the entries no longer determine the match.
	States time.Duration
}

// Recorder turns the confirmed ticks of a sector into records. The first is a
// keyframe or a state, as soon as one can be had.
type Recorder struct {
	server    mode.Server
	intervals Intervals
	rate      clock.Rate
	yield     func(Record)

	started, states, stale bool
	lastFull               physics.Tick // of the last keyframe or state
	confirmed              physics.Tick

	snapshot match.Snapshot
	scratch  *match.Match // which is rounded in place of the sector's own
	entities []worldsync.Entity
}

// NewRecorder starts a tap. Yield runs within a tick, so it must not block. It may keep the record, but not change it.
func NewRecorder(server mode.Server, intervals Intervals, yield func(Record)) (*Recorder, error) {
	m := server.Match()
	spare, err := match.Start(m.Stage())
	if err != nil {
		return nil, err
	}
	t := &Recorder{server: server, intervals: intervals, rate: clock.Rate(m.World().Settings().TickRate), yield: yield, scratch: spare}
	t.states = !server.Exact()
	if t.states {
		t.confirmed = server.Tick()
		t.yieldFull(t.CurrentState())
	} else {
		server.Rebase()
	}
	return t, nil
}

// Confirmed returns the first tick that the records so far do not cover.
func (t *Recorder) Confirmed() physics.Tick { return t.confirmed }

// Refresh asks for a keyframe or a state soon.
func (t *Recorder) Refresh() { t.stale = true }

// Confirm takes the result of each tick in turn, as it becomes final.
func (t *Recorder) Confirm(r *timeline.Result) {
	if r.Keyframe != nil && !t.states {
		t.yieldFull(Record{Kind: Keyframe, Tick: r.Tick, Data: r.Keyframe})
	}
	t.confirmed = r.Tick + 1
	if t.started {
		for _, e := range r.Entries {
			t.yield(Record{Kind: Entry, Tick: r.Tick, Entry: e})
		}
	}
	if r.Inexact && !t.states {
		t.states, t.stale = true, true
	}
	if t.states {
		t.yieldEvents(r.Events)
		if t.due(t.intervals.States, t.confirmed) {
			t.yieldFull(t.CurrentState())
		}
		return
	}
	if t.started && r.Hash != 0 {
		t.yield(Record{Kind: Check, Tick: t.confirmed, Hash: r.Hash})
	}
	if t.due(t.intervals.Keyframes, t.server.Tick()) {
		t.server.Rebase()
	}
}

func (t *Recorder) due(every time.Duration, now physics.Tick) bool {
	return t.stale || every > 0 && now-t.lastFull >= t.rate.Ticks(every)
}

func (t *Recorder) yieldFull(r Record) {
	t.started, t.stale, t.lastFull = true, false, r.Tick
	t.yield(r)
}

func (t *Recorder) yieldEvents(events []match.Event) {
	for _, e := range events {
		if part := slices.Index(t.scratch.Rules().Parts(), e.Part); t.started && part >= 0 {
			t.yield(Record{Kind: Event, Tick: e.Tick, Data: append([]byte{byte(part)}, e.Data...)})
		}
	}
}

// CurrentState returns the state of the match as it is now, unconfirmed ticks
// included, and leaves the match as it is. No body in it follows an owner.
func (t *Recorder) CurrentState() Record { return t.currentState(t.server.Match()) }

// CurrentState is [Tap.Present] with no tap. It overwrites a spare match of the same stage.
func CurrentState(match, spare *match.Match) Record {
	return (&Recorder{scratch: spare}).currentState(match)
}

func (t *Recorder) currentState(match *match.Match) Record {
	match.Save(&t.snapshot)
	t.scratch.Restore(&t.snapshot)
	world := worldsync.Of(t.scratch.World())
	t.entities = world.AppendEntities(t.entities[:0], nil)
	for _, entity := range t.entities {
		if entity.Kind == worldsync.Body && world.Mode(entity.ID) != worldsync.Simulated {
			world.SetMode(entity.ID, worldsync.Simulated)
			world.SetState(entity.ID, entity.State)
		}
	}
	return Record{Kind: State, Tick: t.scratch.Tick(), Data: t.scratch.Keyframe()}
}

// End yields the records that close a recording.
func (t *Recorder) End() {
	if t.states && t.lastFull < t.confirmed || !t.started {
		present := t.CurrentState()
		t.confirmed = present.Tick
		t.yieldFull(present)
	}
	t.yield(Record{Kind: End, Tick: t.confirmed})
}
