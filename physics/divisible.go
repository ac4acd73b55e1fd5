package physics

import (
	"cmp"
	"slices"
)

// divisible is what selective rollback needs of a feature: that its state can
// be divided among the things that it concerns.
type divisible interface {
	// addToTrace comes at the end of a step. It adds the ties, and the movers that are not rigid.
	addToTrace(t *trace)
	// compare has the things join whose part of the state is not as in old.
	compare(old *features, s *selection)
	// extract is like copyFrom, but of what a step may change in place it keeps only the members' part.
	extract(from *features, s *selection)
	// graft replaces the members' part with that in fresh.
	graft(fresh *features, s *selection)
}

func (j *joint) key() uint64             { return uint64(j.id) }
func (j *joint) checksum() uint64        { return j.hash }
func (r *restingJoint) key() uint64      { return uint64(r.id) }
func (r *restingJoint) checksum() uint64 { return r.hash }

func (js *jointSet) addToTrace(t *trace) {
	for i := range js.active {
		t.tie(js.active[i].A, js.active[i].B)
	}
	for i := range js.broken {
		t.tie(js.broken[i].A, js.broken[i].B)
	}
}

func (js *jointSet) compare(from *features, s *selection) {
	old := &from.joints
	s.whole = s.whole || old.numbered != js.numbered
	eachDifferentRecord(old.byID, js.byID, func(j *joint) { s.joinEnds(j.A, j.B) })
	eachDifferentRecord(old.resting, js.resting, func(r *restingJoint) { s.joinEnds(r.A, r.B) })
	eachDifferent(old.active, js.active, func(a *activeJoint) uint64 { return a.key() },
		func(a, b *activeJoint) bool {
			return a.stepped == b.stepped && sameBits(&a.jointMemory, &b.jointMemory)
		},
		func(a *activeJoint) { s.joinEnds(a.A, a.B) })
}

func (js *jointSet) extract(from *features, s *selection) {
	js.jointIndex, js.active = from.joints.jointIndex, js.active[:0]
	for i := range from.joints.active {
		if a := &from.joints.active[i]; s.takes(a.A, a.B) {
			js.active = append(js.active, *a)
		}
	}
}

func (js *jointSet) graft(from *features, s *selection) {
	fresh, old := &from.joints, js.byID
	old.EachMissing(fresh.byID, func(j *joint) {
		if s.takes(j.A, j.B) {
			js.unlist(j)
		}
	})
	fresh.byID.EachMissing(old, func(j *joint) {
		if s.takes(j.A, j.B) {
			js.list(j)
		}
	})
	graftRecords(&js.resting, &js.restingSum, fresh.resting, func(r *restingJoint) bool { return s.takes(r.A, r.B) })
	js.active = graftSorted(js.active, fresh.active,
		func(a activeJoint) bool { return s.takes(a.A, a.B) }, func(a, b activeJoint) int { return cmp.Compare(a.id, b.id) })
}

// addToTrace adds the margin within which an avatar looks for liquids.
func (as *avatarSet) addToTrace(t *trace) {
	for _, id := range as.ids {
		i, _ := t.search(id)
		t.movers[i].box.Grow(supportReach)
	}
}

func (as *avatarSet) compare(old *features, s *selection)  { as.compareWith(&old.avatars.roster, s) }
func (as *avatarSet) extract(from *features, s *selection) { as.extractFrom(&from.avatars.roster, s) }
func (as *avatarSet) graft(fresh *features, s *selection)  { as.graftFrom(&fresh.avatars.roster, s) }

func (*vehicleSet) addToTrace(*trace)                       {}
func (vs *vehicleSet) compare(old *features, s *selection)  { vs.compareWith(&old.vehicles.roster, s) }
func (vs *vehicleSet) extract(from *features, s *selection) { vs.extractFrom(&from.vehicles.roster, s) }
func (vs *vehicleSet) graft(fresh *features, s *selection)  { vs.graftFrom(&fresh.vehicles.roster, s) }

