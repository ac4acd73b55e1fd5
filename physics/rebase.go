package physics

import (
	"slices"
)

// Rebase reduces the state to what a keyframe holds: it rounds the dynamic
// bodies that have been stepped since the last rebase, and drops the solver's
// caches. It wakes nothing, and twice is the same as once. Nodes stay in step
// if all rebase at the same tick.
func (w *World) Rebase() {
	rebaseBodies(w.awake)
	w.contacts.rebase()
	w.placed = false
	for resting := range w.resting.Values() {
		if !resting.needsRebase() {
			continue
		}
		bodies, contacts := slices.Clone(resting.bodies), contactSet{pairs: slices.Clone(resting.contacts.pairs)}
		rebaseBodies(bodies)
		contacts.rebase()
		w.dropIsland(resting)
		w.addIsland(w.newIsland(bodies, contacts))
	}
	for _, f := range w.features.all() {
		f.rebase()
	}
}

func (i *island) needsRebase() bool {
	return slices.ContainsFunc(i.bodies, func(b body) bool { return b.stepped }) ||
		slices.ContainsFunc(i.contacts.pairs, func(p pair) bool { return p.flags&cached != 0 })
}

// rebaseBodies leaves alone a position or a rotation with a locked axis, which must not creep.
func rebaseBodies(bodies []body) {
	for i := range bodies {
		b := &bodies[i]
		if !b.stepped {
			continue
		}
		if b.def.Locked&LinearAxes == 0 {
			b.pose.Position = positionGrid.Round(b.pose.Position)
		}
		if b.def.Locked&AngularAxes == 0 {
			b.pose.Rotation = b.def.rotationGrid().Round(b.pose.Rotation)
		}
		b.velocity, b.spin, b.stepped = velocityGrid.Round(b.velocity), spinGrid.Round(b.spin), false
	}
}
