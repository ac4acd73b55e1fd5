package solver

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// restitutionPasses lets the points of one contact converge, so that a box that lands flat leaves flat.
const restitutionPasses = 8

// applyRestitution makes the bodies of a contact bounce after an impact. Impacts are rare, so this is scalar code.
func (s *step) applyRestitution(c *Contact) {
	item := s.itemFor(c.A, c.B)
	var targets [MaxPoints]float32
	for i := range c.Count {
		targets[i] = s.reboundSpeed(c, &c.Points[i], &item)
		if targets[i] > 0 {
			c.Points[i].Impulse = 0 // do not warm start from an impact
		}
	}
	if targets == [MaxPoints]float32{} {
		return
	}
	a, b := s.velocities[item.a], s.velocities[item.b]
	c.Impulse = finiteOrZero(c.Impulse + s.bounce(c, &item, &targets, &a, &b))
	c.Cache = Cache{}
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

// bounce gives each point with a target at least that separating speed, and returns the whole impulse.
func (s *step) bounce(c *Contact, item *kernelItem, targets *[MaxPoints]float32, a, b *velocity) (total float32) {
	impacts := 0
	for _, target := range targets {
		if target > 0 {
			impacts++
		}
	}
	passes := restitutionPasses
	if impacts == 1 {
		passes = 1
	}
	massA, massB := &s.starts[item.a].inverse, &s.starts[item.b].inverse
	var impulses [MaxPoints]float32
	for range passes {
		for i, target := range targets {
			if target == 0 {
				continue
			}
			p := &c.Points[i]
			leverA, leverB := p.AnchorA.Cross(c.Normal), p.AnchorB.Cross(c.Normal)
			invMass := massA.linear.Add(massB.linear).Mul(c.Normal).Dot(c.Normal) +
				massA.angular.apply(leverA).Dot(leverA) + massB.angular.apply(leverB).Dot(leverB)
			change := vec.Max(float32((target-c.separatingSpeed(p, a, b))*reciprocal(invMass)), -impulses[i])
			impulses[i] += change
			total += change
			a.subImpulse(massA, c.Normal.Scale(change), leverA.Scale(change))
			b.addImpulse(massB, c.Normal.Scale(change), leverB.Scale(change))
		}
	}
	return total
}

func (c *Contact) separatingSpeed(p *Point, a, b *velocity) float32 {
	return b.at(p.AnchorB).Sub(a.at(p.AnchorA)).Dot(c.Normal)
}

func (b *bodyStart) velocity() velocity { return velocity{linear: b.linear, angular: b.angular} }

// gapAt returns a point's separation after the substeps so far.
func (s *step) gapAt(c *Contact, p *Point, item *kernelItem) float32 {
	deltaA, deltaB := &s.deltas[item.a], &s.deltas[item.b]
	a := velocity{linear: deltaA.translation, angular: deltaA.angle}
	b := velocity{linear: deltaB.translation, angular: deltaB.angle}
	return p.Separation + c.separatingSpeed(p, &a, &b)
}

// bounceThreshold returns the speed of the slowest impact at which a contact bounces.
func (s *step) bounceThreshold(item *kernelItem) float32 {
	return float32(restitutionThreshold * vec.Sqrt(s.toleranceScale(item)))
}

// startsWithImpact reports whether, as the step begins, a point of a contact closes fast enough to bounce.
func (s *step) startsWithImpact(c *Contact) bool {
	item := s.itemFor(c.A, c.B)
	a, b := s.starts[item.a].velocity(), s.starts[item.b].velocity()
	threshold := s.bounceThreshold(&item)
	for i := range c.Count {
		if -c.separatingSpeed(&c.Points[i], &a, &b) >= threshold {
			return true
		}
	}
	return false
}

func limitRebound(speed float32) float32 { return vec.Min(speed, 2*limits.MaxSpeed) }

// reboundSpeed returns a point's target separating speed, or 0 if it had no impact. It allows for the
// fall before the impact, and for the gap that is left, so that the height of a bounce does not depend
// on when in the step it comes.
func (s *step) reboundSpeed(c *Contact, p *Point, item *kernelItem) float32 {
	startA, startB := s.starts[item.a].velocity(), s.starts[item.b].velocity()
	closing := -c.separatingSpeed(p, &startA, &startB)
	gap := s.gapAt(c, p, item)
	if closing < s.bounceThreshold(item) || gap > float32(touchDistance*s.toleranceScale(item))+float32(closing*s.h) {
		return 0
	}
	pull := float32(float32(2*s.gravity.Dot(c.Normal)) * (s.gravityScale(item.outA) - s.gravityScale(item.outB)))
	impactSq := float32(closing*closing) + float32(pull*vec.Max(p.Separation, 0))
	reboundSq := float32(float32(c.Restitution*c.Restitution)*impactSq) - float32(pull*vec.Max(gap, 0))
	return vec.Sqrt(vec.Clamp(reboundSq, 0, 4*limits.MaxSpeed*limits.MaxSpeed))
}

func (s *step) gravityScale(out int32) float32 {
	if s.isSink(out) {
		return 0
	}
	return s.bodies[out].GravityScale
}
