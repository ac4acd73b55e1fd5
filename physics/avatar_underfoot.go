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
	for i := range w.problem.Contacts {
		c := &w.problem.Contacts[i]
		if c.A == solver.Static || c.B == solver.Static || c.Impulse == 0 {
			continue
		}
		upper, lower, down := c.A, c.B, c.Normal
		if down.Y > 0 {
			upper, lower, down = lower, upper, down.Neg()
		}
		if w.awake[upper].def.isActiveAvatar() && down.Y < -minSupportNormalY {
			w.limitSqueeze(&w.awake[upper], lower, horizontal(down).Unit())
		}
	}
}

// limitSqueeze takes back as much of the step's effect on an awake body as makes it leave an avatar too fast.
func (w *World) limitSqueeze(avatar *body, index int32, away vec.Vec3) {
	b, start := &w.awake[index], &w.slots[w.awakeProxies[index]]
	if b.def.inverseMass <= avatar.def.inverseMass || b.def.avatar != nil {
		return
	}
	rate := float32(1 / w.settings.timeStep)
	unpressed := start.travel.Add(start.forceTravel).Scale(rate)
	before, after := unpressed.Sub(avatar.velocity).Dot(away), b.velocity.Sub(avatar.velocity).Dot(away)
	allowed := vec.Max(before, maxSqueezeSpeed)
	if after <= allowed {
		return
	}
	kept := float32((allowed - before) / (after - before))
	b.velocity = b.def.applyLocks(unpressed.Lerp(b.velocity, kept), LinearX)
	b.angularVelocity = start.turn.Scale(rate).Lerp(b.angularVelocity, kept)
}
