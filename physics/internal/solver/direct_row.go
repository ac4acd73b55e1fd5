package solver

import "github.com/entrain/entrain/vec"

// directRow is an equation of a directSolver: rate + bias + compliance·impulse = 0. A row whose
// impulse would leave its bounds is inactive instead, and has a known impulse.
type directRow struct {
	*row
	unknown          int32
	bias, compliance float32
	lower, upper     float32
	next             float32 // the impulse, by the latest solution
	active           bool

	side    float32 // of a rigid limit: 1 at its lower end, and -1 at its upper
	stalled bool    // of a drive: the row of its limit acts for it
}

func (r *directRow) speedError(rate, impulse float32) float32 {
	return rate + r.bias + float32(r.compliance*impulse)
}

// setRigid asks for a rate. Without bias, the compliance only limits the change of impulse.
func (d *directSolver) setRigid(r *directRow, isLinear bool, rate float32, useBias bool) {
	r.compliance = pick(isLinear, d.linearCompliance, d.angularCompliance)
	r.bias = -rate
	if !useBias {
		r.bias -= float32(r.compliance * r.impulse)
	}
}

// beginRows sets a joint's equations, and guesses from its last impulses which are active.
func (d *directSolver) beginRows(s *step, j *directJoint, useBias bool) {
	rows, soft := d.rowsOf(j), s.passSoftness(useBias)
	var drift vec.Vec3
	if useBias && j.locks.linear == 3 {
		drift = d.arcDrift(s, j)
	}
	for i := range j.locks.count {
		r := &rows[i]
		d.setRigid(r, i < j.locks.linear, float32(-soft.biasRate*r.value)-drift.Dot(r.linear), useBias)
		r.next = r.impulse
		r.active = true
	}
	for i := range j.rules {
		r, rule := &rows[j.locks.count+i], &j.joint.Settings.Rules[i]
		r.stalled = false
		switch {
		case rule.isRigidLimit():
			d.aimLimit(s, r, rule, 0, useBias)
			r.active = r.impulse != 0 || r.value <= rule.Min || r.value >= rule.Max
			r.next = r.impulse
		case rule.isRigid():
			d.setRigid(r, rule.isLinear(), rule.Velocity, false)
			r.setBounds(-rule.maxImpulse(s), rule.maxImpulse(s))
		default:
			r.setSpring(s, rule, j.springScale(s, i))
			if !useBias {
				r.active = false
				r.next = r.impulse
			}
		}
	}
	d.stallDrives(s, j, useBias)
	if j.isTether {
		d.setTetherRows(s, j)
	}
}

// arcDrift returns the mean speed at which a joint opens in a substep because its anchors move on arcs.
func (d *directSolver) arcDrift(s *step, j *directJoint) (drift vec.Vec3) {
	slots, anchors := [2]int32{j.item.a, j.item.b}, [2]vec.Vec3{j.joint.AnchorA.Neg(), j.joint.AnchorB}
	for side, b := range j.bodies {
		if b != none {
			turning := d.bodies[b].before.angular.ClampLen(s.maxAngularSpeed)
			drift = drift.Add(turning.Cross(turning.Cross(s.deltas[slots[side]].rotation.Rotate(anchors[side]))))
		}
	}
	return finiteOrZeroVec(drift.Scale(float32(0.5 * s.h)))
}

func (r *directRow) setBounds(lower, upper float32) {
	r.lower, r.upper = lower, upper
	r.next = vec.Clamp(r.impulse, lower, upper)
	r.active = lower < r.next && r.next < upper
}

// setSpring makes the row an implicit spring. scale is the impulse per unit of its force.
func (r *directRow) setSpring(s *step, rule *Rule, scale float32) {
	most := rule.maxImpulse(s)
	switch {
	case rule.Min == rule.Max:
		r.setBounds(-most, most)
	case r.value < rule.Min:
		r.setBounds(0, most)
	case r.value > rule.Max:
		r.setBounds(-most, 0)
	default:
		r.setBounds(0, 0)
	}
	stretch := r.value - vec.Clamp(r.value, rule.Min, rule.Max)
	damping := float32(s.h*rule.Stiffness) + rule.Damping
	r.bias = float32(rule.Stiffness*stretch*reciprocal(damping)) - rule.Velocity
	r.compliance = vec.Min(float32(1/(float32(scale*damping)+tiny)), huge)
}

