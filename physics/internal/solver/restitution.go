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
	var targets, impulses [MaxPoints]float32
	impacts := 0
	for i := range c.Count {
		targets[i] = s.reboundSpeed(c, &c.Points[i], &item)
		if targets[i] > 0 {
			impacts++
		}
	}
	if impacts == 0 {
		return
	}
	passes := restitutionPasses
	if impacts == 1 {
		passes = 1
	}
	massA, massB := &s.starts[item.a].inverse, &s.starts[item.b].inverse
	a, b := s.velocities[item.a], s.velocities[item.b]
	for range passes {
		for i, target := range targets {
			if target == 0 {
				continue
			}
			p := &c.Points[i]
			leverA, leverB := p.AnchorA.Cross(c.Normal), p.AnchorB.Cross(c.Normal)
			invMass := massA.linear.Add(massB.linear).Mul(c.Normal).Dot(c.Normal) +
				massA.angular.apply(leverA).Dot(leverA) + massB.angular.apply(leverB).Dot(leverB)
			speed := b.at(p.AnchorB).Sub(a.at(p.AnchorA)).Dot(c.Normal)
			change := vec.Max(float32((target-speed)*reciprocal(invMass)), -impulses[i])
			impulses[i] += change
			c.Impulse = finiteOrZero(c.Impulse + change)
			a.subImpulse(massA, c.Normal.Scale(change), leverA.Scale(change))
			b.addImpulse(massB, c.Normal.Scale(change), leverB.Scale(change))
			p.Impulse = 0 // do not warm start from an impact
		}
	}
	c.Cache = Cache{}
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

// reboundSpeed returns a point's target separating speed, or 0 if it had no impact. It allows for the
// fall before the impact, and for the gap that is left, so that the height of a bounce does not depend
// on when in the step it comes.
func (s *step) reboundSpeed(c *Contact, p *Point, item *kernelItem) float32 {
	along := func(linearA, angularA, linearB, angularB vec.Vec3) float32 {
		return linearB.Add(angularB.Cross(p.AnchorB)).Sub(linearA.Add(angularA.Cross(p.AnchorA))).Dot(c.Normal)
	}
	startA := &s.starts[item.a]
	startB := &s.starts[item.b]
	deltaA := &s.deltas[item.a]
	deltaB := &s.deltas[item.b]
	closing := -along(startA.linear, startA.angular, startB.linear, startB.angular)
	gap := p.Separation + along(deltaA.translation, deltaA.angle, deltaB.translation, deltaB.angle)
	if closing < restitutionThreshold || gap > touchDistance+float32(closing*s.h) {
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
