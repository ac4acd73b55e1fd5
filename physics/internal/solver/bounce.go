package solver

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// bouncePasses lets the points of one contact agree, so that a box that lands flat leaves flat.
const bouncePasses = 8

// bounce applies restitution to a contact that has stopped an impact. Impacts
// are rare, so this is no kernel.
func (s *step) bounce(c *Contact) {
	at := s.link(c.A, c.B)
	var targets, impulses [MaxPoints]float32
	struck := 0
	for i := range c.Count {
		targets[i] = s.reboundSpeed(c, &c.Points[i], &at)
		if targets[i] > 0 {
			struck++
		}
	}
	if struck == 0 {
		return
	}
	passes := bouncePasses
	if struck == 1 {
		passes = 1
	}
	massA, massB := &s.masses[at.a].inverse, &s.masses[at.b].inverse
	a, b := s.motions[at.a], s.motions[at.b]
	for range passes {
		for i, target := range targets {
			if target == 0 {
				continue
			}
			p := &c.Points[i]
			leverA, leverB := p.AnchorA.Cross(c.Normal), p.AnchorB.Cross(c.Normal)
			yield := massA.linear.Add(massB.linear).Mul(c.Normal).Dot(c.Normal) +
				massA.angular.apply(leverA).Dot(leverA) + massB.angular.apply(leverB).Dot(leverB)
			speed := b.at(p.AnchorB).Sub(a.at(p.AnchorA)).Dot(c.Normal)
			change := vec.Max(float32((target-speed)*reciprocal(yield)), -impulses[i])
			impulses[i] += change
			c.Impulse = sane(c.Impulse + change)
			a.pull(massA, c.Normal.Scale(change), leverA.Scale(change))
			b.push(massB, c.Normal.Scale(change), leverB.Scale(change))
			p.Impulse = 0 // an impact is no guide to the next step
		}
	}
	c.Cache = Cache{}
	s.motions[at.outA], s.motions[at.outB] = a, b
}

// reboundSpeed returns how fast a point should part, or 0 if it was not struck.
// It allows for the fall before the impact, and for the gap that is left, so
// that the height of a bounce does not depend on when in the step it comes.
func (s *step) reboundSpeed(c *Contact, p *Point, at *link) float32 {
	along := func(linearA, angularA, linearB, angularB vec.Vec3) float32 {
		return linearB.Add(angularB.Cross(p.AnchorB)).Sub(linearA.Add(angularA.Cross(p.AnchorA))).Dot(c.Normal)
	}
	startA, startB, movedA, movedB := &s.masses[at.a], &s.masses[at.b], &s.shifts[at.a], &s.shifts[at.b]
	closing := -along(startA.linear, startA.angular, startB.linear, startB.angular)
	gap := p.Separation + along(movedA.travel, movedA.angle, movedB.travel, movedB.angle)
	if closing < bounceSpeed || gap > touchDistance+float32(closing*s.h) {
		return 0
	}
	pull := float32(float32(2*s.gravity.Dot(c.Normal)) * (s.gravityScale(at.outA) - s.gravityScale(at.outB)))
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
