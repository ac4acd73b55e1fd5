package solver

import (
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

//go:generate go run ../kernelgen

// solveGrain is the fewest bodies and constraints that are worth handing to a worker.
const solveGrain = 500

// Problem is one step's work. Every number in it must be finite.
type Problem struct {
	TimeStep float32 // seconds
	Gravity  vec.Vec3
	Bodies   []Body // in any order
	// Constraints come in an order that follows from stable identities, such as
	// sorted pairs of body ids. Only the order within each island matters.
	Contacts []Contact
	Joints   []Joint
	// JointArms holds the lengths of each joint's two anchors, free of the rounding of rotation.
	JointArms [][2]float32
	// SameJoints promises that the joints have the bodies, settings and arms that they had in this solver's last
	// step, and that those bodies have the same masses and shapes. It saves time, and changes no result.
	SameJoints bool
}

// Solver holds working memory, so that a steady step allocates nothing. The zero value is ready to
// use. It is not part of a snapshot.
type Solver struct {
	Pool *workers.Pool // may be nil; results do not depend on it

	kernels *kernelSet
	problem *Problem
	step    step
	stage   workers.Stage[Solver]

	loads      loads
	refinement refinement

	regions    regions
	regionSize int // in items

	bodyPlan                      plan
	plainBodies, gyroscopicBodies batch[bodyRow]

	contactPlan plan
	contacts1   batch[contact1]
	contacts2   batch[contact2]
	contacts4   batch[contact4]
	rolling     batch[rollingConstraint]
	restitution byRegion[int32] // contacts with restitution
	chains      impactChains

	jointPlan   plan
	pointJoints batch[pointJoint]
	joints      batch[jointRow] // the other iterated joints
	frictions   batch[frictionRow]
	jointBins   []int32 // by joint
	jointTable  jointTable
	ruleSteps   []ownRuleStep // by worker

	articulations articulations
	directSolvers []*directSolver // kept for their memory
	direct        byRegion[*directSolver]
	isDirect      []bool // by joint
}

// Step advances the bodies, and updates the impulses of the constraints.
func (v *Solver) Step(p *Problem) {
	if v.kernels == nil {
		v.kernels = fastestKernels
	}
	if v.regionSize == 0 {
		v.regionSize = regionItems
	}
	v.problem = p
	v.chains.work = v.chains.work[:0]
	v.refinement.active = false
	v.requireStiffContacts()
	if v.articulations.update(p) {
		v.jointPlan.stale.Store(true)
	}
	if v.jointTable.update(p) {
		v.jointPlan.stale.Store(true)
	}
	v.requireTightJoints()
	defer v.articulations.restoreSoftness(p)
	v.articulations.chooseFriction()
	if v.refinement.active {
		v.refinement.begin(p, &v.articulations)
		defer v.refinement.finish(p)
	}
	v.step.begin(p)
	v.plan()
	s := &v.step
	s.jointLocks = v.jointTable.locks
	s.jointFrictions = v.articulations.frictions
	parts := v.Pool.Parts(len(s.bodies)+len(s.contacts)+len(s.joints), solveGrain)
	v.ruleSteps = resize(v.ruleSteps, parts)
	v.stage.RunTogether(v.Pool, parts, v, (*Solver).work)
}
