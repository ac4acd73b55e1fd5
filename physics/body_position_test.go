package physics_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var motionSeeds = flag.Int("motion-seeds", 0, "seeds for the property tests of crushing, sleep and distance from the origin; 0: a few")

// eachMotionSeed runs a property test for a few seeds, or for as many as -motion-seeds asks.
func eachMotionSeed(t *testing.T, few int, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	for seed := range max(few, *motionSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 77))) })
	}
}

// logUniform returns a number between two, with each doubling as likely as the next.
func logUniform(random *rand.Rand, low, high float32) float32 {
	return low * vec.Exp(random.Float32()*vec.Log(high/low))
}

func TestBallRollsItsDistanceFarFromOrigin(t *testing.T) {
	for _, x := range []float32{0, 5000, 20000, 586000} {
		w := newWorld(t, physics.Settings{},
			physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(100, 1, 100)), Position: vec.XYZ(x, -0.5, 0)},
			physics.BodyDef{Shape: shape.Sphere(0.25), Position: vec.XYZ(x, 0.25, 0), Velocity: vec.XYZ(0.3, 0, 0), AngularVelocity: vec.XYZ(0, 0, -1.2)})
		run(w, 10)
		near(t, fmt.Sprint("the ball from ", x), body(t, w, 2).Position, vec.XYZ(x+3, 0.25, 0), 0.003)
	}
}

// The reference is the same motion at the origin.
func TestTravelIsTheSameFarFromOrigin(t *testing.T) {
	eachMotionSeed(t, 10, func(t *testing.T, random *rand.Rand) {
		rate, size, kind := 30+random.IntN(171), logUniform(random, 0.01, 10), random.IntN(5)
		heading := vec.AxisAngle(vec.XYZ(0, 1, 0), 7*random.Float32())
		velocity := heading.Rotate(vec.XYZ(logUniform(random, 0.06, 30), 0, 0))
		rebaseEvery := []int{7, rate, 1 << 30}[random.IntN(3)]
		mover := physics.BodyDef{Shape: shape.Sphere(size / 2), Velocity: velocity, NoSleep: true}
		ground := physics.BodyDef{Motion: physics.Static, Shape: shape.Plane(), Position: vec.XYZ(0, -size/2, 0)}
		switch kind {
		case 0:
			mover.Motion = physics.Kinematic
		case 1:
			mover.GravityScale, mover.CenterOfMass, ground.Position.Y = new(float32(0)), new(vec.XYZ(size/4, 0, 0)), -20
		case 2:
			mover.Shape, mover.Material, ground.Material = shape.Box(vec.XYZ(size, size, size)), &shape.Material{}, &shape.Material{}
		case 3:
			mover, ground.Position.Y = person(0, 0, 0), -0.9
		}
		// Both heights are then exact 20 km out.
		ground.Position.Y = vec.Floor(ground.Position.Y*512) / 512
		travel := func(origin vec.Vec3) vec.Vec3 {
			ground, mover := ground, mover
			ground.Position, mover.Position = ground.Position.Add(origin), origin
			w := newWorld(t, physics.Settings{TickRate: rate}, ground, mover)
			for tick := 1; tick <= 5*rate; tick++ {
				if mover.Avatar != nil {
					must(t, w.MoveAvatar(2, physics.AvatarIntent{Velocity: velocity}))
				}
				w.Step()
				if tick%rebaseEvery == 0 {
					w = reloaded(t, w)
				}
			}
			return body(t, w, 2).Position.Sub(origin)
		}
		want, far := travel(vec.Vec3{}), scatter(random, 20000)
		far.X, far.Y = 20000, vec.Round(far.Y)
		near(t, fmt.Sprintf("the travel of kind %d, size %v at %d Hz", kind, size, rate), travel(far), want, 0.01*want.Len())
	})
}

func TestTeleportAndSleepKeepKeyframesExactFarOut(t *testing.T) {
	w := newWorld(t, physics.Settings{},
		physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()},
		physics.BodyDef{Shape: cube, Position: vec.XYZ(20000, 0.5, 0), Velocity: vec.XYZ(1.1, 0, 0)},
		physics.BodyDef{Motion: physics.Kinematic, Shape: cube, Position: vec.XYZ(20000, 9, 0), Velocity: vec.XYZ(0.0213, 0, 0)})
	run(w, 1)
	must(t, w.SetVelocity(3, vec.Vec3{}))
	run(w, 1)
	if awake(w) != 0 {
		t.Errorf("%d bodies are awake", awake(w))
	}
	w = reloaded(t, w)
	hash := w.Hash()
	w.Rebase()
	if w.Hash() != hash {
		t.Error("a second rebase changed the hash")
	}
	if w.AppendKeyframe(nil, nil)[0] < 2 {
		t.Error("the keyframe holds no remainder")
	}
	must(t, w.Teleport(2, vec.At(vec.XYZ(0, 0.5, 0))))
	must(t, w.Teleport(3, vec.At(vec.XYZ(0, 9, 0))))
	if w.AppendKeyframe(nil, nil)[0] != 1 {
		t.Error("a teleport kept a remainder")
	}
}

func TestJointHoldsFarFromOrigin(t *testing.T) {
	swing := func(origin vec.Vec3) vec.Vec3 {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: shape.Sphere(0.1), Position: origin, Velocity: vec.XYZ(0.5, 0, 0)})
		_, err := w.AddJoint(physics.BallJoint(0, 1, origin.Add(vec.XYZ(0, 1, 0)), vec.XYZ(0, 1, 0)))
		must(t, err)
		run(w, 5)
		return body(t, w, 1).Velocity
	}
	near(t, "the bob's velocity", swing(vec.XYZ(20000, 20000, 0)), swing(vec.Vec3{}), 0.0002)
}
