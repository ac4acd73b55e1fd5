package geom

// shallowSlops is how deep, in units of the slop, a contact with a triangle can be found without GJK.
const shallowSlops = 5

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
	facing *face        // of a polytope B: the one that is the clipper's feature, or nil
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
	first, shallow := len(c.points), float64(-shallowSlops*c.slop)
	// From outside its border, a height field is met like a mesh.
	withinField := a.kind == HeightField && a.spans(center)
	underField := withinField && normal != front
	least := s.clipToTriangle(cache, a.mesh.concaveEdges(triangle, side, c.slop))
	holdsLowest := least <= side.gap+float64(0.01*c.slop)
	switch {
	case underField:
	case least >= shallow && (holdsLowest || a.mesh.inFlatRegion(triangle)):
		return normal
	case least >= float64(-0.25*s.b.shape.innerRadius):
		g, found := s.searchEdges(a.mesh, triangle, side)
		if found == noEdge || found == oneEdge && c.isFaceGap(&g, normal, least) {
			return normal
		}
		if found == oneEdge {
			c.points = c.points[:first]
			return s.addEdgeContacts(g, cache)
		}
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
	if c.isFaceGap(&g, normal, least) {
		c.points = onFace
		return normal
	}
	neighbourSlope := a.mesh.neighbourSlope(triangle.index(), t, g.normal)
	if neighbourSlope == 0 {
		return s.addEdgeContacts(g, cache)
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

// isFaceGap reports whether a face's contacts, given their least separation, are as good as those across a gap.
func (c *clipper) isFaceGap(g *gap, normal dvec, least float64) bool {
	return g.normal.dot(normal) > 1-1e-5 && least <= g.separation+c.slop
}

// addEdgeContacts adds the contacts across a gap at an edge or a corner of the triangle s.a, and returns their normal.
func (s *Scratch) addEdgeContacts(g gap, cache *planeCache) dvec {
	if g.separation > s.clip.margin {
		return g.normal
	}
	if s.b.shape.kind == Sphere {
		s.clip.emit(g.onA, g.normal.neg(), g.separation, ownerB)
		return g.normal
	}
	cache.facing = nil
	return s.clip.addGapContacts(&s.a, &s.b, g)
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
