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

// Pace is how often a tap yields the whole match, beside the first time. Zero is only when refreshed.
type Pace struct {
	// Keyframes cost a rebase, and so come at most once a second. Those that joins cause count too.
	Keyframes time.Duration
	// States take the place of keyframes once the entries no longer determine the match.
	States time.Duration
}

// Tap turns the confirmed ticks of a sector into records. The first is a
// keyframe or a state, as soon as one can be had.
type Tap struct {
	keeper mode.Keeper
	pace   Pace
	rate   clock.Rate
	yield  func(Record)

	started, states, stale bool
	whole                  physics.Tick // of the last keyframe or state
	confirmed              physics.Tick

	snapshot match.Snapshot
	copy     *match.Match // which is rounded in place of the sector's own
	things   []worldsync.Thing
}

// NewTap starts a tap. Yield runs within a tick, so it must not block. It may keep the record, but not change it.
func NewTap(keeper mode.Keeper, pace Pace, yield func(Record)) (*Tap, error) {
	m := keeper.Match()
	spare, err := match.Start(m.Stage())
	if err != nil {
		return nil, err
	}
	t := &Tap{keeper: keeper, pace: pace, rate: clock.Rate(m.World().Settings().TickRate), yield: yield, copy: spare}
	t.states = !keeper.Exact()
	if t.states {
		t.confirmed = keeper.Tick()
		t.yieldWhole(t.Present())
	} else {
		keeper.Rebase()
	}
	return t, nil
}

// Confirmed returns the first tick that the records so far do not cover.
func (t *Tap) Confirmed() physics.Tick { return t.confirmed }

// Refresh asks for a keyframe or a state soon.
func (t *Tap) Refresh() { t.stale = true }

// Confirm takes the result of each tick in turn, as it becomes final.
func (t *Tap) Confirm(r *timeline.Result) {
	if r.Keyframe != nil && !t.states {
		t.yieldWhole(Record{Kind: Keyframe, Tick: r.Tick, Data: r.Keyframe})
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
		if t.due(t.pace.States, t.confirmed) {
			t.yieldWhole(t.Present())
		}
		return
	}
	if t.started && r.Hash != 0 {
		t.yield(Record{Kind: Check, Tick: t.confirmed, Hash: r.Hash})
	}
	if t.due(t.pace.Keyframes, t.keeper.Tick()) {
		t.keeper.Rebase()
	}
}

func (t *Tap) due(every time.Duration, now physics.Tick) bool {
	return t.stale || every > 0 && now-t.whole >= t.rate.Ticks(every)
}

func (t *Tap) yieldWhole(r Record) {
	t.started, t.stale, t.whole = true, false, r.Tick
	t.yield(r)
}

func (t *Tap) yieldEvents(events []match.Event) {
	for _, e := range events {
		if part := slices.Index(t.copy.Rules().Parts(), e.Part); t.started && part >= 0 {
			t.yield(Record{Kind: Event, Tick: e.Tick, Data: append([]byte{byte(part)}, e.Data...)})
		}
	}
}

// Present returns the state of the match as it is now, unconfirmed ticks
// included, and leaves the match as it is. No body in it follows an owner.
func (t *Tap) Present() Record { return t.present(t.keeper.Match()) }

// Present is [Tap.Present] with no tap. It overwrites a spare match of the same stage.
func Present(match, spare *match.Match) Record { return (&Tap{copy: spare}).present(match) }

func (t *Tap) present(match *match.Match) Record {
	match.Save(&t.snapshot)
	t.copy.Restore(&t.snapshot)
	world := worldsync.Of(t.copy.World())
	t.things = world.AppendThings(t.things[:0], nil)
	for _, thing := range t.things {
		if thing.Kind == worldsync.Body && world.Mode(thing.ID) != worldsync.Simulated {
			world.Follow(thing.ID, worldsync.Simulated)
			world.Place(thing.ID, thing.State)
		}
	}
	return Record{Kind: State, Tick: t.copy.Tick(), Data: t.copy.Keyframe()}
}

// End yields the records that close a recording.
func (t *Tap) End() {
	if t.states && t.whole < t.confirmed || !t.started {
		present := t.Present()
		t.confirmed = present.Tick
		t.yieldWhole(present)
	}
	t.yield(Record{Kind: End, Tick: t.confirmed})
}
