package geom

// supportPoint is a point of the set B - A, and the point of A that it came from.
type supportPoint struct{ at, onA dvec }

// minkowskiSupport returns the point of the cores' B - A that is least along
// the unit vector n.
func minkowskiSupport(a, b *convex, n dvec) supportPoint {
	onA := a.support(n)
	return supportPoint{b.support(n.neg()).sub(onA), onA}
}

// simplex is up to four points of B - A.
type simplex struct {
	points  [4]supportPoint
	weights [3]float64 // of the point nearest the origin
	count   int
}

// reduce keeps only the points that span the part of s nearest the origin, and
// returns the nearest point. Four points are left only if they enclose the origin.
func (s *simplex) reduce() dvec {
	var nearest dvec
	p := &s.points
	switch s.count {
	case 1:
		nearest, s.weights = p[0].at, [3]float64{1}
	case 2:
		var t float64
		nearest, t = nearestOnSegment(p[0].at, p[1].at)
		s.weights = [3]float64{1 - t, t}
	case 3:
		nearest, s.weights = nearestOnTriangle(p[0].at, p[1].at, p[2].at)
	default:
		var outside bool
		nearest, outside = s.keepNearestFace()
		if !outside {
			return dvec{}
		}
	}
	s.count = 0
	for i, weight := range s.weights {
		if weight > 0 {
			p[s.count], s.weights[s.count] = p[i], weight
			s.count++
		}
	}
	return nearest
}

// keepNearestFace moves the tetrahedron's face nearest the origin to the first
// three points. It reports false, and changes nothing, if the origin is inside.
func (s *simplex) keepNearestFace() (nearest dvec, outside bool) {
	p := &s.points
	var dropped int
	for opposite := range p {
		a, b, c := p[(opposite+1)&3].at, p[(opposite+2)&3].at, p[(opposite+3)&3].at
		normal := b.sub(a).cross(c.sub(a))
		height := p[opposite].at.sub(a).dot(normal)
		const flatSq = 1e-22 // m²: a tetrahedron thinner than this has no inside
		if float64(a.dot(normal)*height) < 0 && float64(height*height) > float64(flatSq*normal.dot(normal)) {
			continue
		}
		if q, weights := nearestOnTriangle(a, b, c); !outside || q.dot(q) < nearest.dot(nearest) {
			nearest, outside, dropped, s.weights = q, true, opposite, weights
		}
	}
	if outside {
		p[0], p[1], p[2] = p[(dropped+1)&3], p[(dropped+2)&3], p[(dropped+3)&3]
	}
	return nearest, outside
}

// witness returns the point of A that belongs to the point found by shrink.
func (s *simplex) witness() (onA dvec) {
	for i := range s.count {
		onA = onA.addScaled(s.points[i].onA, s.weights[i])
	}
	return onA
}

// nearestOnSegment returns the point nearest the origin, and its share of the way from a to b.
func nearestOnSegment(a, b dvec) (dvec, float64) {
	edge := b.sub(a)
	along, lenSq := -a.dot(edge), edge.dot(edge)
	switch {
	case along <= 0:
		return a, 0
	case along >= lenSq:
		return b, 1
	}
	t := float64(along / lenSq)
	return a.addScaled(edge, t), t
}

// nearestOnTriangle returns the point nearest the origin, and its barycentric weights.
func nearestOnTriangle(a, b, c dvec) (nearest dvec, weights [3]float64) {
	ab, ac := b.sub(a), c.sub(a)
	normal := ab.cross(ac)
	areaSq := normal.dot(normal)
	var inside [3]float64 // positive where the origin is on the inner side of the edge opposite
	if areaSq > float64(1e-24*float64(ab.dot(ab)*ac.dot(ac))) {
		inside[1], inside[2] = ac.cross(a).dot(normal), a.cross(ab).dot(normal)
		inside[0] = areaSq - inside[1] - inside[2]
		if inside[0] > 0 && inside[1] > 0 && inside[2] > 0 {
			scale := float64(1 / areaSq)
			weights = [3]float64{float64(inside[0] * scale), float64(inside[1] * scale), float64(inside[2] * scale)}
			return normal.scale(float64(a.dot(normal) * scale)), weights
		}
	}
	corners, found := [3]dvec{a, b, c}, false
	for opposite, side := range inside {
		if side > 0 {
			continue
		}
		i, j := (opposite+1)%3, (opposite+2)%3
		if q, t := nearestOnSegment(corners[i], corners[j]); !found || q.dot(q) < nearest.dot(nearest) {
			nearest, found = q, true
			weights[opposite], weights[i], weights[j] = 0, 1-t, t
		}
	}
	return nearest, weights
}
