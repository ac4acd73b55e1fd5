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

func (g *generalJoint) solveRule(s *step, index int, soft softness, a, b *velocity) {
	r, rule := &g.rules[index], &g.joint.Settings.Rules[index]
	rate := r.rate(a, b)
	next := r.value + float32(rate*s.h)
	if !rule.Drive && r.impulse == 0 && vec.Min(r.value, next) > rule.Min && vec.Max(r.value, next) < rule.Max {
		return
	}
	if !r.coupled {
		g.couple(r)
	}
	var impulse float32
	switch {
	case rule.Drive && rule.isRigid():
		impulse = r.impulse - float32((rate-rule.Velocity)*reciprocal(r.invMass))
	case rule.isRigid():
		impulse = r.limitImpulse(s, soft, r.value-rule.Min, rate, r.impulse) - r.limitImpulse(s, soft, rule.Max-r.value, -rate, -r.impulse)
	case rule.Min == rule.Max:
		impulse = g.springImpulse(s, index, r.value-rule.Min, rate-rule.Velocity)
	case r.value < rule.Min:
		impulse = vec.Max(g.springImpulse(s, index, r.value-rule.Min, rate), 0)
	case r.value > rule.Max:
		impulse = vec.Min(g.springImpulse(s, index, r.value-rule.Max, rate), 0)
	}
	impulse = vec.Clamp(impulse, -rule.maxImpulse(s), rule.maxImpulse(s))
	if rule.Drive && !rule.isBrake() {
		impulse = g.stallDrive(s, index, impulse, soft, a, b)
	}
	change := impulse - r.impulse
	r.impulse = impulse
	for i := range g.locks.count {
		g.locks.rows[i].impulse -= float32(r.locks[i] * change)
	}
	var net jacobian
	net.addScaled(&r.net, change)
	g.applyImpulse(a, b, &net)
}

// cosine returns the cosine of the angle between the axes of two rules that are both linear or both angular.
func (g *generalJoint) cosine(first, second int) float32 {
	p, q := g.rules[first].leverB, g.rules[second].leverB
	if g.joint.Settings.Rules[first].isLinear() {
		p, q = g.rules[first].linear, g.rules[second].linear
	}
	return float32(p.Dot(q) * reciprocal(vec.Sqrt(p.LenSq()*q.LenSq())))
}

// rateToCone returns the rate, on one side of a drive's axis, that reaches a limit on several axes in a
// substep. It is huge if there is none, or if the limit's own row faces that way and so sees the drive coming.
func (g *generalJoint) rateToCone(s *step, drive int, side float32) float32 {
	rules := g.joint.Settings.Rules
	rate := float32(huge)
	for i := range rules {
		if !rules[i].isRigidLimit() || rules[i].Axes.count() == 1 || rules[i].Axes&rules[drive].Axes == 0 {
			continue
		}
		cos := float32(side * g.cosine(drive, i))
		radius := rules[i].Max
		// Near the rim, a drive that runs along it is free to slide round.
		if cos > minAlignment || g.rules[i].value > float32(0.9*radius) && cos > -minAlignment {
			continue
		}
		along := float32(cos * g.rules[i].value)
		acrossSq := float32(g.rules[i].value*g.rules[i].value) - float32(along*along)
		rate = vec.Min(rate, float32((vec.Sqrt(vec.Max(float32(radius*radius)-acrossSq, 0))-along)*s.invH))
	}
	return rate
}

// alignment returns the cosine of the angle between the axes of a drive and a rigid limit. It is 0 for other
// rules, and if the two are too far apart to count as one axis.
func (g *generalJoint) alignment(drive, limit int) float32 {
	rules := g.joint.Settings.Rules
	if !rules[drive].Drive || !rules[limit].isRigidLimit() || rules[drive].Axes&rules[limit].Axes == 0 {
		return 0
	}
	cos := g.cosine(drive, limit)
	return pick(vec.Abs(cos) > minAlignment, cos, 0)
}

// stallDrive cuts a drive's new impulse to what takes the joint just to its limits. So a drive and a limit on
// one axis act as one row, and the limit never has to push back against the drive.
func (g *generalJoint) stallDrive(s *step, index int, impulse float32, soft softness, a, b *velocity) float32 {
	drive := &g.rules[index]
	side := pick(impulse < 0, -1, 1)
	if most := g.rateToCone(s, index, side); most < huge {
		freeRate := drive.rate(a, b) - float32(drive.invMass*drive.impulse)
		reach := float32(vec.Max(most-float32(side*freeRate), 0) * reciprocal(drive.invMass))
		impulse = vec.Clamp(impulse, -reach, reach)
	}
	for i := range g.rules {
		if g.alignment(index, i) == 0 {
			continue
		}
		limit, rule := &g.rules[i], &g.joint.Settings.Rules[i]
		if !limit.coupled {
			g.couple(limit)
		}
		var unitA, unitB velocity
		g.applyImpulse(&unitA, &unitB, &drive.net)
		response := limit.rate(&unitA, &unitB)
		freeRate := limit.rate(a, b) - float32(limit.invMass*limit.impulse) - float32(response*drive.impulse)
		room := s.closingRate(soft, rule.Max-limit.value) - freeRate
		if response*impulse < 0 {
			room = s.closingRate(soft, limit.value-rule.Min) + freeRate
		}
		if vec.Abs(response) > tiny {
			most := float32(vec.Max(room, 0) / vec.Abs(response))
			impulse = vec.Clamp(impulse, -most, most)
		}
	}
	return impulse
}

// closingRate returns how fast a joint may near one end of a rigid limit, given the room left before it.
func (s *step) closingRate(soft softness, room float32) float32 {
	return float32(room * pick(room > 0, s.invH, soft.biasRate))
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
func (g *generalJoint) springImpulse(s *step, index int, stretch, rate float32) float32 {
	r, rule := &g.rules[index], &g.joint.Settings.Rules[index]
	scale := g.springScale(s, index)
	gain := float32(scale * (float32(s.h*rule.Stiffness) + rule.Damping))
	freeRate := rate - float32(r.invMass*r.impulse)
	pull := float32(float32(scale*rule.Stiffness)*stretch) + float32(gain*freeRate)
	return float32(-pull / (1 + float32(gain*r.invMass)))
}

// springScale returns a spring's impulse per unit of what its formula gives.
func (g *generalJoint) springScale(s *step, index int) float32 {
	if !g.joint.Settings.Rules[index].PerMass {
		return s.h
	}
	r := &g.rules[index]
	if !r.coupled {
		g.couple(r)
	}
	return float32(s.h * reciprocal(r.invMass))
}
