package solver

import "github.com/entrain/entrain/vec"

// linkage solves any joint that is more than a pin. Joints differ too much to
// share lanes, so this is no kernel.
//
// It solves the locked axes together and exactly. Each rule then acts on the
// motion that they leave free, so that the motor of a door feels the door's
// inertia about its hinge.
type linkage struct {
	joint *Joint
	at    link
	a, b  response
	locks locks
	rules []ruleRow
	// What the bodies' turning has changed in the effect of the impulses.
	owedA, owedB motion
}

// row is one direction in which a joint can push.
type row struct {
	jacobian
	value, impulse float32
}

// locks are the locked axes: first the linear, then the angular.
type locks struct {
	rows          [6]row
	count, linear int
	// How each row answers the impulse of each, factored as L·D·Lᵀ.
	lower    [6][6]float32
	perPivot [6]float32
}

func (l *linkage) prepare(s *step) {
	j, rules := &s.joints[l.at.item], l.rules
	*l = linkage{joint: j, at: l.at, rules: rules}
	for i := range rules {
		rules[i] = ruleRow{row: row{impulse: j.Cache.Rules[i]}}
	}
	j.Force, j.Torque = vec.Vec3{}, vec.Vec3{}
	l.aim(s)
	l.owe(1)
	l.rewarm(s)
}

// aim points the rows along the frames as they are now. The impulse of the
// locked axes comes from the cache, and so keeps its direction in the world.
func (l *linkage) aim(s *step) {
	j, k := l.joint, &l.locks
	f := j.frames(&s.shifts[l.at.a], &s.shifts[l.at.b])
	l.a, l.b, k.count = s.masses[l.at.a].inverse, s.masses[l.at.b].inverse, 0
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
	l.factor()
	for i := range l.rules {
		l.rules[i].aim(&f, &j.Settings.Rules[i])
	}
}

// yields returns the rate of each of the first n locks per unit of impulse
// along j, and the rate of j itself. That is raised by a little of what it would
// be in the easiest direction, so that a row that cannot move anything stays finite.
func (l *linkage) yields(j *jacobian, n int) (others [6]float32, own, floor float32) {
	var a, b motion
	l.push(&a, &b, j)
	for i := range n {
		others[i] = l.locks.rows[i].rate(&a, &b)
	}
	easiest := func(r *response, lever vec.Vec3) float32 {
		return float32((r.linear.X+r.linear.Y+r.linear.Z)*j.linear.LenSq()) + float32((r.angular.xx+r.angular.yy+r.angular.zz)*lever.LenSq())
	}
	floor = float32(2e-6 * (easiest(&l.a, j.leverA) + easiest(&l.b, j.leverB)))
	return others, j.rate(&a, &b) + floor, floor
}

func (l *linkage) factor() {
	k := &l.locks
	for i := range k.count {
		column, pivot, floor := l.yields(&k.rows[i].jacobian, i)
		for n := range i {
			for m := range n {
				column[n] -= float32(k.lower[n][m] * column[m])
			}
			k.lower[i][n] = float32(column[n] * k.perPivot[n])
			pivot -= float32(k.lower[i][n] * column[n])
		}
		k.perPivot[i] = reciprocal(vec.Max(pivot, floor))
	}
}

// impulsesFor turns rates of the locks into the impulses that cause them.
func (k *locks) impulsesFor(x *[6]float32) {
	for i := range k.count {
		for n := range i {
			x[i] -= float32(k.lower[i][n] * x[n])
		}
	}
	for i := k.count - 1; i >= 0; i-- {
		x[i] = float32(x[i] * k.perPivot[i])
		for n := i + 1; n < k.count; n++ {
			x[i] -= float32(k.lower[n][i] * x[n])
		}
	}
}

func (l *linkage) push(a, b *motion, impulse *jacobian) {
	a.pull(&l.a, impulse.linear, impulse.leverA)
	b.push(&l.b, impulse.linear, impulse.leverB)
}

// owe adds the effect of all the rows' impulses to what is owed, with a sign.
func (l *linkage) owe(sign float32) {
	var sum jacobian
	for i := range l.locks.count {
		sum.addScaled(&l.locks.rows[i].jacobian, float32(sign*l.locks.rows[i].impulse))
	}
	for i := range l.rules {
		sum.addScaled(&l.rules[i].jacobian, float32(sign*l.rules[i].impulse))
	}
	l.push(&l.owedA, &l.owedB, &sum)
}

// rewarm follows accelerate, which repeated the impulses along the old jacobians.
func (l *linkage) rewarm(s *step) {
	s.motions[l.at.outA].add(&l.owedA)
	s.motions[l.at.outB].add(&l.owedB)
}

// solve pulls the frames into place if soft, and otherwise only stops them from drifting.
func (l *linkage) solve(s *step, soft bool) {
	a, b, k := s.motions[l.at.a], s.motions[l.at.b], &l.locks
	give := softness{massScale: 1}
	if soft {
		give = s.joined
	}
	var changes [6]float32
	for i := range k.count {
		changes[i] = float32(give.massScale*k.rows[i].rate(&a, &b)) + float32(give.biasRate*k.rows[i].value)
	}
	k.impulsesFor(&changes)
	var sum jacobian
	for i := range k.count {
		r := &k.rows[i]
		impulse := vec.Clamp(r.impulse-(changes[i]+float32(give.leak*r.impulse)), -maxImpulse, maxImpulse)
		sum.addScaled(&r.jacobian, impulse-r.impulse)
		r.impulse = impulse
	}
	l.push(&a, &b, &sum)
	for i := range l.rules {
		if rule := &l.joint.Settings.Rules[i]; soft || rule.isRigid() {
			l.solveRule(s, &l.rules[i], rule, give, &a, &b)
		}
	}
	s.motions[l.at.outA], s.motions[l.at.outB] = a, b
}

func (l *linkage) relax(s *step) {
	l.owedA, l.owedB = motion{}, motion{}
	l.owe(-1)
	l.save()
	l.aim(s)
	l.owe(1)
	l.solve(s, false)

	l.save()
	j, perStep := l.joint, float32(s.perH/Substeps)
	force, torque := j.Cache.Linear, j.Cache.Angular
	for i := range l.rules {
		if r := &l.rules[i]; j.Settings.Rules[i].Axes&linearAxes != 0 {
			force = force.AddScaled(r.linear, r.impulse)
		} else {
			torque = torque.AddScaled(r.leverB, r.impulse)
		}
	}
	j.Force, j.Torque = j.Force.AddScaled(force, perStep), j.Torque.AddScaled(torque, perStep)
}

func (l *linkage) finish(s *step) {
	for i := range l.rules {
		aim, rate := l.joint.Settings.Rules[i].Velocity, l.rules[i].rate(&s.motions[l.at.a], &s.motions[l.at.b])
		if aim != 0 && float32(rate/aim) > 0.25 {
			l.joint.Driven = true
		}
	}
}

// save copies the impulses to the cache.
func (l *linkage) save() {
	cache, k := &l.joint.Cache, &l.locks
	cache.Linear, cache.Angular = vec.Vec3{}, vec.Vec3{}
	for i := range k.count {
		if r := &k.rows[i]; i < k.linear {
			cache.Linear = cache.Linear.AddScaled(r.linear, sane(r.impulse))
		} else {
			cache.Angular = cache.Angular.AddScaled(r.leverB, sane(r.impulse))
		}
	}
	for i := range l.rules {
		cache.Rules[i] = l.rules[i].impulse
	}
}
