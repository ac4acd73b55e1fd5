package geom

// supportPoint is a point of the Minkowski difference B - A, and the point of A that it came from.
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
		nearest = p[0].at
		s.weights = [3]float64{1}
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

// witness returns the point of A that corresponds to the point found by reduce.
func (s *simplex) witness() (onA dvec) {
	for i := range s.count {
		onA = onA.addScaled(s.points[i].onA, s.weights[i])
	}
	return onA
}
