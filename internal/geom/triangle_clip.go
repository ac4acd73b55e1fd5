package geom

// findFacing makes the clipper's feature of B the one that faces the side.
func (s *Scratch) findFacing(cache *planeCache) {
	down := cache.side.normal.neg()
	p := s.b.shape.polytope
	if p == nil {
		s.clip.b.find(&s.b, down, ownerB)
		return
	}
	if facing := p.faceAt(cache.side.vertex, s.b.localDirection(down)); facing != cache.facing {
		cache.facing = facing
		s.clip.b.setFace(&s.b, facing, ownerB)
	}
}

// triangleEdgeIDs names the edge after each corner, as a feature does.
var triangleEdgeIDs = [3]uint32{0<<16 | 1, 1<<16 | 2, 0<<16 | 2}

// concaveEdges returns a bit for each edge of a triangle at which B needs no contacts. Over a concave edge B is
// nearest to the surface at its own corners. It returns none if B is deep, since a corner could then be under neither face.
func (m *mesh) concaveEdges(triangle meshTriangle, side *triangleSide, slop float64) uint {
	if spread := m.spreadOf(triangle); spread == 0 || spread == sharpSpread || side.gap < -slop {
		return 0
	}
	sign := float32(1)
	if side.normal != side.front {
		sign = -1
	}
	bends := &m.edges[triangle.index()].bends
	isConcave := func(i int) uint { return bitIf(float32(bends[i]*sign) < -sinLevel) }
	return isConcave(0) | isConcave(1)<<1 | isConcave(2)<<2
}

// bitIf takes no branch, which here would often be mispredicted.
func bitIf(condition bool) (bit uint) {
	if condition {
		bit = 1
	}
	return bit
}

// edgePlanes are the planes through a triangle's edges and along its normal.
type edgePlanes struct {
	outward    *[3]dvec
	levels     dvec
	tolerances dvec // the squares of the slop, in the units of each plane
}

// classify returns a bit for each plane that a point is past, and one for each that it is past by more than the slop.
func (e *edgePlanes) classify(point dvec) (past, farPast uint) {
	x, y, z := point.dot(e.outward[0])-e.levels.x, point.dot(e.outward[1])-e.levels.y, point.dot(e.outward[2])-e.levels.z
	past = bitIf(x > 0) | bitIf(y > 0)<<1 | bitIf(z > 0)<<2
	far := bitIf(float64(x*x) > e.tolerances.x) | bitIf(float64(y*y) > e.tolerances.y)<<1 | bitIf(float64(z*z) > e.tolerances.z)<<2
	return past, past & far
}

// clipToTriangle appends the contacts of B with the face of the triangle A, and returns their least separation.
// It adds none where B crosses the edges that have a bit in skipped.
func (s *Scratch) clipToTriangle(cache *planeCache, skipped uint) float64 {
	c, t, side := &s.clip, &s.a.triangle, &cache.side
	s.findFacing(cache)
	out := &side.outward
	planes := edgePlanes{
		outward:    out,
		levels:     dvec{t[0].dot(out[0]), t[1].dot(out[1]), t[2].dot(out[2])},
		tolerances: dvec{out[0].dot(out[0]), out[1].dot(out[1]), out[2].dot(out[2])}.scale(float64(c.slop * c.slop)),
	}
	corners := c.b.corners
	allPast, crossed := uint(7), uint(0)
	for i := range corners {
		past, farPast := planes.classify(corners[i].at)
		allPast &= past
		crossed |= farPast
	}
	if allPast&crossed != 0 {
		return float64(minSeparation(nil))
	}
	if clipped := crossed &^ skipped; clipped != 0 {
		c.polygon = append(c.polygon[:0], corners...)
		for _, i := range [3]int{2, 0, 1} {
			if clipped&(1<<i) != 0 && len(c.polygon) > 0 {
				c.clipToPlane(t[i], out[i], triangleEdgeIDs[i])
			}
		}
		corners = c.polygon
	}
	skipped &= crossed
	first := len(c.points)
	for i := range corners {
		at := corners[i].at
		if skipped != 0 {
			if _, farPast := planes.classify(at); farPast&skipped != 0 {
				continue
			}
		}
		c.emit(at, side.normal, at.sub(t[0]).dot(side.normal), corners[i].id)
	}
	return float64(minSeparation(c.points[first:]))
}
