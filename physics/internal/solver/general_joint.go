package solver

import "github.com/entrain/entrain/vec"

// generalJoint solves any joint other than a point joint. Such joints differ too much to share SIMD
// lanes, so this is scalar code.
//
// It solves the locked axes together and exactly, as a block. Each rule then acts on the motion that
// they leave free, so that the motor of a door sees the door's inertia about its hinge.
type generalJoint struct {
	joint    *Joint
	item     kernelItem
	a, b     inverseMass
	locks    lockedAxes
	rules    []ruleRow
	isDriven bool // it has a drive that is no brake
	// The correction to the next warm start, for the bodies' rotation in this substep.
	warmDeltaA, warmDeltaB velocity
}

// row is one scalar constraint of a joint.
type row struct {
	jacobian
	value, impulse float32
}

// lockedAxes holds a row for each locked axis: first the linear, then the angular.
type lockedAxes struct {
	rows          [6]row
	count, linear int
	// The inverse effective mass matrix of the rows, factored as L·D·Lᵀ.
	lower    [6][6]float32
	invPivot [6]float32
}

func (g *generalJoint) prepare(s *step) {
	j, rules := &s.joints[g.item.index], g.rules
	*g = generalJoint{joint: j, item: g.item, rules: rules}
	for i := range rules {
		rules[i] = ruleRow{row: row{impulse: j.Cache.Rules[i]}}
		rule := &j.Settings.Rules[i]
		g.isDriven = g.isDriven || rule.Drive && !rule.isBrake()
	}
	j.Force, j.Torque = vec.Vec3{}, vec.Vec3{}
	g.updateRows(s)
	g.addWarmDelta(1)
	g.warmStart(s)
}

// updateRows recomputes the jacobians from the current frames. The impulse of the locked axes comes
// from the cache, and so keeps its direction in the world.
func (g *generalJoint) updateRows(s *step) {
	j, k := g.joint, &g.locks
	f := j.frames(&s.deltas[g.item.a], &s.deltas[g.item.b])
	g.a, g.b, k.count = s.starts[g.item.a].inverse, s.starts[g.item.b].inverse, 0
	for i, unit := range unitAxes {
		if j.Settings.Locked&(LinearX<<i) != 0 {
			direction := f.axes.Apply(unit)
			k.rows[k.count] = row{f.along(direction), f.gap.Dot(direction), j.Cache.Linear.Dot(direction)}
			k.count++
		}
	}
	k.linear = k.count
	halfAngle := vec.XYZ(f.relative.X, f.relative.Y, f.relative.Z)
	for i, unit := range unitAxes {
		if j.Settings.Locked&(AngularX<<i) != 0 {
			turning := f.about(f.lockAxis(unit))
			k.rows[k.count] = row{turning, float32(2 * halfAngle.Dot(unit)), j.Cache.Angular.Dot(turning.leverB)}
			k.count++
		}
	}
	g.factor()
	for i := range g.rules {
		g.rules[i].update(&f, &j.Settings.Rules[i])
	}
}

// invMassColumn returns the velocity of each of the first n locked axes per unit of impulse along j,
// and that of j itself. The latter is raised by floor, a small fraction of its upper bound, so that a
// row that cannot move anything stays finite.
func (g *generalJoint) invMassColumn(j *jacobian, n int) (others [6]float32, own, floor float32) {
	var a, b velocity
	g.applyImpulse(&a, &b, j)
	for i := range n {
		others[i] = g.locks.rows[i].rate(&a, &b)
	}
	easiest := func(r *inverseMass, lever vec.Vec3) float32 {
		return float32((r.linear.X+r.linear.Y+r.linear.Z)*j.linear.LenSq()) + float32((r.angular.xx+r.angular.yy+r.angular.zz)*lever.LenSq())
	}
	floor = float32(2e-6 * (easiest(&g.a, j.leverA) + easiest(&g.b, j.leverB)))
	return others, j.rate(&a, &b) + floor, floor
}

func (g *generalJoint) factor() {
	k := &g.locks
	for i := range k.count {
		column, pivot, floor := g.invMassColumn(&k.rows[i].jacobian, i)
		for n := range i {
			for m := range n {
				column[n] -= float32(k.lower[n][m] * column[m])
			}
			k.lower[i][n] = float32(column[n] * k.invPivot[n])
			pivot -= float32(k.lower[i][n] * column[n])
		}
		k.invPivot[i] = reciprocal(vec.Max(pivot, floor))
	}
}

// solve replaces velocities along the locked axes by the impulses that cause them.
func (k *lockedAxes) solve(x *[6]float32) {
	for i := range k.count {
		for n := range i {
			x[i] -= float32(k.lower[i][n] * x[n])
		}
	}
	for i := k.count - 1; i >= 0; i-- {
		x[i] = float32(x[i] * k.invPivot[i])
		for n := i + 1; n < k.count; n++ {
			x[i] -= float32(k.lower[n][i] * x[n])
		}
	}
}

