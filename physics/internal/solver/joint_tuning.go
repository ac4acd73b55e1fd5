package solver

// Changing any of these changes every simulation with joints.
const (
	// An articulation is solved directly if the sum of its joints' mass ratios passes maxRatiosPerMetre of its
	// length, where its own weight would stretch it by 0.4%. The bounds are not round, so that no scene made of
	// round numbers lies on one, where rounding would switch it to and fro.
	maxRatiosPerMetre = 29.7
	// Iteration converges more slowly between uneven masses, so an anchored articulation with those has a lower bound.
	unevenMassRatio, maxUnevenRatiosPerMetre = 1.49, 7.9
	// Both bounds fall with the square of a step rate under tunedStepRate, in Hz. A joint counts for at
	// most longestCountedSpan metres.
	tunedStepRate      = 60
	longestCountedSpan = 0.5

	// A directly solved joint is a spring as stiff as an iterated one would be for this many times the mass of
	// the whole articulation. With a loop it must be softer, or the rounding of positions would set up large forces.
	openStiffness, closedStiffness = 300, 4
	// leastCompliance, as a fraction of a row's inverse mass, keeps redundant rows within float64's precision.
	leastCompliance = 1e-11
	// maxFactorsPerRow bounds the size of the factors, and so the cost of loops.
	maxFactorsPerRow = 32
	// directJointWork is how many more constraints a directly solved joint counts as, toward maxIslandWork.
	directJointWork = 16
	// maxDirectSolves bounds the solves in one pass.
	maxDirectSolves = 16
	// A pass solves again if the tension is stiffnessMargin times what it allowed for, or if an inactive row is
	// violated by over rateTolerance, in m/s or rad/s.
	stiffnessMargin = 2
	rateTolerance   = 1e-3

	// ringingDamping is how far a link's added inertia draws it toward a neighbour's angular velocity in a substep.
	ringingDamping = 0.2

	// An articulation takes the substeps in which its bodies move, one against another, by at most
	// maxTouchingTravel metres if it has a contact, and by maxWhipTravel of a link's length if it is solved
	// directly. It asks for no level above maxDirectLevel then, nor above maxIteratedLevel otherwise.
	maxTouchingTravel = 0.012
	maxWhipTravel     = 0.08
	maxIteratedLevel  = 6
	maxDirectLevel    = 10

	// maxTouchingTravel holds for an iterated link with up to evenImpactRatio times its mass in one other link.
	evenImpactRatio = 9
	// In a loose articulation that is iterated, one end of a link moves at most maxFlailTravel metres about the other.
	maxFlailTravel = 0.05
	// A single body swings round its anchor by at most maxSwingAngle radians in a substep.
	maxSwingAngle = 0.06
	// A short articulation that is solved directly may move by only maxTouchingShare of its length while it
	// touches, but always by minTouchingTravel metres.
	maxTouchingShare, minTouchingTravel = 0.003, 0.0005

	// A directly solved link that bears minTiltingRatio times its mass through a contact takes the substeps
	// in which that sags by maxFootSag of the link's inner radius. Against a dynamic body, which can tip and
	// slide off, the bound is maxSeatSag of that radius, and at most maxSeatSagMetres.
	minTiltingRatio                          = 3.9
	maxFootSag, maxSeatSag, maxSeatSagMetres = 0.01, 0.004, 0.0005

	// jointFriction is the friction coefficient of a pin as thick as the thinner of a joint's bodies.
	jointFriction = 0.04
	// A loose articulation of at least minLooseLinks bodies has friction in all its joints while it has a contact.
	// Those that limit turning then have limbFrictionRatio times as much.
	minLooseLinks     = 5
	limbFrictionRatio = 4

	// A drive stalls at a limit if the cosine of the angle between their axes is over minAlignment.
	minAlignment = 0.5
)
