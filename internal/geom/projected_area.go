package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// ProjectedArea returns the area of a solid as seen along a unit vector in its
// frame. It is an estimate for tapered shapes, and counts all of a compound's
// parts, even those behind others.
func (s *Shape) ProjectedArea(d vec.Vec3) (area float32) {
	switch {
	case s.kind == Compound:
		for _, p := range s.parts {
			area += p.Shape.ProjectedArea(p.Pose.Rotation.Unrotate(d))
		}
	case s.kind == Box:
		area = float32(4 * toLast(s.half, 0).Mul(toLast(s.half, 1)).Dot(d.Abs()))
	case s.kind == Hull:
		for _, t := range s.polytope.triangles {
			c := s.polytope.corners(t, dvec{})
			area += float32(math.Abs(c[1].sub(c[0]).cross(c[2].sub(c[0])).dot(widen(d))) / 4)
		}
	case s.Solid():
		widest := vec.Max(s.radius, s.topRadius)
		ends := float32(vec.Pi * float32(widest*widest))
		if s.kind == Cylinder {
			ends = float32(ends * vec.Abs(d.Y))
		}
		side := float32((s.radius + s.topRadius) * (s.half.Y + s.half.Y))
		area = ends + float32(side*vec.XYZ(d.X, 0, d.Z).Len())
	}
	return area
}
