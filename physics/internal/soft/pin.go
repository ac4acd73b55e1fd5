package soft

import "github.com/entrain/entrain/vec"

// Pin holds a point to a rigid body.
type Pin struct {
	Point  int
	Rigid  int
	Anchor vec.Vec3 // in the frame of the rigid body's shape

	gap         Vector // from the anchor to where the point is held, while it is reeled in
	arm, target Vector
	mass        float64 // the share of the rigid body that moves with the point
}

func (s *Solver) preparePins(b *Body) {
	for i := range b.Pins {
		p := &b.Pins[i]
		r, n := &s.rigids[p.Rigid], &b.nodes[p.Point]
		p.gap, n.held = n.at.sub(r.center.add(r.arm(p.Anchor))), true
		r.pins++
	}
}

// grip merges each pinned point with a share of its rigid body, so that the
// springs pull on the body's mass, and not only on the point's. The share is
// never more than the body would show in any direction, so nothing overshoots.
func (s *Solver) grip(b *Body) {
	pointMass := float64(1 / b.give())
	for i := range b.Pins {
		p := &b.Pins[i]
		r, n := &s.rigids[p.Rigid], &b.nodes[p.Point]
		p.gap, p.arm = p.gap.sub(p.gap.limited(float64(reelSpeed*s.h))), r.arm(p.Anchor)
		p.target = r.center.add(p.arm).add(r.nudged(p.arm)).add(p.gap)
		give := r.give(p.arm, Vector{X: 1}) + r.give(p.arm, Vector{Y: 1}) + r.give(p.arm, Vector{Z: 1})
		if give <= tiny {
			n.at, n.give, p.mass = p.target, 0, 0
			continue
		}
		p.mass = float64(1 / float64(give*float64(r.pins)))
		n.give = float64(1 / (pointMass + p.mass))
		n.at = p.target.addScaled(n.at.sub(p.target), float64(pointMass*n.give))
	}
}

// release hands each rigid body the momentum that its share has gained.
func (s *Solver) release(b *Body) {
	for i := range b.Pins {
		p := &b.Pins[i]
		s.rigids[p.Rigid].push(p.arm, b.nodes[p.Point].at.sub(p.target).scale(p.mass))
	}
}
