package soft

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// slideLimit is how far a contact may slide before its plane is found again, in metres.
const slideLimit = 0.01

// contact keeps a place on a soft body out of a plane that moves with a rigid one.
type contact struct {
	rigid     *Rigid
	points    [3]uint32
	weights   Vector
	give      float64 // the inverse mass of the place
	friction  float64
	clearance float64 // how far out it must be: the radius, or less while it leaves an overlap
	radius    float64
	rise      float64 // of clearance, in each substep

	part                    int
	localPoint, localNormal vec.Vec3
	arm, normal             Vector // the same, in world axes
}

func (c *contact) attach(on *geom.Surface) {
	c.localPoint, c.localNormal = on.Point, on.Normal
	c.follow()
}

func (c *contact) follow() {
	c.arm, c.normal = c.rigid.arm(c.localPoint), c.rigid.basis.apply(Widen(c.localNormal))
}

// place returns where the contact is on the soft body, and where it began the substep.
func (c *contact) place(nodes []node) (at, from Vector) {
	p := &nodes[c.points[0]]
	if c.weights.X == 1 {
		return p.at, p.from
	}
	q, r := &nodes[c.points[1]], &nodes[c.points[2]]
	return (&matrix{p.at, q.at, r.at}).apply(c.weights), (&matrix{p.from, q.from, r.from}).apply(c.weights)
}

func (c *contact) push(nodes []node, arm, impulse Vector) {
	for i, weight := range [...]float64{c.weights.X, c.weights.Y, c.weights.Z} {
		if weight > 0 {
			n := &nodes[c.points[i]]
			n.at = n.at.addScaled(impulse, float64(weight*n.give))
		}
	}
	c.rigid.push(arm, impulse.scale(-1))
}

func (s *Solver) solveContact(b *Body, c *contact) {
	r := c.rigid
	c.clearance = lesser(c.clearance+c.rise, c.radius)
	at, from := c.place(b.nodes)
	arm := at.sub(r.center)
	var nudged Vector
	if r.moves {
		c.follow()
		nudged = r.nudged(arm)
	}
	offset := arm.sub(nudged).sub(c.arm)
	height := offset.dot(c.normal)
	if height >= c.clearance {
		return
	}
	if offset.dot(offset)-float64(height*height) > slideLimit*slideLimit {
		if on, found := s.renew(r, at.sub(nudged), c.part, c.normal, b.Radius); found {
			c.attach(&on)
			if height = float64(on.Distance); height >= c.clearance {
				return
			}
		}
	}
	load := float64((c.clearance - height) / (c.give + r.give(arm, c.normal)))
	impulse := c.normal.scale(load)

	slip := at.sub(from)
	if r.moves {
		slip = slip.sub(r.move).sub(r.angle.cross(arm)).sub(nudged)
	}
	slip = slip.addScaled(c.normal, -slip.dot(c.normal))
	if length := slip.len(); length > tiny {
		along := slip.scale(float64(1 / length))
		impulse = impulse.addScaled(along, -lesser(float64(length/(c.give+r.give(arm, along))), float64(c.friction*load)))
	}
	c.push(b.nodes, arm, impulse)
}

// renew finds the plane under a contact that has slid, unless that is on
// another part, or on the far side of something thin.
func (s *Solver) renew(r *Rigid, at Vector, part int, normal Vector, radius float32) (geom.Surface, bool) {
	const sight = 0.25 // m
	on, found := geom.Nearest(r.Shape, r.local(at), sight+radius, &s.geometry)
	return on, found && on.Part == part && r.basis.apply(Widen(on.Normal)).dot(normal) > -0.5
}
