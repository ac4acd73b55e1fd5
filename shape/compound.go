package shape

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Part is one piece of a compound.
type Part struct {
	Shape    *Shape
	Position vec.Vec3
	Rotation vec.Quat  // zero: no rotation
	Material *Material // nil: the body's
	Filter   *Filter   // nil: the body's
}

// Compound returns one shape made of several, of any kind. A part that is
// itself a compound is replaced by its parts, which inherit its material and
// filter if they have none. Where parts overlap, the mass of both counts.
func Compound(parts ...Part) *Shape {
	inner := make([]geom.Part, len(parts))
	for i, p := range parts {
		pose := vec.Pose{Position: p.Position, Rotation: p.Rotation}
		inner[i] = geom.Part{Shape: (*geom.Shape)(p.Shape), Pose: pose, Material: clone(p.Material), Filter: clone(p.Filter)}
	}
	return (*Shape)(geom.NewCompound(inner))
}

// Parts returns a copy of a compound's parts. Other shapes have none.
func (s *Shape) Parts() []Part {
	var parts []Part
	for _, p := range s.inner().Parts() {
		parts = append(parts, Part{(*Shape)(p.Shape), p.Pose.Position, p.Pose.Rotation, clone(p.Material), clone(p.Filter)})
	}
	return parts
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