// aimLimit points a rigid limit's row at the end that a rate would bring nearer.
func (d *directSolver) aimLimit(s *step, r *directRow, rule *Rule, rate float32, useBias bool) {
	soft := s.passSoftness(useBias)
	next := r.value + float32(rate*s.h)
	if next-rule.Min < rule.Max-next {
		r.side = 1
		d.setRigid(r, rule.isLinear(), -closingRate(s.invH, soft, r.value-rule.Min), useBias)
	} else {
		r.side = -1
		d.setRigid(r, rule.isLinear(), closingRate(s.invH, soft, rule.Max-r.value), useBias)
	}
}

// stallDrives makes one row of an active limit and the drives that push into it. The drives drop out, and
// the limit may pull as hard as they would push.
func (d *directSolver) stallDrives(s *step, j *directJoint, useBias bool) {
	rules, rows := j.joint.Settings.Rules, d.rowsOf(j)[j.locks.count:]
	var stalled uint32
	for i := range rules {
		limit := &rows[i]
		if !rules[i].isRigidLimit() || !limit.active {
			continue
		}
		var pull float32
		for n := range rules {
			drive := &rows[n]
			cos := j.alignment(n, i)
			if cos == 0 {
				continue
			}
			impulse := float32(-drive.speedError(float32(-limit.bias*cos), 0) * reciprocal(drive.compliance))
			most := rules[n].maxImpulse(s)
			if push := float32(-limit.side * cos * vec.Clamp(impulse, -most, most)); push > 0 {
				pull += push
				stalled |= 1 << n
			}
		}
		limit.lower = pick(rules[i].Min == rules[i].Max, -maxImpulse, -pull)
	}
	for n := range rules {
		drive := &rows[n]
		isStalled := stalled>>n&1 != 0
		if isStalled != drive.stalled {
			drive.stalled = isStalled
			drive.active = !isStalled && (useBias || rules[n].isRigid())
			drive.next = 0
		}
	}
}

// updateActiveSet deactivates the rules whose impulses are out of bounds. If mayActivate is set, it
// activates those that the next velocities violate. It reports whether it changed any.
func (d *directSolver) updateActiveSet(s *step, j *directJoint, useBias, mayActivate bool) (changed bool) {
	rows := d.rowsOf(j)[j.locks.count:]
	for i := range j.rules {
		r, rule := &rows[i], &j.joint.Settings.Rules[i]
		wasActive := r.active
		switch {
		case rule.isRigidLimit() && r.active:
			// A limit's lower bound is on its impulse away from its end.
			if r.side*r.next < r.lower {
				r.active = false
				r.next = 0
			}
		case r.active && useBias && d.capDrive(s, j, i):
			changed = true
		case r.active:
			r.active = r.lower <= r.next && r.next <= r.upper
			r.next = vec.Clamp(r.next, r.lower, r.upper)
		case !mayActivate || r.stalled:
		case rule.isRigidLimit():
			rate := d.nextRate(s, j, r)
			d.aimLimit(s, r, rule, rate, useBias)
			r.active = r.side*r.speedError(rate, 0) < -rateTolerance
		case useBias || rule.isRigid():
			excess := r.speedError(d.nextRate(s, j, r), r.next)
			r.active = excess > rateTolerance && r.next > r.lower || excess < -rateTolerance && r.next < r.upper
		}
		changed = changed || r.active != wasActive
	}
	if changed {
		d.stallDrives(s, j, useBias)
	}
	return changed
}

// capDrive slows a drive that would carry the joint through a cone within the substep, and reports whether it did.
func (d *directSolver) capDrive(s *step, j *directJoint, index int) bool {
	r, rule := &d.rowsOf(j)[j.locks.count+index], &j.joint.Settings.Rules[index]
	if !rule.Drive || rule.isBrake() {
		return false
	}
	rate := d.nextRate(s, j, r)
	side := pick(rate < 0, -1, 1)
	most := j.rateToCone(s, index, side)
	if side*r.next <= 0 || side*rate < float32(most*1.01)+rateTolerance {
		return false
	}
	d.setRigid(r, rule.isLinear(), float32(side*most), false)
	r.lower, r.upper = vec.Min(r.next, 0), vec.Max(r.next, 0)
	return true
}
