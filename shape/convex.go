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
