package solver

import "github.com/entrain/entrain/vec"

// A contact is tuned to the masses of its own two bodies. On a directly solved link it may bear far more: what
// rests on the link, or all of a loose articulation that stands on it. Its sag then tilts that load.

// noteLoad raises an articulation's contactStiffness to what a contact on one of its links needs. The
// articulation may be nil.
func (as *articulations) noteLoad(p *Problem, a *articulation, contact, body int32) {
	if a == nil || !a.direct {
		return
	}
	c, link := &p.Contacts[contact], &p.Bodies[body]
	ratio := float32(a.load(p, c, body) * link.InverseMass)
	if ratio < minTiltingRatio {
		return
	}
	sag := float32(maxFootSag * link.InnerRadius)
	if p.isDynamic(c.A + c.B - body) {
		sag = vec.Min(float32(maxSeatSag*link.InnerRadius), maxSeatSagMetres)
	}
	a.contactStiffness = vec.Max(a.contactStiffness, float32(ratio*p.Gravity.Len()*reciprocal(sag)))
	// An impulse takes many substeps to reach so heavy a load. With that lag, the stiffness of a contact
	// with a static body is unstable, and the load would rock for ever.
	c.soft = 1
	as.softened = append(as.softened, contact)
}

// load returns the mass that a contact on a link bears, in kg.
func (a *articulation) load(p *Problem, c *Contact, body int32) float32 {
	other := c.A + c.B - body
	downward := float32(p.Gravity.Dot(c.Normal) * pick(body == c.A, 1, -1)) // positive if the link is on top
	least := float32(minSupportCosine * p.Gravity.Len())
	switch {
	case downward > least && !a.anchored:
		return a.mass
	case downward < -least && p.isDynamic(other) && p.Bodies[other].InverseMass > 0:
		return massOf(&p.Bodies[other])
	}
	return 0
}

// restoreSoftness undoes what noteLoad did to the problem.
func (as *articulations) restoreSoftness(p *Problem) {
	for _, contact := range as.softened {
		p.Contacts[contact].soft = 0
	}
	as.softened = as.softened[:0]
}
