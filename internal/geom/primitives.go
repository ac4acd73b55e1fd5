package geom

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/vec"
)

// NewSphere returns a sphere about the origin.
func NewSphere(radius float32) *Shape {
	if err := checkSize("radius", radius, MinSize); err != nil {
		return invalidShape(Sphere, err)
	}
	return roundShape(Sphere, radius, radius, 0)
}

// NewCapsule returns a capsule whose cap centres are at y = ±halfHeight.
func NewCapsule(radius, halfHeight float32) *Shape {
	if err := cmp.Or(checkSize("radius", radius, MinSize), checkSize("half height", halfHeight, MinSize)); err != nil {
		return invalidShape(Capsule, err)
	}
	return roundShape(Capsule, radius, radius, halfHeight)
}

// NewTaperedCapsule returns the hull of two spheres at y = ±halfHeight. With
// equal radii it is a capsule.
func NewTaperedCapsule(bottom, top, halfHeight float32) *Shape {
	if bottom == top {
		return NewCapsule(bottom, halfHeight)
	}
	if err := checkTaper(bottom, top, halfHeight); err != nil {
		return invalidShape(TaperedCapsule, err)
	}
	if vec.Abs(bottom-top) >= float32(1.9999*halfHeight) {
		return invalidShape(TaperedCapsule, fmt.Errorf("with radii %g and %g and half height %g, one cap holds the other: use a sphere", bottom, top, halfHeight))
	}
	return roundShape(TaperedCapsule, bottom, top, halfHeight)
}

// NewCylinder returns a cylinder or a cone, with its ends at y = ±halfHeight.
func NewCylinder(bottom, top, halfHeight float32) *Shape {
	if err := checkTaper(bottom, top, halfHeight); err != nil {
		return invalidShape(Cylinder, err)
	}
	return roundShape(Cylinder, bottom, top, halfHeight)
}

// checkTaper allows one of the radii to be 0.
func checkTaper(bottom, top, halfHeight float32) error {
	if bottom == top {
		return cmp.Or(checkSize("radius", bottom, MinSize), checkSize("half height", halfHeight, MinSize))
	}
	return cmp.Or(
		checkSize("bottom radius", bottom, 0), checkSize("top radius", top, 0),
		checkSize("the larger radius", vec.Max(bottom, top), MinSize), checkSize("half height", halfHeight, MinSize),
	)
}

func roundShape(kind Kind, bottom, top, halfHeight float32) *Shape {
	s := &Shape{kind: kind, radius: vec.Abs(bottom), topRadius: vec.Abs(top), half: vec.Vec3{Y: halfHeight}}
	s.mass = s.roundMass()
	s.bounds = s.Bounds(vec.At(vec.Vec3{}))
	below, above := halfHeight+s.mass.Center.Y, halfHeight-s.mass.Center.Y
	if kind == Cylinder {
		s.outerRadius = vec.Max(vec.XYZ(bottom, below, 0).Len(), vec.XYZ(top, above, 0).Len())
	} else {
		s.outerRadius = vec.Max(vec.Abs(below)+bottom, vec.Abs(above)+top)
	}
	_, distance := s.roundDistance(widen(s.mass.Center))
	s.innerRadius = float32(-distance)
	return s.withHash()
}

// NewBox returns a box of a whole size, about the origin.
func NewBox(size vec.Vec3) *Shape {
	err := cmp.Or(checkSize("size x", size.X, MinSize), checkSize("size y", size.Y, MinSize), checkSize("size z", size.Z, MinSize))
	if err != nil {
		return invalidShape(Box, err)
	}
	half := size.Scale(0.5)
	s := &Shape{kind: Box, half: half, polytope: boxPolytope(half), innerRadius: min(half.X, half.Y, half.Z), outerRadius: half.Len()}
	s.bounds = centeredBox(vec.Vec3{}, half)
	s.mass = boxMass(size)
	return s.withHash()
}

// NewPlane returns all of space below y = 0. Its bounds end at MaxSize.
func NewPlane() *Shape {
	s := &Shape{kind: Plane, innerRadius: MaxSize, outerRadius: 2 * MaxSize}
	s.bounds = AABB{vec.XYZ(-MaxSize, -MaxSize, -MaxSize), vec.XYZ(MaxSize, 0, MaxSize)}
	return s.withHash()
}
