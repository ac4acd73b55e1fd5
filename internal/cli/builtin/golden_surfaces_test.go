package builtin

import (
	"github.com/entrain/entrain/internal/test/meshes"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const surfacesRun = "surfaces"

// surfacesScene has a conveyor, a one-way platform, a filter joint and dynamic meshes, for a golden run.
func surfacesScene() *scene.Scene {
	s := &scene.Scene{Name: "surfaces"}
	slab, ball := shape.Box(vec.XYZ(8, 0.2, 4)), shape.Sphere(0.2)
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: slab, Position: vec.Vec3{Y: -0.1}, SurfaceVelocity: vec.XYZ(1, 0, 0.1)})
	platform := s.Add(physics.BodyDef{Motion: physics.Static, Shape: slab, Position: vec.Vec3{Y: 2}, OneWay: vec.Vec3{Y: 1}})
	s.Add(physics.BodyDef{Shape: shape.Mesh(meshes.Cup(8).Data()), Position: vec.XYZ(-2, 0.1, 0)})
	s.Add(physics.BodyDef{Shape: ball, Position: vec.XYZ(-2, 1.2, 0.1)})
	s.Add(physics.BodyDef{Shape: shape.Box(vec.XYZ(0.4, 0.4, 0.4)), Position: vec.XYZ(2, 0.5, 0), Velocity: vec.Vec3{Y: 7}})
	exempt := s.Add(physics.BodyDef{Shape: ball, Position: vec.XYZ(0, 3, 1)})
	s.Joints = append(s.Joints, physics.FilterJoint(platform, exempt))
	s.Softs = append(s.Softs, physics.Rope(vec.XYZ(-3, 0.1, -1.5), vec.XYZ(-2, 0.1, -1.5), 4))

	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(8, 4, 8)), Position: vec.XYZ(20, -2, 0), Liquid: &physics.Liquid{}})
	s.Add(physics.BodyDef{Shape: shape.Mesh(meshes.Bucket(5).Scaled(vec.XYZ(3, 1, 2)).Data()), Position: vec.XYZ(20, 0, 0), Mass: 900})
	return s
}
