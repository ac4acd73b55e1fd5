package solver

import "github.com/entrain/entrain/vec"

// An island's step has from Substeps to MaxSubsteps parts. Between steps, cached impulses are those of
// one part in Substeps.
const (
	Substeps    = 4
	MaxSubsteps = 128
)

// Changing any of these changes every simulation.
const (
	// maxRotation caps how far a body turns in a substep, in radians.
	maxRotation = vec.Pi / 4
	// maxImpulse keeps a joint finite when it is asked for the impossible, in N·s.
	maxImpulse = 1e15
	// maxPushSpeed limits the speed at which overlapping bodies are pushed apart, in m/s.
	maxPushSpeed = 3
	// A contact that slips slower than stickSpeed, in m/s, has static friction.
	stickSpeed = 0.05
	// An impact slower than restitutionThreshold, in m/s, does not bounce. Once a blow is passing along
	// a chain of contacts, this fraction of that speed is enough.
	restitutionThreshold, passedImpactRatio = 1, 0.1
	// A contact backs another if it pushes their body the opposite way, by at least this cosine.
	minBackingCosine = 0.25
	// maxBounces limits the collisions at one contact of a chain in a substep.
	maxBounces = 32
	// A point nearer than touchDistance, in metres, counts as touching.
	touchDistance = 0.005
	// A single point has the twist friction of a disc whose radius is this fraction of the distance to the
	// nearer centre of mass. Otherwise a ball would spin for ever.
	twistRadiusRatio = 0.05

	// Contacts and joints are damped springs. Each has this frequency, limited to this fraction of the
	// substep rate, and this damping ratio. With a higher fraction or damping for contacts, one iteration
	// does not converge: a wall of 20 layers then sways by itself.
	contactHertz, contactRateRatio, contactDamping = 60, 0.14, 4
	jointHertz, jointRateRatio, jointDamping       = 120, 0.25, 2
	// Contacts with static and kinematic bodies have this many times the frequency, so that a load does
	// not press a body through the ground.
	staticFactor = 2

	// An island takes the fewest substeps with which the weight of no one body makes a contact sag by
	// over maxSag, in metres. Where a body's inner radius is under smallRadius, in metres, its whole
	// column may sag only by maxColumnSag of that radius.
	maxSag       = 0.004
	smallRadius  = 0.2
	maxColumnSag = 0.1
	// A flat body on three or four corners sags up to this many times as far as on one point under its centre.
	cornerSagRatio = 2
	// smallRadius holds at this stiffness per unit of mass, in 1/s², which is that of 60 steps a second.
	ordinaryStiffness = 44000
	// At a lower rate, a column that would sag by over maxSlowColumnSag, in metres, gets up to that stiffness.
	// Otherwise it would sway.
	maxSlowColumnSag = 0.02
	// Under smallRadius, a body's tolerances shrink in proportion, but to no less than this fraction.
	minToleranceScale = 1e-4
	// The weights of bodies on one support add up if each has this many times its mass.
	cargoRatio = 4
	// An island takes more passes if several much heavier or much narrower bodies rest on one, and together
	// have over maxBurden times its mass. The passes double each time that grows by burdenPerDoubling.
	maxBurden, burdenPerDoubling = 6, 4
	// A body is much wider than another if the square of its radius of gyration is this many times as great.
	wideRatioSq = 4
	// A body rests on a contact whose normal opposes its weight by at least this cosine.
	minSupportCosine = 0.3
	// maxIslandWork limits the product of a refined island's substeps and its bodies and constraints.
	maxIslandWork = 1 << 17
)

// softness makes a constraint act as an implicit spring, whatever its mass. The change of impulse is
// -mass·(massScale·speed + biasRate·error) - impulseScale·impulse.
type softness struct{ biasRate, massScale, impulseScale float32 }

func makeSoftness(hertz, dampingRatio, h float32) softness {
	omega := float32(2 * vec.Pi * hertz)
	damping := dampingRatio + dampingRatio + float32(h*omega)
	gain := float32(float32(h*omega) * damping)
	impulseScale := float32(1 / (1 + gain))
	massScale := float32(gain * impulseScale)
	return softness{float32(massScale * float32(omega/damping)), massScale, impulseScale}
}
