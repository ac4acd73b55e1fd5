package physics_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func seeds(t *testing.T, count uint64, test func(t *testing.T, c randomScene)) {
	t.Helper()
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, randomScene{t, seed}) })
	}
}

func TestRestoringAnyTickGivesTheSameFuture(t *testing.T) {
	const ticks = 240
	seeds(t, 6, func(t *testing.T, c randomScene) {
		w, other := c.world(), newWorld(t, physics.Settings{})
		snapshots, seen, hashes := make([]physics.Snapshot, ticks), make([]string, ticks), make([]uint64, ticks)
		for i := range ticks {
			w.Save(&snapshots[i])
			hashes[i] = w.Hash()
			c.advance(w)
			seen[i] = observe(w)
		}
		random := rand.New(rand.NewPCG(c.seed, 0))
		for range 20 {
			from, replay := random.IntN(ticks), []*physics.World{w, other}[random.IntN(2)]
			replay.Restore(&snapshots[from])
			if replay.Hash() != hashes[from] || len(replay.ContactEvents())+len(replay.SensorEvents()) > 0 {
				t.Fatalf("restoring tick %d gave another hash, or kept events", from)
			}
			for i := from; i < min(from+15, ticks); i++ {
				c.advance(replay)
				if observe(replay) != seen[i] {
					t.Fatalf("from tick %d, tick %d differs:\n%s\nwant\n%s", from, i, observe(replay), seen[i])
				}
			}
			randomScene{t, c.seed + 1000}.advance(replay) // a future that never was
		}
	})
}

func TestKeyframeHasTheSameFuture(t *testing.T) {
	seeds(t, 6, func(t *testing.T, c randomScene) {
		w := c.world()
		for round := range 24 {
			base := []*physics.World{c.world(), nil}[round%2]
			wereAwake := awake(w)
			w.Rebase()
			hash, data := w.Hash(), w.AppendKeyframe([]byte("head"), base)
			w.Rebase()
			if w.Hash() != hash || awake(w) != wereAwake {
				t.Fatalf("tick %d: a second rebase changed the world, or one woke it", w.Tick())
			}
			loaded, err := physics.LoadKeyframe(bytes.TrimPrefix(data, []byte("head")), base)
			must(t, err)
			if loaded.Hash() != hash || describe(loaded) != describe(w) {
				t.Fatalf("tick %d loaded as\n%s\nwant\n%s", w.Tick(), describe(loaded), describe(w))
			}
			for range 11 {
				c.advance(w)
				c.advance(loaded)
				if observe(loaded) != observe(w) {
					t.Fatalf("tick %d differs:\n%s\nwant\n%s", w.Tick(), observe(loaded), observe(w))
				}
			}
		}
	})
}

func TestEventsAlternateAndAgreeWithContacts(t *testing.T) {
	seeds(t, 6, func(t *testing.T, c randomScene) {
		w, touching, sensed := c.world(), map[[2]physics.BodyID]bool{}, map[[2]physics.BodyID]bool{}
		toggle := func(set map[[2]physics.BodyID]bool, a, b physics.BodyID, on bool) {
			if set[[2]physics.BodyID{a, b}] == on {
				t.Fatalf("tick %d: bodies %d and %d were reported as %v twice", w.Tick(), a, b, on)
			}
			set[[2]physics.BodyID{a, b}], set[[2]physics.BodyID{b, a}] = on, on
		}
		for range 400 {
			c.randomEdit(w)
			if w.Tick()%37 == 0 {
				w.Rebase()
				var err error
				w, err = physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
				must(t, err)
			}
			w.Step()
			for _, e := range w.ContactEvents() {
				toggle(touching, e.A, e.B, e.Began)
			}
			for _, entered := range []bool{false, true} {
				for _, e := range w.SensorEvents() {
					if e.Entered == entered {
						toggle(sensed, e.Sensor, e.Body, entered)
					}
				}
			}
			for b := range w.Bodies() {
				for contact := range w.Contacts(b.ID) {
					if !touching[[2]physics.BodyID{b.ID, contact.Other}] {
						t.Fatalf("tick %d: bodies %d and %d touch with no event", w.Tick(), b.ID, contact.Other)
					}
				}
			}
			for ids, on := range sensed {
				if on != slices.Contains(slices.Collect(w.Sensed(ids[0])), ids[1]) {
					t.Fatalf("tick %d: by events, sensing between bodies %v is %v", w.Tick(), ids, on)
				}
			}
			for ids, on := range touching {
				if _, exists := w.Body(ids[0]); on && !exists {
					t.Fatalf("tick %d: removed body %d still touches", w.Tick(), ids[0])
				}
			}
		}
	})
}

