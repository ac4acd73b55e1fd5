package enginetest

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/test/meshes"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var surfaceChecks = []check{
	{"a conveyor carries a crate", engine.Collisions | engine.Boxes | engine.SurfaceVelocities, func(r *fixture) {
		r.add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(60, 2, 60)), Position: up.Neg(), SurfaceVelocity: east})
		id := r.add(physics.BodyDef{Shape: cube, Position: up.Scale(0.5)})
		r.run(2)
		r.nearVector("the velocity", r.body(id).Velocity, east, 0.05)
	}},
	{"a ball jumps through a one-way platform and lands on it", engine.Collisions | engine.Boxes | engine.Spheres | engine.OneWaySurfaces, func(r *fixture) {
		r.add(physics.BodyDef{Motion: physics.Static, Shape: cube, Position: up.Scale(-0.5), OneWay: up})
		id := r.add(physics.BodyDef{Position: up.Scale(-2), Velocity: up.Scale(8)})
		r.run(2)
		r.near("the height", r.body(id).Position.Y, 0.5, 0.03)
	}},
	{"a dynamic mesh holds a ball", engine.Dynamics | engine.Boxes | engine.Spheres | engine.Hulls | engine.Compounds, func(r *fixture) {
		r.floor()
		r.add(physics.BodyDef{Shape: shape.Mesh(meshes.Cup(4).Scaled(vec.XYZ(4, 2, 4)).Data()), Mass: 100})
		id := r.add(physics.BodyDef{Position: up.Scale(0.8)})
		r.run(2)
		r.near("the height", r.body(id).Position.Y, 0.6, 0.03)
	}},
	{"a filter joint exempts one pair", engine.Collisions | engine.Boxes | engine.Spheres | engine.Joints, func(r *fixture) {
		r.floor()
		block := r.block(vec.XYZ(3, 1, 3), up.Scale(0.5))
		exempt := r.add(physics.BodyDef{Position: vec.XYZ(-0.8, 1.6, 0)})
		other := r.add(physics.BodyDef{Position: vec.XYZ(0.8, 1.6, 0)})
		r.join(physics.FilterJoint(block, exempt))
		r.run(2)
		r.near("the height of the exempt ball", r.body(exempt).Position.Y, 0.5, 0.03)
		r.near("the height of the other", r.body(other).Position.Y, 1.5, 0.03)
	}},
}
