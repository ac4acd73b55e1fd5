package geom

import "math"

// triangleSide is the side of the triangle s.a that faces B.
type triangleSide struct {
	front   dvec    // the triangle's own normal
	normal  dvec    // that or its opposite
	outward [3]dvec // across the edge after each corner, in the plane, and as long as the edge
	lowest  dvec    // the point of B's core that is farthest against the normal
	vertex  int     // which that is, of a polytope
	gap     float64 // between B and the plane
}

// planeCache holds what triangles in turn may share of B, while it stays in place.
type planeCache struct {
	side   triangleSide // of the last triangle
	normal dvec         // that triangle's own
	facing dvec         // the normal of the polytope's face that is the clipper's feature of B, in its own frame; or zero
}

// lookFrom sets the side's normal and all that follows from it, for a triangle with a corner.
func (side *triangleSide) lookFrom(normal, corner dvec, b *convex) {
	if normal != side.normal {
		side.normal = normal
		side.lowest, side.vertex = b.lowestCorner(normal)
	}
	side.gap = side.lowest.sub(corner).dot(normal) - b.radius
}

// lowestCorner returns the core's support point against a normal and, for a polytope, that vertex's index.
func (c *convex) lowestCorner(normal dvec) (point dvec, vertex int) {
	p := c.shape.polytope
	if p == nil {
		return c.support(normal.neg()), 0
	}
	vertex = p.supportVertex(c.localDirection(normal.neg()))
	return c.point(widen(p.vertices[vertex])), vertex
}

// chooseSide takes the side of the triangle from which B is farther, or on which it overlaps less.
func (s *Scratch) chooseSide(side *triangleSide, center dvec) {
	t, b := &s.a.triangle, &s.b
	side.front = triangleNormal(t)
	normal := side.front
	if center.sub(t[0]).dot(normal) < 0 {
		normal = normal.neg()
	}
	side.lookFrom(normal, t[0], b)
	if side.gap < float64(-b.shape.innerRadius) && b.shape.kind > Box { // B is not symmetric
		if opposite := t[0].dot(normal) - b.extent(normal); opposite > side.gap {
			side.lookFrom(normal.neg(), t[0], b)
		}
	}
}

// collideTriangle appends the contacts of one triangle to the clipper's, and returns their normal.
func (s *Scratch) collideTriangle(a *Shape, triangle meshTriangle, cache *planeCache) dvec {
	s.Cost += 2
	c, t, side := &s.clip, &s.a.triangle, &cache.side
	a.mesh.loadCorners(t, triangle)
	center := s.b.center()
	s.chooseSide(side, center)
	normal, front := side.normal, side.front
	cache.normal = front
	if side.gap > c.margin {
		return normal
	}
	side.outward[0] = t[1].sub(t[0]).cross(front)
	side.outward[1] = t[2].sub(t[1]).cross(front)
	side.outward[2] = t[0].sub(t[2]).cross(front)

	// Most contacts are shallow and on the face, and do not need GJK.
	first, shallow := len(c.points), float64(-5*c.slop)
	// From outside its border, a height field is met like a mesh.
	withinField := a.kind == HeightField && a.spans(center)
	underField := withinField && normal != front
	least := s.clipToTriangle(cache)
	holdsLowest := least <= side.gap+float64(0.01*c.slop)
	switch {
	case underField:
	case least >= shallow && (holdsLowest || a.mesh.inFlatRegion(triangle)):
		return normal
	case least >= float64(-0.25*s.b.shape.innerRadius) && !s.mayTouchEdge(a.mesh, triangle, side):
		return normal
	}
	onFace := c.points
	c.points = c.points[:first]
	g, near := s.gapToTriangle(c.margin)
	if !near {
		return normal
	}
	if withinField && g.normal.y < -0.01 {
		s.pushOutOfHeightField(front)
		return front
	}
	if g.normal.dot(normal) > 1-1e-5 && least <= g.separation+c.slop {
		c.points = onFace
		return normal
	}
	neighbourSlope := a.mesh.neighbourSlope(triangle.index(), t, g.normal)
	if neighbourSlope == 0 {
		if s.b.shape.kind == Sphere {
			c.emit(g.onA, g.normal.neg(), g.separation, ownerB)
			return g.normal
		}
		cache.facing = dvec{}
		return c.addGapContacts(&s.a, &s.b, g)
	}
	// This is an internal edge: GJK's normal points into a neighbour, so only the face normal is valid.
	// Skip the face too if B rests on that neighbour and only dips past this triangle's edge: the face's
	// contacts are then far deeper than the true overlap.
	pierces := neighbourSlope > 0.5 && least <= side.gap+c.slop
	if !underField && (pierces || least >= float64(4*min(g.separation, 0))+shallow) {
		c.points = onFace
	}
	return normal
}

