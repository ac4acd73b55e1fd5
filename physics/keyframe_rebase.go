package physics

import "slices"

// Rebase reduces the state to what a keyframe holds: it rounds the dynamic
// bodies that have been stepped since the last rebase, and drops the solver's
// caches. It wakes nothing, and twice is the same as once. Nodes stay in step
// if all rebase at the same tick.
func (w *World) Rebase() {
	rebaseBodies(w.awake)
	old := w.swapContacts()
	w.contacts.pairs = w.appendRebased(w.contacts.pairs, old)
	w.slotsValid = false
	for resting := range w.resting.Values() {
		if !resting.needsRebase() {
			continue
		}
		bodies := slices.Clone(resting.bodies)
		contacts := contactSet{pairs: w.appendRebased(nil, resting.contacts)}
		rebaseBodies(bodies)
		w.removeIsland(resting)
		w.addIsland(w.newIsland(bodies, contacts))
	}
	for _, f := range w.features.all() {
		f.rebase()
	}
}

// appendRebased appends the pairs that touch, without their manifolds. Those that are still keep a warmImpulse.
func (w *World) appendRebased(dst []pair, c contactSet) []pair {
	for len(c.pairs) > 0 {
		var single contactSet
		c.take(1, &single)
		p := &single.pairs[0]
		if p.flags&touching == 0 {
			continue
		}
		flags := p.flags &^ (cached | transient)
		if p.manifolds == 1 && w.isStill(p.a) && w.isStill(p.b) {
			flags = flags.withWarmImpulse(warmImpulseOf(single.points))
		}
		dst = append(dst, pair{pairKey: p.pairKey, flags: flags})
	}
	return dst
}

func (w *World) isStill(id BodyID) bool {
	b, _ := w.lookup(id)
	return b != nil && b.velocity.Len()+float32(b.angularVelocity.Len()*b.def.outerRadius) < sleepSpeed
}

func (i *island) needsRebase() bool {
	return slices.ContainsFunc(i.bodies, func(b body) bool { return b.stepped }) ||
		slices.ContainsFunc(i.contacts.pairs, func(p pair) bool { return p.flags&cached != 0 })
}

// rebaseBodies leaves alone a position or a rotation with a locked axis, which must not creep.
func rebaseBodies(bodies []body) {
	for i := range bodies {
		b := &bodies[i]
		b.dropSteadyAcceleration()
		if !b.stepped {
			continue
		}
		if b.def.Locked&LinearAxes == 0 {
			b.roundPosition()
		}
		if b.def.Locked&AngularAxes == 0 {
			b.pose.Rotation = b.def.rotationGrid().Round(b.pose.Rotation)
		}
		b.velocity = velocityGrid.Round(b.velocity)
		b.angularVelocity = angularVelocityGrid.Round(b.angularVelocity)
		b.stepped = false
	}
}
