package geom

import "github.com/entrain/entrain/vec"

// collideMesh handles a mesh or a height field, and a convex shape. With onPath, that moves along s.path.
func (s *Scratch) collideMesh(a, b *Shape, pose vec.Pose, margin float32, onPath bool) {
	slop := slopOf(b, b)
	s.a = convex{}
	s.b.place(b, pose)
	s.clip.reset(margin, slop)
	s.meshContacts.runs = s.meshContacts.runs[:0]
	box := b.Bounds(pose).Grow(margin)
	var cache planeCache
	a.tree.overlap(box, func(triangle int) bool {
		if !a.mesh.boundsOf(triangle).Overlaps(box) {
			return true
		}
		first := len(s.clip.points)
		normal := s.collideTriangle(a, triangle, &cache)
		run := pointRun{first: first}
		if onPath && len(s.clip.points) > first {
			normal, run.lead, run.face = s.followTriangle(a, triangle, first, normal, &cache)
		}
		if points := s.clip.points[first:]; len(points) > 0 {
			// B's own vertices keep their ids from one triangle to the next.
			for i := range points {
				if id := points[i].ID; id != witnessID && id&(crossingBit|ownerB) != ownerB {
					points[i].ID = scramble(scramble(id)+uint32(triangle)) | crossingBit
				}
			}
			run.normal = normal.narrow()
			s.meshContacts.add(run, points)
		}
		return true
	})
	s.mergeMeshContacts(slop)
}

// planeCache holds B's extent and supporting feature along one normal, so that coplanar triangles share them.
type planeCache struct {
	normal    dvec
	low, high float64 // B's extent along the normal
	facing    dvec    // the normal for which the clipper's feature of B was found; zero if there is none
}

// collideTriangle appends the contacts of one triangle to the clipper's, and returns their normal.
func (s *Scratch) collideTriangle(a *Shape, triangle int, cache *planeCache) dvec {
	s.Cost += 2
	c := &s.clip
	s.a.triangle = a.mesh.corners(triangle)
	front := triangleNormal(&s.a.triangle)
	if front != cache.normal {
		cache.normal = front
		cache.low = -s.b.extent(front.neg())
		cache.high = s.b.extent(front)
	}
	level := front.dot(s.a.triangle[0])
	normal, planeGap := front, cache.low-level
	if behind := level - cache.high; behind > planeGap {
		normal, planeGap = front.neg(), behind
	}
	if planeGap > c.margin {
		return normal
	}

	// Most contacts are shallow and on the face, and do not need GJK.
	first, shallow := len(c.points), float64(-5*c.slop)
	// From outside its border, a height field is met like a mesh.
	withinField := a.kind == HeightField && a.spans(s.b.center())
	underField := withinField && normal != front
	least := s.clipToTriangle(normal, cache)
	if !underField && least >= shallow && (least <= planeGap+float64(0.01*c.slop) || a.mesh.inFlatRegion(triangle)) {
		return normal
	}
	onFace := c.points
	c.points = c.points[:first]
	g, near := gjk(&s.a, &s.b, c.margin, s)
	if !near {
		return normal
	}
	if withinField && g.normal.y < -0.01 {
		s.pushOutOfHeightField(front, cache.low-level)
		return front
	}
	if g.normal.dot(normal) > 1-1e-5 && least <= g.separation+c.slop {
		c.points = onFace
		return normal
	}
	neighbourSlope := a.mesh.neighbourSlope(triangle, g.normal)
	if neighbourSlope == 0 {
		cache.facing = dvec{}
		return c.addGapContacts(&s.a, &s.b, g)
	}
	// This is an internal edge: GJK's normal points into a neighbour, so only the face normal is valid.
	// Skip the face too if B rests on that neighbour and only dips past this triangle's edge: the face's
	// contacts are then far deeper than the true overlap.
	pierces := neighbourSlope > 0.5 && least <= planeGap+c.slop
	if !underField && (pierces || least >= float64(4*min(g.separation, 0))+shallow) {
		c.points = onFace
	}
	return normal
}

// spans reports whether a point is over or under a height field.
func (s *Shape) spans(point dvec) bool {
	p, box := point.narrow(), &s.bounds
	return p.X >= box.Min.X && p.X <= box.Max.X && p.Z >= box.Min.Z && p.Z <= box.Max.Z
}

// pushOutOfHeightField adds a contact if B's centre is under the height field's triangle A.
// Within its border, a height field never pushes down.
func (s *Scratch) pushOutOfHeightField(front dvec, separation float64) {
	c := &s.clip
	c.a.find(&s.a, front, ownerA)
	if c.a.covers(s.b.center(), dvec{y: 1}) {
		c.emit(s.b.support(front.neg()).addScaled(front, -s.b.radius), front, separation, witnessID)
	}
}

// clipToTriangle appends the contacts of B with the face of the triangle A, and
// returns their least separation.
func (s *Scratch) clipToTriangle(normal dvec, cache *planeCache) float64 {
	c := &s.clip
	if cache.facing != normal {
		cache.facing = normal
		c.b.find(&s.b, normal.neg(), ownerB)
	}
	first := len(c.points)
	c.a.find(&s.a, normal, ownerA)
	c.clipToFace(&c.a, &c.b, normal)
	return float64(minSeparation(c.points[first:]))
}
