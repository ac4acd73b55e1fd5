package physics_test

import (
	"math"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const gravity = 9.81

var infinite = float32(math.Inf(1))

func nearly(t *testing.T, what string, got, want, share float32) {
	t.Helper()
	if t.Logf("%s: %v, want %v", what, got, want); !(vec.Abs(got-want) <= share*vec.Abs(want)) {
		t.Errorf("%s is off by more than %v%%", what, 100*share)
	}
}

func TestFreeFlightFollowsTheParabola(t *testing.T) {
	for _, rate := range []int{20, 60, 200, 240} {
		w := newWorld(t, physics.Settings{TickRate: rate}, physics.BodyDef{Shape: cube, Velocity: vec.XYZ(3, 10, 0), AngularVelocity: vec.XYZ(1, 2, 3)})
		run(w, 2)
		want := vec.XYZ(6, 20-2*gravity, 0)
		t.Logf("%d Hz: off by %v m", rate, body(t, w, 1).Position.Sub(want).Len())
		near(t, "position", body(t, w, 1).Position, want, 0.001)
	}
}

// onSlope tilts gravity, which is the same as tilting the floor.
func onSlope(t *testing.T, angle float32, m physics.Material, def physics.BodyDef) *physics.World {
	t.Helper()
	ground := floor
	ground.Material, def.Material = &m, &m
	return newWorld(t, physics.Settings{Gravity: new(vec.XYZ(vec.Sin(angle), -vec.Cos(angle), 0).Scale(gravity))}, ground, def)
}

func TestFrictionOnASlope(t *testing.T) {
	const angle = 0.45 // its tangent is 0.483
	slab := at(shape.Box(vec.XYZ(1, 0.2, 1)), 0, 0.1, 0)
	w := onSlope(t, angle, physics.Material{Friction: 0.3}, slab)
	run(w, 2)
	nearly(t, "sliding speed", body(t, w, 2).Velocity.X, 2*gravity*(vec.Sin(angle)-0.3*vec.Cos(angle)), 0.01)

	sticky := physics.Material{Friction: 0.3, StaticFriction: 0.55}
	w = onSlope(t, angle, sticky, slab)
	run(w, 2)
	near(t, "a stuck slab", body(t, w, 2).Position, slab.Position, 0.002)

	slab.Velocity.X = 1
	w = onSlope(t, angle, sticky, slab)
	run(w, 2)
	nearly(t, "speed once started", body(t, w, 2).Velocity.X, 1+2*gravity*(vec.Sin(angle)-0.3*vec.Cos(angle)), 0.01)
}

func TestRolling(t *testing.T) {
	const angle = 0.2
	w := onSlope(t, angle, physics.Material{Friction: 0.8}, at(ball, 0, 0.5, 0))
	run(w, 2)
	nearly(t, "a sphere's speed", body(t, w, 2).Velocity.X, 2*gravity*vec.Sin(angle)*5/7, 0.01)

	rolling := physics.BodyDef{Shape: ball, Position: vec.XYZ(0, 0.5, 0), Velocity: vec.XYZ(2, 0, 0), AngularVelocity: vec.XYZ(0, 0, -4)}
	w = onSlope(t, 0, physics.Material{Friction: 0.8, RollingResistance: 0.05}, rolling)
	run(w, 2)
	nearly(t, "speed against rolling resistance", body(t, w, 2).Velocity.X, 2-2*0.05*gravity*5/7, 0.02)

	rolling.Velocity, rolling.AngularVelocity = rolling.Velocity.Scale(0.04), rolling.AngularVelocity.Scale(0.04)
	w = onSlope(t, 0, physics.Material{Friction: 0.8}, rolling)
	run(w, 10)
	nearly(t, "a slow roll's speed", body(t, w, 2).Velocity.X, 0.08, 0.01)
}

func TestBounceHeight(t *testing.T) {
	for _, restitution := range []float32{0.5, 0.8, 1} {
		w := onSlope(t, 0, physics.Material{Restitution: restitution}, at(ball, 0, 3.5, 0))
		run(w, 0.85)
		for body(t, w, 2).Velocity.Y > 0 {
			w.Step()
		}
		nearly(t, "bounce height", body(t, w, 2).Position.Y-0.5, 3*restitution*restitution, 0.04)
	}
}

func TestCollisionsKeepMomentum(t *testing.T) {
	bouncy := &physics.Material{Friction: 0.4, Restitution: 0.6}
	w := newWorld(t, weightless,
		physics.BodyDef{Shape: cube, Mass: 3, Velocity: vec.XYZ(5, 0, 0), Material: bouncy},
		physics.BodyDef{Shape: pill, Mass: 2, Position: vec.XYZ(3, 0.6, 0.2), Velocity: vec.XYZ(-1, 0, 0), Material: bouncy})
	run(w, 2)
	a, b := body(t, w, 1), body(t, w, 2)
	if b.Velocity.X < 1 {
		t.Fatalf("they missed: %+v", b)
	}
	momentum := a.Velocity.Scale(3).AddScaled(b.Velocity, 2)
	t.Logf("momentum %v", momentum)
	near(t, "momentum", momentum, vec.XYZ(13, 0, 0), 1e-4)
}

func TestTumblingKeepsAngularMomentum(t *testing.T) {
	def := physics.BodyDef{Shape: shape.Box(vec.XYZ(0.2, 1, 2)), AngularVelocity: vec.XYZ(0.1, 5, 0.1)}
	w := newWorld(t, weightless, def)
	def.NoGyroscopic, def.Position.X = true, 9
	add(t, w, def)
	momentum := func() vec.Vec3 {
		b := body(t, w, 1)
		return b.Rotation.Rotate(def.Shape.Inertia(1000).Apply(b.Rotation.Unrotate(b.AngularVelocity)))
	}
	start := momentum()
	run(w, 10)
	t.Logf("off by a share of %v", momentum().Sub(start).Len()/start.Len())
	near(t, "angular momentum", momentum(), start, 0.01*start.Len())
	near(t, "spin with no gyroscopic motion", body(t, w, 2).AngularVelocity, def.AngularVelocity, 1e-5)
}

func TestParametersShapeMotion(t *testing.T) {
	for name, c := range map[string]struct {
		change         func(*physics.BodyDef)
		velocity, spin vec.Vec3
	}{
		"none":          {func(*physics.BodyDef) {}, vec.XYZ(1, -gravity, 0), vec.XYZ(0, 0, -3)},
		"gravity scale": {func(d *physics.BodyDef) { d.GravityScale = new(float32(-2)) }, vec.XYZ(1, 2*gravity, 0), vec.XYZ(0, 0, -3)},
		"locked axes":   {func(d *physics.BodyDef) { d.Locked = physics.LinearY | physics.AngularZ }, vec.XYZ(1, 0, 0), vec.Vec3{}},
		"density":       {func(d *physics.BodyDef) { d.Mass, d.Density = 0, 12 }, vec.XYZ(0.5, -gravity, 0), vec.XYZ(0, 0, -1.5)},
		"inertia":       {func(d *physics.BodyDef) { d.Inertia = vec.XYZ(infinite, infinite, 6) }, vec.XYZ(1, -gravity, 0), vec.XYZ(0, 0, -0.5)},
		"turned inertia": {func(d *physics.BodyDef) {
			d.Inertia, d.InertiaRotation = vec.XYZ(6, 2, 2), vec.AxisAngle(vec.XYZ(0, 1, 0), vec.Pi/2)
		}, vec.XYZ(1, -gravity, 0), vec.XYZ(0, 0, -0.5)},
		"infinite mass":  {func(d *physics.BodyDef) { d.Mass, d.Density = infinite, 6 }, vec.Vec3{}, vec.XYZ(0, 0, -3)},
		"center of mass": {func(d *physics.BodyDef) { d.CenterOfMass = &vec.Vec3{Y: 0.5} }, vec.XYZ(1, -gravity, 0), vec.Vec3{}},
		"kinematic":      {func(d *physics.BodyDef) { d.Motion = physics.Kinematic }, vec.Vec3{}, vec.Vec3{}},
		"damping": {func(d *physics.BodyDef) {
			d.LinearDamping, d.AngularDamping, d.GravityScale = 1, 2, new(float32)
		}, vec.XYZ(vec.Exp(-1), 0, 0), vec.XYZ(0, 0, -3*vec.Exp(-2))},
	} {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: cube, Mass: 6})
		must(t, w.Edit(1, c.change))
		must(t, w.ApplyImpulseAt(1, vec.XYZ(6, 0, 0), vec.XYZ(0, 0.5, 0)))
		run(w, 1)
		near(t, name+": velocity", body(t, w, 1).Velocity, c.velocity, 0.01)
		near(t, name+": angular velocity", body(t, w, 1).AngularVelocity, c.spin, 0.01)
	}
}

