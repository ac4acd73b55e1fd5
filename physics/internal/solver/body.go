package solver

import "github.com/entrain/entrain/vec"

// Static stands in a constraint for any body that does not move.
const Static = -1

// Axes is a set of world axes, to move along or turn about.
type Axes uint8

// The six degrees of freedom.
const (
	LinearX Axes = 1 << iota
	LinearY
	LinearZ
	AngularX
	AngularY
	AngularZ
)

// Body is an awake dynamic body, or a moving kinematic one. Vectors are in
// world axes, and refer to the centre of mass.
type Body struct {
	// Step updates these three.
	Rotation        vec.Quat
	Velocity        vec.Vec3
	AngularVelocity vec.Vec3
	// Step sets Travel to how far the centre of mass moved. It needs no
	// position, so it is as precise far from the origin as near it.
	Travel vec.Vec3

	Force, Torque  vec.Vec3 // constant through the step; Step does not clear them
	InverseMass    float32
	InverseInertia vec.Mat3 // in the body's axes; symmetric, and may be singular
	InnerRadius    float32  // m; half its least thickness, which tolerances follow
	GravityScale   float32  // 1 for ordinary weight
	LinearDamping  float32  // 1/s
	AngularDamping float32  // 1/s

	Locked Axes // velocity on these axes is zero
	// Kinematic bodies keep their velocities. Of the fields after Travel, all
	// others are then ignored.
	Kinematic bool
	// Gyroscopic bodies keep their angular momentum as they tumble; others
	// keep their angular velocity. It costs nothing for cubes and spheres.
	Gyroscopic bool
}

// needsGyroscopic reports whether keeping the body's angular momentum changes its
// angular velocity. With an axis locked or of infinite inertia, it has no
// angular momentum to keep.
func (b *Body) needsGyroscopic() bool {
	m := &b.InverseInertia
	if !b.Gyroscopic || b.Kinematic || b.Locked&angularAxes != 0 {
		return false
	}
	if m.X.X == m.Y.Y && m.Y.Y == m.Z.Z && m.X.Y == 0 && m.X.Z == 0 && m.Y.Z == 0 {
		return false
	}
	invTrace := reciprocal(m.X.X + m.Y.Y + m.Z.Z)
	return m.X.Scale(invTrace).Dot(m.Y.Scale(invTrace).Cross(m.Z.Scale(invTrace))) > 1e-7
}
