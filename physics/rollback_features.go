package physics

import (
	"cmp"
	"slices"
)

// partitioned is what selective rollback needs of a feature: that its state can
// be divided among the things that it concerns.
type partitioned interface {
	// addToTrace comes at the end of a step. It adds the ties, and the movers that are not rigid.
	addToTrace(t *stepTrace)
	// markDifferences has the things join whose part of the state is not as in old.
	markDifferences(old *features, s *dirtySet)
	// extract is like copyFrom, but of what a step may change in place it keeps only the members' part.
	extract(from *features, s *dirtySet)
	// merge replaces the members' part with that in fresh.
	merge(fresh *features, s *dirtySet)
}

func (j *joint) key() uint64             { return uint64(j.id) }
func (j *joint) checksum() uint64        { return j.hash }
func (r *restingJoint) key() uint64      { return uint64(r.id) }
func (r *restingJoint) checksum() uint64 { return r.hash }

func (js *jointSet) addToTrace(t *stepTrace) {
	for i := range js.active {
		t.addEdge(js.active[i].A, js.active[i].B)
	}
	for i := range js.broken {
		t.addEdge(js.broken[i].A, js.broken[i].B)
	}
}

func (js *jointSet) markDifferences(from *features, s *dirtySet) {
	old := &from.joints
	s.all = s.all || old.initialIDs != js.initialIDs
	eachDifferentRecord(old.byID, js.byID, func(j *joint) { s.markEdge(j.A, j.B) })
	eachDifferentRecord(old.resting, js.resting, func(r *restingJoint) { s.markEdge(r.A, r.B) })
	eachDifferent(old.active, js.active, func(a *activeJoint) uint64 { return a.key() },
		func(a, b *activeJoint) bool {
			return a.stepped == b.stepped && sameBits(&a.jointState, &b.jointState)
		},
		func(a *activeJoint) { s.markEdge(a.A, a.B) })
}

func (js *jointSet) extract(from *features, s *dirtySet) {
	js.jointIndex, js.active = from.joints.jointIndex, js.active[:0]
	for i := range from.joints.active {
		if a := &from.joints.active[i]; s.hasEdge(a.A, a.B) {
			js.active = append(js.active, *a)
		}
	}
}

func (js *jointSet) merge(from *features, s *dirtySet) {
	fresh, old := &from.joints, js.byID
	old.EachMissing(fresh.byID, func(j *joint) {
		if s.hasEdge(j.A, j.B) {
			js.removeFromIndex(j)
		}
	})
	fresh.byID.EachMissing(old, func(j *joint) {
		if s.hasEdge(j.A, j.B) {
			js.addToIndex(j)
		}
	})
	replaceRecords(&js.resting, &js.restingSum, fresh.resting, func(r *restingJoint) bool { return s.hasEdge(r.A, r.B) })
	js.active = replaceSorted(js.active, fresh.active,
		func(a activeJoint) bool { return s.hasEdge(a.A, a.B) }, func(a, b activeJoint) int { return cmp.Compare(a.id, b.id) })
}

// addToTrace adds the margin within which an avatar looks for liquids.
func (as *avatarSet) addToTrace(t *stepTrace) {
	for _, id := range as.ids {
		i, _ := t.search(id)
		t.entities[i].box.Grow(supportReach)
	}
}

func (as *avatarSet) markDifferences(old *features, s *dirtySet) {
	as.markDifferencesFrom(&old.avatars.bodyTable, s)
}
func (as *avatarSet) extract(from *features, s *dirtySet) { as.extractFrom(&from.avatars.bodyTable, s) }
func (as *avatarSet) merge(fresh *features, s *dirtySet)  { as.mergeFrom(&fresh.avatars.bodyTable, s) }

