package geom

import "github.com/entrain/entrain/vec"

// Overlap reports whether a and b share a point, given b's pose in a's frame.
// Accept picks the parts of a that count; nil takes all. A mesh is hollow.
// Planes, meshes and height fields do not overlap each other.
func Overlap(a, b *Shape, pose vec.Pose, accept func(part int) bool, s *Scratch) (overlap bool) {
	if a.kind != Compound && b.kind != Compound {
		return (accept == nil || accept(0)) && s.overlapPieces(a, b, pose)
	}
	eachPair(a, b, pose, 0, func(partA, _ int, pieceA, pieceB piece) bool {
		overlap = (accept == nil || accept(partA)) && s.overlapPieces(pieceA.shape, pieceB.shape, pieceA.pose.Relative(pieceB.pose))
		return !overlap
	})
	return overlap
}

func (s *Scratch) overlapPieces(a, b *Shape, pose vec.Pose) (overlap bool) {
	if a.kind < b.kind {
		a, b, pose = b, a, pose.Inverse()
	}
	if b.kind > Hull {
		return false
	}
	s.b.place(b, pose)
	switch {
	case a.kind == Plane:
		overlap = s.b.extent(dvec{y: -1}) >= 0
	case a.mesh != nil:
		s.a = convex{}
		a.mesh.overlap(b.Bounds(pose), func(triangle meshTriangle) bool {
			a.mesh.loadCorners(&s.a.triangle, triangle)
			_, overlap = s.gapToTriangle(0)
			return !overlap
		})
	default:
		s.a.placeAtOrigin(a)
		_, overlap = gjk(&s.a, &s.b, 0, s)
	}
	return overlap
}
