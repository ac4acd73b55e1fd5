package solver

import "github.com/entrain/entrain/vec"

// Every iterated joint but a point joint is solved by a sequence of small kernels, which share one jointRow.
// A pass begins by solving the locked axes together and exactly. Each rule then acts on the motion that they
// leave free, so that the motor of a door sees the door's inertia about its hinge. The pass ends by finding
// the locked axes' reactions to the rules, and applying all the impulses to the bodies.

// jointRow is what the kernels of one joint share.
type jointRow struct {
	start    jointPlacement
	isLocked spatial // 1 on each locked axis of A's frame, and else 0

	// These follow the bodies' poses.
	a, b                      inverseMass
	frames                    frames
	armA                      vec.Vec3 // to the origin of B's frame
	linearLocks, angularLocks [3]lockRow
	free                      spatialMatrix // the inverse mass, with the locked axes held
	// A floor is added to a row's inverse mass, so that one that cannot move anything stays finite.
	linearFloor, angularFloor float32

	lockImpulse, ruleImpulse spatial // of this substep
	total                    spatial // of the earlier substeps
	// The correction to the next warm start, for the bodies' rotation in this substep.
	warmA, warmB spatial

	// These last for one pass.
	velocityA, velocityB spatial // as it began
	soft                 softness
	rate                 spatial // the relative velocity so far
	ruleChange           spatial // of impulse so far
	// The next drive's impulse stays within these, to stall at the limits.
	driveLower, driveUpper float32
}

// jointPlacement is where a joint's frames are as the step begins. Its fields are those of Joint.
type jointPlacement struct {
	anchorA, anchorB, gap vec.Vec3
	frameA, frameB        vec.Quat
}

// lockRow is one step of the elimination that factors the locked axes. That of a free axis is zero.
type lockRow struct {
	axis     vec.Vec3
	value    float32 // the position error
	response spatial // relative velocity per unit of impulse, with the earlier rows held
	mass     float32
	change   float32 // of impulse in this pass, before the reactions to later rows
}

// lockForm says which rows a kernel can leave out or simplify. It is constant in each kernel.
type lockForm struct {
	isPivot      bool // every linear axis is locked, so those rows are the world's axes, and no rule is linear
	locksTurning bool
}

func ballForm() lockForm    { return lockForm{isPivot: true} }
func pivotForm() lockForm   { return lockForm{isPivot: true, locksTurning: true} }
func generalForm() lockForm { return lockForm{locksTurning: true} }

// leastInverseMass is a floor's fraction of the trace of the inverse mass.
const leastInverseMass = 2e-6

//kernel:lanes
func loadJoint(s *step, item *kernelItem, j *jointRow) {
	from := &s.joints[item.index]
	j.start = from.placement()
	j.isLocked = s.jointLocks[item.index]
	j.lockImpulse = spatial{from.Cache.Linear, from.Cache.Angular}
	j.ruleImpulse = spatial{}
	j.total = spatial{}
	// The first update reads these, but its warm start is not used.
	j.a, j.b = inverseMass{}, inverseMass{}
	j.armA, j.frames.armB = vec.Vec3{}, vec.Vec3{}
	// A pivot leaves these at zero.
	j.free = spatialMatrix{}
	j.rate = spatial{}
}

func (j *jointRow) impulse() spatial { return j.lockImpulse.add(j.ruleImpulse) }

// effect returns what an impulse adds to the velocity of B, and takes from that of A.
func (j *jointRow) effect(impulse spatial) (a, b spatial) {
	a = spatial{j.a.linear.Mul(impulse.linear), j.a.angular.apply(j.armA.Cross(impulse.linear).Add(impulse.angular))}
	b = spatial{j.b.linear.Mul(impulse.linear), j.b.angular.apply(j.frames.armB.Cross(impulse.linear).Add(impulse.angular))}
	return a, b
}

// relative returns the relative velocity for those of the two bodies.
func (j *jointRow) relative(a, b spatial) spatial {
	atA, atB := a.linear.Add(a.angular.Cross(j.armA)), b.linear.Add(b.angular.Cross(j.frames.armB))
	return spatial{atB.Sub(atA), b.angular.Sub(a.angular)}
}

func (m *velocity) spatial() spatial { return spatial{m.linear, m.angular} }

// setVelocities writes the velocities of a joint's bodies.
func (s *step) setVelocities(item *kernelItem, a, b spatial) {
	s.velocities[item.outA] = velocity{linear: a.linear, angular: a.angular}
	s.velocities[item.outB] = velocity{linear: b.linear, angular: b.angular}
}

