package solver

import "github.com/entrain/entrain/physics/internal/lane"

// maxRunGroups bounds a jointRun, so that its rows stay in the L1 cache from one kernel to the next.
const maxRunGroups = 4

// jointRun is some groups of one class and colour, which go through the kernels of a pass together.
type jointRun struct {
	*Solver
	class    *jointClass
	groups   []group
	rows     [][lane.Count]jointRow
	ruleStep *ruleStep
}

// ownRuleStep is a worker's ruleStep, padded to keep it off the cache lines of the others.
type ownRuleStep struct {
	ruleStep
	_ [128]byte
}

type ruleKernel func(s *ruleStep, groups []group, rows [][lane.Count]jointRow)

// eachJoint does a pass over the iterated joints, other than the point joints.
func (w *worker) eachJoint(pass func(jointRun)) {
	b := &w.joints
	if len(b.ofRegion(w.region)) == 0 {
		return
	}
	run := jointRun{Solver: w.Solver, ruleStep: &w.ruleSteps[w.Index].ruleStep}
	run.ruleStep.h, run.ruleStep.invH = w.step.h, w.step.invH
	starts := b.starts[w.region*binsPerRegion:]
	for colour := range eachColour(w.jointPlan.used) {
		first, count := int(starts[colour]), int(starts[colour+1]-starts[colour])
		if count == 0 {
			continue
		}
		from, to := w.Span(count)
		longest := maxRunGroups
		if colour == overflow { // its groups share bodies
			from, to, longest = 0, count*int(flag(w.Index == 0, 1)), 1
		}
		for from < to {
			run.groups = w.jointTable.sameClass(b.groups[first+from : first+min(to, from+longest)])
			run.rows = b.rows[first+from-int(starts[0]):][:len(run.groups)]
			run.class = &w.jointTable.classes[w.jointTable.classOf[run.groups[0].Items[0].index]]
			pass(run)
			from += len(run.groups)
		}
		w.Sync()
	}
}

// sameClass returns the leading groups that have the class of the first.
func (t *jointTable) sameClass(groups []group) []group {
	count := 1
	for count < len(groups) && t.classOf[groups[count].Items[0].index] == t.classOf[groups[0].Items[0].index] {
		count++
	}
	return groups[:count]
}

func (r *jointRun) do(k kernel[jointRow]) { k(&r.step, r.groups, r.rows) }

func (r *jointRun) doRule(k ruleKernel, rule int) {
	r.ruleStep.rules = r.jointTable.rules[rule]
	k(r.ruleStep, r.groups, r.rows)
}

func (r *jointRun) eachRule(visit func(j *Joint, rule int, state *ruleState)) {
	for g := range r.groups {
		for _, item := range r.groups[g].Items[:r.groups[g].Count] {
			for rule := range r.class.rules() {
				visit(&r.step.joints[item.index], rule, &r.jointTable.rules[rule][item.index])
			}
		}
	}
}

func (r jointRun) prepare() {
	r.eachRule(func(j *Joint, rule int, state *ruleState) { state.impulse = j.Cache.Rules[rule] })
	r.do(r.kernels.loadJoint)
	r.update()
	r.do(r.kernels.applyCachedJoint)
}

func (r *jointRun) update() {
	r.do(r.kernels.forLocks(r.class).update)
	for i, rule := range r.class.rules() {
		r.doRule(r.kernels.forMeasure(rule.axes), i)
	}
}

func (r jointRun) warmStart() { r.do(r.kernels.warmStartJoint) }

func (r jointRun) solve() {
	locks := r.kernels.forLocks(r.class)
	r.do(locks.solve)
	for i := range r.class.rules() {
		r.solveRule(i)
	}
	r.do(locks.endPass)
}

// holdLimits solves a driven joint's rigid limits again, after the contacts. A contact that lets go
// would otherwise leave the drive's whole force to throw the joint past them.
func (r jointRun) holdLimits() {
	if !r.class.isDriven {
		return
	}
	r.do(r.kernels.beginRules)
	for i, rule := range r.class.rules() {
		if rule.isRigidLimit {
			r.solveRule(i)
		}
	}
	r.do(r.kernels.forLocks(r.class).endPass)
}

func (r jointRun) relax() {
	locks := r.kernels.forLocks(r.class)
	r.update()
	r.do(locks.relax)
	for i, rule := range r.class.rules() {
		if rule.isRigid {
			r.solveRule(i)
		}
	}
	r.do(locks.endPass)
}

func (r *jointRun) solveRule(index int) {
	k, rule := r.kernels, r.class.allRules[index]
	if rule.isDriven {
		r.stall(index)
	}
	switch {
	case rule.isRigidLimit && r.class.isPivot:
		r.doRule(k.solvePivotLimit, index)
	case rule.isRigidLimit:
		r.doRule(k.solveLimit, index)
	case rule.isRigid:
		r.doRule(k.solveMotor, index)
	default:
		r.doRule(k.solveSpring, index)
	}
}

// stall bounds a drive by each rigid limit that shares its axis.
func (r *jointRun) stall(drive int) {
	for i, limit := range r.class.rules() {
		if limit.isRigidLimit && limit.axes&r.class.allRules[drive].axes != 0 {
			r.ruleStep.limits = r.jointTable.rules[i]
			r.doRule(r.kernels.stallDrive, drive)
		}
	}
}

func (r jointRun) finish() {
	r.do(r.kernels.finishJoint)
	r.eachRule(func(j *Joint, rule int, state *ruleState) { j.Cache.Rules[rule] = state.impulse })
	if !r.class.isDriven {
		return
	}
	r.do(r.kernels.beginRules)
	for i := range r.class.rules() {
		r.doRule(r.kernels.measureRate, i)
	}
	r.eachRule(func(j *Joint, _ int, state *ruleState) { j.noteDriven(state.rate, state.velocity) })
}

// lockKernels are those of one lockForm.
type lockKernels struct{ update, solve, relax, endPass kernel[jointRow] }

func (k *kernelSet) forLocks(c *jointClass) lockKernels {
	switch {
	case !c.isPivot:
		return lockKernels{k.updateGeneral, k.solveGeneral, k.relaxGeneral, k.endGeneralPass}
	case c.locked&angularAxes != 0:
		return lockKernels{k.updatePivot, k.solvePivot, k.relaxPivot, k.endPivotPass}
	default:
		return lockKernels{k.updateBall, k.solveBall, k.relaxBall, k.endBallPass}
	}
}

func (k *kernelSet) forMeasure(axes Axes) ruleKernel {
	switch isLinear, count := axes&linearAxes != 0, axes.count(); {
	case isLinear && count == 1:
		return k.measureOffset
	case isLinear:
		return k.measureDistance
	case count == 1:
		return k.measureTwist
	case count == 2:
		return k.measureSwing
	default:
		return k.measureAngle
	}
}
