package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// rollingUp returns a slope, and a shape with its axis along Z that rolls up it along X.
func rollingUp(ground, roller *shape.Shape, radius, degrees, speed float32) []physics.BodyDef {
	tilt := vec.AxisAngle(vec.XYZ(0, 0, 1), degrees*vec.Pi/180)
	return []physics.BodyDef{{Motion: physics.Static, Shape: ground, Rotation: tilt}, {
		Shape: roller, Position: tilt.Rotate(vec.XYZ(0, radius, 0)), Rotation: vec.AxisAngle(vec.XYZ(1, 0, 0), vec.Pi/2),
		Velocity: tilt.Rotate(vec.XYZ(speed, 0, 0)), AngularVelocity: vec.XYZ(0, 0, -speed/radius),
	}}
}

func TestBallComesBackDownAGentleSlope(t *testing.T) {
	w := newWorld(t, physics.Settings{}, rollingUp(shape.Plane(), shape.Sphere(0.1), 0.1, 0.5, 0.5)...)
	run(w, 20)
	nearly(t, "x", body(t, w, 2).Position.X, -2.23, 0.01)
}

// staysAwake fails if the last body falls asleep. It rebases every so many ticks.
func staysAwake(t *testing.T, w *physics.World, seconds float32, rebaseEvery physics.Tick) {
	t.Helper()
	for range int(seconds / w.TimeStep()) {
		w.Step()
		if awake(w) == 0 {
			t.Fatalf("it fell asleep on tick %d at %d Hz, rebased every %d", w.Tick(), w.Settings().TickRate, rebaseEvery)
		}
		if w.Tick()%rebaseEvery == 0 {
			w = reloaded(t, w)
		}
	}
}

func TestNothingSleepsAtTheTopOfItsRoll(t *testing.T) {
	eachMotionSeed(t, 12, func(t *testing.T, random *rand.Rand) {
		rate, radius, degrees := 30+random.IntN(171), logUniform(random, 0.005, 5), logUniform(random, 0.1, 2)
		kind, groundKind := random.IntN(3), random.IntN(2)
		roller := []*shape.Shape{shape.Sphere(radius), shape.Capsule(radius, radius), shape.Cylinder(radius, radius)}[kind]
		ground := []*shape.Shape{shape.Plane(), sheet(20, 4)}[groundKind]
		t.Logf("shape %d of radius %v on ground %d at %v°", kind, radius, groundKind, degrees)
		w := newWorld(t, physics.Settings{TickRate: rate}, rollingUp(ground, roller, radius, degrees, 0.06*float32(random.IntN(2)))...)
		staysAwake(t, w, 1/degrees+1, physics.Tick([]int{rate + random.IntN(rate), 1 << 30}[random.IntN(2)]))
	})
}

func TestSlowPendulumSwingsOn(t *testing.T) {
	eachMotionSeed(t, 6, func(t *testing.T, random *rand.Rand) {
		rate, length, speed := 30+random.IntN(171), logUniform(random, 0.5, 30), logUniform(random, 0.06, 0.3)
		t.Logf("%v m long, at %v m/s", length, speed)
		w := newWorld(t, physics.Settings{TickRate: rate},
			physics.BodyDef{Shape: shape.Sphere(0.1), Velocity: vec.XYZ(speed, 0, 0), AngularVelocity: vec.XYZ(0, 0, speed/length)})
		_, err := w.AddJoint(physics.BallJoint(0, 1, vec.XYZ(0, length, 0), vec.XYZ(0, length, 0)))
		must(t, err)
		staysAwake(t, w, 2*vec.Sqrt(length), 1<<30)
	})
}

func TestWhatFrictionOrDampingSlowsSleepsOnTime(t *testing.T) {
	for name, slow := range map[string]func(*physics.BodyDef){
		"nothing":            func(*physics.BodyDef) {},
		"damping":            func(d *physics.BodyDef) { d.LinearDamping = 1 },
		"angular damping":    func(d *physics.BodyDef) { d.AngularDamping = 2 },
		"rolling resistance": func(d *physics.BodyDef) { d.Material = &shape.Material{Friction: 0.5, RollingResistance: 0.002} },
	} {
		defs := rollingUp(shape.Plane(), ball, 0.5, 0, 0.02)
		slow(&defs[1])
		w := newWorld(t, physics.Settings{}, defs...)
		run(w, 0.5)
		if awake(w) != 0 {
			t.Errorf("a ball slowed by %s is awake", name)
		}
	}
}