func TestForcesLastOneStep(t *testing.T) {
	w := newWorld(t, weightless, physics.BodyDef{Shape: cube, Mass: 6})
	must(t, w.ApplyForceAt(1, vec.XYZ(360, 0, 0), vec.XYZ(0, 0.5, 0)))
	must(t, w.ApplyForce(1, vec.XYZ(0, 720, 0)))
	must(t, w.ApplyTorque(1, vec.XYZ(60, 0, 0)))
	must(t, w.ApplyAngularImpulse(1, vec.XYZ(0, 2, 0)))
	run(w, 1)
	near(t, "velocity", body(t, w, 1).Velocity, vec.XYZ(1, 2, 0), 1e-4)
	near(t, "angular velocity", body(t, w, 1).AngularVelocity, vec.XYZ(1, 2, -3), 1e-3)
}

func TestBodyTurnsAboutItsCenterOfMass(t *testing.T) {
	w := newWorld(t, weightless, physics.BodyDef{Shape: cube, CenterOfMass: &vec.Vec3{X: 0.4}, AngularVelocity: vec.XYZ(0, vec.Pi, 0)})
	run(w, 1)
	near(t, "center", body(t, w, 1).Center, vec.XYZ(0.4, 0, 0), 1e-5)
	near(t, "origin", body(t, w, 1).Position, vec.XYZ(0.8, 0, 0), 1e-3)
}

