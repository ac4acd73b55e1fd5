package solver

import "github.com/entrain/entrain/vec"

// ruleRow is the row of a limit or a drive.
type ruleRow struct {
	row
	// The rest is worked out only when the rule acts; most limits are far from their ends.
	coupled bool
	invMass float32    // the inverse effective mass, with the locked axes held
	locks   [6]float32 // the impulse that each locked axis loses, per unit of the rule's impulse
	net     jacobian   // the rule's jacobian, with the reactions of the locked axes
}

func (r *ruleRow) update(f *frames, rule *Rule) {
	r.value, r.jacobian = f.measure(rule.Axes)
	r.coupled = false
	if rule.Axes&linearAxes == 0 && rule.Axes&(rule.Axes-1) == 0 {
		// Of the angles that a twist could stand for, take the nearest to the range.
		turns := vec.Round(float32((r.value - float32((rule.Min+rule.Max)*0.5)) * (0.5 / vec.Pi)))
		r.value -= float32(turns * (2 * vec.Pi))
	}
}

func (g *generalJoint) couple(r *ruleRow) {
	k := &g.locks
	rates, own, floor := g.invMassColumn(&r.jacobian, k.count)
	r.coupled, r.locks, r.net = true, rates, r.jacobian
	k.solve(&r.locks)
	for i := range k.count {
		own -= float32(rates[i] * r.locks[i])
		r.net.addScaled(&k.rows[i].jacobian, -r.locks[i])
	}
	r.invMass = vec.Max(own, floor)
}

func (g *generalJoint) solveRule(s *step, r *ruleRow, rule *Rule, soft softness, a, b *velocity) {
	rate := r.rate(a, b)
	next := r.value + float32(rate*s.h)
	if !rule.Drive && r.impulse == 0 && vec.Min(r.value, next) > rule.Min && vec.Max(r.value, next) < rule.Max {
		return
	}
	if !r.coupled {
		g.couple(r)
	}
	var impulse float32
	limit := float32(maxImpulse)
	switch {
	case rule.Drive && rule.isRigid():
		impulse = r.impulse - float32((rate-rule.Velocity)*reciprocal(r.invMass))
	case rule.isRigid():
		impulse = r.limitImpulse(s, soft, r.value-rule.Min, rate, r.impulse) - r.limitImpulse(s, soft, rule.Max-r.value, -rate, -r.impulse)
	case rule.Min == rule.Max:
		impulse = r.springImpulse(s, rule, r.value-rule.Min, rate-rule.Velocity)
	case r.value < rule.Min:
		impulse = vec.Max(r.springImpulse(s, rule, r.value-rule.Min, rate), 0)
	case r.value > rule.Max:
		impulse = vec.Min(r.springImpulse(s, rule, r.value-rule.Max, rate), 0)
	}
	if rule.Drive {
		limit = vec.Min(float32(rule.MaxForce*s.h), limit)
	}
	impulse = vec.Clamp(impulse, -limit, limit)
	change := impulse - r.impulse
	r.impulse = impulse
	for i := range g.locks.count {
		g.locks.rows[i].impulse -= float32(r.locks[i] * change)
	}
	var net jacobian
	net.addScaled(&r.net, change)
	g.applyImpulse(a, b, &net)
}

// limitImpulse returns the impulse at one end of a rigid limit, given the room left before it. For all
// values, positive is away from that end.
func (r *ruleRow) limitImpulse(s *step, soft softness, room, rate, impulse float32) float32 {
	if room > 0 {
		soft = softness{biasRate: s.invH, massScale: 1}
	}
	speed := float32(soft.massScale*rate) + float32(soft.biasRate*room)
	return vec.Max(impulse-float32(soft.impulseScale*impulse)-float32(speed*reciprocal(r.invMass)), 0)
}

// springImpulse returns the impulse of an implicit spring, which no stiffness makes unstable.
func (r *ruleRow) springImpulse(s *step, rule *Rule, stretch, rate float32) float32 {
	scale := s.h
	if rule.PerMass {
		scale = float32(scale * reciprocal(r.invMass))
	}
	gain := float32(scale * (float32(s.h*rule.Stiffness) + rule.Damping))
	freeRate := rate - float32(r.invMass*r.impulse)
	pull := float32(float32(scale*rule.Stiffness)*stretch) + float32(gain*freeRate)
	return float32(-pull / (1 + float32(gain*r.invMass)))
}