// mayTouchEdge reports false if B is sure to have no contact with an edge or a corner of the triangle s.a.
// Such a contact's normal separates B better than those of the faces there, so B's lowest point against each
// face lies past the edge.
func (s *Scratch) mayTouchEdge(m *mesh, triangle meshTriangle, side *triangleSide) bool {
	edges, t := &m.edges[triangle.index()], &s.a.triangle
	if edges.spread == sharpSpread {
		return true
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
		if lowest.sub(t[i]).dot(outward.scale(cosine).addScaled(side.normal, -sine)) <= s.clip.slop {
			return true
		}
	}
	corners |= corners >> 3
	for i, v := range &m.triangles[triangle.index()] {
		if corners&(1<<i) != 0 && m.flags[v]&peak != 0 && s.mayTouchCorner(t[i], side.normal, float64(edges.spread)) {
			return true
		}
	}
	return false
}

// mayTouchCorner reports false if B is sure to have no contact with a point along a direction that leans from a
// normal by no more than the spread, a sine.
func (s *Scratch) mayTouchCorner(point, normal dvec, spread float64) bool {
	b := &s.b
	local := b.localDirection(point.sub(b.origin))
	switch shape := b.shape; shape.kind {
	case Sphere, Capsule, Box:
		offset := widen(coreOffset(local.narrow(), shape.half))
		distance := offset.len()
		lean := offset.cross(b.localDirection(normal)).len()
		return distance-b.radius <= s.clip.margin+s.clip.slop && lean <= float64(spread*distance)+s.clip.slop
	case Hull:
		_, height := shape.polytope.highestFace(local)
		return height <= s.clip.margin
	}
	return true
}

// spans reports whether a point is over or under a height field.
func (s *Shape) spans(point dvec) bool {
	p, box := point.narrow(), &s.bounds
	return p.X >= box.Min.X && p.X <= box.Max.X && p.Z >= box.Min.Z && p.Z <= box.Max.Z
}

// pushOutOfHeightField adds a contact if B's centre is under the height field's triangle A.
// Within its border, a height field never pushes down.
func (s *Scratch) pushOutOfHeightField(front dvec) {
	c := &s.clip
	c.a.find(&s.a, front, ownerA)
	if c.a.covers(s.b.center(), dvec{y: 1}) {
		lowest := s.b.support(front.neg()).addScaled(front, -s.b.radius)
		c.emit(lowest, front, lowest.sub(s.a.triangle[0]).dot(front), witnessID)
	}
}

// findFacing makes the clipper's feature of B the one that faces the side.
func (s *Scratch) findFacing(cache *planeCache) {
	down := cache.side.normal.neg()
	if p := s.b.shape.polytope; p != nil {
		local := s.b.localDirection(down)
		best, most := dvec{}, math.Inf(-1)
		for _, i := range p.facesAt[cache.side.vertex] {
			if cos := p.faces[i].normal.dot(local); cos > most {
				best, most = p.faces[i].normal, cos
			}
		}
		if best == cache.facing && best != (dvec{}) {
			return
		}
		cache.facing = best
	}
	s.clip.b.find(&s.b, down, ownerB)
}

// triangleEdgeIDs names the edge after each corner, as a feature does.
var triangleEdgeIDs = [3]uint32{0<<16 | 1, 1<<16 | 2, 0<<16 | 2}

// clipToTriangle appends the contacts of B with the face of the triangle A, and
// returns their least separation.
func (s *Scratch) clipToTriangle(cache *planeCache) float64 {
	c, t, side := &s.clip, &s.a.triangle, &cache.side
	s.findFacing(cache)
	var crossed uint // a bit for each edge that some corner is past
	for i := range t {
		outward := side.outward[i]
		level, nearest, farthest := t[i].dot(outward), math.Inf(1), 0.0
		for k := range c.b.corners {
			past := c.b.corners[k].at.dot(outward) - level
			nearest, farthest = min(nearest, past), max(farthest, past)
		}
		if float64(farthest*farthest) <= float64(float64(c.slop*c.slop)*outward.dot(outward)) {
			continue
		}
		if nearest > 0 {
			return float64(minSeparation(nil))
		}
		crossed |= 1 << i
	}
	corners := c.b.corners
	if crossed != 0 {
		c.polygon = append(c.polygon[:0], corners...)
		for _, i := range [3]int{2, 0, 1} {
			if crossed&(1<<i) != 0 && len(c.polygon) > 0 {
				c.clipToPlane(t[i], side.outward[i], triangleEdgeIDs[i])
			}
		}
		corners = c.polygon
	}
	first := len(c.points)
	for i := range corners {
		at := corners[i].at
		c.emit(at, side.normal, at.sub(t[0]).dot(side.normal), corners[i].id)
	}
	return float64(minSeparation(c.points[first:]))
}
