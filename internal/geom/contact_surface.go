package geom

import "github.com/entrain/entrain/vec"

// MinSurfaceSpeed is the least surface speed that counts, in m/s.
const MinSurfaceSpeed = 1e-4

// ContactSurface says how a body's surface moves over it, and from which side it is solid. The zero
// value is an ordinary surface. Vectors are in the shape's frame.
type ContactSurface struct {
	Moves, IsOneWay bool

	velocity  vec.Vec3
	solidSide vec.Vec3 // of length 1
}

// NewContactSurface takes a surface velocity and a one-way direction, either of which may be zero.
func NewContactSurface(velocity, oneWay vec.Vec3) ContactSurface {
	side := oneWay.Unit()
	return ContactSurface{Moves: velocity.Len() >= MinSurfaceSpeed, IsOneWay: side != vec.Vec3{}, velocity: velocity, solidSide: side}
}

// VelocityAt returns the velocity of a surface that moves, where it has a normal. It is tangent to the
// surface. Its length does not depend on the slope, except on a face that is nearly square to the belt's
// direction, where it falls to zero.
func (c *ContactSurface) VelocityAt(normal vec.Vec3) vec.Vec3 {
	const fullSpeedSine = 0.5 // of the angle between the normal and the belt's direction
	tangent := c.velocity.AddScaled(normal, -c.velocity.Dot(normal))
	speed := c.velocity.Len()
	return tangent.Scale(float32(speed / vec.Max(tangent.Len(), float32(fullSpeedSine*speed))))
}

// StopsAlong reports whether the surface is solid where it has an outward normal.
func (c *ContactSurface) StopsAlong(normal vec.Vec3) bool {
	const leastCosine = 0.25 // about 75°
	return !c.IsOneWay || normal.Dot(c.solidSide) > leastCosine
}
