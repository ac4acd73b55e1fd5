package record

import (
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// Intervals sets how often a recorder yields the full state of the match, after the first time. Zero asks for no
// periodic ones.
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

	started   bool         // a keyframe or a state has been yielded
	states    bool         // entries no longer determine the match, so states take the place of keyframes
	stateDue  bool         // the first of those states has yet to be yielded
	lastFull  physics.Tick // of the last keyframe or state
	confirmed physics.Tick

	snapshot  match.Snapshot
	scratch   *match.Match               // a copy to rebase, since that rounds the state
	tracker   worldsync.Tracker          // of the scratch world
	followers map[uint64]worldsync.State // its bodies that clients own
}

// NewRecorder starts recording. Yield runs within a tick, so it must not block. It may keep the record, but not change it.
func NewRecorder(server mode.Server, intervals Intervals, yield func(Record)) (*Recorder, error) {
	m := server.Match()
	spare, err := match.Start(m.Stage())
	if err != nil {
		return nil, err
	}
	r := &Recorder{server: server, intervals: intervals, rate: clock.Rate(m.World().Settings().TickRate), yield: yield, scratch: spare}
	r.states = !server.Exact()
	if r.states {
		r.confirmed = server.Tick()
		r.yieldFull(r.CurrentState())
	} else {
		server.Rebase()
	}
	return r, nil
}

// Confirmed returns the first tick that the records so far do not cover.
func (r *Recorder) Confirmed() physics.Tick { return r.confirmed }

// Confirm takes the result of each tick in turn, as it becomes final.
func (r *Recorder) Confirm(result *timeline.Result) {
	if result.Keyframe != nil && !r.states {
		r.yieldFull(Record{Kind: Keyframe, Tick: result.Tick, Data: result.Keyframe})
	}
	r.confirmed = result.Tick + 1
	if r.started {
		for _, e := range result.Entries {
			r.yield(Record{Kind: Entry, Tick: result.Tick, Entry: e})
		}
	}
	if result.Inexact && !r.states {
		r.states = true
		r.stateDue = true
	}
	if r.states {
		r.yieldEvents(result.Events)
		if r.due(r.intervals.States, r.confirmed) {
			r.yieldFull(r.CurrentState())
		}
		return
	}
	if r.started && result.Hash != 0 {
		r.yield(Record{Kind: Check, Tick: r.confirmed, Hash: result.Hash})
	}
	if r.due(r.intervals.Keyframes, r.server.Tick()) {
		r.server.Rebase()
	}
}

func (r *Recorder) due(every time.Duration, now physics.Tick) bool {
	return r.stateDue || every > 0 && now-r.lastFull >= r.rate.Ticks(every)
}

func (r *Recorder) yieldFull(full Record) {
	r.started = true
	r.stateDue = false
	r.lastFull = full.Tick
	r.yield(full)
}

func (r *Recorder) yieldEvents(events []match.Event) {
	for _, e := range events {
		if part := slices.Index(r.scratch.Rules().Parts(), e.Part); r.started && part >= 0 {
			r.yield(Record{Kind: Event, Tick: e.Tick, Data: append([]byte{byte(part)}, e.Data...)})
		}
	}
}

// CurrentState returns the state of the match as it is now, unconfirmed ticks
// included, and leaves the match as it is. Bodies that clients own are ordinary simulated bodies in it.
func (r *Recorder) CurrentState() Record { return r.currentState(r.server.Match()) }

// CurrentState is [Recorder.CurrentState] without a recorder. It overwrites a spare match of the same stage.
func CurrentState(m, spare *match.Match) Record {
	return (&Recorder{scratch: spare}).currentState(m)
}

func (r *Recorder) currentState(m *match.Match) Record {
	m.Save(&r.snapshot)
	r.scratch.Restore(&r.snapshot)
	world := worldsync.Of(r.scratch.World())
	r.findFollowers(world)
	for _, id := range slices.Sorted(maps.Keys(r.followers)) {
		world.SetMode(id, worldsync.Simulated)
		world.SetState(id, r.followers[id])
	}
	return Record{Kind: State, Tick: r.scratch.Tick(), Data: r.scratch.Keyframe()}
}

func (r *Recorder) findFollowers(world worldsync.World) {
	if r.tracker == nil {
		r.tracker = world.Track(nil)
		r.followers = map[uint64]worldsync.State{}
	}
	changed, removed := r.tracker.Changes()
	for _, id := range removed {
		delete(r.followers, id)
	}
	for i := range changed {
		e := &changed[i]
		if e.Kind == worldsync.Body && world.Mode(e.ID) != worldsync.Simulated {
			r.followers[e.ID] = e.State
		} else {
			delete(r.followers, e.ID)
		}
	}
}

// End yields the records that close a recording.
func (r *Recorder) End() {
	if r.states && r.lastFull < r.confirmed || !r.started {
		present := r.CurrentState()
		r.confirmed = present.Tick
		r.yieldFull(present)
	}
	r.yield(Record{Kind: End, Tick: r.confirmed})
}
