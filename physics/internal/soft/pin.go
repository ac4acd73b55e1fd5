package soft

import "github.com/entrain/entrain/vec"

// Pin holds a point to a rigid body.
type Pin struct {
	Point  int
	Rigid  int
	Anchor vec.Vec3 // in the frame of the rigid body's shape

	gap         Vector // from the anchor to the point's target; it shrinks at pinSpeed
	arm, target Vector
	mass        float64 // the part of the rigid body's mass that moves with the point
}

func (s *Solver) preparePins(b *Body) {
	for i := range b.Pins {
		p := &b.Pins[i]
		r, n := &s.rigids[p.Rigid], &b.particles[p.Point]
		p.gap = n.position.sub(r.center.add(r.arm(p.Anchor)))
		n.pinned = true
		r.pins++
	}
}

// beginPins adds part of the rigid body's mass to each pinned particle, so that the springs act on the
// body's mass and not only on the particle's. That part never exceeds the body's effective mass in any
// direction, so nothing overshoots.
func (s *Solver) beginPins(b *Body) {
	pointMass := float64(1 / b.pointInvMass())
	for i := range b.Pins {
		p := &b.Pins[i]
		r, n := &s.rigids[p.Rigid], &b.particles[p.Point]
		p.gap = p.gap.sub(p.gap.clampLen(float64(pinSpeed * s.h)))
		p.arm = r.arm(p.Anchor)
		p.target = r.center.add(p.arm).add(r.correctionAt(p.arm)).add(p.gap)
		invMass := r.invMassAt(p.arm, Vector{X: 1}) + r.invMassAt(p.arm, Vector{Y: 1}) + r.invMassAt(p.arm, Vector{Z: 1})
		if invMass <= tiny {
			n.position, n.invMass, p.mass = p.target, 0, 0
			continue
		}
		p.mass = float64(1 / float64(invMass*float64(r.pins)))
		n.invMass = float64(1 / (pointMass + p.mass))
		n.position = p.target.addScaled(n.position.sub(p.target), float64(pointMass*n.invMass))
	}
}

// endPins gives each rigid body the momentum that its part of the mass has gained.
func (s *Solver) endPins(b *Body) {
	for i := range b.Pins {
		p := &b.Pins[i]
		s.rigids[p.Rigid].applySoftImpulse(p.arm, b.particles[p.Point].position.sub(p.target).scale(p.mass))
	}
}
