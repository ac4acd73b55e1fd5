package physics_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

var (
	matches   = flag.Uint64("matches", 20, "seeded matches in which selective rollback is compared with full")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of those matches")
)

// eventCounts counts what happened in the steps that reused something.
type eventCounts struct {
	physics.Work
	Steps, Slept, Woke, Met, Parted, Sensed, Broke int
}

// rollbackComparison plays a gridScene twice with the same late inputs: through a history, and by snapshots and whole steps.
type rollbackComparison struct {
	gridScene
	selective, full *physics.World
	history         *physics.History
	snapshots       [matchTicks + 1]physics.Snapshot
	inputs          [matchTicks + 1][]uint64
	counts          *eventCounts
}

const matchTicks, lateWindow = 90, 14

func (r *rollbackComparison) step() error {
	tick := r.full.Tick()
	r.history.Mark()
	r.full.Save(&r.snapshots[tick])
	r.beforeStep(r.selective, r.inputs[tick])
	r.beforeStep(r.full, r.inputs[tick])
	reused, wasAwake := r.history.Work().Reused, awake(r.full)
	r.history.Step()
	r.full.Step()
	a, b := r.selective, r.full
	if a.Hash() != b.Hash() || !slices.Equal(a.ContactEvents(), b.ContactEvents()) ||
		!slices.Equal(a.SensorEvents(), b.SensorEvents()) || !slices.Equal(a.BrokenJoints(), b.BrokenJoints()) ||
		tick%16 == 5 && describe(a) != describe(b) {
		return fmt.Errorf("tick %d: selective rollback gave\n%s\nand full rollback\n%s", tick, observe(a), observe(b))
	}
	if r.history.Work().Reused > reused {
		r.counts.count(b, wasAwake)
	}
	r.afterStep(a)
	r.afterStep(b)
	return nil
}

func (t *eventCounts) count(w *physics.World, wasAwake int) {
	t.Steps, t.Slept, t.Woke = t.Steps+1, t.Slept+max(wasAwake-awake(w), 0), t.Woke+max(awake(w)-wasAwake, 0)
	t.Sensed, t.Broke = t.Sensed+len(w.SensorEvents()), t.Broke+len(w.BrokenJoints())
	for _, e := range w.ContactEvents() {
		if e.Began {
			t.Met++
		} else {
			t.Parted++
		}
	}
}

// compareRollbacks returns the first difference. Before each rewind it calls damage on the history.
func compareRollbacks(tb testing.TB, seed uint64, total *eventCounts, damage func(*physics.History)) error {
	v, random := gridScene{tb, seed}, rand.New(rand.NewPCG(seed, 1))
	r := &rollbackComparison{gridScene: v, selective: v.world(), full: v.world(), counts: total}
	r.history = physics.NewHistory(r.selective)
	if seed%5 > 0 {
		r.history.NeverFallBack()
	}
	for present := physics.Tick(1); present <= matchTicks; present++ {
		for r.full.Tick() < present {
			if err := r.step(); err != nil {
				return err
			}
			// Most rewinds come at the present, and a few in the midst of a replay.
			if now := r.full.Tick(); now == present && random.IntN(5) == 0 || random.IntN(60) == 0 {
				tick := max(now-1-physics.Tick(random.IntN(lateWindow)), present-lateWindow, 0)
				r.inputs[tick] = append(r.inputs[tick], random.Uint64())
				if random.IntN(6) == 0 {
					r.inputs[tick] = nil // the guesses were wrong
				}
				damage(r.history)
				if !r.history.Rewind(tick) {
					return fmt.Errorf("tick %d is not in the history", tick)
				}
				r.full.Restore(&r.snapshots[tick])
			}
		}
		r.history.Forget(present - lateWindow)
	}
	work := r.history.Work()
	total.Simulated, total.Reused = total.Simulated+work.Simulated, total.Reused+work.Reused
	return nil
}

func TestSelectiveRollbackGivesTheBitsOfAFullOne(t *testing.T) {
	var total eventCounts
	for seed := *firstSeed; seed < *firstSeed+*matches; seed++ {
		if err := compareRollbacks(t, seed, &total, func(*physics.History) {}); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	t.Logf("%d matches; in the steps that reused something: %+v", *matches, total)
	if *matches >= 20 && (total.Reused < total.Simulated/4 || min(total.Slept, total.Woke, total.Met, total.Parted, total.Sensed, total.Broke) == 0) {
		t.Errorf("the matches try too little: %+v", total)
	}
}

func TestSelectiveMatchesNoticeAnIncompleteTrace(t *testing.T) {
	for name, damage := range map[string]func(*physics.History){"edges": (*physics.History).LoseEdges, "boxes": (*physics.History).LoseBoxes} {
		seed := uint64(0)
		for ; seed < 24 && compareRollbacks(t, seed, new(eventCounts), damage) == nil; seed++ {
		}
		if seed == 24 {
			t.Errorf("no match went wrong without the %s", name)
		}
	}
}

func TestSelectiveRollbackSimulatesOnlyWhatChanged(t *testing.T) {
	raft := physics.BodyDef{Motion: physics.Kinematic, Shape: floor.Shape, Position: floor.Position, Velocity: vec.XYZ(0.1, 0, 0)}
	for ground, want := range map[*physics.BodyDef]physics.Work{&floor: {Simulated: 30, Reused: 570}, &raft: {Simulated: 43, Reused: 570}} {
		w := newWorld(t, physics.Settings{NoSleep: true}, *ground)
		for i := range 20 {
			for _, def := range stack(float32(3*i), 0, 3) {
				add(t, w, def)
			}
		}
		h := physics.NewHistory(w)
		for range 20 {
			h.Step()
		}
		before := h.Work()
		h.Rewind(10)
		must(t, w.ApplyImpulse(4, vec.XYZ(0, 0, 100)))
		for range 10 {
			h.Step()
		}
		got := h.Work()
		got.Simulated -= before.Simulated
		if got.Reused != want.Reused || got.Simulated > want.Simulated {
			t.Errorf("on %v ground the work was %+v, want %+v", ground.Motion, got, want)
		}
	}
}

func TestAHistoryHoldsOnlyItsOwnTicks(t *testing.T) {
	w, shown := newWorld(t, physics.Settings{}, room()...), newWorld(t, physics.Settings{})
	h := physics.NewHistory(w)
	var hashes []uint64
	for range 6 {
		must(t, w.ApplyImpulse(8, vec.XYZ(5, 0, 0)))
		h.Mark()
		hashes = append(hashes, w.Hash())
		h.Step()
	}
	h.Forget(2)
	if h.Rewind(1) || h.Rewind(7) || h.Rewind(-1) || h.Show(1, shown) || w.Tick() != 6 {
		t.Error("it went to a tick that it does not hold")
	}
	if !h.Show(2, shown) || shown.Hash() != hashes[2] || !h.Rewind(4) || w.Hash() != hashes[4] || h.Rewind(5) {
		t.Error("it did not go back to its marks")
	}
	w.Step()
	h.Forget(1000)
	if h.Rewind(4) || !h.Rewind(5) {
		t.Error("it did not start again after a step that it had no part in")
	}
}
