package physics_test

import (
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// shelf is a support (2) under a stack (3 and 4), and a distant crate (5), all asleep.
func shelf(t *testing.T, support physics.Motion) *physics.World {
	t.Helper()
	defs := append(stack(0, 0, 3), at(cube, 9, 0.5, 0))
	defs[0].Motion = support
	w := newWorld(t, physics.Settings{}, onFloor(defs...)...)
	run(w, 2)
	if awake(w) > 0 {
		t.Fatalf("%d bodies are awake", awake(w))
	}
	return w
}

func TestLosingASupportWakesWhatSleptOnIt(t *testing.T) {
	for name, undermine := range map[string]func(*physics.World) error{
		"remove":   func(w *physics.World) error { return w.Remove(2) },
		"teleport": func(w *physics.World) error { return w.Teleport(2, vec.At(vec.XYZ(-9, 0.5, 0))) },
		"shrink": func(w *physics.World) error {
			return w.Edit(2, func(d *physics.BodyDef) { d.Shape, d.Position.Y = shape.Box(vec.XYZ(1, 0.1, 1)), 0.05 })
		},
		"filter": func(w *physics.World) error { return w.Edit(2, func(d *physics.BodyDef) { d.Filter.Mask = 2 }) },
		"sensor": func(w *physics.World) error { return w.Edit(2, func(d *physics.BodyDef) { d.Sensor = true }) },
	} {
		for _, support := range []physics.Motion{physics.Dynamic, physics.Kinematic, physics.Static} {
			for _, rebase := range []bool{false, true} {
				w := shelf(t, support)
				if rebase {
					w.Rebase()
				}
				must(t, undermine(w))
				w.Step()
				if !body(t, w, 5).Asleep {
					t.Errorf("%s, %v: the distant crate woke", name, support)
				}
				run(w, 1)
				if body(t, w, 4).Position.Y > 1.7 {
					t.Errorf("%s, %v: the top stayed at %v", name, support, body(t, w, 4).Position)
				}
			}
		}
	}
}

func TestWhatChangesNothingWakesNothing(t *testing.T) {
	w := shelf(t, physics.Kinematic)
	hash := w.Hash()
	for id := range physics.BodyID(4) {
		id++
		var zero vec.Vec3
		for _, err := range []error{
			w.ApplyForce(id, zero), w.ApplyForceAt(id, zero, vec.XYZ(1, 2, 3)), w.ApplyTorque(id, zero),
			w.ApplyImpulse(id, zero), w.ApplyImpulseAt(id, zero, vec.XYZ(1, 2, 3)), w.ApplyAngularImpulse(id, zero),
			w.SetVelocity(id, zero), w.SetAngularVelocity(id, zero),
			w.Teleport(id, body(t, w, id).Pose()), w.Edit(id, func(*physics.BodyDef) {}),
		} {
			must(t, err)
		}
	}
	if w.Hash() != hash {
		t.Error("the hash changed")
	}
	must(t, w.Edit(3, func(d *physics.BodyDef) { d.Name, d.Look.Color = "red", 0xFF0000 }))
	if id, _ := w.Find("red"); id != 3 || awake(w) > 0 || w.Hash() == hash {
		t.Errorf("after a new look:\n%s", describe(w))
	}
}

func TestKinematicBodyWakesWhatItReaches(t *testing.T) {
	w := shelf(t, physics.Dynamic)
	add(t, w, physics.BodyDef{Motion: physics.Kinematic, Shape: cube, Position: vec.XYZ(6, 0.5, 0), Velocity: vec.XYZ(1, 0, 0)})
	run(w, 1.9)
	if !body(t, w, 5).Asleep {
		t.Error("the crate woke too soon")
	}
	run(w, 2.1)
	near(t, "the pushed crate", body(t, w, 5).Position, vec.XYZ(11, 0.5, 0), 0.03)
	if awake(w) != 2 {
		t.Errorf("%d bodies are awake", awake(w))
	}
}

func TestSlowPlatformKeepsItsLoadAwake(t *testing.T) {
	w := shelf(t, physics.Kinematic)
	must(t, w.SetVelocity(2, vec.XYZ(0.02, 0, 0)))
	run(w, 5)
	near(t, "the load", body(t, w, 3).Position, vec.XYZ(0.1, 1.5, 0), 0.005)
	must(t, w.SetVelocity(2, vec.Vec3{}))
	run(w, 1)
	if awake(w) > 0 {
		t.Errorf("%d bodies are awake", awake(w))
	}
}

func TestBodiesAddedAsleepWaitForATouch(t *testing.T) {
	defs := stack(0, 0, 3)
	for i := range defs {
		defs[i].Asleep = true
	}
	w := newWorld(t, physics.Settings{}, defs...)
	run(w, 1)
	if awake(w) != 0 {
		t.Fatalf("%d bodies are awake", awake(w))
	}
	must(t, w.Wake(1))
	w.Step()
	if awake(w) != 3 {
		t.Errorf("%d bodies are awake", awake(w))
	}
}

func TestContactsOutlastSleep(t *testing.T) {
	w := newWorld(t, physics.Settings{}, at(cube, 0, 2.5, 0), floor)
	var events []physics.ContactEvent
	for tick := range 240 {
		if tick == 180 {
			if !body(t, w, 1).Asleep {
				t.Fatal("the crate is awake")
			}
			for id, up := range map[physics.BodyID]float32{1: 1, 2: -1} {
				contacts := slices.Collect(w.Contacts(id))
				if len(contacts) != 1 || contacts[0].Other != 3-id {
					t.Fatalf("body %d has contacts %v", id, contacts)
				}
				near(t, "normal", contacts[0].Normal, vec.XYZ(0, up, 0), 1e-3)
				near(t, "point", contacts[0].Point, body(t, w, 1).Position.Sub(vec.XYZ(0, 0.5, 0)), 0.01)
			}
			must(t, w.Wake(1))
		}
		w.Step()
		events = append(events, w.ContactEvents()...)
	}
	if len(events) != 1 || events[0].A != 1 || events[0].B != 2 || !events[0].Began {
		t.Fatalf("got events %v", events)
	}
	near(t, "the event's normal", events[0].Normal, vec.XYZ(0, -1, 0), 1e-3)
	near(t, "the event's point", events[0].Point, vec.Vec3{}, 0.06)
	nearly(t, "the event's speed", events[0].Speed, vec.Sqrt(2*gravity*2), 0.03)
	must(t, w.Remove(1))
	w.Step()
	if !slices.Equal(w.ContactEvents(), []physics.ContactEvent{{A: 1, B: 2}}) {
		t.Errorf("after removal, got events %v", w.ContactEvents())
	}
}

func TestNothingFallsAsleepInMidAir(t *testing.T) {
	for name, undermine := range map[string]func(*physics.World) error{
		"remove":   func(w *physics.World) error { return w.Remove(1) },
		"teleport": func(w *physics.World) error { return w.Teleport(1, vec.At(vec.XYZ(9, 0, 0))) },
		"drop":     func(w *physics.World) error { return w.SetVelocity(1, vec.XYZ(0, -50, 0)) },
	} {
		// The load is ready to sleep, and only its support keeps it awake.
		defs := stack(0, 0, 2)
		defs[0].Mass, defs[0].NoSleep = infinite, true
		w := newWorld(t, physics.Settings{TickRate: limits.MaxTickRate}, defs...)
		run(w, 1)
		must(t, undermine(w))
		run(w, 0.5)
		if body(t, w, 2).Position.Y > 0.5 {
			t.Errorf("%s: the load stayed at %v", name, body(t, w, 2).Position)
		}
	}
}
