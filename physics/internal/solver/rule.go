package solver

import "github.com/entrain/entrain/vec"

// ruleRow is the row of a limit or a drive.
type ruleRow struct {
	row
	// The rest is worked out only when the rule acts; most limits are far from their ends.
	coupled bool
	yield   float32    // rate per unit of impulse, with the locks held
	locks   [6]float32 // what holding them takes from each lock's impulse
	net     jacobian   // the rule's impulse and theirs together
}

func (r *ruleRow) aim(f *frames, rule *Rule) {
	r.value, r.jacobian = f.measure(rule.Axes)
	r.coupled = false
	if rule.Axes&linearAxes == 0 && rule.Axes&(rule.Axes-1) == 0 {
		// Of the angles that a twist could stand for, take the nearest to the range.
		turns := vec.Round(float32((r.value - float32((rule.Min+rule.Max)*0.5)) * (0.5 / vec.Pi)))
		r.value -= float32(turns * (2 * vec.Pi))
	}
}

func (l *linkage) couple(r *ruleRow) {
	k := &l.locks
	rates, own, floor := l.yields(&r.jacobian, k.count)
	r.coupled, r.locks, r.net = true, rates, r.jacobian
	k.impulsesFor(&r.locks)
	for i := range k.count {
		own -= float32(rates[i] * r.locks[i])
		r.net.addScaled(&k.rows[i].jacobian, -r.locks[i])
	}
	r.yield = vec.Max(own, floor)
}

func (l *linkage) solveRule(s *step, r *ruleRow, rule *Rule, give softness, a, b *motion) {
	rate := r.rate(a, b)
	next := r.value + float32(rate*s.h)
	if !rule.Drive && r.impulse == 0 && vec.Min(r.value, next) > rule.Min && vec.Max(r.value, next) < rule.Max {
		return
	}
	if !r.coupled {
		l.couple(r)
	}
	var impulse float32
	limit := float32(maxImpulse)
	switch {
	case rule.Drive && rule.isRigid():
		impulse = r.impulse - float32((rate-rule.Velocity)*reciprocal(r.yield))
	case rule.isRigid():
		impulse = r.stop(s, give, r.value-rule.Min, rate, r.impulse) - r.stop(s, give, rule.Max-r.value, -rate, -r.impulse)
	case rule.Min == rule.Max:
		impulse = r.spring(s, rule, r.value-rule.Min, rate-rule.Velocity)
	case r.value < rule.Min:
		impulse = vec.Max(r.spring(s, rule, r.value-rule.Min, rate), 0)
	case r.value > rule.Max:
		impulse = vec.Min(r.spring(s, rule, r.value-rule.Max, rate), 0)
	}
	if rule.Drive {
		limit = vec.Min(float32(rule.MaxForce*s.h), limit)
	}
	impulse = vec.Clamp(impulse, -limit, limit)
	change := impulse - r.impulse
	r.impulse = impulse
	for i := range l.locks.count {
		l.locks.rows[i].impulse -= float32(r.locks[i] * change)
	}
	var net jacobian
	net.addScaled(&r.net, change)
	l.push(a, b, &net)
}

// stop returns the impulse of one end of a rigid limit, given the room that is
// left. All are signed so that positive leads away from that end.
func (r *ruleRow) stop(s *step, give softness, room, rate, impulse float32) float32 {
	if room > 0 {
		give = softness{biasRate: s.perH, massScale: 1}
	}
	speed := float32(give.massScale*rate) + float32(give.biasRate*room)
	return vec.Max(impulse-float32(give.leak*impulse)-float32(speed*reciprocal(r.yield)), 0)
}

// spring returns the impulse of an implicit spring, which no stiffness makes unstable.
func (r *ruleRow) spring(s *step, rule *Rule, stretch, rate float32) float32 {
	scale := s.h
	if rule.PerMass {
		scale = float32(scale * reciprocal(r.yield))
	}
	gain := float32(scale * (float32(s.h*rule.Stiffness) + rule.Damping))
	unaided := rate - float32(r.yield*r.impulse)
	pull := float32(float32(scale*rule.Stiffness)*stretch) + float32(gain*unaided)
	return float32(-pull / (1 + float32(gain*r.yield)))
}
