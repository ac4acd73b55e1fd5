package solver

import "github.com/entrain/entrain/vec"

// scalarJoint holds the scalar rows of a joint that a directSolver solves.
type scalarJoint struct {
	joint *Joint
	item  kernelItem
	a, b  inverseMass
	locks lockedAxes
	rules []row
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
}

func (g *scalarJoint) prepare(s *step) {
	j, rules := &s.joints[g.item.index], g.rules
	*g = scalarJoint{joint: j, item: g.item, rules: rules}
	for i := range rules {
		rules[i] = row{impulse: j.Cache.Rules[i]}
	}
	j.Force, j.Torque = vec.Vec3{}, vec.Vec3{}
	g.updateRows(s)
	g.addWarmDelta(1)
	g.warmStart(s)
}

// updateRows recomputes the jacobians from the current frames. The impulse of the locked axes comes
// from the cache, and so keeps its direction in the world.
func (g *scalarJoint) updateRows(s *step) {
	j, k := g.joint, &g.locks
	f := j.placement().frames(&s.deltas[g.item.a], &s.deltas[g.item.b])
	g.a, g.b, k.count = s.starts[g.item.a].inverse, s.starts[g.item.b].inverse, 0
	for i, unit := range unitAxes {
		if j.Settings.Locked&(LinearX<<i) != 0 {
			direction := f.axes.Apply(unit)
			k.rows[k.count] = row{f.along(direction), f.gap.Dot(direction), j.Cache.Linear.Dot(direction)}
			k.count++
		}
	}
	k.linear = k.count
	for i, axis := range f.lockAxes() {
		if j.Settings.Locked&(AngularX<<i) != 0 {
			turning := about(f.axes.Apply(axis))
			k.rows[k.count] = row{turning, float32(2 * component(f.halfAngle(), i)), j.Cache.Angular.Dot(turning.leverB)}
			k.count++
		}
	}
	for i := range g.rules {
		r, rule := &g.rules[i], &j.Settings.Rules[i]
		r.value, r.jacobian = f.measure(rule.Axes)
		if !rule.isLinear() && rule.Axes.count() == 1 {
			r.value = nearestTwist(r.value, rule.Min, rule.Max)
		}
	}
}

func (g *scalarJoint) applyImpulse(a, b *velocity, impulse *jacobian) {
	a.subImpulse(&g.a, impulse.linear, impulse.leverA)
	b.addImpulse(&g.b, impulse.linear, impulse.leverB)
}

// addWarmDelta adds the velocity change from all the rows' impulses, times sign, to warmDeltaA and warmDeltaB.
func (g *scalarJoint) addWarmDelta(sign float32) {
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
func (g *scalarJoint) warmStart(s *step) {
	s.velocities[g.item.outA].add(&g.warmDeltaA)
	s.velocities[g.item.outB].add(&g.warmDeltaB)
}

// beginRelax moves the rows to the bodies' new poses.
func (g *scalarJoint) beginRelax(s *step) {
	g.warmDeltaA, g.warmDeltaB = velocity{}, velocity{}
	g.addWarmDelta(-1)
	g.storeImpulses()
	g.updateRows(s)
	g.addWarmDelta(1)
}

// endRelax adds the substep's impulses to the reaction.
func (g *scalarJoint) endRelax(s *step) {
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

func (g *scalarJoint) finish(s *step) {
	for i := range g.rules {
		rate := g.rules[i].rate(&s.velocities[g.item.a], &s.velocities[g.item.b])
		g.joint.noteDriven(rate, g.joint.Settings.Rules[i].Velocity)
	}
}

// storeImpulses copies the impulses to the cache.
func (g *scalarJoint) storeImpulses() {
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
