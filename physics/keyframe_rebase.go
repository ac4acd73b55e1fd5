package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
)

// Rebase reduces the state to what a keyframe holds: it rounds the dynamic
// bodies that have been stepped since the last rebase, and drops the solver's
// caches. It wakes nothing, and twice is the same as once. Nodes stay in step
// if all rebase at the same tick.
func (w *World) Rebase() { w.journal.rebase(nil, w.rebaseAll) }

func (w *World) rebaseAll() {
	rebaseBodies(w.awake)
	old := w.swapContacts()
	w.contacts.pairs = w.appendRebased(w.contacts.pairs, old)
	w.slotsValid = false
	for resting := range w.resting.Values() {
		w.rebaseIsland(resting)
	}
	for _, f := range w.features.all() {
		f.rebase()
	}
}

func (w *World) rebaseIsland(resting *island) {
	if !resting.needsRebase() {
		return
	}
	bodies := slices.Clone(resting.bodies)
	contacts := contactSet{pairs: w.appendRebased(nil, resting.contacts)}
	rebaseBodies(bodies)
	w.removeIsland(resting)
	w.addIsland(w.newIsland(bodies, contacts))
}

// RebaseEntities gives each entity the same result, whichever others are rebased with it.
func (w syncWorld) RebaseEntities(ids []uint64) {
	w.journal.rebase(ids, func() { w.rebaseEntities(ids) })
}

func (w *World) rebaseEntities(ids []uint64) {
	var awake []body
	for _, id := range ids {
		if kind, own := worldsync.Split(id); kind == worldsync.SoftBody {
			w.features.softs.rebaseOne(SoftID(own))
			continue
		}
		b, resting := w.lookup(BodyID(id))
		if b == nil || b.def.Motion != Dynamic {
			continue
		}
		w.features.joints.rebaseOn(b.id)
		if i, found := w.findAwake(b.id); found {
			rebaseBodies(w.awake[i : i+1])
			awake = append(awake, *b)
		} else if resting.key() == id {
			w.rebaseIsland(resting)
		}
	}
	if len(awake) == 0 {
		return
	}
	for old := w.swapContacts(); len(old.pairs) > 0; {
		var single contactSet
		old.take(1, &single)
		if single.pairs[0].involvesAny(awake) {
			w.contacts.pairs = w.appendRebased(w.contacts.pairs, single)
		} else {
			w.contacts.extend(&single)
		}
	}
	w.slotsValid = false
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

// isStill is true of a missing or inert body, so that a client's rebase needs none of what its resting bodies lie on.
func (w *World) isStill(id BodyID) bool {
	b, _ := w.lookup(id)
	return b == nil || b.def.isInert() || b.velocity.Len()+float32(b.angularVelocity.Len()*b.def.outerRadius) < sleepSpeed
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
