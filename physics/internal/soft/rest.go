package soft

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
)

// rest is the commonest [contact], made cheap: that of one point with a body that does not move.
type rest struct {
	rigid               *Rigid
	point               uint32
	part                int32
	on, normal          Vector // the plane, in the world
	friction, clearance float64
}

func (c *rest) attach(on *geom.Surface) {
	c.on, c.normal = c.rigid.center.add(c.rigid.arm(on.Point)), c.rigid.basis.apply(Widen(on.Normal))
}

func (s *Solver) solveRests(b *Body) {
	rise, radius := float64(pushSpeed*s.h), float64(b.Radius)
	for i := range b.rests {
		c := &b.rests[i]
		n := &b.nodes[c.point]
		c.clearance = lesser(c.clearance+rise, radius)
		offset := n.at.sub(c.on)
		height := offset.dot(c.normal)
		if height < c.clearance && offset.dot(offset)-float64(height*height) > slideLimit*slideLimit {
			if on, found := s.renew(c.rigid, n.at, int(c.part), c.normal, b.Radius); found {
				c.attach(&on)
				height = float64(on.Distance)
			}
		}
		depth := c.clearance - height
		if depth <= 0 {
			continue
		}
		slip := n.at.sub(n.from)
		slip = slip.addScaled(c.normal, -slip.dot(c.normal))
		if grip, slipSq := float64(c.friction*depth), slip.dot(slip); slipSq > float64(grip*grip) {
			slip = slip.scale(float64(grip / math.Sqrt(slipSq)))
		}
		n.at = n.at.addScaled(c.normal, depth).sub(slip)
	}
}
