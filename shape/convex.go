package shape

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Sphere returns a sphere about the origin.
func Sphere(radius float32) *Shape { return (*Shape)(geom.NewSphere(radius)) }

// Capsule returns a capsule whose cap centres are at y = ±halfHeight.
func Capsule(radius, halfHeight float32) *Shape { return (*Shape)(geom.NewCapsule(radius, halfHeight)) }

// Box returns a box of a whole size, about the origin.
func Box(size vec.Vec3) *Shape { return (*Shape)(geom.NewBox(size)) }

// TaperedCapsule returns the hull of two spheres, at y = -halfHeight and
// y = halfHeight. One radius may be 0; neither sphere may hold the other.
func TaperedCapsule(bottomRadius, topRadius, halfHeight float32) *Shape {
	return (*Shape)(geom.NewTaperedCapsule(bottomRadius, topRadius, halfHeight))
}

// Cylinder returns a cylinder with its ends at y = ±halfHeight. It is truly
// round, so it rolls smoothly.
func Cylinder(radius, halfHeight float32) *Shape { return TaperedCylinder(radius, radius, halfHeight) }

// TaperedCylinder returns a cylinder with a radius for each end. One may be 0.
func TaperedCylinder(bottomRadius, topRadius, halfHeight float32) *Shape {
	return (*Shape)(geom.NewCylinder(bottomRadius, topRadius, halfHeight))
}

// Cone returns a cone with its base at y = -halfHeight and its tip at y = halfHeight.
func Cone(radius, halfHeight float32) *Shape { return TaperedCylinder(radius, 0, halfHeight) }

// Hull returns the convex hull of a cloud of 4 to a million points, in any
// order, which must not be flat. It keeps the 256 that matter most.
func Hull(points []vec.Vec3) *Shape { return (*Shape)(geom.NewHull(points)) }
