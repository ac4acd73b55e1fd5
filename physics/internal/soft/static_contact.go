package soft

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
)

// staticContact is a cheaper form of the commonest [contact]: one particle against a body that does not move.
type staticContact struct {
	rigid               *Rigid
	point               uint32
	part                int32
	planePoint, normal  Vector // the plane, in the world
	friction, clearance float64
}

func (c *staticContact) setPlane(on *geom.Surface) {
	c.planePoint = c.rigid.center.add(c.rigid.arm(on.Point))
	c.normal = c.rigid.basis.apply(Widen(on.Normal))
}

func (s *Solver) solveStaticContacts(b *Body) {
	clearanceStep := float64(pushSpeed * s.h)
	radius := float64(b.Radius)
	for i := range b.staticContacts {
		c := &b.staticContacts[i]
		n := &b.particles[c.point]
		c.clearance = min64(c.clearance+clearanceStep, radius)
		offset := n.position.sub(c.planePoint)
		height := offset.dot(c.normal)
		if height < c.clearance && offset.dot(offset)-float64(height*height) > slideLimit*slideLimit {
			if on, found := s.refindPlane(c.rigid, n.position, int(c.part), c.normal, b.Radius); found {
				c.setPlane(&on)
				height = float64(on.Distance)
			}
		}
		depth := c.clearance - height
		if depth <= 0 {
			continue
		}
		slip := n.position.sub(n.previous)
		if c.rigid.Surface.Moves {
			slip = slip.sub(c.rigid.surfaceTravel(s, c.normal))
		}
		slip = slip.addScaled(c.normal, -slip.dot(c.normal))
		if friction, slipSq := float64(c.friction*depth), slip.dot(slip); slipSq > float64(friction*friction) {
			slip = slip.scale(float64(friction / math.Sqrt(slipSq)))
		}
		n.position = n.position.addScaled(c.normal, depth).sub(slip)
	}
}
