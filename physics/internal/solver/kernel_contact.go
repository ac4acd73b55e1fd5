package solver

import "github.com/entrain/entrain/vec"

// manifold is the part of a contact's row that its points share.
type manifold struct {
	normal         vec.Vec3
	yieldA, yieldB vec.Vec3 // velocity per unit of impulse along the normal
	yield          float32  // parting speed, likewise
	pushRate       float32  // parting speed per metre of overlap
	massScale      float32
	total          float32 // normal impulse over the substeps so far
	friction       friction
	even           evenPush
}

// lever is the angular part of a push along the normal.
type lever struct {
	leverA, leverB vec.Vec3 // arm × normal
	spinA, spinB   vec.Vec3 // angular velocity per unit of impulse
}

type point struct {
	lever
	mass       float32
	compliance float32 // in overlap, the speed given up per unit of impulse
	impulse    float32
	separation float32 // now
	initial    float32 // separation as the step began
	radius     float32 // from the centre of friction
}

// evenPush is the same impulse at every point. Solving it first keeps the points
// from tipping a body as they take their turns, so that a crate that lands flat
// stays where it lands.
type evenPush struct {
	lever
	hardMass, softMass float32
	count              float32
	fourth             float32 // 0 if the fourth point is a dummy, and else 1
}

// unlessDummy returns x, or 0 if point i is a dummy.
func (e *evenPush) unlessDummy(i int, x float32) float32 {
	if i == MaxPoints-1 {
		return float32(x * e.fourth)
	}
	return x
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
	c.massScale = pick(bothYield, s.contact.massScale, s.anchored.massScale)
	c.pushRate = float32(pick(bothYield, s.contact.biasRate, s.anchored.biasRate) / c.massScale)
	give := float32(pick(bothYield, s.contact.leak, s.anchored.leak) / c.massScale)
	if len(points) > 1 {
		c.even.count = float32(from.Count)
		c.even.fourth = pick(c.even.count > MaxPoints-1, 1, 0)
	}

	a, b := s.motions[at.a], s.motions[at.b]
	var load float32
	for i := range points {
		p, given := &points[i], &from.Points[i]
		p.leverA, p.leverB = given.AnchorA.Cross(c.normal), given.AnchorB.Cross(c.normal)
		p.spinA, p.spinB = massA.angular.apply(p.leverA), massB.angular.apply(p.leverB)
		yield := c.even.unlessDummy(i, c.yield+p.yield())
		p.mass, p.compliance = reciprocal(yield), float32(give*yield)
		p.impulse, p.initial, p.separation = c.even.unlessDummy(i, given.Impulse), given.Separation, given.Separation
		p.apply(&a, &b, p.impulse)
		load += p.impulse
	}
	c.apply(&a, &b, load)

	armA, armB := from.Points[0].AnchorA, from.Points[0].AnchorB
	if len(points) > 1 {
		c.even.prepare(points, c.yield)
		armA, armB = c.centre(from, points)
		for i := range points {
			// Only a body that can be pushed is sure to have meaningful anchors.
			given := &from.Points[i]
			points[i].radius = pickVec(yieldB > 0, given.AnchorB.Sub(armB), given.AnchorA.Sub(armA)).Len()
		}
	} else {
		reachSq := vec.Min(pick(yieldA > 0, armA.LenSq(), huge), pick(yieldB > 0, armB.LenSq(), huge))
		points[0].radius = float32(patchShare * vec.Sqrt(reachSq))
	}
	c.friction.prepareTwist(s, at, &a, &b)
	c.friction.prepare(s, at, armA, armB, &a, &b)
	s.motions[at.outA], s.motions[at.outB] = a, b
}

func (e *evenPush) prepare(points []point, linearYield float32) {
	var sum lever
	var compliance float32
	for i := range points {
		p, share := &points[i], e.unlessDummy(i, 1)
		sum = lever{
			sum.leverA.AddScaled(p.leverA, share), sum.leverB.AddScaled(p.leverB, share),
			sum.spinA.AddScaled(p.spinA, share), sum.spinB.AddScaled(p.spinB, share),
		}
		compliance += p.compliance
	}
	yield := float32(float32(e.count*e.count)*linearYield) + sum.yield()
	e.lever, e.hardMass, e.softMass = sum, reciprocal(yield), reciprocal(yield+compliance)
}

