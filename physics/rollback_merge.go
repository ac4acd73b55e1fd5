package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/splice"
)

// merger replaces the dirty entities' part of a recorded step's result with the scratch world's, in
// place. Its methods take the dirty set's members sorted by id.
type merger struct {
	cuts, manifoldCuts, pointCuts []splice.Cut
	pairIndices                   []int
}

// mergeState merges the bodies, contacts, resting islands and features.
func (m *merger) mergeState(s *dirtySet, members []entityID, into, fresh *state) {
	m.cutByID(members, func(id entityID) (int, bool) { return searchBodies(into.awake, id) },
		func(n int, id entityID) bool { return n < len(fresh.awake) && fresh.awake[n].id == id })
	into.awake = splice.Apply(into.awake, m.cuts, fresh.awake)
	m.mergeContacts(s, members, &into.contacts, &fresh.contacts)
	replaceRecords(&into.resting, &into.restingHash, fresh.resting, func(i *island) bool { return s.has(i.bodies[0].id) })
	for _, f := range into.features.all() {
		f.merge(&fresh.features, s)
	}
}

// mergeTrace must come after mergeState, since the dirty set tells clean entities by the recorded trace.
func (m *merger) mergeTrace(s *dirtySet, members []entityID, into, fresh *stepTrace) {
	into.edges = append(slices.DeleteFunc(into.edges, func(t pairKey) bool { return s.hasEdge(t.a, t.b) }), fresh.edges...)
	into.contactEvents = replaceSorted(into.contactEvents, fresh.contactEvents,
		func(e ContactEvent) bool { return s.hasEdge(e.A, e.B) },
		compareContactEvents)
	into.sensorEvents = replaceSorted(into.sensorEvents, fresh.sensorEvents,
		func(e SensorEvent) bool { return s.hasEdge(e.Sensor, e.Body) },
		compareSensorEvents)
	into.broken = replaceSorted(into.broken, fresh.broken,
		func(j Joint) bool { return s.hasEdge(j.A, j.B) }, func(j, k Joint) int { return cmp.Compare(j.ID, k.ID) })
	m.cutByID(members, into.search, func(n int, id entityID) bool { return n < len(fresh.entities) && fresh.entities[n].id == id })
	into.entities = splice.Apply(into.entities, m.cuts, fresh.entities)
	for _, c := range m.cuts {
		switch block := c.At / entitiesPerBlock; {
		case block >= len(into.blocks):
		case c.Insert != c.Remove: // the later entities have shifted
			into.blocks = into.blocks[:block]
		case c.Insert == 1:
			into.blocks[block] = unionBox(into.blocks[block], &into.entities[c.At].box)
		}
	}
}

// cutByID sets m.cuts to replace the members' items in a slice sorted by id. search finds an old item,
// and isFresh reports whether the nth fresh item has an id.
func (m *merger) cutByID(members []entityID, search func(entityID) (int, bool), isFresh func(n int, id entityID) bool) {
	m.cuts = m.cuts[:0]
	used := 0
	for _, id := range members {
		at, found := search(id)
		c := splice.Cut{At: at}
		if found {
			c.Remove = 1
		}
		if isFresh(used, id) {
			c.Insert, used = 1, used+1
		}
		m.cuts = append(m.cuts, c)
	}
}

// dirtyPairs returns the indices of the pairs that are simulated again. The slice is valid until the next call.
func (m *merger) dirtyPairs(s *dirtySet, members []entityID, pairs []pair) []int {
	const pairsPerSearch = 16 // reading this many costs about as much
	m.pairIndices = m.pairIndices[:0]
	for i := 0; i < len(pairs); {
		p := &pairs[i]
		if far := i + pairsPerSearch*len(members); far < len(pairs) && pairs[far].a == p.a && !s.has(p.a) {
			i = m.searchRun(s, members, pairs, i)
			continue
		}
		if (s.mayHave(p.a) || s.mayHave(p.b)) && s.hasEdge(p.a, p.b) {
			m.pairIndices = append(m.pairIndices, i)
		}
		i++
	}
	return m.pairIndices
}

