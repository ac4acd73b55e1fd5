package geom

import (
	"cmp"

	"github.com/entrain/entrain/vec"
)

// NewSphere returns a sphere about the origin.
func NewSphere(radius float32) *Shape {
	if err := checkSize("radius", radius, MinSize); err != nil {
		return failed(Sphere, err)
	}
	s := &Shape{kind: Sphere, radius: radius, topRadius: radius, inner: radius, reach: radius}
	s.bounds = AABB{}.Grow(radius)
	s.mass = capsuleMass(radius, 0)
	return s.named()
}

// NewCapsule returns a capsule whose cap centres are at y = ±halfHeight.
func NewCapsule(radius, halfHeight float32) *Shape {
	if err := cmp.Or(checkSize("radius", radius, MinSize), checkSize("half height", halfHeight, MinSize)); err != nil {
		return failed(Capsule, err)
	}
	s := &Shape{kind: Capsule, radius: radius, topRadius: radius, half: vec.Vec3{Y: halfHeight}}
	s.inner, s.reach = radius, radius+halfHeight
	s.bounds = around(vec.Vec3{}, s.half).Grow(radius)
	s.mass = capsuleMass(radius, halfHeight)
	return s.named()
}

// NewBox returns a box of a whole size, about the origin.
func NewBox(size vec.Vec3) *Shape {
	err := cmp.Or(checkSize("size x", size.X, MinSize), checkSize("size y", size.Y, MinSize), checkSize("size z", size.Z, MinSize))
	if err != nil {
		return failed(Box, err)
	}
	half := size.Scale(0.5)
	s := &Shape{kind: Box, half: half, inner: min(half.X, half.Y, half.Z), reach: half.Len()}
	s.bounds = around(vec.Vec3{}, half)
	s.mass = boxMass(size)
	return s.named()
}