func (r *roster[T, P]) compareWith(old *roster[T, P], s *selection) {
	for i, id := range r.ids {
		if before := old.find(id); before == nil || !sameBits(before, &r.records[i]) {
			s.join(id)
		}
	}
	for _, id := range old.ids {
		if r.find(id) == nil {
			s.join(id)
		}
	}
}

func (r *roster[T, P]) extractFrom(from *roster[T, P], s *selection) {
	r.ids, r.records = r.ids[:0], r.records[:0]
	for i, id := range from.ids {
		if s.has(id) {
			r.ids, r.records = append(r.ids, id), append(r.records, from.records[i])
		}
	}
}

func (r *roster[T, P]) graftFrom(fresh *roster[T, P], s *selection) {
	for _, id := range slices.Backward(r.ids) {
		if s.has(id) && fresh.find(id) == nil {
			r.strike(id)
		}
	}
	for i, id := range fresh.ids {
		*r.enter(id) = fresh.records[i]
	}
}

func (b *softBody) key() uint64      { return uint64(b.id) }
func (b *softBody) checksum() uint64 { return b.hash }

func (b *softBody) same(other *softBody) bool {
	return b.defHash == other.defHash && b.stillTicks == other.stillTicks && b.stepped == other.stepped &&
		b.follows == other.follows && sameMemory(b.points, other.points)
}

// assign makes b a copy that owns its points.
func (b *softBody) assign(from *softBody) {
	room := append(b.points[:0], from.points...) //nolint:gocritic // it goes back below
	*b = *from
	b.points = room
}

func (ss *softSet) addToTrace(t *trace) {
	for i := range ss.companies {
		c := &ss.companies[i]
		t.movers = append(t.movers, c.mover)
		for _, id := range c.held {
			t.tie(c.id, id)
		}
	}
}

func (ss *softSet) compare(from *features, s *selection) {
	old := &from.softs
	s.whole = s.whole || old.numbered != ss.numbered
	join := func(b *softBody) {
		s.join(softThing(b.id))
		for _, pin := range b.pins {
			s.joinEnds(softThing(b.id), pin.body)
		}
	}
	eachDifferent(old.awake, ss.awake, (*softBody).key, (*softBody).same, join)
	eachDifferentRecord(old.resting, ss.resting, func(b *softBody) {
		join(b)
		s.probe(softThing(b.id), b.box)
	})
	eachDifferent(old.loads, ss.loads, func(l *softLoad) uint64 { return uint64(l.body) }, sameBits, func(l *softLoad) { s.join(l.body) })
}

func (ss *softSet) extract(from *features, s *selection) {
	whole := &from.softs
	ss.softIndex, ss.awake, ss.loads = whole.softIndex, ss.awake[:0], ss.loads[:0]
	for i := range whole.awake {
		if b := &whole.awake[i]; s.has(softThing(b.id)) {
			grow(&ss.awake).assign(b)
		}
	}
	for _, l := range whole.loads {
		if s.has(l.body) {
			ss.loads = append(ss.loads, l)
		}
	}
}

func (ss *softSet) graft(from *features, s *selection) {
	fresh := &from.softs
	ss.listed, ss.count, ss.points = fresh.listed, fresh.count, fresh.points // a step changes none
	graftRecords(&ss.resting, &ss.restingSum, fresh.resting, func(b *softBody) bool { return s.has(softThing(b.id)) })
	ss.awake = slices.DeleteFunc(ss.awake, func(b softBody) bool {
		_, stays := fresh.search(b.id)
		return !stays && s.has(softThing(b.id))
	})
	for i := range fresh.awake {
		at, found := ss.search(fresh.awake[i].id)
		if !found {
			ss.awake = slices.Insert(ss.awake, at, softBody{})
		}
		ss.awake[at].assign(&fresh.awake[i])
	}
	ss.loads = graftSorted(ss.loads, fresh.loads,
		func(l softLoad) bool { return s.has(l.body) }, func(l, m softLoad) int { return cmp.Compare(l.body, m.body) })
}