func TestIslandIgnoresUnrelatedBodies(t *testing.T) {
	seeds(t, 6, func(t *testing.T, c randomScene) {
		alone, crowded := newWorld(t, physics.Settings{}, floor), newWorld(t, physics.Settings{}, floor)
		random := rand.New(rand.NewPCG(c.seed, 1))
		drop := func(x float32, owner physics.PlayerID) physics.BodyDef {
			def := at(solids[random.IntN(len(solids))], x, 3, 0)
			def.Position, def.AngularVelocity, def.Owner = def.Position.Add(scatter(random, 1)), scatter(random, 2), owner
			return def
		}
		for tick := range 400 {
			alone.Step()
			crowded.Step()
			if tick%5 == 0 && tick < 150 {
				add(t, crowded, drop(60, physics.PlayerID(2*random.IntN(3))))
			}
			if tick%10 == 0 && tick < 100 {
				def := drop(-60, 3)
				add(t, alone, def)
				add(t, crowded, def)
			}
			for b := range alone.Bodies() {
				if got := body(t, crowded, b.ID); got != b {
					t.Fatalf("tick %d: among others the body is %+v, and alone %+v", tick, got, b)
				}
			}
		}
	})
}

func TestResetRestartsButKeepsTheTick(t *testing.T) {
	base, w := newWorld(t, physics.Settings{}, room()...), newWorld(t, physics.Settings{}, room()...)
	run(w, 1)
	spawned := add(t, w, at(ball, 9, 1, 9))
	must(t, w.Teleport(7, vec.At(vec.XYZ(0, 9, 0))))
	must(t, w.Remove(6))
	w.Reset(base)
	if _, exists := w.Body(spawned); exists || w.Tick() != 60 || body(t, w, 7).Teleports != 2 || body(t, w, 1).Teleports != 0 {
		t.Fatalf("after a reset:\n%s", describe(w))
	}
	run(w, 1)
	run(base, 1)
	for b := range base.Bodies() {
		if got := body(t, w, b.ID); got.Pose() != b.Pose() {
			t.Fatalf("body %d is at %v, want %v", b.ID, got.Pose(), b.Pose())
		}
	}
	spawned = add(t, w, at(ball, 9, 1, 9))
	w.Reset(nil)
	if add(t, w, at(ball, 9, 1, 9)) == spawned {
		t.Error("an id was reused")
	}
	w = newWorld(t, physics.Settings{}, floor)
	w.Reset(newWorld(t, physics.Settings{}, floor, floor))
	if id := add(t, w, floor); id != 3 {
		t.Errorf("the body after the base's two has id %d", id)
	}
}

func TestSteadyRollbackDoesNotAllocate(t *testing.T) {
	w := newWorld(t, physics.Settings{NoSleep: true}, room()...)
	id := add(t, w, physics.BodyDef{Shape: ball, Position: vec.XYZ(-6, 0.5, 1.3), Velocity: vec.XYZ(6, 0, 0)})
	var start, now physics.Snapshot
	w.Save(&start)
	replay := func() {
		w.Restore(&start)
		for range 60 {
			must(t, w.ApplyForce(id, vec.XYZ(100, 0, 0)))
			w.Step()
			w.Save(&now)
			w.Hash()
			for range w.Contacts(id) {
				continue
			}
			for range w.Bodies() {
				continue
			}
		}
	}
	for range 4 {
		replay()
	}
	if allocations := testing.AllocsPerRun(3, replay); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSleepersCostASnapshotNothing(t *testing.T) {
	w := newWorld(t, physics.Settings{}, room()...)
	run(w, 2)
	var s physics.Snapshot
	w.Save(&s)
	if awake(w) != 0 {
		t.Fatalf("%d bodies are awake", awake(w))
	}
	w.Step()
	w.Save(&s)
	if s.Size() != 0 {
		t.Errorf("the snapshot takes %d bytes", s.Size())
	}
}
