package solver

import "github.com/entrain/entrain/vec"

// Contacts keep their directions and arms through a step. They come in three
// sizes, so that a lane never pays for, or depends on, the points of another.
type (
	contact1 struct {
		manifold
		points [1]point
	}
	contact2 struct {
		manifold
		points [2]point
	}
	contact4 struct {
		manifold
		points [4]point // the last may be a dummy
	}
)

// manifold is the part of a contact's row that its points share.
type manifold struct {
	normal         vec.Vec3
	yieldA, yieldB vec.Vec3 // velocity per unit of impulse along the normal
	yield          float32  // closing speed, likewise
	soft           softness
	total          float32 // normal impulse over the substeps so far
	friction       friction
}

type point struct {
	leverA, leverB vec.Vec3 // arm × normal
	spinA, spinB   vec.Vec3 // angular velocity per unit of impulse
	mass           float32
	impulse        float32
	separation     float32 // now
	initial        float32 // separation as the step began
	radius         float32 // from the centre of friction
}

// prepare fills the row, and adds what the cached impulses do to the bodies' motions.
func (c *manifold) prepare(s *step, at *link, points []point) {
	from := &s.contacts[at.item]
	massA, massB := &s.masses[at.a].inverse, &s.masses[at.b].inverse
	c.normal, c.total = from.Normal, 0
	c.yieldA, c.yieldB = massA.linear.Mul(c.normal), massB.linear.Mul(c.normal)
	yieldA, yieldB := c.yieldA.Dot(c.normal), c.yieldB.Dot(c.normal)
	c.yield = yieldA + yieldB
	bothYield := vec.Min(yieldA, yieldB) > 0
	c.soft = softness{
		pick(bothYield, s.contact.biasRate, s.anchored.biasRate),
		pick(bothYield, s.contact.massScale, s.anchored.massScale),
		pick(bothYield, s.contact.leak, s.anchored.leak),
	}

	a, b := s.motions[at.a], s.motions[at.b]
	var load, weights float32
	var centreA, centreB vec.Vec3
	for i := range points {
		p, given := &points[i], &from.Points[i]
		p.leverA, p.leverB = given.AnchorA.Cross(c.normal), given.AnchorB.Cross(c.normal)
		p.spinA, p.spinB = massA.angular.apply(p.leverA), massB.angular.apply(p.leverB)
		p.mass = reciprocal(c.yield + p.leverA.Dot(p.spinA) + p.leverB.Dot(p.spinB))
		p.impulse, p.initial, p.separation = given.Impulse, given.Separation, given.Separation
		weight := vec.Clamp(2-float32(p.initial*(1/touchDistance)), 1e-4, 1)
		if i == MaxPoints-1 {
			present := float32(from.Count) > MaxPoints-1
			p.mass, p.impulse, weight = pick(present, p.mass, 0), pick(present, p.impulse, 0), pick(present, weight, 0)
		}
		p.apply(&a, &b, p.impulse)
		load += p.impulse
		weights += weight
		centreA, centreB = centreA.AddScaled(given.AnchorA, weight), centreB.AddScaled(given.AnchorB, weight)
	}
	c.apply(&a, &b, load)

	if len(points) == 1 {
		centreA, centreB = from.Points[0].AnchorA, from.Points[0].AnchorB
	} else {
		centreA, centreB = centreA.Scale(float32(1/weights)), centreB.Scale(float32(1/weights))
		for i := range points {
			// Only a body that can be pushed is sure to have meaningful anchors.
			given := &from.Points[i]
			points[i].radius = pickVec(yieldB > 0, given.AnchorB.Sub(centreB), given.AnchorA.Sub(centreA)).Len()
		}
		c.friction.prepareTwist(s, at, &a, &b)
	}
	c.friction.prepare(s, at, centreA, centreB, &a, &b)
	s.motions[at.outA], s.motions[at.outB] = a, b
}

// apply adds the linear part of an impulse along the normal.
func (c *manifold) apply(a, b *motion, impulse float32) {
	a.linear = a.linear.Sub(c.yieldA.Scale(impulse))
	b.linear = b.linear.AddScaled(c.yieldB, impulse)
}

// apply adds the angular part.
func (p *point) apply(a, b *motion, impulse float32) {
	a.angular = a.angular.Sub(p.spinA.Scale(impulse))
	b.angular = b.angular.AddScaled(p.spinB, impulse)
}

