package solver

import (
	"math/bits"

	"github.com/entrain/entrain/physics/internal/workers"
)

// worker does one part of every pass of a step. Workers wait for each other after
// each colour, so every body meets its constraints in the same order.
type worker struct {
	*Solver
	workers.Part
	region int
	passes int // that relax the contacts in a substep

	hasImpactChain bool // a blow may pass along the region's contacts in this step
}

func (v *Solver) work(p workers.Part) {
	var current uint8
	for region, e := range v.regions.efforts {
		if e.level() != current {
			current = e.level()
			if p.Index == 0 {
				v.step.setLevel(current, v.problem.TimeStep)
			}
			p.Sync()
		}
		(&worker{Solver: v, Part: p, region: region, passes: e.passes()}).stepRegion(e.substeps())
	}
}

func (w *worker) stepRegion(substeps int) {
	w.prepare()
	w.beginImpactChains()
	for substep := range substeps {
		w.warmStart(substep)
		w.solve()
		w.integrate()
		w.eachImpactChain((*impactChains).resolve)
		w.relax()
	}
	w.finish()
}

func (w *worker) prepare() {
	k := w.kernels
	w.gyroscopicBodies.run(w, 0, k.prepareGyroscopic, w.Part)
	w.eachBody(k.prepareBody, k.prepareBody)
	byColour(w, &w.frictions, w.jointPlan.used, k.applyJointFriction)
	w.eachPointJoint(k.preparePointJoint)
	w.eachJoint(jointRun.prepare)
	w.eachDirect((*directSolver).prepare)
	w.eachRolling(k.prepareRolling)
	w.eachContact(k.prepare1, k.prepare2, k.prepare4)
}

// warmStart applies forces, and the impulses that the constraints ended the last substep with.
func (w *worker) warmStart(substep int) {
	k := w.kernels
	if substep == 0 {
		w.eachBody(k.beginFirstSubstep, k.beginFirstSubstep)
		return
	}
	w.eachDirect((*directSolver).endSubstep)
	w.eachBody(k.beginSubstep, k.beginSubstep)
	w.eachImpactChain((*impactChains).correctWarmStart)
	w.eachPointJoint(k.warmStartPointJoint)
	w.eachJoint(jointRun.warmStart)
	w.eachDirect((*directSolver).warmStart)
}

func (w *worker) solve() {
	k := w.kernels
	w.eachPointJoint(k.solvePointJoint)
	w.eachJoint(jointRun.solve)
	w.eachDirect((*directSolver).solveWithBias)
	w.solveContacts()
	if w.jointTable.anyDriven {
		w.eachJoint(jointRun.holdLimits)
	}
}

// integrate splits a gyroscopic body's long chain of operations among short kernels, so that the processor
// works on several groups at once.
func (w *worker) integrate() {
	k := w.kernels
	w.gyroscopicBodies.run(w, 0, k.findMomentum, w.Part)
	w.gyroscopicBodies.run(w, 0, k.turnMomentum, w.Part)
	w.eachBody(k.integratePosition, k.integrateGyroscopic)
}

func (w *worker) relax() {
	k := w.kernels
	w.eachPointJoint(k.relaxPointJoint)
	w.eachJoint(jointRun.relax)
	w.eachDirect((*directSolver).relax)
	w.eachRolling(k.relaxRolling)
	w.relaxContacts()
}

func (w *worker) finish() {
	s, k := &w.step, w.kernels
	for colour := range eachColour(w.jointPlan.used) {
		w.pointJoints.run(w, colour, k.finishPointJoint, w.Part)
	}
	w.eachJoint(jointRun.finish)
	w.eachDirect((*directSolver).finish)
	if len(w.frictions.groups) > 0 {
		w.Sync()
		byColour(w, &w.frictions, w.jointPlan.used, k.reportJointFriction)
	}
	w.eachRolling(k.finishRolling)
	for colour := range eachColour(w.contactPlan.used) {
		w.runContacts(colour, k.finish1, k.finish2, k.finish4)
	}
	w.averageImpulses()
	if bouncy := w.restitution[w.region]; len(bouncy) > 0 {
		w.Sync()
		if w.Index == 0 {
			w.chains.finish(s, bouncy)
		}
		w.Sync()
	}
	w.eachBody(k.finishBody, k.finishBody)
}

func (w *worker) beginImpactChains() {
	bouncy := w.restitution[w.region]
	if len(bouncy) == 0 {
		return
	}
	if w.Index == 0 {
		w.chains.begin(w.Solver, bouncy)
	}
	w.Sync()
	w.hasImpactChain = len(w.chains.watched) > 0
}

func (w *worker) eachImpactChain(do func(*impactChains)) {
	if !w.hasImpactChain {
		return
	}
	if w.Index == 0 {
		do(&w.chains)
	}
	w.Sync()
}

// eachColour yields the colours of a set.
func eachColour(colours uint32) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for colours != 0 && yield(bits.TrailingZeros32(colours)) {
			colours &= colours - 1
		}
	}
}

func (w *worker) eachBody(plain, gyroscopic kernel[bodyRow]) {
	w.plainBodies.run(w, 0, plain, w.Part)
	w.gyroscopicBodies.run(w, 0, gyroscopic, w.Part)
	w.Sync()
}

func (w *worker) eachPointJoint(k kernel[pointJoint]) {
	byColour(w, &w.pointJoints, w.jointPlan.used, k)
}

func (w *worker) eachRolling(k kernel[rollingConstraint]) {
	byColour(w, &w.rolling, w.contactPlan.used, k)
}

func byColour[Row any](w *worker, b *batch[Row], used uint32, k kernel[Row]) {
	if len(b.groups) == 0 {
		return
	}
	for colour := range eachColour(used) {
		if b.run(w, colour, k, w.Part) {
			w.Sync()
		}
	}
}

// eachDirect shares out whole articulations, which have no dynamic body in common.
func (w *worker) eachDirect(do func(*directSolver, *step)) {
	solvers := w.direct[w.region]
	if len(solvers) == 0 {
		return
	}
	for i, to := w.Span(len(solvers)); i < to; i++ {
		do(solvers[i], &w.step)
	}
	w.Sync()
}

func (w *worker) eachContact(k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	for colour := range eachColour(w.contactPlan.used) {
		w.runContacts(colour, k1, k2, k4)
		w.Sync()
	}
}

func (w *worker) runContacts(colour int, k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	// A group of four points takes about as long as one of each other size.
	small := w.Part
	small.RoundUp = true
	w.contacts1.run(w, colour, k1, small)
	w.contacts2.run(w, colour, k2, small)
	w.contacts4.run(w, colour, k4, w.Part)
}