func TestStackStandsFarFromTheOrigin(t *testing.T) {
	wide := floor
	wide.Shape = shape.Box(vec.XYZ(5000, 2, 5000))
	w := newWorld(t, physics.Settings{NoSleep: true}, append(append(stack(0, 0, 10), stack(2000, -2000, 10)...), wide)...)
	run(w, 10)
	home, far := body(t, w, 10).Position, body(t, w, 20).Position.Sub(vec.XYZ(2000, 0, -2000))
	t.Logf("the tops are at %v and %v", home, far)
	near(t, "the top at the origin", home, vec.XYZ(0, 9.5, 0), 0.03)
	near(t, "the far top", far, home, 0.005)
}

func TestCrateRestsOnOneAHundredthOfItsMass(t *testing.T) {
	defs := stack(0, 0, 2)
	defs[0].Mass, defs[1].Mass = 10, 1000
	w := newWorld(t, physics.Settings{}, onFloor(defs...)...)
	run(w, 5)
	t.Logf("top at %v", body(t, w, 3).Position)
	if near(t, "the heavy crate", body(t, w, 3).Position, defs[1].Position, 0.04); awake(w) > 0 {
		t.Error("they never slept")
	}
}

func TestBodiesSpawnedInsideEachOtherPartGently(t *testing.T) {
	for _, s := range []*shape.Shape{cube, ball, pill} {
		w := newWorld(t, weightless, at(s, 0, 0, 0), at(s, 0, 0, 0))
		run(w, 2)
		a, b := body(t, w, 1), body(t, w, 2)
		if gap := a.Position.Sub(b.Position).Len(); gap < s.Size().X-0.02 || gap > 2 || a.Velocity.Len() > 0.5 {
			t.Errorf("%v: %v m apart, moving at %v", s.Kind(), gap, a.Velocity)
		}
	}
}

func TestFiltersDecideWhatCollides(t *testing.T) {
	ghost := at(ball, 0, 0.5, 0)
	ghost.Filter.Groups = 2
	w := newWorld(t, physics.Settings{}, floor, ghost, at(ball, 3, 0.5, 0))
	run(w, 1)
	must(t, w.Edit(1, func(d *physics.BodyDef) { d.Filter.Ignore = 2 }))
	run(w, 1)
	if fell, stayed := body(t, w, 2).Position.Y, body(t, w, 3).Position.Y; fell > -3 || stayed < 0.49 {
		t.Errorf("the ignored ball is at height %v, and the other at %v", fell, stayed)
	}
}
