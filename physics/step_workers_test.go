package physics_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// newPileScene is enough bodies, of every kind, for three workers to share each stage.
func newPileScene(t *testing.T) *physics.World {
	shapes := []*shape.Shape{cube, shape.Sphere(0.5), shape.Capsule(0.3, 0.3), shape.Cylinder(0.5, 0.4)}
	defs := []physics.BodyDef{
		{Motion: physics.Static, Shape: shape.Box(vec.XYZ(100, 2, 100)), Position: vec.XYZ(0, -1, 0)},
		{Motion: physics.Static, Shape: shape.Sphere(3), Sensor: true},
		{Motion: physics.Kinematic, Shape: cube, Position: vec.XYZ(-1, 0.5, 3), Velocity: vec.XYZ(4, 0, 0)},
	}
	for i := range 600 {
		defs = append(defs, physics.BodyDef{
			Shape: shapes[i%7%4], Position: vec.XYZ(float32(i%15), 0.5+float32(i/150), float32(i/15%10)),
			Velocity: vec.XYZ(0, -float32(i%11), 0), Asleep: i%11 == 0,
			Material: &shape.Material{Friction: 0.5, Restitution: 0.3 * float32(i%2), RollingResistance: 0.1},
		})
	}
	w := newWorld(t, physics.Settings{}, defs...)
	for id := physics.BodyID(10); id < 600; id += 3 {
		def := physics.JointDef{A: id, B: id + 1, Locked: physics.LinearAxes, FrameA: vec.At(vec.XYZ(1, 0, 0))}
		if id%2 == 0 {
			def.Locked |= physics.AngularY | physics.AngularZ
		}
		if id%15 == 3 {
			continue // the two are at opposite ends of their rows
		}
		if _, err := w.AddJoint(def); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func TestWorkersChangeNoBitAndNoEvent(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	alone, shared := newPileScene(t), newPileScene(t)
	events := 0
	for tick := range 24 {
		if err := shared.SetWorkers(2 + tick/6%2); err != nil {
			t.Fatal(err)
		}
		alone.Step()
		shared.Step()
		if alone.Hash() != shared.Hash() || !slices.Equal(alone.ContactEvents(), shared.ContactEvents()) || !slices.Equal(alone.SensorEvents(), shared.SensorEvents()) {
			t.Fatalf("%d workers differ from one in tick %d", shared.Workers(), tick)
		}
		events += min(len(alone.ContactEvents()), len(alone.SensorEvents()))
	}
	if events == 0 {
		t.Error("no tick had events of both kinds")
	}
}

func TestWorkersAreLimited(t *testing.T) {
	w := newWorld(t, physics.Settings{})
	for _, n := range []int{0, -1, limits.MaxWorkers + 1} {
		want := fmt.Sprintf("the number of workers is %d; it must be from 1 to 64", n)
		if err := w.SetWorkers(n); err == nil || err.Error() != want || w.Workers() != 1 {
			t.Errorf("%d workers: got %v", n, err)
		}
	}
}

func TestKernelsGiveTheBitsOfTheirSource(t *testing.T) {
	generated, source := newPileScene(t), newPileScene(t)
	for tick := range 6 {
		generated.Step()
		physics.WithSourceKernels(source.Step)
		if generated.Hash() != source.Hash() {
			t.Fatalf("they differ in tick %d", tick)
		}
	}
}
