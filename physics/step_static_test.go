package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// randomVictim returns a body that is about so large, a little over y = 0 and turned at random.
func randomVictim(random *rand.Rand, size float32) physics.BodyDef {
	var cloud []vec.Vec3
	for range 20 {
		cloud = append(cloud, scatter(random, 1).Unit().Scale(size/2))
	}
	rod := shape.Box(vec.XYZ(1, 0.3, 0.3).Scale(size))
	shapes := []*shape.Shape{
		shape.Sphere(size / 2), shape.Box(vec.XYZ(0.7, 0.5, 0.6).Scale(size)), shape.Capsule(size/5, size/4), shape.Cylinder(size/2, size/10), shape.Hull(cloud),
		shape.Compound(shape.Part{Shape: rod}, shape.Part{Shape: rod, Rotation: vec.AxisAngle(vec.XYZ(0, 1, 0), 1.5)}),
	}
	return physics.BodyDef{Shape: shapes[random.IntN(len(shapes))], Position: vec.XYZ(0, 0.75*size, 0), Rotation: randomPose(random).Rotation, Mass: 500 * size * size * size}
}

// staysAbove fails if the centre of body 2 comes near y = 0, while it is within a distance of the origin.
func staysAbove(t *testing.T, w *physics.World, steps int, size, distance float32) {
	t.Helper()
	for range steps {
		w.Step()
		center := body(t, w, 2).Center
		if vec.XYZ(center.X, 0, center.Z).Len() > distance {
			return
		}
		if center.Y < 0.04*size {
			t.Fatalf("on tick %d, its centre is %v of its size over the floor", w.Tick(), center.Y/size)
		}
	}
}

func TestNothingDragsABodyThroughTheFloor(t *testing.T) {
	eachMotionSeed(t, 40, func(t *testing.T, random *rand.Rand) {
		size, speed, rate := logUniform(random, 0.01, 10), logUniform(random, 0.5, 30), 30+random.IntN(171)
		ground, victim, way := grounds(100 * size)[random.IntN(5)], randomVictim(random, size), random.IntN(5)
		t.Log("case: way", way, victim.Shape.Kind(), "of size", size, "on a", ground.Name, "at", speed, "m/s and", rate, "Hz")
		w, down := newWorld(t, physics.Settings{TickRate: rate}, ground, victim), vec.XYZ(0, -1, 0)
		var err error
		switch way {
		case 0: // a force
			err = w.SetForce(2, physics.Force{Name: "press", Vector: down.Scale(victim.Mass * logUniform(random, 1e3, 1e6)), At: new(scatter(random, 0.1*size))})
		case 1: // a motor
			_, err = w.AddJoint(physics.SliderJoint(0, 2, victim.Position, down).WithMotor(physics.LinearX, speed, 1e6*victim.Mass))
		case 2: // a joint to a lift that sinks through the floor
			add(t, w, physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Sphere(size), Position: vec.XYZ(0, -3*size, 0), Velocity: down.Scale(speed)})
			_, err = w.AddJoint(physics.BallJoint(3, 2, victim.Position, scatter(random, 0.1*size)))
		case 3: // a paddle that turns down onto it
			add(t, w, physics.BodyDef{
				Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(10, 0.3, 6).Scale(size)), Position: vec.XYZ(-3*size, 0, 0),
				Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), 0.7), AngularVelocity: vec.XYZ(0, 0, -min(speed/3/size, 100)),
			})
		case 4: // a thin lift
			add(t, w, physics.BodyDef{Motion: physics.Kinematic, Shape: sheet(10*size, 2), Position: vec.XYZ(0, 1.5*size, 0), Velocity: down.Scale(speed)})
		}
		must(t, err)
		staysAbove(t, w, min(30+int(3*size/speed/w.TimeStep()), 300), size, 40*size)
	})
}

func TestSoftBodyPressesNothingThroughTheFloor(t *testing.T) {
	eachMotionSeed(t, 2, func(t *testing.T, random *rand.Rand) {
		size := logUniform(random, 0.05, 0.5)
		w := newWorld(t, physics.Settings{}, grounds(40)[3], randomVictim(random, size))
		load := physics.SoftBall(vec.XYZ(0, 2, 0), 0.6, 4)
		load.Mass, load.Velocity = logUniform(random, 10, 1e5), vec.XYZ(0, -logUniform(random, 1, 30), 0)
		t.Log("case:", size, load.Mass, load.Velocity)
		addSoft(t, w, load)
		staysAbove(t, w, 50, size, 15)
	})
}
