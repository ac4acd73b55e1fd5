package geom

import "cmp"

// sweepMesh returns the first hit on a mesh by the time limit. Each triangle is swept up to that same limit,
// so its result does not depend on the order.
func (s *Scratch) sweepMesh(m *mesh, w *sweep, limit float64) (first impact, found bool) {
	s.a = convex{}
	path := w.sweptBounds(limit)
	path.Limit = float32(min(limit, w.cutoff))
	isSphere := w.piece.shape.kind == Sphere && w.maxArc == 0
	var start, end convex
	if isSphere {
		path.radius = w.piece.shape.radius + float32(w.tolerance-w.depth)
	} else {
		w.place(&start, 0)
		w.place(&end, limit)
	}
	m.sweep(&path, func(triangle meshTriangle) {
		m.loadCorners(&s.a.triangle, triangle)
		var next impact
		var hits bool
		switch {
		case isSphere:
			next, hits = s.sweepSphere(w, limit)
		case !w.staysOffPlane(&s.a.triangle, &start, &end, limit):
			next, hits = s.conservativeAdvance(w, limit)
		}
		next.triangle = triangle.index()
		if !hits || found && !next.precedes(&first) {
			return
		}
		first, found = next, true
		w.cutoff = min(w.cutoff, next.time)
		path.Limit = float32(w.cutoff)
		if w.takesAny {
			path.Limit = -1
		}
	})
	return first, found
}

// precedes orders hits. Among triangles hit at the same time, the deepest has the most accurate normal.
func (i *impact) precedes(other *impact) bool {
	return cmp.Or(cmp.Compare(i.time, other.time), cmp.Compare(i.separation, other.separation), i.triangle-other.triangle) < 0
}

// staysOffPlane reports whether the piece is sure not to sink the sweep's depth into a triangle's plane, given
// its places at the start and at the time limit.
func (w *sweep) staysOffPlane(t *[3]dvec, start, end *convex, limit float64) bool {
	normal := triangleNormal(t)
	if start.center().sub(t[0]).dot(normal) < 0 {
		normal = normal.neg()
	}
	// A point's arc leaves its chord by maxArc·maxAngle·limit² / 8 at a steady rate of turn.
	sag := float64(float64(w.maxArc*w.maxAngle) * float64(0.2*float64(limit*limit)))
	level := t[0].dot(normal) + sag - w.depth + w.tolerance
	return -end.extent(normal.neg()) > level && -start.extent(normal.neg()) > level
}

// sphereCenter returns where the origin of the piece is at the start.
func (w *sweep) sphereCenter() dvec { return w.center.add(widen(w.from.Rotate(w.piece.pose.Position))) }
