package geom

import "math"

// ascent finds the gap between two convex shapes by turning a separating axis until their separation along
// it is greatest. It is an active set method on the Gauss map: the axis keeps its support vertices until it is
// perpendicular to an edge at one of them, and then stays so until the nearest point leaves that edge. The
// rim of a cylinder adds curvature, which makes each step one of Newton's method.
//
// From the features of a moment before it mostly takes no step, and from their normal two or three. Unlike GJK
// it is the same for shapes that overlap, though there the greatest separation that it finds may be only a local one.
type ascent struct {
	skeletons [2]skeleton // of A and B
	normal    dvec
	support   dvec // B's support vertex less A's

	edges     [2]activeEdge
	edgeCount int
	discs     [2]disc
	discCount int

	toleranceSq float64 // of how far to the side of each other the nearest points may be
}

// activeEdge is an edge at a support vertex that the axis is perpendicular to.
type activeEdge struct {
	along    dvec    // what moving to its other end adds to ascent.support
	fraction float64 // of the way to that end, at the nearest point
	owner    uint8   // indexes ascent.skeletons
	to       uint8   // the vertex at that end
}

const (
	maxAscentSteps = 24
	// rimTolerance is how far to the side of each other the nearest points may be, per unit of a rim's radius.
	// It is also about the error of the normal, in radians.
	rimTolerance = 1e-4
)

// setShapes starts a search. A must be at the origin.
func (s *ascent) setShapes(a, b *convex) {
	s.skeletons[0].set(a.shape)
	s.skeletons[1].set(b.shape)
	s.discCount = 0
	s.toleranceSq = gapTolerance * gapTolerance
	if a.shape.kind == Cylinder {
		s.addDisc(a.y, a.shape, true)
	}
	if b.shape.kind == Cylinder {
		s.addDisc(b.y.unit(), b.shape, false)
	}
}

// run follows restart or resume. It stops once the cores are over limit apart, and reports false if it does not converge.
func (s *ascent) run(a, b *convex, limit float64, cost *uint32) (gap, bool) {
	for range maxAscentSteps {
		*cost++
		point := s.support
		if s.discCount > 0 {
			point = s.placeRims()
		}
		separation := point.dot(s.normal)
		if separation > limit {
			return gap{normal: s.normal, separation: separation}, true
		}
		if s.edgeCount == 2 {
			if s.staysOnFacet(point) {
				return s.result(separation), true
			}
			if s.discCount > 0 { // the point on a cap depends on the active edges
				s.placeRims()
			}
		}
		step, more := s.nextStep()
		if !more {
			return s.result(separation), true
		}
		s.turn(a, b, step)
	}
	return gap{}, false
}

// restart sets the axis, and finds its support vertices.
func (s *ascent) restart(a, b *convex, normal dvec) {
	s.normal, s.edgeCount = normal, 0
	onA := s.skeletons[0].findSupport(a.shape, normal)
	onB := s.skeletons[1].findSupport(b.shape, b.localDirection(normal).neg())
	s.support = b.point(onB).sub(onA)
}

// resume makes some features the active ones, with an axis near a normal. It reports false if they do not support the shapes along it.
func (s *ascent) resume(b *convex, near dvec, f *Features) bool {
	ofA, ofB := &s.skeletons[0], &s.skeletons[1]
	if f.Owners[0] == 0 || int(f.Vertices[0]) >= len(ofA.vertices) || int(f.Vertices[1]) >= len(ofB.vertices) {
		return false
	}
	ofA.vertex, ofB.vertex = f.Vertices[0], f.Vertices[1]
	s.edgeCount = 0
	for i, owner := range &f.Owners {
		if owner == 0 {
			break
		}
		if owner > 2 || int(f.Ends[i]) >= len(s.skeletons[owner-1].vertices) {
			return false
		}
		s.activate(b, owner-1, f.Ends[i])
	}
	along := s.edges[0].along
	across := s.edges[1].along
	if s.edgeCount == 1 {
		across = near.cross(along)
	}
	normal := along.cross(across)
	const cosSqNear, sinSqParallel = 0.9, 1e-12
	lenSq, facing := normal.dot(normal), normal.dot(near)
	if !(float64(facing*facing) > float64(cosSqNear*lenSq) && lenSq > float64(float64(sinSqParallel*along.dot(along))*across.dot(across))) {
		return false
	}
	s.normal = normal.scale(math.Copysign(float64(1/math.Sqrt(lenSq)), facing))
	s.support = b.point(ofB.vertices[ofB.vertex]).sub(ofA.vertices[ofA.vertex])
	return ofA.supports(s.normal) && ofB.supports(b.localDirection(s.normal).neg())
}

func (s *ascent) saveFeatures(f *Features) {
	*f = Features{Vertices: [2]uint8{s.skeletons[0].vertex, s.skeletons[1].vertex}}
	for i := range s.edges[:s.edgeCount] {
		f.Owners[i], f.Ends[i] = s.edges[i].owner+1, s.edges[i].to
	}
}

