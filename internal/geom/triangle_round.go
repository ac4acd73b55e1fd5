package geom

import "math"

// Closed forms for a triangle and a sphere or a capsule.

// gapToTriangle is gjk for the triangle s.a and s.b.
func (s *Scratch) gapToTriangle(limit float64) (gap, bool) {
	t, b := &s.a.triangle, &s.b
	var core, offset dvec // the nearest point of the core, and the way from there to the triangle
	switch b.shape.kind {
	case Sphere:
		core = b.origin
		offset, _ = nearestOnTriangle(t[0].sub(core), t[1].sub(core), t[2].sub(core))
	case Capsule:
		half := b.y.scale(float64(b.shape.half.Y))
		core, offset = segmentToTriangle(b.origin.sub(half), b.origin.add(half), t)
	}
	distance := offset.len()
	if distance < 100*minDistance { // another shape, or a core that meets the triangle
		return gjk(&s.a, b, limit, s)
	}
	s.Cost++
	g := gap{normal: offset.scale(float64(-1 / distance)), separation: distance - b.radius, onA: core.add(offset)}
	return g, g.separation <= limit
}

// segmentToTriangle returns the point of a segment that is nearest to a triangle, and the way from there to the
// triangle, which is zero if they meet.
func segmentToTriangle(start, end dvec, t *[3]dvec) (nearest, offset dvec) {
	normal := t[1].sub(t[0]).cross(t[2].sub(t[0]))
	startHeight, endHeight := start.sub(t[0]).dot(normal), end.sub(t[0]).dot(normal)

	// Begin at the point that is nearest to the plane. The distance to the triangle is convex along the segment,
	// so any nearer point is nearest to an edge.
	height := startHeight
	nearest = start
	switch {
	case startHeight < 0 != (endHeight < 0):
		nearest, height = start.addScaled(end.sub(start), float64(startHeight/(startHeight-endHeight))), 0
	case math.Abs(endHeight) < math.Abs(startHeight):
		nearest, height = end, endHeight
	}
	lowest := nearest
	offset = normal.scale(float64(-height / normal.dot(normal)))
	leastSq := math.Inf(1)
	var outward [3]dvec
	isOver := true
	for i := range t {
		outward[i] = t[(i+1)%3].sub(t[i]).cross(normal)
		isOver = isOver && lowest.sub(t[i]).dot(outward[i]) <= 0
	}
	if isOver {
		return nearest, offset
	}
	for i := range t {
		if start.sub(t[i]).dot(outward[i]) < 0 && end.sub(t[i]).dot(outward[i]) < 0 {
			continue
		}
		onSegment, onEdge := nearestOnSegments(start, end, t[i], t[(i+1)%3])
		if way := onEdge.sub(onSegment); way.dot(way) < leastSq {
			nearest, offset, leastSq = onSegment, way, way.dot(way)
		}
	}
	return nearest, offset
}

// nearestOnSegments returns the nearest points of the segment from a to b and that from c to d, which has a length.
func nearestOnSegments(a, b, c, d dvec) (onFirst, onSecond dvec) {
	u, v, between := b.sub(a), d.sub(c), c.sub(a)
	uu, uv, vv := u.dot(u), u.dot(v), v.dot(v)
	alongU, alongV := between.dot(u), between.dot(v)
	var s float64
	if determinant := float64(uu*vv) - float64(uv*uv); determinant > float64(1e-14*float64(uu*vv)) {
		s = clampFraction(float64((float64(alongU*vv) - float64(alongV*uv)) / determinant))
	}
	t := clampFraction(float64((float64(s*uv) - alongV) / vv))
	if uu > 0 {
		s = clampFraction(float64((float64(t*uv) + alongU) / uu))
	}
	return a.addScaled(u, s), c.addScaled(v, t)
}

func clampFraction(x float64) float64 {
	switch {
	case x < 0:
		return 0
	case x > 1:
		return 1
	}
	return x
}

// sweepSphere is conservativeAdvance for the triangle s.a and a sphere whose centre moves in a straight line.
func (s *Scratch) sweepSphere(w *sweep, limit float64) (impact, bool) {
	s.Cost++
	radius, center := float64(w.piece.shape.radius), w.sphereCenter()
	t := [3]dvec{s.a.triangle[0].sub(center), s.a.triangle[1].sub(center), s.a.triangle[2].sub(center)}
	offset, _ := nearestOnTriangle(t[0], t[1], t[2])
	distance := offset.len()
	if distance < 100*minDistance { // there is no direction
		return s.conservativeAdvance(w, limit)
	}
	reach := radius // the distance at which it hits
	if w.depth > 0 {
		reach = min(radius-w.depth, distance-float64(0.5*w.depth))
	}
	var time float64
	if distance >= reach {
		// It stops a little short, as conservativeAdvance does.
		if reach <= 0 || firstWithin(&t, w.translation, reach) >= limit {
			return impact{}, false
		}
		if distance > reach+w.tolerance {
			time = firstWithin(&t, w.translation, reach+float64(0.5*w.tolerance))
			move := w.translation.scale(time)
			center = center.add(move)
			offset, _ = nearestOnTriangle(t[0].sub(move), t[1].sub(move), t[2].sub(move))
			distance = offset.len()
		}
	}
	g := gap{normal: offset.scale(float64(-1 / distance)), separation: distance - radius, onA: center.add(offset)}
	return impact{gap: g, time: time}, time <= limit
}

// firstWithin returns when a point that leaves the origin with a velocity first comes within reach of a triangle,
// or infinity. It must start no nearer than that.
func firstWithin(t *[3]dvec, velocity dvec, reach float64) float64 {
	front := triangleNormal(t)
	height, rate := -t[0].dot(front), velocity.dot(front)
	if height < 0 {
		height, rate = -height, -rate
	}
	first := math.Inf(1)
	if height >= reach {
		if rate >= 0 {
			return first
		}
		time := float64((reach - height) / rate)
		at, isOver := velocity.scale(time), true
		for i := range t {
			isOver = isOver && t[(i+1)%3].sub(t[i]).cross(front).dot(at.sub(t[i])) <= 0
		}
		if isOver {
			return time
		}
	}
	reachSq := float64(reach * reach)
	for i, corner := range t {
		edge := t[(i+1)%3].sub(corner)
		lengthSq := edge.dot(edge)
		// The corner and the velocity across the edge, times its length.
		across, speed := corner.cross(edge), velocity.cross(edge)
		enter, leave, meetsLine := roots(speed.dot(speed), -across.dot(speed), across.dot(across)-float64(reachSq*lengthSq))
		if along := velocity.scale(enter).sub(corner).dot(edge); meetsLine && enter >= 0 && leave > enter && along >= 0 && along <= lengthSq {
			first = min(first, enter)
		}
		enter, leave, meetsCorner := roots(velocity.dot(velocity), -corner.dot(velocity), corner.dot(corner)-reachSq)
		if meetsCorner && enter >= 0 && leave > enter {
			first = min(first, enter)
		}
	}
	return first
}
