package shape

import "github.com/entrain/entrain/vec"

// Part is one piece of a compound.
type Part struct {
	Shape    *Shape
	Position vec.Vec3
	Rotation vec.Quat  // zero: no rotation
	Material *Material // nil: the body's
	Filter   *Filter   // nil: the body's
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
