package solver

import "github.com/entrain/entrain/vec"

// MaxPoints is the most points that one contact holds.
const MaxPoints = 4

// Contact is a manifold: the points where two bodies touch, or soon may, along
// one normal. A pair of bodies may have several. Vectors are in world axes.
type Contact struct {
	// Points past Count are ignored, but must be finite, and Step may zero their Impulse.
	Points [MaxPoints]Point
	Cache  Cache

	// Step sets Impulse to the total along the normal, in N·s. Zero means that
	// the bodies never pressed on each other.
	Impulse float32

	Normal            vec.Vec3 // unit, from A toward B
	Friction          float32  // while sliding
	StaticFriction    float32  // while at rest; a value below Friction counts as Friction
	Restitution       float32
	RollingResistance float32 // metres: the greatest resisting torque per newton of load
	// SurfaceVelocity is the velocity, relative to A, toward which friction drives B. It is across the normal.
	SurfaceVelocity vec.Vec3

	A, B  int32 // indices of two different bodies; either may be Static
	Count int32 // 1 to MaxPoints

	soft float32 // 1 during a step that gives it the softness of two dynamic bodies, whatever they are; else 0
}

// Point is one point of a contact.
type Point struct {
	// The point, from each body's centre of mass. A Static body's is ignored, but must be finite.
	AnchorA, AnchorB vec.Vec3
	// Separation is negative in overlap. A point that is apart is speculative:
	// it acts only if the gap would close within the step.
	Separation float32
	// Impulse is what Step left here for the same point a step ago, or zero for a new point.
	Impulse float32
}

// Cache holds the warm-start impulses on B that belong to a contact as a whole. Pass in what Step left
// here a step ago, or zero for a new contact.
type Cache struct {
	Friction vec.Vec3
	Twist    float32
	Rolling  vec.Vec3
}