// staysOnFacet reports whether the nearest point is within the facet of B - A that the two active edges
// span. If not, only the side of the facet that it lies beyond stays active.
func (s *ascent) staysOnFacet(point dvec) bool {
	e, f := &s.edges[0], &s.edges[1]
	acrossE, acrossF := e.along.cross(s.normal), f.along.cross(s.normal)
	scale := float64(1 / e.along.dot(acrossF))
	e.fraction = float64(-point.dot(acrossF) * scale)
	f.fraction = float64(point.dot(acrossE) * scale)
	owner := &s.skeletons[e.owner]
	if e.owner == f.owner && !owner.isBox {
		switch {
		case e.fraction >= 0 && f.fraction >= 0 && e.fraction+f.fraction <= 1:
			return true
		case e.fraction >= 0 && f.fraction >= 0:
			s.crossEdge(e)
			f.along = f.along.sub(e.along)
			*e = *f
		case e.fraction < f.fraction:
			*e = *f
		}
		s.edgeCount = 1
		return false
	}
	offCenterE, offCenterF := math.Abs(e.fraction-0.5), math.Abs(f.fraction-0.5)
	if offCenterE <= 0.5 && offCenterF <= 0.5 {
		return true
	}
	if offCenterE > offCenterF {
		*e, *f = *f, *e
	}
	if f.fraction > 1 {
		if e.owner == f.owner { // the parallel edge of the box
			e.to ^= owner.vertex ^ f.to
		}
		s.crossEdge(f)
	}
	s.edgeCount = 1
	return false
}

// crossEdge makes the other end of an edge the support vertex.
func (s *ascent) crossEdge(e *activeEdge) {
	s.skeletons[e.owner].vertex = e.to
	s.support = s.support.add(e.along)
}

// nextStep returns what to add to the axis, or false if the nearest points lie along it.
func (s *ascent) nextStep() (step dvec, more bool) {
	n := s.normal
	point := s.support
	for i := range s.discCount {
		point = point.sub(s.discs[i].spoke)
	}
	separation := point.dot(n)
	if s.edgeCount == 1 {
		e := &s.edges[0]
		scale := float64(-1 / e.along.dot(e.along))
		e.fraction = float64(point.dot(e.along) * scale)
		nearest := point.addScaled(e.along, e.fraction)
		gradient := nearest.addScaled(n, -nearest.dot(n))
		slopeSq := gradient.dot(gradient)
		more = !(slopeSq <= s.toleranceSq)
		if more {
			curvature := stepCurvature(separation, slopeSq)
			for i := range s.discCount {
				d := &s.discs[i]
				along := d.tangent.dot(gradient)
				curvature += float64(float64(d.curvature*float64(along*along)) / slopeSq)
			}
			step = gradient.scale(float64(1 / curvature))
			for i := range s.discCount { // the step moves the points on the rims
				d := &s.discs[i]
				e.fraction -= float64(float64(d.curvature*d.tangent.dot(step)) * float64(d.tangent.dot(e.along)*scale))
			}
		}
		if e.fraction >= 0 && e.fraction <= 1 {
			return step, more
		}
		if e.fraction > 1 {
			s.crossEdge(e)
			point = point.add(e.along)
		}
		s.edgeCount = 0
	}
	gradient := point.addScaled(n, -point.dot(n))
	slopeSq := gradient.dot(gradient)
	if slopeSq <= s.toleranceSq {
		return dvec{}, false
	}
	curvature := stepCurvature(separation, slopeSq)
	if s.discCount > 0 {
		return s.newtonStep(gradient, curvature), true
	}
	return gradient.scale(float64(1 / curvature)), true
}

// stepCurvature returns the curvature of the separation of two points, as the axis turns. It is raised
// where a step would otherwise turn the axis by over 63°.
func stepCurvature(separation, slopeSq float64) float64 {
	if least := float64(0.5 * math.Sqrt(slopeSq)); least > separation {
		return least
	}
	return separation
}

// turn adds a step to the axis, or as much of it as keeps the support vertices.
func (s *ascent) turn(a, b *convex, step dvec) {
	n := s.normal
	fraction, flat := 1.0, (*disc)(nil)
	for i := range s.discCount {
		d := &s.discs[i]
		if inward := -step.dot(d.spoke); d.sine > 0 && float64(inward*fraction) > float64(d.sine*d.radius) {
			fraction, flat = float64(float64(d.sine*d.radius)/inward), d
		}
	}
	active := [2]int{-1, -1}
	if s.edgeCount == 1 {
		active[s.edges[0].owner] = int(s.edges[0].to)
	}
	ofA, ofB := &s.skeletons[0], &s.skeletons[1]
	toA, fraction := ofA.firstEdge(n, step, active[0], fraction)
	toB, fraction := ofB.firstEdge(b.localDirection(n).neg(), b.localDirection(step).neg(), active[1], fraction)
	switch {
	case toB >= 0:
		s.activate(b, 1, uint8(toB))
	case toA >= 0:
		s.activate(b, 0, uint8(toA))
	case flat != nil && s.edgeCount == 0 && !flat.tried:
		// Newton's method would circle the normal of a cap, and never reach it.
		flat.tried = true
		s.restart(a, b, flat.axis.scale(math.Copysign(1, flat.axis.dot(n))))
		return
	}
	s.normal = n.addScaled(step, fraction).unit()
}

// activate adds the edge from a skeleton's support vertex to another.
func (s *ascent) activate(b *convex, owner, to uint8) {
	e, k := &s.edges[s.edgeCount], &s.skeletons[owner]
	s.edgeCount++
	e.owner, e.to = owner, to
	if owner == 0 {
		e.along = k.vertices[k.vertex].sub(k.vertices[to])
	} else {
		e.along = b.direction(k.vertices[to].sub(k.vertices[k.vertex]))
	}
}

func (s *ascent) result(separation float64) gap {
	onA := s.skeletons[0].vertices[s.skeletons[0].vertex]
	for i := range s.edgeCount {
		if e := &s.edges[i]; e.owner == 0 {
			onA = onA.addScaled(e.along, -e.fraction)
		}
	}
	if s.discCount > 0 && s.discs[0].onA {
		onA = onA.add(s.discs[0].spoke)
	}
	return gap{s.normal, separation, onA}
}
