package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/splice"
)

// grafter replaces a selection's part of an old step's outcome with a fresh one, in place.
type grafter struct {
	cuts, patchCuts, pointCuts []splice.Cut
	taken                      []int
}

// graftState takes the members sorted.
func (g *grafter) graftState(s *selection, members []thing, into, fresh *state) {
	g.cutByID(members, func(id thing) (int, bool) { return searchBodies(into.awake, id) },
		func(n int, id thing) bool { return n < len(fresh.awake) && fresh.awake[n].id == id })
	into.awake = splice.Apply(into.awake, g.cuts, fresh.awake)
	g.graftContacts(s, members, &into.contacts, &fresh.contacts)
	graftRecords(&into.resting, &into.restingHash, fresh.resting, func(i *island) bool { return s.has(i.bodies[0].id) })
	for _, f := range into.features.all() {
		f.graft(&fresh.features, s)
	}
}

// graftTrace comes last, since the selection knows outsiders by the old trace.
func (g *grafter) graftTrace(s *selection, members []thing, into, fresh *trace) {
	into.ties = append(slices.DeleteFunc(into.ties, func(t pairKey) bool { return s.takes(t.a, t.b) }), fresh.ties...)
	into.contactEvents = graftSorted(into.contactEvents, fresh.contactEvents,
		func(e ContactEvent) bool { return s.takes(e.A, e.B) },
		func(e, f ContactEvent) int { return pairKey{e.A, e.B}.compare(pairKey{f.A, f.B}) })
	into.sensorEvents = graftSorted(into.sensorEvents, fresh.sensorEvents,
		func(e SensorEvent) bool { return s.takes(e.Sensor, e.Body) },
		func(e, f SensorEvent) int { return pairKey{e.Sensor, e.Body}.compare(pairKey{f.Sensor, f.Body}) })
	into.broken = graftSorted(into.broken, fresh.broken,
		func(j Joint) bool { return s.takes(j.A, j.B) }, func(j, k Joint) int { return cmp.Compare(j.ID, k.ID) })
	g.cutByID(members, into.search, func(n int, id thing) bool { return n < len(fresh.movers) && fresh.movers[n].id == id })
	into.movers = splice.Apply(into.movers, g.cuts, fresh.movers)
	for _, c := range g.cuts {
		switch block := c.At / moversPerBlock; {
		case block >= len(into.blocks):
		case c.Insert != c.Remove: // the later movers have shifted
			into.blocks = into.blocks[:block]
		case c.Insert == 1:
			into.blocks[block] = enclose(into.blocks[block], &into.movers[c.At].box)
		}
	}
}

// cutByID makes g.cuts swap the members' items. isFresh reports whether the nth fresh item is a member's.
func (g *grafter) cutByID(members []thing, search func(thing) (int, bool), isFresh func(n int, id thing) bool) {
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

// takenPairs lists the places of the pairs that a selection takes, until the next call. The members come sorted.
func (g *grafter) takenPairs(s *selection, members []thing, pairs []pair) []int {
	const pairsPerSearch = 16 // reading this many costs about as much
	g.taken = g.taken[:0]
	for i := 0; i < len(pairs); {
		p := &pairs[i]
		if far := i + pairsPerSearch*len(members); far < len(pairs) && pairs[far].a == p.a && !s.has(p.a) {
			i = g.searchRun(s, members, pairs, i)
			continue
		}
		if (s.mayHave(p.a) || s.mayHave(p.b)) && s.takes(p.a, p.b) {
			g.taken = append(g.taken, i)
		}
		i++
	}
	return g.taken
}

// searchRun looks the members up among the many pairs that start with one other body, such as the ground, and returns where those end.
func (g *grafter) searchRun(s *selection, members []thing, pairs []pair, at int) int {
	a := pairs[at].a
	for _, id := range members {
		n, found := slices.BinarySearchFunc(pairs[at:], pairKey{a, id}, pair.compare)
		at += n
		if found && s.takes(a, id) {
			g.taken = append(g.taken, at)
		}
	}
	n, _ := slices.BinarySearchFunc(pairs[at:], pairKey{a + 1, 0}, pair.compare)
	return at + n
}

func (g *grafter) graftContacts(s *selection, members []thing, into, fresh *contactSet) {
	g.cuts, g.patchCuts, g.pointCuts = g.cuts[:0], g.patchCuts[:0], g.pointCuts[:0]
	taken, old, coming := g.takenPairs(s, members, into.pairs), *into, *fresh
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
		pairAt, patchAt, pointAt := len(into.pairs)-len(old.pairs), len(into.patches)-len(old.patches), len(into.points)-len(old.points)
		if order <= 0 {
			old.take(1, &removed)
			taken = taken[1:]
		}
		if order >= 0 {
			coming.take(1, &inserted)
		}
		g.cuts = append(g.cuts, splice.Cut{At: pairAt, Remove: len(removed.pairs), Insert: len(inserted.pairs)})
		g.patchCuts = append(g.patchCuts, splice.Cut{At: patchAt, Remove: len(removed.patches), Insert: len(inserted.patches)})
		g.pointCuts = append(g.pointCuts, splice.Cut{At: pointAt, Remove: len(removed.points), Insert: len(inserted.points)})
	}
	into.pairs = splice.Apply(into.pairs, g.cuts, fresh.pairs)
	into.patches = splice.Apply(into.patches, g.patchCuts, fresh.patches)
	into.points = splice.Apply(into.points, g.pointCuts, fresh.points)
}

// graftSorted replaces the taken items of a sorted slice with fresh ones.
func graftSorted[T any](old, fresh []T, taken func(T) bool, compare func(a, b T) int) []T {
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

// graftRecords gives a map the taken records of a fresh one in place of its own, and keeps the sum of their hashes.
func graftRecords[T any, P sealed[T]](into *idmap.Map[T], sum *uint64, fresh idmap.Map[T], taken func(*T) bool) {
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
