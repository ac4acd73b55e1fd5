package physics_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// eachRandomLook plays random scenes, with restores and resets, and calls the look that start returns every few ticks.
func eachRandomLook(t *testing.T, start func(w, base *physics.World) (look func())) {
	for seed := range uint64(6) {
		scene, random := randomScene{t, seed}, rand.New(rand.NewPCG(seed, 7))
		w, base := scene.world(), scene.world()
		look := start(w, base)
		var saved physics.Snapshot
		w.Save(&saved)
		for range 150 {
			scene.advance(w)
			switch random.IntN(80) {
			case 0, 1, 2:
				w.Save(&saved)
			case 3:
				w.Restore(&saved)
			case 4:
				w.Reset(base)
			}
			if random.IntN(3) == 0 {
				look()
			}
		}
	}
}

func TestTrackedChangesAddUpToTheWorld(t *testing.T) {
	normalised := func(e worldsync.Entity) worldsync.Entity {
		e.Attached = append([]uint64{}, e.Attached...)
		if e.Kind == worldsync.Joint {
			e.Min, e.Max = vec.Vec3{}, vec.Vec3{}
		}
		return e
	}
	eachRandomLook(t, func(w, base *physics.World) func() {
		tracker, got := worldsync.Of(w).Track(base), map[uint64]worldsync.Entity{}
		return func() {
			changed, removed := tracker.Changes()
			for _, id := range removed {
				if _, known := got[id]; !known {
					t.Fatalf("tick %d: entity %#x is gone, but was never listed", w.Tick(), id)
				}
				delete(got, id)
			}
			for _, e := range changed {
				got[e.ID] = normalised(e)
				if !bytes.Equal(tracker.AppendDefinition(nil, e.ID), worldsync.Of(w).AppendDefinition(nil, e.ID, base)) {
					t.Fatalf("tick %d: the definitions of entity %#x differ", w.Tick(), e.ID)
				}
			}
			all := worldsync.Of(w).AppendEntities(nil, base)
			for _, want := range all {
				if !reflect.DeepEqual(got[want.ID], normalised(want)) {
					t.Fatalf("tick %d: got %+v, want %+v", w.Tick(), got[want.ID], want)
				}
			}
			if len(got) != len(all) {
				t.Fatalf("tick %d: %d entities, but the tracker has %x", w.Tick(), len(all), slices.Sorted(maps.Keys(got)))
			}
		}
	})
}

func TestKeyframerMatchesTheWorldsOwnCalls(t *testing.T) {
	eachRandomLook(t, func(w, base *physics.World) func() {
		keyframer, baseless, twin := worldsync.Of(w).Keyframer(base), worldsync.Of(w).Keyframer(nil), newWorld(t, physics.Settings{})
		var saved physics.Snapshot
		return func() {
			if w.Tick()%2 == 0 {
				w.Save(&saved)
				twin.Restore(&saved)
				twin.Rebase()
				keyframer.Rebase()
				if w.Hash() != twin.Hash() || !bytes.Equal(w.AppendKeyframe(nil, base), twin.AppendKeyframe(nil, base)) {
					t.Fatalf("tick %d: the rebases differ", w.Tick())
				}
			}
			if !bytes.Equal(keyframer.AppendKeyframe(nil), w.AppendKeyframe(nil, base)) {
				t.Fatalf("tick %d: the keyframes differ", w.Tick())
			}
			if !bytes.Equal(baseless.AppendKeyframe(nil), w.AppendKeyframe(nil, nil)) {
				t.Fatalf("tick %d: the keyframes without a base differ", w.Tick())
			}
		}
	})
}

func TestRestingBodiesAreNotVisited(t *testing.T) {
	build := func() *physics.World {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: ball})
		for i := range 500 {
			add(t, w, physics.BodyDef{Shape: cube, Position: vec.XYZ(float32(5+2*i), 0, 0), Asleep: true})
		}
		return w
	}
	w, base := build(), build()
	tracker, keyframer := worldsync.Of(w).Track(base), worldsync.Of(w).Keyframer(base)
	work := func() (listed, visited int) {
		w.Step()
		before := keyframer.Visited()
		keyframer.Rebase()
		keyframer.AppendKeyframe(nil)
		changed, removed := tracker.Changes()
		return len(changed) + len(removed), keyframer.Visited() - before
	}
	if listed, visited := work(); listed != 501 || visited < 501 {
		t.Fatalf("the first look lists %d entities and visits %d bodies, of 501", listed, visited)
	}
	// The falling ball is visited once to update it, and once to write it.
	if listed, visited := work(); listed != 1 || visited != 2 {
		t.Errorf("with one body awake, %d entities are listed and %d bodies visited", listed, visited)
	}
}
