package solver

// Planning sorts the bodies and constraints into batches.

func (v *Solver) planBodies() {
	s := &v.step
	for i := range s.bodies {
		at := link{a: int32(s.traits[i]), item: int32(i)}
		if s.bodies[i].tumbles() {
			v.tumblers.add(at, 0)
		} else {
			v.steady.add(at, 0)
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
		at := s.link(c.A, c.B, int32(i))
		colour := v.contactColours.choose(s, &at)
		switch c.Count {
		case 1:
			v.contacts1.add(at, colour)
		case 2:
			v.contacts2.add(at, colour)
		default:
			v.contacts4.add(at, colour)
		}
		if c.RollingResistance > 0 {
			v.rollers.add(at, colour)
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
		at := s.link(j.A, j.B, int32(i))
		for _, out := range [2]int32{at.outA, at.outB} {
			if out != s.sinkSlot() {
				s.traits[out] |= joinedBit
			}
		}
		if j.Rig.IsPin() {
			v.pins.add(at, v.jointColours.choose(s, &at))
		} else {
			v.others = append(v.others, int32(i))
			rules += len(j.Rig.Rules)
		}
	}
	v.pins.pack()
	v.linkages, v.rules = resize(v.linkages, len(v.others)), resize(v.rules, rules)
}
