package geom

import "math"

// clipper generates contact points by clipping two features against each other along a contact normal.
type clipper struct {
	a, b          feature
	polygon, next []corner
	points        []Point // the result; each use appends to it
	margin        float64
	slop          float64 // a corner within this distance outside an edge is not clipped, so it keeps its id
}

// emit adds a contact, given its point on one shape and the direction toward that shape.
func (c *clipper) emit(at, toward dvec, separation float64, id uint32) {
	if separation <= c.margin {
		c.points = append(c.points, Point{})
		p := &c.points[len(c.points)-1]
		p.Position = at.addScaled(toward, float64(-0.5*separation)).narrow()
		p.Separation, p.ID = float32(separation), id
	}
}

// emitAbove adds a contact between a point and the plane of the reference feature.
func (c *clipper) emitAbove(reference *feature, at, toward dvec, id uint32) {
	c.emit(at, toward, reference.heightOf(at, toward), id)
}

// heightOf returns how far a point is above the feature's plane, along a direction.
func (f *feature) heightOf(at, along dvec) float64 {
	return float64(at.sub(f.corners[0].at).dot(f.normal) / along.dot(f.normal))
}

// heightAxis returns the vector whose dot product with an offset from the feature's plane is its height along a direction.
func (f *feature) heightAxis(along dvec) dvec {
	return f.normal.scale(float64(1 / along.dot(f.normal)))
}

// clipFeatures adds the contacts between the features a and b.
func (c *clipper) clipFeatures(normal dvec) {
	const minFacing = 0.2 // cosine: a face more nearly edge-on than this cannot be the reference
	facingA, facingB := c.a.normal.dot(normal), -c.b.normal.dot(normal)
	// When both faces are about equally aligned with the normal, the wider disc is the better reference,
	// because it is then clipped as a true circle.
	preferB := -0.002
	if c.b.radius > c.a.radius {
		preferB = 0.002
	}
	switch {
	case max(facingA, facingB) < minFacing:
		c.clipLines(normal)
	case facingB+preferB > facingA:
		c.clipToFace(&c.b, &c.a, normal.neg())
	default:
		c.clipToFace(&c.a, &c.b, normal)
	}
}

// clipToFace adds the part of the incident feature that lies over the flat reference feature.
func (c *clipper) clipToFace(reference, incident *feature, toward dvec) {
	if reference.radius > 0 {
		c.clipToDisc(reference, incident, toward)
		return
	}
	c.polygon = append(c.polygon[:0], incident.corners...)
	from := &reference.corners[len(reference.corners)-1]
	for i := range reference.corners {
		to := &reference.corners[i]
		c.clipToPlane(from.at, to.at.sub(from.at).cross(toward), from.edge)
		if len(c.polygon) == 0 {
			return
		}
		from = to
	}
	base, up := reference.corners[0].at, reference.heightAxis(toward)
	for i := range c.polygon {
		p := &c.polygon[i]
		c.emit(p.at, toward, p.at.sub(base).dot(up), p.id)
	}
}

// clipToPlane removes the part of the polygon, line or point that is outside a plane.
func (c *clipper) clipToPlane(origin, outward dvec, edge uint32) {
	if !c.passesPlane(origin, outward) {
		return
	}
	kept, isLine := c.next[:0], len(c.polygon) == 2
	from := &c.polygon[len(c.polygon)-1]
	fromOut := from.at.sub(origin).dot(outward)
	for i := range c.polygon {
		to := &c.polygon[i]
		toOut := to.at.sub(origin).dot(outward)
		if leaves := toOut > 0; leaves != (fromOut > 0) && (leaves || !isLine) {
			at := from.at.addScaled(to.at.sub(from.at), float64(fromOut/(fromOut-toOut)))
			crossing := corner{at, crossingID(from.edge, edge), from.edge}
			if leaves && !isLine {
				crossing.edge = edge
			}
			kept = append(kept, crossing)
		}
		if toOut <= 0 {
			kept = append(kept, *to)
		}
		from, fromOut = to, toOut
	}
	c.polygon, c.next = kept, c.polygon
}

// passesPlane reports whether a corner of the polygon is outside a plane by more than the slop.
func (c *clipper) passesPlane(origin, outward dvec) bool {
	limit := float64(c.slop * outward.len())
	passes := false
	for i := range c.polygon {
		if c.polygon[i].at.sub(origin).dot(outward) > limit {
			passes = true
		}
	}
	return passes
}

// covers reports whether a point is over the polygon or disc, seen along a direction out of it.
func (f *feature) covers(p, along dvec) bool {
	if f.radius > 0 {
		return p.addScaled(along, -f.heightOf(p, along)).sub(f.center).len() < f.radius
	}
	from := f.corners[len(f.corners)-1].at
	for _, to := range f.corners {
		if to.at.sub(from).cross(along).dot(p.sub(from)) > 0 {
			return false
		}
		from = to.at
	}
	return true
}

// clipLines adds the ends of the interval over which two parallel edges overlap.
func (c *clipper) clipLines(normal dvec) {
	if len(c.a.corners) != 2 || len(c.b.corners) != 2 {
		return
	}
	a0, a1 := c.a.corners[0].at, c.a.corners[1].at
	alongA, alongB := a1.sub(a0).unit(), c.b.corners[1].at.sub(c.b.corners[0].at).unit()
	const cosParallel, sinLevel = 0.998, 0.2
	if math.Abs(alongA.dot(alongB)) < cosParallel || math.Abs(alongA.dot(normal)) > sinLevel {
		return
	}
	c.polygon = append(c.polygon[:0], c.b.corners...)
	c.clipToPlane(a0, alongA.neg(), 2<<16|2)
	if len(c.polygon) > 0 {
		c.clipToPlane(a1, alongA, 3<<16|3)
	}
	for _, p := range c.polygon {
		offset := p.at.sub(a0)
		c.emit(p.at, normal, offset.addScaled(alongA, -offset.dot(alongA)).dot(normal), p.id)
	}
}
