package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Axis is a separating axis of two convex shapes, from which the search for the next one starts. The zero
// Axis is none. Any value is safe to start from, even one that was found for other shapes.
type Axis struct {
	Normal   vec.Vec3 // in A's frame
	Features Features
}

// Features names the vertices, edges or faces at which two convex shapes are nearest.
type Features struct {
	Vertices [2]uint8 // the support vertices of A and B
	// The axis is perpendicular to up to two edges at those vertices.
	Owners [2]uint8 // 1 for an edge of A, 2 for one of B, and 0 for none
	Ends   [2]uint8 // the edges' other vertices
}

// findGap finds the gap between s.a, which is at the origin, and s.b. It reports false if that is over limit.
// It starts from an axis, which it then sets to that of the gap.
//
// The result may be only a local maximum of the separation. That is accepted for an overlap of up to localDepth,
// or up to followedDepth if the normal is within 26° of the given axis. Otherwise GJK and EPA decide.
func (s *Scratch) findGap(axis *Axis, limit, localDepth, followedDepth float64) (gap, bool) {
	a, b := &s.a, &s.b
	if a.tapers() || b.tapers() {
		return gjk(a, b, limit, s)
	}
	search, last := &s.ascent, widen(axis.Normal)
	search.setShapes(a, b)
	if !(math.Abs(last.dot(last)-1) < 0.5) {
		search.restart(a, b, guessNormal(a.shape, b.center().narrow()))
	} else if !search.resume(b, last, &axis.Features) {
		search.restart(a, b, last.unit())
	}
	radii := a.radius + b.radius
	g, converged := search.run(a, b, limit+radii, &s.Cost)
	const cosFollowed = 0.9
	if converged && (g.separation >= -localDepth || g.separation >= -followedDepth && g.normal.dot(last) > cosFollowed) {
		g.onA = g.onA.addScaled(g.normal, a.radius)
		g.separation -= radii
	} else {
		var near bool
		g, near = gjk(a, b, limit, s)
		if !near {
			return g, false
		}
		search.restart(a, b, g.normal)
	}
	axis.Normal = g.normal.narrow()
	search.saveFeatures(&axis.Features)
	return g, g.separation <= limit
}

// guessNormal returns a unit vector from a convex shape toward the centre of another, in the first one's frame.
func guessNormal(a *Shape, center vec.Vec3) dvec {
	toward := center.Sub(a.mass.Center)
	if a.kind == Box {
		toward = coreOffset(center, a.half)
	}
	normal := widen(toward).unit()
	if normal == (dvec{}) {
		return dvec{y: 1}
	}
	return normal
}

// Apart is a quick test that two shapes are over margin apart, given b's pose in a's frame. It tries one axis,
// and only for convex shapes that would need a search. So false tells nothing.
func Apart(a, b *Shape, pose vec.Pose, margin float32) bool {
	if !needsSearch(a.kind, b.kind) {
		return false
	}
	normal := guessNormal(a, pose.Apply(b.mass.Center))
	inB := widen(pose.Rotation.Unrotate(normal.narrow()))
	return widen(pose.Position).dot(normal)-a.extent(normal)-b.extent(inB.neg()) > float64(margin)
}

// extent returns how far a convex shape reaches along a unit vector in its frame.
func (s *Shape) extent(d dvec) float64 {
	switch s.kind {
	case Hull:
		return s.polytope.wide[s.polytope.supports.find(s.polytope.wide, d)].dot(d)
	case Box:
		return widen(s.half).dot(dvec{math.Abs(d.x), math.Abs(d.y), math.Abs(d.z)})
	}
	top, across := float64(float64(s.half.Y)*d.y), 1.0
	if s.kind == Cylinder {
		across = math.Sqrt(float64(d.x*d.x) + float64(d.z*d.z))
	}
	bulge := float64(0.5 * float64(float64(s.topRadius-s.radius)*across)) // of the top, over the mean
	return float64(float64(s.radius)*across) + bulge + math.Abs(top+bulge)
}