// update moves the joint to the bodies' poses, and factors its locked axes. Their impulse keeps its
// direction in the world. The rules must be measured next, which sums ruleImpulse again.
func (j *jointRow) update(s *step, item *kernelItem, form lockForm) {
	j.warmA, j.warmB = j.effect(j.impulse())
	j.ruleImpulse = spatial{}
	j.a, j.b = s.starts[item.a].inverse, s.starts[item.b].inverse
	j.frames = j.start.frames(&s.deltas[item.a], &s.deltas[item.b])
	j.armA = j.frames.armA.Add(j.frames.gap)
	m := relativeInverseMass(&j.a, &j.b, j.armA, j.frames.armB)
	j.linearFloor = float32(leastInverseMass * m.linear.trace())
	j.angularFloor = float32(leastInverseMass * m.angular.trace())
	j.factorLinear(&m, form)
	if form.locksTurning {
		j.factorAngular(&m, form)
	} else {
		j.lockImpulse.angular = vec.Vec3{}
	}
	if form.isPivot {
		j.free.angular = m.angular
	} else {
		j.free = m
	}
}

func (j *jointRow) factorLinear(m *spatialMatrix, form lockForm) {
	f := &j.frames
	axes := [3]vec.Vec3{f.axes.X, f.axes.Y, f.axes.Z}
	var kept vec.Vec3
	for i := range j.linearLocks {
		r := &j.linearLocks[i]
		if form.isPivot {
			r.response = m.linearColumn(i)
		} else {
			r.axis = axes[i].Scale(component(j.isLocked.linear, i))
			r.response = m.timesLinear(r.axis)
			kept = kept.AddScaled(r.axis, r.axis.Dot(j.lockImpulse.linear))
		}
		r.value = r.along(f.gap, i, form)
		r.mass = reciprocal(vec.Max(r.along(r.response.linear, i, form), 0) + j.linearFloor)
		m.subOuter(r.response, r.response.scale(r.mass))
	}
	if !form.isPivot {
		j.lockImpulse.linear = kept
	}
}

// along returns the part of a vector along linear row i.
func (r *lockRow) along(v vec.Vec3, i int, form lockForm) float32 {
	if form.isPivot {
		return component(v, i)
	}
	return v.Dot(r.axis)
}

func (j *jointRow) factorAngular(m *spatialMatrix, form lockForm) {
	f := &j.frames
	axes := f.lockAxes()
	var kept vec.Vec3
	for i := range j.angularLocks {
		r, isLocked := &j.angularLocks[i], component(j.isLocked.angular, i)
		r.axis = f.axes.Apply(axes[i]).Scale(isLocked)
		r.value = float32((isLocked + isLocked) * component(f.halfAngle(), i))
		response := m.timesAngular(r.axis)
		r.response.angular = response.angular
		if !form.isPivot {
			r.response.linear = response.linear
		}
		r.mass = reciprocal(vec.Max(r.axis.Dot(response.angular), 0) + j.angularFloor)
		m.subOuter(response, response.scale(r.mass))
		kept = kept.AddScaled(r.axis, r.axis.Dot(j.lockImpulse.angular))
	}
	j.lockImpulse.angular = kept
}

// applyCachedJoint adds the effect of the cached impulses to the bodies' velocities.
//
//kernel:lanes
func applyCachedJoint(s *step, item *kernelItem, j *jointRow) {
	a, b := j.effect(j.impulse())
	s.setVelocities(item, s.velocities[item.a].spatial().sub(a), s.velocities[item.b].spatial().add(b))
}

// warmStartJoint corrects beginSubstep, which repeated the impulses along the old axes.
//
//kernel:lanes
func warmStartJoint(s *step, item *kernelItem, j *jointRow) {
	j.total = j.total.add(j.impulse())
	s.setVelocities(item, s.velocities[item.a].spatial().sub(j.warmA), s.velocities[item.b].spatial().add(j.warmB))
}

// beginPass reads the velocities, and returns the relative one.
func (j *jointRow) beginPass(s *step, item *kernelItem, soft softness) spatial {
	j.velocityA, j.velocityB = s.velocities[item.a].spatial(), s.velocities[item.b].spatial()
	j.soft = soft
	j.ruleChange = spatial{}
	j.driveLower, j.driveUpper = -maxImpulse, maxImpulse
	return j.relative(j.velocityA, j.velocityB)
}