func (*vehicleSet) addToTrace(*stepTrace) {}
func (vs *vehicleSet) markDifferences(old *features, s *dirtySet) {
	vs.markDifferencesFrom(&old.vehicles.bodyTable, s)
}
func (vs *vehicleSet) extract(from *features, s *dirtySet) {
	vs.extractFrom(&from.vehicles.bodyTable, s)
}
func (vs *vehicleSet) merge(fresh *features, s *dirtySet) { vs.mergeFrom(&fresh.vehicles.bodyTable, s) }

func (r *bodyTable[T, P]) markDifferencesFrom(old *bodyTable[T, P], s *dirtySet) {
	for i, id := range r.ids {
		if before := old.find(id); before == nil || !sameBits(before, &r.records[i]) {
			s.mark(id)
		}
	}
	for _, id := range old.ids {
		if r.find(id) == nil {
			s.mark(id)
		}
	}
}

func (r *bodyTable[T, P]) extractFrom(from *bodyTable[T, P], s *dirtySet) {
	r.ids, r.records = r.ids[:0], r.records[:0]
	for i, id := range from.ids {
		if s.has(id) {
			r.ids, r.records = append(r.ids, id), append(r.records, from.records[i])
		}
	}
}

func (r *bodyTable[T, P]) mergeFrom(fresh *bodyTable[T, P], s *dirtySet) {
	for _, id := range slices.Backward(r.ids) {
		if s.has(id) && fresh.find(id) == nil {
			r.remove(id)
		}
	}
	for i, id := range fresh.ids {
		*r.findOrAdd(id) = fresh.records[i]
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

func (ss *softSet) addToTrace(t *stepTrace) {
	for i := range ss.neighbourhoods {
		c := &ss.neighbourhoods[i]
		t.entities = append(t.entities, c.entityBox)
		for _, id := range c.pinned {
			t.addEdge(c.id, id)
		}
	}
}

func (ss *softSet) markDifferences(from *features, s *dirtySet) {
	old := &from.softs
	s.all = s.all || old.initialIDs != ss.initialIDs
	join := func(b *softBody) {
		s.mark(softEntity(b.id))
		for _, pin := range b.pins {
			s.markEdge(softEntity(b.id), pin.body)
		}
	}
	eachDifferent(old.awake, ss.awake, (*softBody).key, (*softBody).same, join)
	eachDifferentRecord(old.resting, ss.resting, func(b *softBody) {
		join(b)
		s.queueQuery(softEntity(b.id), b.box)
	})
	eachDifferent(old.reactions, ss.reactions, func(l *softReaction) uint64 { return uint64(l.body) }, sameBits, func(l *softReaction) { s.mark(l.body) })
}

func (ss *softSet) extract(from *features, s *dirtySet) {
	whole := &from.softs
	ss.softIndex, ss.awake, ss.reactions = whole.softIndex, ss.awake[:0], ss.reactions[:0]
	for i := range whole.awake {
		if b := &whole.awake[i]; s.has(softEntity(b.id)) {
			pushBack(&ss.awake).assign(b)
		}
	}
	for _, l := range whole.reactions {
		if s.has(l.body) {
			ss.reactions = append(ss.reactions, l)
		}
	}
}

func (ss *softSet) merge(from *features, s *dirtySet) {
	fresh := &from.softs
	ss.ids, ss.count, ss.points = fresh.ids, fresh.count, fresh.points // a step changes none
	replaceRecords(&ss.resting, &ss.restingSum, fresh.resting, func(b *softBody) bool { return s.has(softEntity(b.id)) })
	ss.awake = slices.DeleteFunc(ss.awake, func(b softBody) bool {
		_, stays := fresh.search(b.id)
		return !stays && s.has(softEntity(b.id))
	})
	for i := range fresh.awake {
		at, found := ss.search(fresh.awake[i].id)
		if !found {
			ss.awake = slices.Insert(ss.awake, at, softBody{})
		}
		ss.awake[at].assign(&fresh.awake[i])
	}
	ss.reactions = replaceSorted(ss.reactions, fresh.reactions,
		func(l softReaction) bool { return s.has(l.body) }, func(l, m softReaction) int { return cmp.Compare(l.body, m.body) })
}
