package builtin

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// jointFriction, in N·m, keeps a ragdoll standing until it is hit.
const jointFriction = 6

// addRagdoll stands a figure of ten bodies on the floor, facing south.
func addRagdoll(s placer, name string, shirt physics.Look) {
	torso := s.dynamic(name+" torso", shirt, box(0.62, 0.8, 0.34), 8, s.at(0, 1.6, 0))
	head := s.dynamic(name+" head", hue(yellow), shape.Sphere(0.24), 2, s.at(0, 2.27, 0))
	s.addJoint("", ballJoint(torso, head, s.at(0, 2.02, 0), up, 0.6))

	arm := shape.Capsule(0.09, 0.14)
	thigh := shape.Capsule(0.13, 0.17)
	shin := shape.Compound(
		shape.Part{Shape: shape.Capsule(0.11, 0.14), Position: vec.XYZ(0, 0.04, 0)},
		shape.Part{Shape: box(0.24, 0.12, 0.44), Position: vec.XYZ(0, -0.24, 0.04)},
	)
	for i, side := range []string{" right ", " left "} {
		x := centred(i, 2, 0.86)
		upper := s.dynamic(name+side+"arm", shirt, arm, 1.5, s.at(x, 1.75, 0))
		lower := s.dynamic(name+side+"forearm", hue(yellow), arm, 1.2, s.at(x, 1.3, 0))
		s.addJoint("", ballJoint(torso, upper, s.at(x, 1.92, 0), up.Neg(), 2.2))
		s.addJoint("", hingeJoint(upper, lower, s.at(x, 1.525, 0), east.Neg()))

		x = centred(i, 2, 0.34)
		upper = s.dynamic(name+side+"thigh", hue(indigo), thigh, 3, s.at(x, 0.9, 0))
		lower = s.dynamic(name+side+"shin", hue(indigo), shin, 2.5, s.at(x, 0.3, 0))
		s.addJoint("", ballJoint(torso, upper, s.at(x, 1.2, 0), up.Neg(), 1.3))
		s.addJoint("", hingeJoint(upper, lower, s.at(x, 0.6, 0), east))
	}
}

// ballJoint is a neck, a shoulder or a hip.
func ballJoint(a, b physics.BodyID, at, along vec.Vec3, swing float32) physics.JointDef {
	return physics.BallJoint(a, b, at, along).WithLimit(physics.Swing, 0, swing).WithLimit(physics.Twist, -0.6, 0.6).
		WithMotor(physics.Twist, 0, jointFriction/3.0).WithMotor(physics.AngularY, 0, jointFriction).WithMotor(physics.AngularZ, 0, jointFriction)
}

// hingeJoint is an elbow or a knee.
func hingeJoint(a, b physics.BodyID, at, axis vec.Vec3) physics.JointDef {
	return physics.HingeJoint(a, b, at, axis).WithLimit(physics.AngularX, 0, 2.3).WithMotor(physics.AngularX, 0, jointFriction)
}
