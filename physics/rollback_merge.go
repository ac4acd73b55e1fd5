package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/splice"
)

// merger replaces a selection's part of an old step's outcome with a fresh one, in place.
type merger struct {
	cuts, manifoldCuts, pointCuts []splice.Cut
	pairIndices                   []int
}

// mergeState takes the members sorted.
func (g *merger) mergeState(s *dirtySet, members []entityID, into, fresh *state) {
	g.cutByID(members, func(id entityID) (int, bool) { return searchBodies(into.awake, id) },
		func(n int, id entityID) bool { return n < len(fresh.awake) && fresh.awake[n].id == id })
	into.awake = splice.Apply(into.awake, g.cuts, fresh.awake)
	g.mergeContacts(s, members, &into.contacts, &fresh.contacts)
	replaceRecords(&into.resting, &into.restingHash, fresh.resting, func(i *island) bool { return s.has(i.bodies[0].id) })
	for _, f := range into.features.all() {
		f.merge(&fresh.features, s)
	}
}

// mergeTrace comes last, since the selection knows outsiders by the old trace.
func (g *merger) mergeTrace(s *dirtySet, members []entityID, into, fresh *stepTrace) {
	into.edges = append(slices.DeleteFunc(into.edges, func(t pairKey) bool { return s.hasEdge(t.a, t.b) }), fresh.edges...)
	into.contactEvents = replaceSorted(into.contactEvents, fresh.contactEvents,
		func(e ContactEvent) bool { return s.hasEdge(e.A, e.B) },
		func(e, f ContactEvent) int { return pairKey{e.A, e.B}.compare(pairKey{f.A, f.B}) })
	into.sensorEvents = replaceSorted(into.sensorEvents, fresh.sensorEvents,
		func(e SensorEvent) bool { return s.hasEdge(e.Sensor, e.Body) },
		func(e, f SensorEvent) int { return pairKey{e.Sensor, e.Body}.compare(pairKey{f.Sensor, f.Body}) })
	into.broken = replaceSorted(into.broken, fresh.broken,
		func(j Joint) bool { return s.hasEdge(j.A, j.B) }, func(j, k Joint) int { return cmp.Compare(j.ID, k.ID) })
	g.cutByID(members, into.search, func(n int, id entityID) bool { return n < len(fresh.entities) && fresh.entities[n].id == id })
	into.entities = splice.Apply(into.entities, g.cuts, fresh.entities)
	for _, c := range g.cuts {
		switch block := c.At / entitiesPerBlock; {
		case block >= len(into.blocks):
		case c.Insert != c.Remove: // the later movers have shifted
			into.blocks = into.blocks[:block]
		case c.Insert == 1:
			into.blocks[block] = unionBox(into.blocks[block], &into.entities[c.At].box)
		}
	}
}

// cutByID makes g.cuts swap the members' items. isFresh reports whether the nth fresh item is a member's.
func (g *merger) cutByID(members []entityID, search func(entityID) (int, bool), isFresh func(n int, id entityID) bool) {
	g.cuts = g.cuts[:0]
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
		g.cuts = append(g.cuts, c)
	}
}

// dirtyPairs lists the places of the pairs that a selection takes, until the next call. The members come sorted.
func (g *merger) dirtyPairs(s *dirtySet, members []entityID, pairs []pair) []int {
	const pairsPerSearch = 16 // reading this many costs about as much
	g.pairIndices = g.pairIndices[:0]
	for i := 0; i < len(pairs); {
		p := &pairs[i]
		if far := i + pairsPerSearch*len(members); far < len(pairs) && pairs[far].a == p.a && !s.has(p.a) {
			i = g.searchRun(s, members, pairs, i)
			continue
		}
		if (s.mayHave(p.a) || s.mayHave(p.b)) && s.hasEdge(p.a, p.b) {
			g.pairIndices = append(g.pairIndices, i)
		}
		i++
	}
	return g.pairIndices
}

// searchRun looks the members up among the many pairs that start with one other body, such as the ground, and returns where those end.
func (g *merger) searchRun(s *dirtySet, members []entityID, pairs []pair, at int) int {
	a := pairs[at].a
	for _, id := range members {
		n, found := slices.BinarySearchFunc(pairs[at:], pairKey{a, id}, pair.compare)
		at += n
		if found && s.hasEdge(a, id) {
			g.pairIndices = append(g.pairIndices, at)
		}
	}
	n, _ := slices.BinarySearchFunc(pairs[at:], pairKey{a + 1, 0}, pair.compare)
	return at + n
}

func (g *merger) mergeContacts(s *dirtySet, members []entityID, into, fresh *contactSet) {
	g.cuts, g.manifoldCuts, g.pointCuts = g.cuts[:0], g.manifoldCuts[:0], g.pointCuts[:0]
	taken, old, coming := g.dirtyPairs(s, members, into.pairs), *into, *fresh
	for len(taken) > 0 || len(coming.pairs) > 0 {
		order := 1 // of the next pair to remove against the next to insert
		if len(coming.pairs) == 0 {
			order = -1
		} else if len(taken) > 0 {
			order = into.pairs[taken[0]].compare(coming.pairs[0].pairKey)
		}
		var removed, inserted contactSet
		if order <= 0 {
			old.skip(taken[0] - (len(into.pairs) - len(old.pairs)))
		} else {
			n, _ := slices.BinarySearchFunc(old.pairs, coming.pairs[0].pairKey, pair.compare)
			old.skip(n)
		}
		pairAt, patchAt, pointAt := len(into.pairs)-len(old.pairs), len(into.manifolds)-len(old.manifolds), len(into.points)-len(old.points)
		if order <= 0 {
			old.take(1, &removed)
			taken = taken[1:]
		}
		if order >= 0 {
			coming.take(1, &inserted)
		}
		g.cuts = append(g.cuts, splice.Cut{At: pairAt, Remove: len(removed.pairs), Insert: len(inserted.pairs)})
		g.manifoldCuts = append(g.manifoldCuts, splice.Cut{At: patchAt, Remove: len(removed.manifolds), Insert: len(inserted.manifolds)})
		g.pointCuts = append(g.pointCuts, splice.Cut{At: pointAt, Remove: len(removed.points), Insert: len(inserted.points)})
	}
	into.pairs = splice.Apply(into.pairs, g.cuts, fresh.pairs)
	into.manifolds = splice.Apply(into.manifolds, g.manifoldCuts, fresh.manifolds)
	into.points = splice.Apply(into.points, g.pointCuts, fresh.points)
}

// replaceSorted replaces the taken items of a sorted slice with fresh ones.
func replaceSorted[T any](old, fresh []T, taken func(T) bool, compare func(a, b T) int) []T {
	old = slices.DeleteFunc(old, taken)
	kept := len(old)
	old = append(old, fresh...)
	for k, item := range slices.Backward(fresh) {
		at, _ := slices.BinarySearchFunc(old[:kept], item, compare)
		copy(old[at+k+1:], old[at:kept])
		old[at+k], kept = item, at
	}
	return old
}

// replaceRecords gives a map the taken records of a fresh one in place of its own, and keeps the sum of their hashes.
func replaceRecords[T any, P hashedRecord[T]](into *idmap.Map[T], sum *uint64, fresh idmap.Map[T], taken func(*T) bool) {
	old := *into
	old.EachMissing(fresh, func(r *T) {
		if taken(r) {
			*into, *sum = into.With(P(r).key(), nil), *sum-P(r).checksum()
		}
	})
	fresh.EachMissing(old, func(r *T) {
		if taken(r) {
			*into, *sum = into.With(P(r).key(), r), *sum+P(r).checksum()
		}
	})
}
