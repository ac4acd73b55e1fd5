package physics

import (
	"cmp"
	"slices"
)

// The soft bodies' part in selective rollback; see [partitioned].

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
	mark := func(b *softBody) {
		s.mark(softEntity(b.id))
		for _, pin := range b.pins {
			s.markEdge(softEntity(b.id), pin.body)
		}
	}
	eachDifferent(old.awake, ss.awake, (*softBody).key, (*softBody).same, mark)
	eachDifferentRecord(old.resting, ss.resting, func(b *softBody) {
		mark(b)
		s.queueQuery(softEntity(b.id), b.box)
	})
	eachDifferent(old.reactions, ss.reactions, func(l *softReaction) uint64 { return uint64(l.body) }, sameBits, func(l *softReaction) { s.mark(l.body) })
}

func (ss *softSet) extract(from *features, s *dirtySet) {
	whole := &from.softs
	ss.softIndex = whole.softIndex
	ss.awake = ss.awake[:0]
	ss.reactions = ss.reactions[:0]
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
