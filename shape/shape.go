package shape

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Shape is an immutable piece of geometry in its own frame.
type Shape geom.Shape

// Kind says which sort of shape a Shape is. It prints as a name.
type Kind = geom.Kind

// The kinds of shape. A cone is a cylinder with one radius of 0.
const (
	KindInvalid        = geom.Invalid
	KindSphere         = geom.Sphere
	KindCapsule        = geom.Capsule
	KindBox            = geom.Box
	KindTaperedCapsule = geom.TaperedCapsule
	KindCylinder       = geom.Cylinder
	KindHull           = geom.Hull
	KindPlane          = geom.Plane
	KindMesh           = geom.Mesh
	KindHeightField    = geom.HeightField
	KindCompound       = geom.Compound
)

// inner returns the geometry. A nil shape reads as an invalid one.
func (s *Shape) inner() *geom.Shape {
	if s == nil {
		return new(geom.Shape)
	}
	return (*geom.Shape)(s)
}

// Err returns why the shape cannot be used, or nil. The other methods of such
// a shape return zeros.
func (s *Shape) Err() error { return (*geom.Shape)(s).Err() }

// Kind returns the sort of shape.
func (s *Shape) Kind() Kind { return s.inner().Kind() }

// Hash names the shape by its content, alike on every target.
func (s *Shape) Hash() uint64 { return s.inner().Hash() }

// Radius returns the radius of a round shape: the bottom one, if it tapers.
func (s *Shape) Radius() float32 {
	bottom, _ := s.inner().Radii()
	return bottom
}

// TopRadius returns the radius at the top of a round shape.
func (s *Shape) TopRadius() float32 {
	_, top := s.inner().Radii()
	return top
}

// HalfHeight returns half the distance between a capsule's cap centres, or
// half the height of a cylinder or a box.
func (s *Shape) HalfHeight() float32 { return s.inner().HalfHeight() }

// Size returns the whole size of a box, or of any other shape's bounds.
func (s *Shape) Size() vec.Vec3 {
	low, high := s.Bounds()
	return high.Sub(low)
}

// Bounds returns the lowest and highest corners of a box that holds the shape.
func (s *Shape) Bounds() (low, high vec.Vec3) {
	b := s.inner().LocalBounds()
	return b.Min, b.Max
}

// Volume returns the volume in m³. It is 0 for a plane, a mesh, a height field
// and a compound that holds one. A mesh gets a volume only on a dynamic body.
func (s *Shape) Volume() float32 { return s.inner().Mass().Volume }

// CenterOfMass returns the centre of the volume.
func (s *Shape) CenterOfMass() vec.Vec3 { return s.inner().Mass().Center }

// Inertia returns the inertia tensor about the centre of mass, in kg·m², for a
// density in kg/m³.
func (s *Shape) Inertia(density float32) vec.Mat3 { return s.inner().Mass().Inertia.Scale(density) }

// Triangles returns a new mesh of the surface, for drawing: three indices for
// each triangle, anticlockwise as seen from outside.
func (s *Shape) Triangles() (vertices []vec.Vec3, indices []uint32) { return s.inner().Triangles() }
