package enginetest

import (
	"slices"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// ground is what a ball on a floor needs.
const ground = engine.Collisions | engine.Spheres | engine.Boxes

var contactChecks = []check{
	{"bodies fall", engine.Collisions | engine.Spheres, func(r *fixture) {
		plain, light := r.add(physics.BodyDef{}), r.add(physics.BodyDef{Position: east.Scale(3), GravityScale: new(float32(0.5))})
		r.run(1)
		r.near("the height after 1 s", r.body(plain).Position.Y, -gravity/2, 0.1)
		r.near("the height at half gravity", r.body(light).Position.Y, -gravity/4, 0.1)
	}},
	{"a landing and a parting are one event each", ground, func(r *fixture) {
		floor, id := r.floor(), r.add(physics.BodyDef{Position: vec.XYZ(2, 0.7, 0)})
		r.run(4)
		r.expect(len(r.events) == 1 && r.events[0].Began && r.events[0].A == floor && r.events[0].B == id, "the events are %+v, want one landing", r.events)
		r.nearVector("the point", r.events[0].Point, east.Scale(2), 0.06)
		r.nearVector("the normal", r.events[0].Normal, up, 0.01)
		r.near("the speed", r.events[0].Speed, 2, 0.3)
		r.expect(r.body(id).Asleep, "the ball is awake after 4 s")
		r.expect(len(slices.Collect(r.Contacts(id))) == 1, "the sleeping ball has no contact")
		r.must(r.SetVelocity(id, up.Scale(4)))
		r.run(0.3)
		r.expect(len(r.events) == 2 && !r.events[1].Began, "the events are %+v, want a parting after the landing", r.events)
	}},
	{"what loses its support falls", ground, func(r *fixture) {
		r.floor()
		shelf, id := r.block(vec.XYZ(2, 1, 2), up.Scale(1.5)), r.add(physics.BodyDef{Position: up.Scale(2.5)})
		r.run(4)
		r.near("the height on the shelf", r.body(id).Position.Y, 2.5, 0.02)
		r.must(r.Teleport(shelf, vec.At(east.Scale(9))))
		r.run(2)
		r.near("the height on the floor", r.body(id).Position.Y, 0.5, 0.02)
	}},
	{"bodies slide along walls", ground, func(r *fixture) {
		r.weightless()
		r.block(vec.XYZ(1, 9, 40), east.Scale(2))
		id := r.add(physics.BodyDef{Velocity: vec.XYZ(2, 0, 3), Material: &shape.Material{FrictionCombine: shape.CombineMinimum}})
		r.run(1)
		r.near("x", r.body(id).Position.X, 0.9, 0.12) // a solver may overdo the push out
		r.near("z", r.body(id).Position.Z, 3, 0.05)
	}},
	{"filters let bodies through", ground, func(r *fixture) {
		r.floor()
		ghost := r.add(physics.BodyDef{Position: up, Filter: shape.Filter{Ignore: 1}})
		picky := r.add(physics.BodyDef{Position: vec.XYZ(3, 1, 0), Filter: shape.Filter{Groups: 2, Mask: 1}})
		r.run(1)
		r.expect(r.body(ghost).Position.Y < -3, "a body that ignores the floor is at %v", r.body(ghost).Position)
		r.near("the height of one that accepts it", r.body(picky).Position.Y, 0.5, 0.02)
	}},
	{"parts have filters", ground | engine.Compounds | engine.PartFilters, func(r *fixture) {
		r.floor()
		id := r.add(physics.BodyDef{Position: up.Scale(2), Locked: physics.AngularAxes, Shape: shape.Compound(
			shape.Part{Shape: cube}, shape.Part{Shape: cube, Position: up.Neg(), Filter: &shape.Filter{Ignore: 1}},
		)})
		r.run(2)
		r.near("the height", r.body(id).Position.Y, 0.5, 0.02)
	}},
	{"a kinematic body carries and wakes", ground, func(r *fixture) {
		lift := r.add(physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(6, 1, 6)), Position: up.Scale(-0.5)})
		id := r.add(physics.BodyDef{Shape: cube, Position: up.Scale(0.5)})
		r.run(4)
		r.must(r.SetVelocity(lift, vec.XYZ(1, 0.5, 0)))
		r.run(3)
		r.near("the load's height", r.body(id).Position.Y, 2, 0.03)
		r.near("the load's x", r.body(id).Position.X, 2.9, 0.15)
	}},
	{"a stack stands", ground, func(r *fixture) {
		r.floor()
		var top physics.BodyID
		for i := range 4 {
			top = r.add(physics.BodyDef{Shape: cube, Position: up.Scale(0.55 + float32(i)*1.05)})
		}
		r.run(4)
		r.nearVector("the top", r.body(top).Position, up.Scale(3.5), 0.05)
	}},
	{"a fast body stops at a thin wall", ground | engine.FastBodies, func(r *fixture) {
		r.weightless()
		r.block(vec.XYZ(0.02, 9, 9), east.Scale(10))
		id := r.add(physics.BodyDef{Shape: shape.Sphere(0.05), Velocity: east.Scale(500)})
		r.run(0.2)
		r.expect(r.body(id).Position.X < 10, "it passed through, to %v", r.body(id).Position)
	}},
}
