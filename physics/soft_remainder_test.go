package physics_test

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func driftingRope(origin, velocity vec.Vec3) physics.SoftDef {
	return physics.SoftDef{
		Form: physics.RopeForm, Origin: origin, Edges: [3]vec.Vec3{xAxis}, Points: [3]int{5},
		Velocity: velocity, Drag: new(float32(0)), NoSleep: true,
	}
}

func TestSoftBodiesKeepSlowMotionFarOut(t *testing.T) {
	const seconds = 10
	weightless := physics.Settings{Gravity: &vec.Vec3{}}
	for _, x := range []float32{2000, -9000, 20000} {
		origin := xAxis.Scale(x)
		check := func(what string, w *physics.World, speed float32, rebaseEvery physics.Tick) {
			start := w.AppendSoftPoints(nil, 1)[0].X
			for range seconds * 60 {
				w.Step()
				if w.Tick()%rebaseEvery == 0 {
					w = reloaded(t, w)
				}
			}
			travel := w.AppendSoftPoints(nil, 1)[0].X - start
			offBy(t, fmt.Sprintf("the travel of %s at %v m", what, x), 100*vec.Abs(travel/(speed*seconds)-1), 1, "%")
		}

		w := newWorld(t, weightless)
		addSoft(t, w, driftingRope(origin, xAxis.Scale(3.0/64)))
		check("a rope that is rebased", w, 3.0/64, 22)

		velocity := xAxis.Scale(0.02)
		w = newWorld(t, weightless, physics.BodyDef{Shape: shape.Sphere(0.1), Mass: 1, Position: origin, Velocity: velocity})
		rope := driftingRope(origin, velocity)
		rope.Pins = []physics.SoftPin{{Body: 1}}
		addSoft(t, w, rope)
		check("a rope on a ball", w, velocity.X, 1<<30)

		w = newWorld(t, physics.Settings{}, physics.BodyDef{Motion: physics.Kinematic, Shape: floor.Shape, Position: floor.Position.Add(origin), Velocity: velocity})
		addSoft(t, w, driftingRope(origin.Add(yAxis.Scale(0.015)), velocity))
		check("a rope on a platform", w, velocity.X, 1<<30)
	}
}
