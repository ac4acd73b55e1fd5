package solver

import "github.com/entrain/entrain/vec"

// Substeps is how many parts a step has. Cached impulses are those of one part.
const Substeps = 4

// Changing any of these changes every simulation.
const (
	// maxTurn caps how far a body turns in a substep, in radians.
	maxTurn = vec.Pi / 4
	// maxImpulse keeps a joint finite when it is asked for the impossible, in N·s.
	maxImpulse = 1e15
	// maxPushSpeed is how fast overlapping bodies part at most, in m/s.
	maxPushSpeed = 3
	// A contact that slips slower than stickSpeed, in m/s, has static friction.
	stickSpeed = 0.05
	// An impact slower than bounceSpeed, in m/s, does not bounce.
	bounceSpeed = 1
	// A point nearer than touchDistance, in metres, counts as touching.
	touchDistance = 0.005
	// A lone point resists twisting as a patch would whose radius is this share of
	// the way to the nearer centre of mass. Otherwise a ball would spin for ever.
	patchShare = 0.05

	// Contacts and joints are damped springs. Each has this frequency, but no more
	// than this share of the rate of substeps, and this damping ratio. Raising a
	// contact's share or damping asks more than one pass can converge on: a wall
	// of 20 layers then sways by itself.
	contactHertz, contactShare, contactDamping = 60, 0.14, 4
	jointHertz, jointShare, jointDamping       = 120, 0.25, 2
	// Contacts with what cannot move are this many times as fast, so that
	// a load does not press a body through the ground.
	anchoredFactor = 2
)

// softness makes a constraint act as an implicit spring, whatever its mass. The
// change of impulse is -mass·(massScale·speed + biasRate·error) - leak·impulse.
type softness struct{ biasRate, massScale, leak float32 }

func spring(hertz, dampingRatio, h float32) softness {
	omega := float32(2 * vec.Pi * hertz)
	damping := dampingRatio + dampingRatio + float32(h*omega)
	gain := float32(float32(h*omega) * damping)
	leak := float32(1 / (1 + gain))
	massScale := float32(gain * leak)
	return softness{float32(massScale * float32(omega/damping)), massScale, leak}
}