func (g *generalJoint) applyImpulse(a, b *velocity, impulse *jacobian) {
	a.subImpulse(&g.a, impulse.linear, impulse.leverA)
	b.addImpulse(&g.b, impulse.linear, impulse.leverB)
}

// addWarmDelta adds the velocity change from all the rows' impulses, times sign, to warmDeltaA and warmDeltaB.
func (g *generalJoint) addWarmDelta(sign float32) {
	var sum jacobian
	for i := range g.locks.count {
		sum.addScaled(&g.locks.rows[i].jacobian, float32(sign*g.locks.rows[i].impulse))
	}
	for i := range g.rules {
		sum.addScaled(&g.rules[i].jacobian, float32(sign*g.rules[i].impulse))
	}
	g.applyImpulse(&g.warmDeltaA, &g.warmDeltaB, &sum)
}

// warmStart corrects beginSubstep, which repeated the impulses along the old jacobians.
func (g *generalJoint) warmStart(s *step) {
	s.velocities[g.item.outA].add(&g.warmDeltaA)
	s.velocities[g.item.outB].add(&g.warmDeltaB)
}

// solve corrects the position error if useBias is set, and otherwise only the velocity error.
func (g *generalJoint) solve(s *step, useBias bool) {
	a, b, k := s.velocities[g.item.a], s.velocities[g.item.b], &g.locks
	soft := s.passSoftness(useBias)
	var changes [6]float32
	for i := range k.count {
		changes[i] = float32(soft.massScale*k.rows[i].rate(&a, &b)) + float32(soft.biasRate*k.rows[i].value)
	}
	k.solve(&changes)
	var sum jacobian
	for i := range k.count {
		r := &k.rows[i]
		impulse := vec.Clamp(r.impulse-(changes[i]+float32(soft.impulseScale*r.impulse)), -maxImpulse, maxImpulse)
		sum.addScaled(&r.jacobian, impulse-r.impulse)
		r.impulse = impulse
	}
	g.applyImpulse(&a, &b, &sum)
	for i := range g.rules {
		if useBias || g.joint.Settings.Rules[i].isRigid() {
			g.solveRule(s, i, soft, &a, &b)
		}
	}
	s.velocities[g.item.outA], s.velocities[g.item.outB] = a, b
}

// holdLimits solves a driven joint's rigid limits again, after the contacts. A contact that lets go
// would otherwise leave the drive's whole force to throw the joint past them.
func (g *generalJoint) holdLimits(s *step) {
	if !g.isDriven {
		return
	}
	a, b := s.velocities[g.item.a], s.velocities[g.item.b]
	for i := range g.rules {
		if g.joint.Settings.Rules[i].isRigidLimit() {
			g.solveRule(s, i, s.jointSoftness, &a, &b)
		}
	}
	s.velocities[g.item.outA], s.velocities[g.item.outB] = a, b
}

func (g *generalJoint) relax(s *step) {
	g.beginRelax(s)
	g.solve(s, false)
	g.endRelax(s)
}

// beginRelax moves the rows to the bodies' new poses.
func (g *generalJoint) beginRelax(s *step) {
	g.warmDeltaA, g.warmDeltaB = velocity{}, velocity{}
	g.addWarmDelta(-1)
	g.storeImpulses()
	g.updateRows(s)
	g.addWarmDelta(1)
}

// endRelax adds the substep's impulses to the reaction.
func (g *generalJoint) endRelax(s *step) {
	g.storeImpulses()
	j, invStep := g.joint, float32(s.invH/Substeps)
	force, torque := j.Cache.Linear, j.Cache.Angular
	for i := range g.rules {
		if r := &g.rules[i]; j.Settings.Rules[i].Axes&linearAxes != 0 {
			force = force.AddScaled(r.linear, r.impulse)
		} else {
			torque = torque.AddScaled(r.leverB, r.impulse)
		}
	}
	j.Force, j.Torque = j.Force.AddScaled(force, invStep), j.Torque.AddScaled(torque, invStep)
}

func (g *generalJoint) finish(s *step) {
	for i := range g.rules {
		target := g.joint.Settings.Rules[i].Velocity
		rate := g.rules[i].rate(&s.velocities[g.item.a], &s.velocities[g.item.b])
		if target != 0 && float32(rate/target) > 0.25 {
			g.joint.Driven = true
		}
	}
}

// storeImpulses copies the impulses to the cache.
func (g *generalJoint) storeImpulses() {
	cache, k := &g.joint.Cache, &g.locks
	cache.Linear, cache.Angular = vec.Vec3{}, vec.Vec3{}
	for i := range k.count {
		if r := &k.rows[i]; i < k.linear {
			cache.Linear = cache.Linear.AddScaled(r.linear, finiteOrZero(r.impulse))
		} else {
			cache.Angular = cache.Angular.AddScaled(r.leverB, finiteOrZero(r.impulse))
		}
	}
	for i := range g.rules {
		cache.Rules[i] = g.rules[i].impulse
	}
}

// passSoftness returns the softness of rigid rows in a pass.
func (s *step) passSoftness(useBias bool) softness {
	if useBias {
		return s.jointSoftness
	}
	return softness{massScale: 1}
}
