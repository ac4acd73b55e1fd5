package enginetest

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const dynamic = ground | engine.Dynamics

var dynamicsChecks = []check{
	{"a collision keeps momentum", dynamic, func(r *fixture) {
		r.weightless()
		a, b := r.add(physics.BodyDef{Velocity: east.Scale(4)}), r.add(physics.BodyDef{Position: east.Scale(2), Mass: 30})
		r.run(1)
		r.near("the momentum", 10*r.body(a).Velocity.X+30*r.body(b).Velocity.X, 40, 0.4)
		r.near("the struck body's speed", r.body(b).Velocity.X, 1, 0.25)
	}},
	{"a torque turns by the inertia", dynamic | engine.Forces, func(r *fixture) {
		r.weightless()
		tilt := vec.AxisAngle(south, 0.6)
		id := r.add(physics.BodyDef{Inertia: vec.XYZ(2, 5, 6), InertiaRotation: tilt, CenterOfMass: &vec.Vec3{Y: 0.3}})
		held := r.add(physics.BodyDef{Position: east.Scale(5), Locked: physics.AngularX, Inertia: vec.XYZ(2, 2, 2)})
		r.run(1, func() {
			r.must(r.ApplyTorque(id, tilt.Rotate(east.Scale(4))))
			r.must(r.ApplyTorque(held, vec.XYZ(4, 4, 0)))
		})
		r.nearVector("the spin", r.body(id).AngularVelocity, tilt.Rotate(east.Scale(2)), 0.03)
		r.nearVector("the centre of mass", r.body(id).Center, up.Scale(0.3), 0.01)
		r.nearVector("the axis of a body that is locked on x", r.body(held).Rotation.Rotate(up), up, 0.01)
	}},
	{"friction mixes by its rule", dynamic, func(r *fixture) {
		r.floor()
		for i, c := range []struct {
			material *shape.Material
			mixed    float32
		}{
			{nil, 0.5},
			{&shape.Material{Friction: 0.1}, 0.3},
			{&shape.Material{Friction: 0.7, FrictionCombine: shape.CombineMaximum}, 0.7},
			{&shape.Material{Friction: 0.5, FrictionCombine: shape.CombineMultiply}, 0.25},
		} {
			id := r.add(physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.4, 2)), Position: vec.XYZ(0, 0.2, float32(4*i)), Velocity: east.Scale(5), Material: c.material})
			r.run(3)
			want := 25 / (2 * gravity * c.mixed)
			r.near("the distance slid", r.body(id).Position.X, want, 0.08*want)
		}
	}},
	{"static friction holds", dynamic | engine.Forces, func(r *fixture) {
		r.floor()
		id := r.add(physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.4, 2)), Position: up.Scale(0.2), Material: &shape.Material{Friction: 0.1, StaticFriction: 1.3}})
		r.run(0.5)
		r.run(1, func() { r.must(r.ApplyForce(id, east.Scale(0.6*10*gravity))) })
		r.near("x", r.body(id).Position.X, 0, 0.02)
	}},
	{"a part has its own material", dynamic | engine.Compounds, func(r *fixture) {
		r.floor()
		ice := &shape.Material{FrictionCombine: shape.CombineMinimum}
		id := r.add(physics.BodyDef{Position: up.Scale(0.5), Velocity: east.Scale(3), Shape: shape.Compound(
			shape.Part{Shape: ball, Position: up}, shape.Part{Shape: cube, Material: ice},
		)})
		r.run(1)
		r.near("the speed on ice", r.body(id).Velocity.X, 3, 0.05)
	}},
	{"a ball bounces", dynamic, func(r *fixture) {
		r.floor()
		id := r.add(physics.BodyDef{Position: up.Scale(2.5), Material: &shape.Material{Restitution: 0.8, RestitutionCombine: shape.CombineMaximum}})
		r.run(0.8)
		var highest float32
		r.run(0.8, func() { highest = max(highest, r.body(id).Position.Y-0.5) })
		r.near("the rebound", highest, 2*0.8*0.8, 0.2)
	}},
	{"a sliding ball starts to roll", dynamic, func(r *fixture) {
		r.floor()
		id := r.add(physics.BodyDef{Position: up.Scale(0.5), Velocity: east.Scale(7)})
		r.run(1)
		r.near("the speed", r.body(id).Velocity.X, 5, 0.1)
		r.near("the spin", r.body(id).AngularVelocity.Z, -10, 0.2)
	}},
	{"rolling resistance slows a ball", dynamic | engine.RollingResistance, func(r *fixture) {
		r.floor()
		id := r.add(physics.BodyDef{
			Mass: 3, Position: up.Scale(0.5), Velocity: east.Scale(4), AngularVelocity: south.Scale(-8), Material: &shape.Material{Friction: 0.5, RollingResistance: 0.1},
		})
		r.run(2)
		const lost = 2 * 0.1 * gravity / 1.4
		r.near("the speed lost", 4-r.body(id).Velocity.X, lost, 0.45*lost) // a pyramid for a cone may be √2 out
	}},
}