// searchRun finds the members by binary search in a long run of pairs that start with one other body,
// such as the ground. It returns where the run ends.
func (m *merger) searchRun(s *dirtySet, members []entityID, pairs []pair, at int) int {
	a := pairs[at].a
	for _, id := range members {
		n, found := slices.BinarySearchFunc(pairs[at:], pairKey{a, id}, pair.compare)
		at += n
		if found && s.hasEdge(a, id) {
			m.pairIndices = append(m.pairIndices, at)
		}
	}
	n, _ := slices.BinarySearchFunc(pairs[at:], pairKey{a + 1, 0}, pair.compare)
	return at + n
}

// mergeContacts walks the dirty pairs of into and all pairs of fresh in order, and makes a cut for each.
func (m *merger) mergeContacts(s *dirtySet, members []entityID, into, fresh *contactSet) {
	m.cuts, m.manifoldCuts, m.pointCuts = m.cuts[:0], m.manifoldCuts[:0], m.pointCuts[:0]
	dirty := m.dirtyPairs(s, members, into.pairs)
	old := *into
	incoming := *fresh
	for len(dirty) > 0 || len(incoming.pairs) > 0 {
		order := 1 // of the next pair to remove against the next to insert
		if len(incoming.pairs) == 0 {
			order = -1
		} else if len(dirty) > 0 {
			order = into.pairs[dirty[0]].compare(incoming.pairs[0].pairKey)
		}
		var removed, inserted contactSet
		if order <= 0 {
			old.skip(dirty[0] - (len(into.pairs) - len(old.pairs)))
		} else {
			n, _ := slices.BinarySearchFunc(old.pairs, incoming.pairs[0].pairKey, pair.compare)
			old.skip(n)
		}
		pairAt := len(into.pairs) - len(old.pairs)
		manifoldAt := len(into.manifolds) - len(old.manifolds)
		pointAt := len(into.points) - len(old.points)
		if order <= 0 {
			old.take(1, &removed)
			dirty = dirty[1:]
		}
		if order >= 0 {
			incoming.take(1, &inserted)
		}
		m.cuts = append(m.cuts, splice.Cut{At: pairAt, Remove: len(removed.pairs), Insert: len(inserted.pairs)})
		m.manifoldCuts = append(m.manifoldCuts, splice.Cut{At: manifoldAt, Remove: len(removed.manifolds), Insert: len(inserted.manifolds)})
		m.pointCuts = append(m.pointCuts, splice.Cut{At: pointAt, Remove: len(removed.points), Insert: len(inserted.points)})
	}
	into.pairs = splice.Apply(into.pairs, m.cuts, fresh.pairs)
	into.manifolds = splice.Apply(into.manifolds, m.manifoldCuts, fresh.manifolds)
	into.points = splice.Apply(into.points, m.pointCuts, fresh.points)
}

// replaceSorted removes the dirty items of a sorted slice, and merges in fresh ones, which are sorted too.
func replaceSorted[T any](old, fresh []T, isDirty func(T) bool, compare func(a, b T) int) []T {
	old = slices.DeleteFunc(old, isDirty)
	kept := len(old)
	old = append(old, fresh...)
	for k, item := range slices.Backward(fresh) {
		at, _ := slices.BinarySearchFunc(old[:kept], item, compare)
		copy(old[at+k+1:], old[at:kept])
		old[at+k], kept = item, at
	}
	return old
}

// replaceRecords replaces a map's dirty records with those of a fresh map, and updates the sum of their hashes.
func replaceRecords[T any, P hashedRecord[T]](into *idmap.Map[T], sum *uint64, fresh idmap.Map[T], isDirty func(*T) bool) {
	old := *into
	old.EachMissing(fresh, func(r *T) {
		if isDirty(r) {
			*into = into.With(P(r).key(), nil)
			*sum -= P(r).checksum()
		}
	})
	fresh.EachMissing(old, func(r *T) {
		if isDirty(r) {
			*into = into.With(P(r).key(), r)
			*sum += P(r).checksum()
		}
	})
}