// press solves the points in turn. If soft, overlaps push the bodies apart; if
// not, they only keep from deepening. Either way a gap may just close.
func (c *manifold) press(s *step, points []point, a, b *motion, soft bool) {
	parting := b.linear.Sub(a.linear).Dot(c.normal)
	var sum float32
	for i := range points {
		p := &points[i]
		speed := parting + (p.leverB.Dot(b.angular) - p.leverA.Dot(a.angular))
		kept := p.impulse
		if soft {
			apart := p.separation > 0
			bias := vec.Max(float32(p.separation*pick(apart, s.perH, c.soft.biasRate)), -maxPushSpeed)
			speed = float32(speed*pick(apart, 1, c.soft.massScale)) + bias
			kept -= float32(kept * pick(apart, 0, c.soft.leak))
		} else {
			speed += float32(vec.Max(p.separation, 0) * s.perH)
		}
		impulse := vec.Max(kept-float32(p.mass*speed), 0)
		change := impulse - p.impulse
		p.impulse = impulse
		p.apply(a, b, change)
		parting += float32(change * c.yield)
		sum += change
	}
	c.apply(a, b, sum)
}

func (c *manifold) solve(s *step, at *link, points []point) {
	a, b := s.motions[at.a], s.motions[at.b]
	c.press(s, points, &a, &b, true)
	s.motions[at.outA], s.motions[at.outB] = a, b
}

func (c *manifold) relax(s *step, at *link, points []point) {
	movedA, movedB := &s.shifts[at.a], &s.shifts[at.b]
	parted := movedB.travel.Sub(movedA.travel).Dot(c.normal)
	for i := range points {
		p := &points[i]
		p.separation = p.initial + (parted + (p.leverB.Dot(movedB.angle) - p.leverA.Dot(movedA.angle)))
	}
	a, b := s.motions[at.a], s.motions[at.b]
	c.press(s, points, &a, &b, false)

	var load, leverage float32
	for i := range points {
		load += points[i].impulse
		leverage += float32(points[i].impulse * points[i].radius)
	}
	c.total += load
	if len(points) > 1 {
		c.friction.resistTwist(c.normal, leverage, &a, &b)
	}
	c.friction.resistSlip(load, &a, &b)
	s.motions[at.outA], s.motions[at.outB] = a, b
}

func (c *manifold) finish(s *step, at *link, points []point) {
	to, f := &s.contacts[at.item], &c.friction
	for i := range points {
		to.Points[i].Impulse = sane(points[i].impulse)
	}
	to.Cache.Friction = f.u.direction.Scale(sane(f.u.impulse)).AddScaled(f.v.direction, sane(f.v.impulse))
	to.Cache.Twist, to.Impulse = 0, sane(c.total)
	if len(points) > 1 {
		to.Cache.Twist = sane(f.twist.impulse)
	}
}

//kernel:lanes
func prepare1(s *step, at *link, c *contact1) { c.prepare(s, at, c.points[:]) }

//kernel:lanes
func solve1(s *step, at *link, c *contact1) { c.solve(s, at, c.points[:]) }

//kernel:lanes
func relax1(s *step, at *link, c *contact1) { c.relax(s, at, c.points[:]) }

//kernel:lanes
func finish1(s *step, at *link, c *contact1) { c.finish(s, at, c.points[:]) }

//kernel:lanes
func prepare2(s *step, at *link, c *contact2) { c.prepare(s, at, c.points[:]) }

//kernel:lanes
func solve2(s *step, at *link, c *contact2) { c.solve(s, at, c.points[:]) }

//kernel:lanes
func relax2(s *step, at *link, c *contact2) { c.relax(s, at, c.points[:]) }

//kernel:lanes
func finish2(s *step, at *link, c *contact2) { c.finish(s, at, c.points[:]) }

//kernel:lanes
func prepare4(s *step, at *link, c *contact4) { c.prepare(s, at, c.points[:]) }

//kernel:lanes
func solve4(s *step, at *link, c *contact4) { c.solve(s, at, c.points[:]) }

//kernel:lanes
func relax4(s *step, at *link, c *contact4) { c.relax(s, at, c.points[:]) }

//kernel:lanes
func finish4(s *step, at *link, c *contact4) { c.finish(s, at, c.points[:]) }
