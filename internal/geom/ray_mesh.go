package geom

import (
	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// rayQuery is a ray as kernels see it.
type rayQuery struct {
	bvh.Path
	origin, translation vec.Vec3
}

func newRayQuery(origin, translation vec.Vec3) rayQuery {
	return rayQuery{bvh.NewPath(bvh.Box{Min: origin, Max: origin}, translation), origin, translation}
}

func (r *ray) castMesh(m *mesh) {
	query := newRayQuery(r.origin.narrow(), r.translation.narrow())
	m.tree.Sweep(&query.Path, func(leaf int32) {
		block, lanes := m.block(leaf)
		for hits := lanes &^ rayMissesTriangleLanes(&query, block, lanes); hits != 0; hits &= hits - 1 {
			var corners [3]dvec
			triangle := block.triangle(leaf, firstLane(hits))
			m.loadCorners(&corners, triangle)
			r.castTriangle(&corners, triangle.index())
			query.Limit = float32(r.fraction)
		}
	})
}

// rayMissesTriangle reports whether a ray is sure to miss a triangle's bounds, or to pass its edges on different sides.
//
//kernel:wide
func rayMissesTriangle(q *rayQuery, t *triangleBlock, i int) bool {
	low, high := t.bounds(i)
	enter, leave := q.Clip(low, high)
	a, b, c := t.corners[0].At(i), t.corners[1].At(i), t.corners[2].At(i)
	offset := a.Sub(q.origin)
	moment := offset.Cross(q.translation)
	u := b.Sub(a).Dot(moment)
	v := c.Sub(b).Dot(b.Sub(q.origin).Cross(q.translation))
	w := a.Sub(c).Dot(moment)
	size := sumOfAbs(high.Sub(low))
	rounding := float32(float32(relativeRounding*sumOfAbs(q.translation)) * float32(size*(sumOfAbs(offset)+size)))
	outside := vec.Min(vec.Max(u, vec.Max(v, w)), -vec.Min(u, vec.Min(v, w)))
	return vec.Max(outside-rounding, enter-leave) > 0
}

// castTriangle counts a miss within rounding as a hit, so no ray slips through a seam.
func (r *ray) castTriangle(t *[3]dvec, triangle int) {
	a, b, c := t[0].sub(r.origin), t[1].sub(r.origin), t[2].sub(r.origin)
	u := a.cross(b).dot(r.translation)
	v := b.cross(c).dot(r.translation)
	w := c.cross(a).dot(r.translation)
	rounding := float64(float64(1e-15*r.translation.len()) * (a.dot(a) + b.dot(b) + c.dot(c)))
	if min(u, v, w) < -rounding && max(u, v, w) > rounding {
		return
	}
	normal := t[1].sub(t[0]).cross(t[2].sub(t[0]))
	if normal.dot(r.translation) > 0 {
		normal = normal.neg()
	}
	rate := normal.dot(r.translation)
	if rate == 0 {
		return
	}
	fraction := float64(a.dot(normal) / rate)
	losesTie := fraction == r.fraction && r.normal != (dvec{}) && triangle > r.triangle
	if !losesTie && r.recordHit(fraction, normal) {
		r.triangle = triangle
	}
}