// centre returns the middle of the points that touch, or of all if none does.
func (c *manifold) centre(from *Contact, points []point) (armA, armB vec.Vec3) {
	var weights float32
	for i := range points {
		given := &from.Points[i]
		weight := c.even.unlessDummy(i, vec.Clamp(2-float32(given.Separation*(1/touchDistance)), 1e-4, 1))
		armA, armB = armA.AddScaled(given.AnchorA, weight), armB.AddScaled(given.AnchorB, weight)
		weights += weight
	}
	return armA.Scale(float32(1 / weights)), armB.Scale(float32(1 / weights))
}

// apply adds the linear part of an impulse along the normal.
func (c *manifold) apply(a, b *motion, impulse float32) {
	a.linear = a.linear.Sub(c.yieldA.Scale(impulse))
	b.linear = b.linear.AddScaled(c.yieldB, impulse)
}

// apply adds the angular part.
func (l *lever) apply(a, b *motion, impulse float32) {
	a.angular = a.angular.Sub(l.spinA.Scale(impulse))
	b.angular = b.angular.AddScaled(l.spinB, impulse)
}

func (l *lever) yield() float32 { return l.leverA.Dot(l.spinA) + l.leverB.Dot(l.spinB) }

func (l *lever) speed(a, b *motion) float32 { return l.leverB.Dot(b.angular) - l.leverA.Dot(a.angular) }

// slack returns how fast a point may close, and its mass. A gap may just close.
// If soft, an overlap pushes the bodies apart; if not, it only keeps from deepening.
func (c *manifold) slack(s *step, p *point, soft bool) (speed, mass float32) {
	if !soft {
		return float32(vec.Max(p.separation, 0) * s.perH), p.mass
	}
	apart := p.separation > 0
	push := vec.Max(float32(p.separation*c.pushRate), -maxPushSpeed) + float32(p.compliance*p.impulse)
	return pick(apart, float32(p.separation*s.perH), push), pick(apart, p.mass, float32(p.mass*c.massScale))
}

// press solves the points together, and then in turn.
func (c *manifold) press(s *step, points []point, a, b *motion, soft bool) {
	parting := b.linear.Sub(a.linear).Dot(c.normal)
	var sum float32
	if len(points) > 1 {
		sum = c.pressEvenly(s, points, a, b, parting, soft)
		parting += float32(sum * c.yield)
	}
	for i := range points {
		p := &points[i]
		slack, mass := c.slack(s, p, soft)
		impulse := vec.Max(p.impulse-float32(mass*(parting+slack+p.speed(a, b))), 0)
		change := impulse - p.impulse
		p.impulse = impulse
		p.apply(a, b, change)
		parting += float32(change * c.yield)
		sum += change
	}
	c.apply(a, b, sum)
}

// pressEvenly applies the angular part of an even push, and returns its total.
func (c *manifold) pressEvenly(s *step, points []point, a, b *motion, parting float32, soft bool) float32 {
	e := &c.even
	var slacks float32
	least := points[0].impulse
	for i := range points {
		slack, _ := c.slack(s, &points[i], soft)
		slacks += e.unlessDummy(i, slack)
		if i == MaxPoints-1 {
			least = vec.Min(least, pick(e.fourth > 0, points[i].impulse, least))
		} else if i > 0 {
			least = vec.Min(least, points[i].impulse)
		}
	}
	mass := e.hardMass
	if soft {
		mass = e.softMass
	}
	release := vec.Min(float32(mass*(slacks+float32(e.count*parting)+e.speed(a, b))), least)
	for i := range points {
		points[i].impulse -= e.unlessDummy(i, release)
	}
	e.apply(a, b, -release)
	return float32(-release * e.count)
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
	c.friction.resistTwist(c.normal, leverage, &a, &b)
	c.friction.resistSlip(load, &a, &b)
	s.motions[at.outA], s.motions[at.outB] = a, b
}

func (c *manifold) finish(s *step, at *link, points []point) {
	to, f := &s.contacts[at.item], &c.friction
	for i := range points {
		to.Points[i].Impulse = sane(points[i].impulse)
	}
	to.Cache.Friction = f.u.direction.Scale(sane(f.u.impulse)).AddScaled(f.v.direction, sane(f.v.impulse))
	to.Cache.Twist, to.Impulse = sane(f.twist.impulse), sane(c.total)
}
