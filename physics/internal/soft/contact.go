package soft

import "github.com/entrain/entrain/internal/geom"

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

	part       int
	on, normal Vector // the plane, in the rigid body's axes, from its centre of mass
}

func (c *contact) attach(on *geom.Surface) {
	c.on, c.normal = Widen(on.Point).sub(Widen(c.rigid.Center)), Widen(on.Normal)
}

// blend returns where a place between points is, and where it began the substep.
func (c *contact) blend(nodes []node) (at, from Vector) {
	p, q, r := &nodes[c.points[0]], &nodes[c.points[1]], &nodes[c.points[2]]
	return (&matrix{p.at, q.at, r.at}).apply(c.weights), (&matrix{p.from, q.from, r.from}).apply(c.weights)
}

func (s *Solver) solveContact(b *Body, c *contact) {
	r, first, single := c.rigid, &b.nodes[c.points[0]], c.points[0] == c.points[1]
	c.clearance = lesser(c.clearance+c.rise, c.radius)
	at, from := first.at, first.from
	if !single {
		at, from = c.blend(b.nodes)
	}
	arm := at.sub(r.center)
	nudged := r.nudge.add(r.wring.cross(arm))
	local := arm.sub(nudged)
	offset := Vector{r.basis.x.dot(local), r.basis.y.dot(local), r.basis.z.dot(local)}.sub(c.on)
	height := offset.dot(c.normal)
	if height >= c.clearance {
		return
	}
	if offset.dot(offset)-float64(height*height) > slideLimit*slideLimit {
		if on, found := s.renew(r, at.sub(nudged), c.part, r.basis.apply(c.normal), b.Radius); found {
			c.attach(&on)
			height = float64(on.Distance)
			if height >= c.clearance {
				return
			}
		}
	}
	normal := r.basis.apply(c.normal)
	load := float64((c.clearance - height) / (c.give + r.give(arm, normal)))

	// Friction takes the body to yield as much as it can in any direction, so never overshoots.
	slip := at.sub(from).sub(r.move).sub(r.angle.cross(arm)).sub(nudged)
	slip = slip.addScaled(normal, -slip.dot(normal))
	hold := float64(1 / (c.give + r.mostLinear + float64(r.mostAngular*arm.dot(arm))))
	if grip, length := float64(c.friction*load), slip.len(); float64(hold*length) > grip {
		hold = float64(grip / length)
	}
	impulse := normal.scale(load).addScaled(slip, -hold)

	r.push(arm, impulse.scale(-1))
	if single {
		first.at = at.addScaled(impulse, first.give)
		return
	}
	for i, weight := range [...]float64{c.weights.X, c.weights.Y, c.weights.Z} {
		n := &b.nodes[c.points[i]]
		n.at = n.at.addScaled(impulse, float64(weight*n.give))
	}
}

// renew finds the plane under a contact that has slid, unless that is on
// another part, or on the far side of something thin.
func (s *Solver) renew(r *Rigid, at Vector, part int, normal Vector, radius float32) (geom.Surface, bool) {
	const sight = 0.25 // m
	on, found := geom.Nearest(r.Shape, r.local(at), sight+radius, &s.geometry)
	return on, found && on.Part == part && r.basis.apply(Widen(on.Normal)).dot(normal) > -0.5
}
