package builtin

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const machinesRun = "machines"

// machinesScene has crushes, bats, loaded joints, avatars and wheels on rough ground, and bodies far
// from the origin, for a golden run. Each group has its own Z.
func machinesScene() *scene.Scene {
	s := &scene.Scene{Name: "machines"}
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
	addPresses(s, 0)
	addBats(s, 10)
	addLoadedJoints(s, 20)
	addAvatarsAndWheels(s, 30)

	far := vec.XYZ(20000, 0.5, -10)
	s.Add(physics.BodyDef{Shape: shape.Sphere(0.5), Position: far, Velocity: vec.XYZ(0.3, 0, 0.01)})
	crate := s.Add(physics.BodyDef{Shape: box(1, 1, 1), Position: far.Add(vec.XYZ(1.2, 0, 0)), Mass: 5})
	bob := s.Add(physics.BodyDef{Shape: shape.Sphere(0.1), Position: far.Add(vec.XYZ(2.5, 0.5, 0)), Mass: 0.5})
	s.Joints = append(s.Joints, physics.BallJoint(crate, bob, far.Add(vec.XYZ(1.75, 0.5, 0)), vec.Vec3{}))
	return s
}

// addPresses adds a lift that comes down on two crates, and a block that falls on a far lighter one.
func addPresses(s *scene.Scene, z float32) {
	crate := box(1, 1, 1)
	s.Add(physics.BodyDef{Motion: physics.Kinematic, Shape: box(3, 0.5, 3), Position: vec.XYZ(0, 2.3, z), Velocity: vec.XYZ(0, -0.3, 0)})
	s.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(0, 0.5, z)})
	s.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(0.1, 1.5, z)})
	s.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(6, 0.5, z), Mass: 1})
	s.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(6.1, 2.5, z), Mass: 1e6})
}

// addBats adds a kinematic bat and one on a hinge. Each turns at 30 rad/s toward a ball.
func addBats(s *scene.Scene, z float32) {
	for i, motion := range []physics.Motion{physics.Kinematic, physics.Dynamic} {
		pivot := vec.XYZ(0, 0.2, z).AddScaled(vec.XYZ(-10, 0, 0), float32(i+1))
		def := physics.BodyDef{Motion: motion, Shape: box(2, 0.1, 0.1), Position: pivot, AngularVelocity: vec.XYZ(0, 30, 0)}
		if motion == physics.Dynamic {
			def.Position = pivot.Add(vec.XYZ(0.5, 0, 0))
			def.Velocity = vec.XYZ(0, 0, -15)
		}
		bat := s.Add(def)
		if motion == physics.Dynamic {
			s.Joints = append(s.Joints, physics.HingeJoint(0, bat, pivot, up))
		}
		s.Add(physics.BodyDef{Shape: shape.Sphere(0.2), Position: pivot.Add(vec.XYZ(0.4, 0, -0.7)), Mass: 0.5, Material: &shape.Material{Restitution: 0.9}})
	}
}

// addLoadedJoints adds motors that stall at their limits, a wrecking ball on ropes, and a welded tower on a light base.
func addLoadedJoints(s *scene.Scene, z float32) {
	link := func(x, y, mass float32) physics.BodyID {
		return s.Add(physics.BodyDef{Shape: box(0.5, 0.5, 0.5), Position: vec.XYZ(x, y, z), Mass: mass})
	}
	at := func(x, y float32) vec.Vec3 { return vec.XYZ(x, y, z) }
	motor := func(arm physics.BodyID, pivot vec.Vec3) physics.JointDef {
		return physics.HingeJoint(0, arm, pivot, vec.XYZ(0, 0, 1)).WithLimit(physics.AngularX, -0.5, 0.5).WithMotor(physics.AngularX, 9, 1e6)
	}
	link(1, 2.5, 20) // rides on the first arm
	bare, loaded, sprung := link(1, 2, 2), link(5, 2, 2), link(9, 2, 2)
	first, second, ball := link(13, 6, 1), link(14, 6, 1), link(15, 6, 1000)
	base, middle := link(20, 0.25, 1), link(20, 0.75, 1)
	s.Joints = append(s.Joints,
		motor(bare, at(0, 2)),
		motor(loaded, at(4, 2)), physics.FixedJoint(loaded, link(6, 2, 500), at(5.5, 2)),
		physics.BallJoint(0, sprung, at(8, 2), east).WithLimit(physics.Swing, 0, 0.5).WithSpring(physics.AngularZ, 1, 1e6, 1e3),
		physics.FixedJoint(sprung, link(10, 2, 500), at(9.5, 2)),
		physics.BallJoint(0, first, at(12.5, 6), east),
		physics.DistanceJoint(first, second, at(13.2, 6), at(13.8, 6), 0, 0.6),
		physics.BallJoint(second, ball, at(14.5, 6), east),
		physics.FixedJoint(base, middle, at(20, 0.5)), physics.FixedJoint(middle, link(20.05, 1.25, 100), at(20, 1)),
	)
}

// addAvatarsAndWheels adds an avatar that falls between three boulders, one that lands on a row of
// balls, one under a low ceiling, and a cart that rolls over a stone, a kerb and a gap.
func addAvatarsAndWheels(s *scene.Scene, z float32) {
	person := func(x, y float32, crouching bool) {
		s.Add(physics.BodyDef{Shape: shape.Capsule(0.35, 0.55), Position: vec.XYZ(x, y, z), Mass: 80, Avatar: &physics.AvatarDef{Crouching: crouching}})
	}
	fixed := func(form *shape.Shape, position vec.Vec3) {
		s.Add(physics.BodyDef{Motion: physics.Static, Shape: form, Position: position.Add(vec.Vec3{Z: z})})
	}
	person(0, 3, false)
	for _, position := range []vec.Vec3{{X: 1.15, Y: 1}, {X: -0.575, Y: 1, Z: 1}, {X: -0.575, Y: 1, Z: -1}} {
		fixed(shape.Sphere(1), position)
	}
	person(5, 2, false)
	for _, x := range []float32{5.1, 5.3} {
		s.Add(physics.BodyDef{Shape: shape.Sphere(0.1), Position: vec.XYZ(x, 0.1, z), Mass: 0.2})
	}
	person(-5, 0.9, true)
	fixed(box(2, 0.2, 2), vec.XYZ(-5, 1.4, 0))

	cart := &physics.VehicleDef{}
	for _, corner := range []vec.Vec3{{X: 0.8, Z: 1.2}, {X: -0.8, Z: 1.2}, {X: 0.8, Z: -1.2}, {X: -0.8, Z: -1.2}} {
		cart.Wheels = append(cart.Wheels, physics.WheelDef{Position: corner, Radius: 0.35})
	}
	s.Add(physics.BodyDef{Shape: box(1.6, 0.5, 3.4), Position: vec.XYZ(-12, 0.55, z), Velocity: vec.XYZ(0, 0, 4), Mass: 900, Vehicle: cart})
	fixed(shape.Sphere(0.08), vec.XYZ(-11.2, 0, 2))
	fixed(box(4, 0.2, 1), vec.XYZ(-12, 0, 4))
	fixed(box(4, 0.2, 1), vec.XYZ(-12, 0, 5.2))
}
