package physics

import (
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// An avatar is round and has no friction, so its weight squeezes a light body out from under it, and gives
// that body all the energy of its fall. A foot would grip, and take up most of it.

// maxSqueezeSpeed is the fastest that an avatar's weight sends a lighter body away from it, in m/s.
const maxSqueezeSpeed = 2

// limitSqueezing slows the bodies that avatars have squeezed out in this step.
func (w *World) limitSqueezing() {
	hasGraph := false
	limit := func(upper, lower int32, down vec.Vec3) {
		avatar := &w.awake[upper]
		if !avatar.def.isActiveAvatar() || down.Y >= -minSupportNormalY || !avatar.squeezes(&w.awake[lower]) {
			return
		}
		if !hasGraph {
			w.contactGraph.build(w)
			hasGraph = true
		}
		w.limitSqueezedRow(avatar, lower, horizontal(down).Unit())
	}
	for i := range w.problem.Contacts {
		switch c := &w.problem.Contacts[i]; {
		case c.A == solver.Static || c.B == solver.Static || c.Impulse == 0:
		case c.Normal.Y > 0:
			limit(c.B, c.A, c.Normal.Neg())
		default:
			limit(c.A, c.B, c.Normal)
		}
	}
	// The contacts of a crushed body with its presser are replaced.
	for _, h := range w.features.crushes.holds {
		if h.presser.motion == Dynamic {
			limit(h.presser.index, h.body.index, h.presser.offsetTo(h.body).Unit())
		}
	}
}

// squeezes reports whether a body is light enough for an avatar to squeeze it out.
func (b *body) squeezes(other *body) bool {
	return other.def.inverseMass > b.def.inverseMass && other.def.avatar == nil
}

// limitSqueezedRow limits the speed of the awake body at an index, and of the light bodies that it pushes ahead of it.
func (w *World) limitSqueezedRow(avatar *body, first int32, away vec.Vec3) {
	g := &w.contactGraph
	g.beginSearch()
	g.visit(first)
	allowed := float32(maxSqueezeSpeed)
	for next := 0; next < len(g.queue); next++ {
		index := g.queue[next]
		allowed = w.limitSqueeze(avatar, index, away, allowed)
		for _, i := range g.of(index) {
			c := sideOf(&w.problem.Contacts[i], index)
			if other := c.other(); other != solver.Static && c.opposes(away) && avatar.squeezes(&w.awake[other]) {
				g.visit(other)
			}
		}
	}
}

// limitSqueeze takes back as much of the step's effect on an awake body as makes it leave an avatar at over a
// speed. A body that began the step faster may keep its speed. It returns the speed that it allowed.
func (w *World) limitSqueeze(avatar *body, index int32, away vec.Vec3, speed float32) (allowed float32) {
	b, start := &w.awake[index], w.awakeSlot(index)
	rate := float32(1 / w.settings.timeStep)
	unpressed := start.travel.Add(start.forceTravel).Scale(rate)
	before, after := unpressed.Sub(avatar.velocity).Dot(away), b.velocity.Sub(avatar.velocity).Dot(away)
	allowed = vec.Max(before, speed)
	if after > allowed {
		kept := float32((allowed - before) / (after - before))
		b.velocity = b.def.applyLocks(unpressed.Lerp(b.velocity, kept), LinearX)
		b.angularVelocity = start.turn.Scale(rate).Lerp(b.angularVelocity, kept)
	}
	return allowed
}
