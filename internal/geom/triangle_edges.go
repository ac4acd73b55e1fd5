package geom

import "math"

// Contacts with the edges and corners of a triangle on a smooth part of a mesh. Only a convex edge or a peak can
// have one, and its normal lies between those of the faces there.

// edgeSearch is what searchEdges finds.
type edgeSearch uint8

const (
	noEdge      edgeSearch = iota // B has no contact with an edge or a corner
	oneEdge                       // the gap is at an edge
	unknownEdge                   // only GJK can tell
)

// searchEdges looks for B's contact with an edge or a corner of the triangle s.a. Such a contact's normal
// separates B better than those of the faces there, so B's lowest point against each face lies past the edge.
func (s *Scratch) searchEdges(m *mesh, triangle meshTriangle, side *triangleSide) (gap, edgeSearch) {
	edges, t := &m.edges[triangle.index()], &s.a.triangle
	if edges.spread == sharpSpread {
		return gap{}, unknownEdge
	}
	sign, peak := float32(1), frontPeak
	if side.normal != side.front {
		sign, peak = -1, backPeak
	}
	var corners uint // a bit for each end of the edges that the lowest point is past
	for i := range t {
		if side.lowest.sub(t[i]).dot(side.outward[i]) <= 0 {
			continue
		}
		corners |= 3 << i
		sine := float64(edges.bends[i] * sign)
		if sine < sinLevel/10 { // the edge is flat or concave
			continue
		}
		cosine, outward := math.Sqrt(1-float64(sine*sine)), side.outward[i].unit()
		lowest, _ := s.b.lowestCorner(side.normal.scale(cosine).addScaled(outward, sine))
		past := lowest.sub(t[i]).dot(outward.scale(cosine).addScaled(side.normal, -sine))
		if past > s.clip.slop {
			continue
		}
		if past > 0 {
			return gap{}, unknownEdge
		}
		if g, found := s.gapToEdge(i, side, outward, lowest); found != noEdge {
			return g, found
		}
	}
	corners |= corners >> 3
	for i, v := range &m.triangles[triangle.index()] {
		if corners&(1<<i) != 0 && m.flags[v]&peak != 0 && s.mayTouchCorner(m, v, side.normal, float64(edges.spread)) {
			return gap{}, unknownEdge
		}
	}
	return gap{}, noEdge
}

// gapToEdge finds the gap between B and the convex edge after a corner of the triangle s.a. Seen along the edge, this is
// GJK in a plane. It starts from B's lowest points against the two faces, each of which lies over the other face.
func (s *Scratch) gapToEdge(corner int, side *triangleSide, outward, lowestOnNeighbour dvec) (gap, edgeSearch) {
	const maxSteps = 4
	start := s.a.triangle[corner]
	up := side.normal
	// A point's x is across the edge, and its y is above the triangle.
	project := func(p dvec) dvec { return dvec{x: p.sub(start).dot(outward), y: p.sub(start).dot(up)} }
	outer, inner := side.lowest, lowestOnNeighbour
	for range maxSteps {
		s.Cost++
		a, b := project(outer), project(inner)
		fraction, normal := 0.0, a
		if across := a.sub(b); across.x > minDistance {
			normal = dvec{x: -across.y, y: across.x}.unit()
			lowest, _ := s.b.lowestCorner(outward.scale(normal.x).addScaled(up, normal.y))
			if c := project(lowest); a.sub(c).dot(normal) > gapTolerance {
				if c.dot(across) > 0 {
					outer = lowest
				} else {
					inner = lowest
				}
				continue
			}
			fraction = float64(a.dot(across) / across.dot(across))
			if fraction < 0 || fraction > 1 {
				fraction = clampFraction(fraction)
				normal = a.addScaled(across, -fraction)
			}
		} else if outer != inner {
			break
		}
		if !(normal.y > 100*minDistance) {
			break
		}
		normal = normal.unit()
		edge := s.a.triangle[(corner+1)%3].sub(start)
		nearest := outer.addScaled(inner.sub(outer), fraction)
		along := float64(nearest.sub(start).dot(edge) / edge.dot(edge))
		if along < 0 || along > 1 {
			return gap{}, noEdge
		}
		separation := project(nearest).dot(normal)
		if separation < float64(-shallowSlops*s.clip.slop) { // B may pass under the edge
			break
		}
		return gap{outward.scale(normal.x).addScaled(up, normal.y), separation - s.b.radius, start.addScaled(edge, along)}, oneEdge
	}
	return gap{}, unknownEdge
}

// mayTouchCorner reports whether B may have a contact with a peak. The normal of one leans from that of a triangle there
// by no more than the spread, a sine. A hull is judged by its highest face, which is its nearest once they touch.
func (s *Scratch) mayTouchCorner(m *mesh, peak uint32, normal dvec, spread float64) bool {
	b := &s.b
	local := b.localDirection(widen(m.vertices[peak]).sub(b.origin))
	var away dvec // from B toward the peak
	var distance float64
	switch shape := b.shape; shape.kind {
	case Sphere, Capsule, Box:
		offset := widen(coreOffset(local.narrow(), shape.half))
		distance = offset.len()
		if distance <= s.clip.slop {
			return true
		}
		away = offset.scale(float64(1 / distance))
	case Hull:
		away, distance = shape.polytope.highestFace(local)
		if distance <= s.clip.slop {
			return true
		}
	default:
		return true
	}
	up := b.direction(away).neg()
	lean := up.cross(normal)
	return distance-b.radius <= s.clip.margin+s.clip.slop && lean.dot(lean) <= float64(spread*spread) && m.isHighest(peak, up)
}

// isHighest reports whether no neighbour of a vertex is higher along a unit vector, within the error of a normal.
func (m *mesh) isHighest(vertex uint32, up dvec) bool {
	at := widen(m.vertices[vertex])
	for _, triangle := range m.fan(vertex) {
		next, _ := m.around(triangle, vertex)
		spoke := widen(m.vertices[next]).sub(at)
		if rise := spoke.dot(up); rise > 0 && float64(rise*rise) > float64(sinLevel*sinLevel*spoke.dot(spoke)) {
			return false
		}
	}
	return true
}
