package geom

import "github.com/entrain/entrain/vec"

// Penetrates reports whether a piece of b lies deep inside one of a, given b's pose in a's frame.
// Deep is over depth, or over half the inner radius of the thinner piece if that is less.
// Accept picks the pairs of parts that count. It stops at the first such pair.
func Penetrates(a, b *Shape, pose vec.Pose, depth float32, accept func(partA, partB int) bool, s *Scratch) (deep bool) {
	eachPair(a, b, pose, 0, func(partA, partB int, pieceA, pieceB piece) bool {
		deep = accept(partA, partB) && s.piecesPenetrate(pieceA.shape, pieceB.shape, pieceA.pose.Relative(pieceB.pose), depth)
		return !deep
	})
	return deep
}

func (s *Scratch) piecesPenetrate(a, b *Shape, pose vec.Pose, depth float32) bool {
	for _, piece := range [...]*Shape{a, b} {
		if piece.Solid() {
			depth = vec.Min(depth, float32(piece.innerRadius*0.5))
		}
	}
	// Measuring a deep overlap is slow, and the inner spheres detect most of them.
	if s.innerSpherePenetrates(a, b, pose, depth) || s.innerSpherePenetrates(b, a, pose.Inverse(), depth) {
		return true
	}
	s.manifolds = s.manifolds[:0]
	s.collidePieces(a, b, pose, 0)
	for i := range s.manifolds {
		m := &s.manifolds[i]
		for _, point := range m.Points[:m.Count] {
			if point.Separation < -depth {
				return true
			}
		}
	}
	return false
}

// innerSpherePenetrates reports whether the largest ball about b's centre reaches over depth into a, if both are solid.
func (s *Scratch) innerSpherePenetrates(a, b *Shape, pose vec.Pose, depth float32) bool {
	if !a.Solid() || !b.Solid() {
		return false
	}
	_, distance := s.signedDistance(a, pose.Apply(b.mass.Center))
	return b.innerRadius-distance > depth
}