// beginSolve begins a pass that corrects the position error.
func (j *jointRow) beginSolve(s *step, item *kernelItem, form lockForm) {
	soft := s.jointSoftness
	rate := j.beginPass(s, item, soft)
	// A soft row keeps a part of the velocity that it would have without its impulse.
	a, b := j.effect(j.lockImpulse)
	held := j.relative(a.neg(), b).add(spatial{j.lockImpulse.linear.Scale(j.linearFloor), j.lockImpulse.angular.Scale(j.angularFloor)})
	kept := rate.sub(held).scale(soft.impulseScale)
	var linear, angular [3]float32
	for i := range linear {
		l, r := &j.linearLocks[i], &j.angularLocks[i]
		linear[i] = l.along(kept.linear, i, form) - float32(soft.biasRate*l.value)
		angular[i] = r.axis.Dot(kept.angular) - float32(soft.biasRate*r.value)
	}
	j.solveLocks(rate, linear, angular, form)
}

// beginRelax begins a pass that corrects only the velocity error. It follows an update.
func (j *jointRow) beginRelax(s *step, item *kernelItem, form lockForm) {
	a, b := j.effect(j.impulse())
	j.warmA, j.warmB = a.sub(j.warmA), b.sub(j.warmB)
	j.solveLocks(j.beginPass(s, item, softness{massScale: 1}), [3]float32{}, [3]float32{}, form)
}

// solveLocks takes the locked axes from a relative velocity to their target rates, by forward substitution.
func (j *jointRow) solveLocks(rate spatial, linear, angular [3]float32, form lockForm) {
	for i := range linear {
		r := &j.linearLocks[i]
		r.change = float32(r.mass * (linear[i] - r.along(rate.linear, i, form)))
		rate = rate.add(r.response.scale(r.change))
	}
	for i := range angular {
		if form.locksTurning {
			r := &j.angularLocks[i]
			r.change = float32(r.mass * (angular[i] - r.axis.Dot(rate.angular)))
			rate = rate.add(r.response.scale(r.change))
		}
	}
	j.rate.angular = rate.angular
	if !form.isPivot {
		j.rate.linear = rate.linear
	}
}

// beginRules begins a pass in which the locked axes only react to the rules.
//
//kernel:lanes
func beginRules(s *step, item *kernelItem, j *jointRow) {
	j.rate = j.beginPass(s, item, s.jointSoftness)
	for i := range j.linearLocks {
		j.linearLocks[i].change = 0
		j.angularLocks[i].change = 0
	}
}

// endPass finds the impulses of the locked axes by back substitution, and applies the whole change.
func (j *jointRow) endPass(s *step, item *kernelItem, form lockForm) {
	change, backward := j.ruleChange, [3]int{2, 1, 0}
	for n := range backward {
		if form.locksTurning {
			r := &j.angularLocks[backward[n]]
			caused := r.response.angular.Dot(change.angular)
			if !form.isPivot {
				caused += r.response.linear.Dot(change.linear)
			}
			change.angular = change.angular.AddScaled(r.axis, r.impulseAfter(caused))
		}
	}
	var alongWorld [3]float32
	for n := range backward {
		r := &j.linearLocks[backward[n]]
		impulse := r.impulseAfter(r.response.dot(change))
		if form.isPivot {
			alongWorld[backward[n]] = impulse
			change.linear = vec.XYZ(alongWorld[0], alongWorld[1], alongWorld[2])
		} else {
			change.linear = change.linear.AddScaled(r.axis, impulse)
		}
	}
	j.lockImpulse = j.lockImpulse.add(change.sub(j.ruleChange))
	j.ruleImpulse = j.ruleImpulse.add(j.ruleChange)
	a, b := j.effect(change)
	s.setVelocities(item, j.velocityA.sub(a), j.velocityB.add(b))
}

// impulseAfter returns the row's change of impulse, given the rate that the later rows cause along it.
func (r *lockRow) impulseAfter(caused float32) float32 {
	return vec.Clamp(r.change-float32(r.mass*caused), -maxImpulse, maxImpulse)
}

//kernel:lanes
func finishJoint(s *step, item *kernelItem, j *jointRow) {
	to := &s.joints[item.index]
	total := j.total.add(j.impulse())
	to.Cache.Linear = finiteOrZeroVec(j.lockImpulse.linear)
	to.Cache.Angular = finiteOrZeroVec(j.lockImpulse.angular)
	to.Force = finiteOrZeroVec(total.linear).Scale(float32(s.invH / Substeps))
	to.Torque = finiteOrZeroVec(total.angular).Scale(float32(s.invH / Substeps))
}
