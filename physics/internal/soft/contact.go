package soft

import "github.com/entrain/entrain/internal/geom"

// slideLimit is how far a contact may slide before its plane is found again, in metres.
const slideLimit = 0.01

// contact keeps a point on a soft body's surface out of a plane that moves with a rigid body. The
// point is a particle, or a weighted mean of up to three.
type contact struct {
	rigid         *Rigid
	points        [3]uint32
	weights       Vector
	invMass       float64 // of the contact point
	friction      float64
	clearance     float64 // the separation to keep: the radius, or less while an overlap is resolved
	radius        float64
	clearanceStep float64 // how much clearance grows in each substep

	part               int
	planePoint, normal Vector // the plane, in the rigid body's axes, from its centre of mass
}

func (c *contact) setPlane(on *geom.Surface) {
	c.planePoint = Widen(on.Point).sub(Widen(c.rigid.Center))
	c.normal = Widen(on.Normal)
}

// interpolate returns the contact point's position now, and at the start of the substep.
func (c *contact) interpolate(particles []particle) (at, from Vector) {
	p, q, r := &particles[c.points[0]], &particles[c.points[1]], &particles[c.points[2]]
	return (&matrix{p.position, q.position, r.position}).apply(c.weights), (&matrix{p.previous, q.previous, r.previous}).apply(c.weights)
}

func (s *Solver) solveContact(b *Body, c *contact) {
	r := c.rigid
	first := &b.particles[c.points[0]]
	single := c.points[0] == c.points[1]
	c.clearance = min64(c.clearance+c.clearanceStep, c.radius)
	at, from := first.position, first.previous
	if !single {
		at, from = c.interpolate(b.particles)
	}
	arm := at.sub(r.center)
	correction := r.linearCorrection.add(r.angularCorrection.cross(arm))
	local := arm.sub(correction)
	offset := Vector{r.basis.x.dot(local), r.basis.y.dot(local), r.basis.z.dot(local)}.sub(c.planePoint)
	height := offset.dot(c.normal)
	if height >= c.clearance {
		return
	}
	if offset.dot(offset)-float64(height*height) > slideLimit*slideLimit {
		if on, found := s.refindPlane(r, at.sub(correction), c.part, r.basis.apply(c.normal), b.Radius); found {
			c.setPlane(&on)
			height = float64(on.Distance)
			if height >= c.clearance {
				return
			}
		}
	}
	normal := r.basis.apply(c.normal)
	normalImpulse := float64((c.clearance - height) / (c.invMass + r.invMassAt(arm, normal)))

	// Friction uses an upper bound on the inverse mass in any direction, so it never overshoots.
	slip := at.sub(from).sub(r.move).sub(r.angle.cross(arm)).sub(correction)
	if r.Surface.Moves {
		slip = slip.sub(r.surfaceTravel(s, normal))
	}
	slip = slip.addScaled(normal, -slip.dot(normal))
	frictionMass := float64(1 / (c.invMass + r.maxInvMass + float64(r.maxInvInertia*arm.dot(arm))))
	if friction, length := float64(c.friction*normalImpulse), slip.len(); float64(frictionMass*length) > friction {
		frictionMass = float64(friction / length)
	}
	impulse := normal.scale(normalImpulse).addScaled(slip, -frictionMass)

	r.applySoftImpulse(arm, impulse.scale(-1))
	if single {
		first.position = at.addScaled(impulse, first.invMass)
		return
	}
	for i, weight := range [...]float64{c.weights.X, c.weights.Y, c.weights.Z} {
		n := &b.particles[c.points[i]]
		n.position = n.position.addScaled(impulse, float64(weight*n.invMass))
	}
}

// refindPlane finds the plane under a contact that has slid, unless that is on
// another part, or on the far side of something thin.
func (s *Solver) refindPlane(r *Rigid, at Vector, part int, normal Vector, radius float32) (geom.Surface, bool) {
	const searchDistance = 0.25 // m
	on, found := geom.Nearest(r.Shape, r.local(at), searchDistance+radius, &s.geometry)
	return on, found && on.Part == part && r.Surface.StopsAlong(on.Normal) && r.basis.apply(Widen(on.Normal)).dot(normal) > -0.5
}
