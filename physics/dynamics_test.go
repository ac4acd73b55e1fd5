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
	t.Logf("%s: %v, want %v", what, got, want)
	if !(vec.Abs(got-want) <= share*vec.Abs(want)) {
		t.Errorf("%s is off by more than %v%%", what, 100*share)
	}
}

func TestParametersShapeMotion(t *testing.T) {
	for name, c := range map[string]struct {
		change                    func(*physics.BodyDef)
		velocity, angularVelocity vec.Vec3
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
		near(t, name+": angular velocity", body(t, w, 1).AngularVelocity, c.angularVelocity, 0.01)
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
