package builtin

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// tabletopRun adds to a scene the bodies that make islands take more substeps and passes, a row that
// passes a blow on, a leaning disc, and tiles that fall together.
const tabletopRun = "leap+tabletop"

func tabletopBodies() []physics.BodyDef {
	crate, bouncy := shape.Box(vec.XYZ(1, 1, 1)), &shape.Material{Restitution: 0.9}
	defs := []physics.BodyDef{
		{Shape: crate, Position: vec.XYZ(0, 0.5, 5), Mass: 10},
		{Shape: crate, Position: vec.XYZ(0, 1.6, 5), Mass: 1000},
		{Shape: crate, Position: vec.XYZ(0, 0.5, 8), Motion: physics.Kinematic, Velocity: vec.XYZ(0.1, 0, 0)},
		{Shape: shape.Sphere(0.03), Position: vec.XYZ(-0.5, 0.03, 10), Velocity: vec.XYZ(3, 0, 0), Material: bouncy},
		{Shape: shape.Box(vec.XYZ(5, 0.2, 1.2)), Position: vec.XYZ(0, 0.1, -5), Mass: 50},
		{Shape: shape.Cylinder(0.1, 0.01), Position: vec.XYZ(0, 0.01, -8)},
		{Shape: shape.Cylinder(0.1, 0.01), Position: vec.XYZ(0.15, 0.04, -8), AngularVelocity: vec.XYZ(1, 0, 0)},
	}
	for _, i := range []float32{0, 1, 2, 3} {
		defs = append(defs,
			physics.BodyDef{Shape: crate, Position: vec.XYZ(-1.8, 0.7, -5).AddScaled(vec.XYZ(1.2, 0, 0), i)},
			physics.BodyDef{Shape: shape.Box(vec.XYZ(0.1, 0.004, 0.1)), Position: vec.XYZ(0, 2, -10).AddScaled(vec.XYZ(0, 0.024, 0), i)},
			physics.BodyDef{Shape: shape.Sphere(0.03), Position: vec.XYZ(0, 0.03, 10).AddScaled(vec.XYZ(0.061, 0, 0), i), Material: bouncy},
			physics.BodyDef{Shape: shape.Cylinder(0.02, 0.002), Position: vec.XYZ(0, 1.01, 8).AddScaled(vec.XYZ(0.008, 0.006, 0), i)})
	}
	return defs
}
