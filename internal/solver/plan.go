package solver

// Planning sorts the bodies and constraints into batches.

func (v *Solver) planBodies() {
	s := &v.step
	for i := range s.bodies {
		freedom := side{in: int32(s.traits[i])}
		if s.bodies[i].tumbles() {
			v.tumblers.add(freedom, side{}, i, 0)
		} else {
			v.steady.add(freedom, side{}, i, 0)
		}
	}
	v.steady.pack()
	v.tumblers.pack()
}

func (v *Solver) planContacts() {
	s := &v.step
	v.contactColours.reset(s)
	v.bouncy = v.bouncy[:0]
	for i := range s.contacts {
		c := &s.contacts[i]
		a, b := s.side(c.A), s.side(c.B)
		colour := v.contactColours.choose(a, b)
		switch c.Count {
		case 1:
			v.contacts1.add(a, b, i, colour)
		case 2:
			v.contacts2.add(a, b, i, colour)
		default:
			v.contacts4.add(a, b, i, colour)
		}
		if c.RollingResistance > 0 {
			v.rollers.add(a, b, i, colour)
		}
		if c.Restitution > 0 {
			v.bouncy = append(v.bouncy, int32(i))
		}
	}
	v.contacts1.pack()
	v.contacts2.pack()
	v.contacts4.pack()
	v.rollers.pack()
}

func (v *Solver) planJoints() {
	s := &v.step
	v.jointColours.reset(s)
	v.others = v.others[:0]
	rules := 0
	for i := range s.joints {
		j := &s.joints[i]
		a, b := s.side(j.A), s.side(j.B)
		for _, out := range [2]int32{a.out, b.out} {
			if out != s.sinkSlot() {
				s.traits[out] |= joinedBit
			}
		}
		if j.Rig.IsPin() {
			v.pins.add(a, b, i, v.jointColours.choose(a, b))
		} else {
			v.others = append(v.others, int32(i))
			rules += len(j.Rig.Rules)
		}
	}
	v.pins.pack()
	v.linkages, v.rules = resize(v.linkages, len(v.others)), resize(v.rules, rules)
}
