package solver

import "github.com/entrain/entrain/vec"

// choose decides which articulations are solved directly and which joints have friction, and reports whether
// that has changed.
func (as *articulations) choose(p *Problem) (changed bool) {
	for i := range as.all {
		a := &as.all[i]
		before := *a
		as.measure(p, a)
		changed = as.measureFriction(p, a) || changed
		a.direct = as.needsDirect(p, a)
		changed = changed || a.direct != before.direct || a.direct && a.length != before.length
	}
	return changed
}

// measure sets what follows from an articulation's masses, and from the arms and settings of its joints.
func (as *articulations) measure(p *Problem, a *articulation) {
	a.length = 0
	a.motorSpeed = 0
	a.mass = 0
	a.heaviest = 0
	for _, l := range as.links[a.firstLink:a.endLink] {
		mass := massOf(&p.Bodies[l.slot])
		a.mass += mass
		a.heaviest = max(a.heaviest, mass)
	}
	for _, index := range as.joints[a.firstJoint:a.endJoint] {
		j := &p.Joints[index]
		a.length += p.armSpan(index)
		for i := range j.Settings.Rules {
			rule := &j.Settings.Rules[i]
			a.motorSpeed = max(a.motorSpeed, float32(vec.Abs(rule.Velocity)*pick(rule.isLinear(), 1, p.armSpan(index))))
		}
	}
}

func (as *articulations) needsDirect(p *Problem, a *articulation) bool {
	if a.endJoint-a.firstJoint > 1 && a.endLink-a.firstLink > 1 {
		// Welds and loops put loads on levers, whatever the masses.
		return a.welds > 0 || a.closed || as.wouldSag(p, a)
	}
	if a.welds > 0 && a.endLink-a.firstLink == 2 {
		// The lighter of the two may bear the other on the ground.
		first, second := &p.Bodies[as.links[a.firstLink].slot], &p.Bodies[as.links[a.firstLink+1].slot]
		if float32(a.mass*vec.Max(first.InverseMass, second.InverseMass)) > minTiltingRatio {
			return true
		}
	}
	// One joint converges at once, but its sag is too much for a very short arm. A wheel has no arm.
	last := &as.links[a.endLink-1]
	return p.span(last.joint) > p.Bodies[last.slot].InnerRadius && as.wouldSag(p, a)
}

// massOf is finite even for a body that nothing can move.
func massOf(b *Body) float32 { return float32(1 / vec.Max(b.InverseMass, 1e-15)) }

// wouldSag reports whether iterated joints would stretch too far for their length. Each is a spring tuned
// to the lighter of its bodies, so it gives in proportion to the mass that it carries over the mass of that.
func (as *articulations) wouldSag(p *Problem, a *articulation) bool {
	lightest := float32(huge)
	for i := a.firstLink; i < a.endLink; i++ {
		l := &as.links[i]
		l.carried = massOf(&p.Bodies[l.slot])
		lightest = min(lightest, l.carried)
	}
	for i := a.endLink - 1; i >= a.firstLink; i-- {
		if l := &as.links[i]; l.parent != none {
			as.links[l.parent].carried += l.carried
		}
	}
	var ratios, length float32
	for i := a.firstLink; i < a.endLink; i++ {
		l := &as.links[i]
		if l.joint == none {
			continue
		}
		j := &p.Joints[l.joint]
		carried, invMass := l.carried, p.Bodies[l.slot].InverseMass
		if l.parent != none {
			invMass = vec.Max(invMass, p.Bodies[as.links[l.parent].slot].InverseMass)
		}
		if !a.anchored {
			// The lighter side hangs from the heavier. Rounding can lose the lighter beside an immovable body.
			carried = vec.Min(carried, vec.Max(as.links[a.firstLink].carried-carried, float32(carried*1e-6)))
		} else if !j.Settings.IsPointConstraint() {
			// A joint that resists turning bears its load on a lever, and its give is levered too.
			carried = float32(carried * float32(l.height) * float32(l.height))
		}
		ratios += float32(carried * invMass)
		length += vec.Min(p.span(l.joint), longestCountedSpan)
	}
	rate := vec.Min(float32(1/(p.TimeStep*tunedStepRate)), 1)
	bound := pick(a.anchored && a.heaviest > unevenMassRatio*lightest, maxUnevenRatiosPerMetre, maxRatiosPerMetre)
	return ratios > bound*length*rate*rate
}

// span returns about how far apart a joint holds the centres of its bodies.
func (p *Problem) span(joint int32) float32 {
	if tether := p.Joints[joint].Settings.tether(); tether != nil {
		return p.armSpan(joint) + tether.Max
	}
	return p.armSpan(joint)
}

// armSpan returns the sum of a joint's two arms. A Static body counts as having the other's.
func (p *Problem) armSpan(joint int32) float32 {
	j, arms := &p.Joints[joint], p.JointArms[joint]
	switch {
	case j.A == Static:
		return arms[1] + arms[1]
	case j.B == Static:
		return arms[0] + arms[0]
	}
	return arms[0] + arms[1]
}
