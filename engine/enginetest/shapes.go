package enginetest

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// solid returns a cube, or a ball for an engine that has no boxes.
func (r *fixture) solid() *shape.Shape {
	if r.info.Features.Has(engine.Boxes) {
		return cube
	}
	return ball
}

// shapeCase is a shape, turned so that it can rest, with the height of its origin then.
type shapeCase struct {
	name   string
	needs  engine.Features
	shape  *shape.Shape
	turn   vec.Quat
	height float32
}

// shapeChecks drops each solid shape on each sort of ground. The grounds have their tops at y = 1.
func shapeChecks() (list []check) {
	lying := vec.Between(up, east)
	wedge := []vec.Vec3{{X: -0.6, Z: -0.5}, {X: 0.6, Z: -0.5}, {X: -0.6, Z: 0.5}, {X: 0.6, Z: 0.5}, {X: -0.6, Y: 0.5}, {X: 0.6, Y: 0.5}}
	solids := []shapeCase{
		{"sphere", engine.Spheres, ball, vec.Quat{}, 0.5},
		{"box", engine.Boxes, shape.Box(vec.XYZ(0.6, 1, 1.4)), lying, 0.3},
		{"capsule", engine.Capsules, shape.Capsule(0.3, 0.5), lying, 0.3},
		{"tapered capsule", engine.Capsules, shape.TaperedCapsule(0.5, 0.2, 0.16), vec.Quat{}, 0.66},
		{"cylinder", engine.Cylinders, shape.Cylinder(0.6, 0.4), vec.Quat{}, 0.4},
		{"cone", engine.Cylinders, shape.Cone(0.6, 0.4), vec.Quat{}, 0.4},
		{"hull", engine.Hulls, shape.Hull(wedge), vec.Quat{}, 0},
		{"compound", engine.Compounds | engine.Boxes, shape.Compound(
			shape.Part{Shape: cube, Position: vec.XYZ(1, 0.2, 0)}, shape.Part{Shape: shape.Box(vec.XYZ(1, 0.4, 1)), Position: vec.XYZ(-0.5, 0.2, 0.3), Rotation: lying},
		), vec.Quat{}, 0.3},
	}
	corners := []vec.Vec3{{X: -9, Z: -9}, {X: -9, Z: 9}, {X: 9, Z: 9}, {X: 9, Z: -9}}
	grounds := []shapeCase{
		{"box", engine.Boxes, shape.Box(vec.XYZ(18, 2, 18)), vec.Quat{}, 0},
		{"plane", engine.Planes, shape.Plane(), vec.Quat{}, 1},
		{"hull", engine.Hulls, shape.Hull(append(corners[:4:4], up.Scale(-5))), vec.Quat{}, 1},
		{"mesh", engine.Meshes, shape.Mesh(corners, []uint32{0, 1, 2, 0, 2, 3}), vec.Quat{}, 1},
		{"height field", engine.HeightFields, shape.HeightField([]float32{1, 1, 1, 1, 1, 1, 1, 1, 1}, 3, 9, 9), vec.Quat{}, 0},
	}
	for _, g := range grounds {
		for _, s := range solids {
			list = append(list, check{"a " + s.name + " rests on a " + g.name, engine.Collisions | g.needs | s.needs, func(r *fixture) {
				r.add(physics.BodyDef{Motion: physics.Static, Shape: g.shape, Position: up.Scale(g.height)})
				rest := vec.XYZ(3, 1+s.height, -1)
				id := r.add(physics.BodyDef{Shape: s.shape, Rotation: s.turn, Position: rest.AddScaled(up, 0.1), AngularDamping: 2})
				r.run(2)
				r.near("the height", r.body(id).Position.Y, rest.Y, 0.03)
				r.nearVector("the position", r.body(id).Position, rest, 0.25)
			}})
		}
	}
	return list
}
