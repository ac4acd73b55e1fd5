package geom

import (
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// Kind says which sort of shape a Shape is. Its values are stored in keyframes.
type Kind uint8

// The kinds of shape. Those up to Hull are convex and bounded.
const (
	Invalid Kind = iota
	Sphere
	Capsule
	Box
	TaperedCapsule
	Cylinder
	Hull
	Plane
	Mesh
	HeightField
	Compound
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	names := [...]string{
		"invalid", "sphere", "capsule", "box", "tapered capsule", "cylinder",
		"hull", "plane", "mesh", "height field", "compound",
	}
	if int(k) >= len(names) {
		return names[Invalid]
	}
	return names[k]
}

// Limits on lengths, in metres.
const (
	MinSize = 1e-4
	MaxSize = 1e5
)

// Shape is immutable once a constructor has returned it. Queries must only be
// given shapes whose Err is nil.
type Shape struct {
	kind      Kind
	radius    float32   // of a round shape; at the bottom, if it tapers
	topRadius float32   // equal to radius unless it tapers
	half      vec.Vec3  // a box's half size; Y is a round shape's half height
	polytope  *polytope // of a box or a hull
	mesh      *mesh     // of a mesh or a height field
	parts     []Part
	tree      bvh.Tree // over the parts

	decomposition *decomposition // of a mesh, or a compound that holds one
	original      *Shape         // of the result of Decomposed: what it was made from
	origins       []partOrigin   // likewise, by part
	cavities      []cavity       // likewise

	bounds                   AABB
	mass                     Mass
	innerRadius, outerRadius float32
	meanPartRadius           float32 // of a compound
	hash                     uint64
	err                      error
}

// Err returns why the shape is unusable, or nil. It accepts a nil shape.
func (s *Shape) Err() error {
	switch {
	case s == nil:
		return errors.New("the shape is nil")
	case s.err == nil && s.kind == Invalid:
		return errors.New("the shape is a zero value: make it with a constructor")
	}
	return s.err
}

// Kind returns the sort of shape, or Invalid if it has an error.
func (s *Shape) Kind() Kind { return s.kind }

// Radii returns the radius at the bottom and at the top of a round shape.
func (s *Shape) Radii() (bottom, top float32) { return s.radius, s.topRadius }

// HalfHeight returns half the length of a round shape's axis.
func (s *Shape) HalfHeight() float32 { return s.half.Y }

// Parts returns a compound's parts, which the caller must not change. Other
// shapes have none, and count as part 0 in results.
func (s *Shape) Parts() []Part { return s.parts }

// Hash identifies the shape by its content.
func (s *Shape) Hash() uint64 { return s.hash }

// Mass returns the mass properties at a density of 1.
func (s *Shape) Mass() Mass { return s.mass }

// Solid reports whether the shape has a volume, as a dynamic body's must.
func (s *Shape) Solid() bool { return s.mass.Volume > 0 }

// InnerRadius returns the radius of the largest sphere about the centre of mass that fits in the
// shape; for a compound, the least among its parts. A solid that moves less than this in a step cannot
// tunnel through a wall.
func (s *Shape) InnerRadius() float32 { return s.innerRadius }

// OuterRadius returns a bound on the distance from the centre of mass to any point.
func (s *Shape) OuterRadius() float32 { return s.outerRadius }

// invalidShape returns a shape that only carries an error.
func invalidShape(kind Kind, err error) *Shape {
	return &Shape{err: fmt.Errorf("%v: %w", kind, err)}
}

// checkSize returns an error unless size is in [least, MaxSize].
func checkSize(what string, size, least float32) error {
	if size >= least && size <= MaxSize {
		return nil
	}
	return fmt.Errorf("%s is %g, but must be from %g to %g m", what, size, least, float32(MaxSize))
}

// checkPoint returns an error unless each coordinate is within MaxSize of 0.
func checkPoint(what string, p vec.Vec3) error {
	if inRange(p) {
		return nil
	}
	return fmt.Errorf("%s is %v, but each coordinate must be within %g m of 0", what, p, float32(MaxSize))
}

func checkPoints(what string, points []vec.Vec3) error {
	for i, p := range points {
		if !inRange(p) {
			return checkPoint(fmt.Sprintf("%s %d", what, i), p)
		}
	}
	return nil
}

func inRange(p vec.Vec3) bool {
	return vec.Abs(p.X) <= MaxSize && vec.Abs(p.Y) <= MaxSize && vec.Abs(p.Z) <= MaxSize
}

// withHash sets the hash, which is the last step of every constructor.
func (s *Shape) withHash() *Shape {
	var w bitpack.Writer
	s.Encode(&w)
	h := fnv.New64a()
	h.Write(w.Data())
	s.hash = h.Sum64()
	return s
}
