package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// dirtySet is the set of things whose step must be simulated again: its members.
// The other movers of the old step are outsiders, and keep their old results.
//
// That is exact if each outsider starts as it did, and no member acts on it in
// the old step or the new. So the set starts with what differs, and spreads
// along the boxes and ties of both steps until it takes in no more.
//
// A carrier is an awake kinematic body that starts as it did. Nothing dynamic
// can change its course, so it joins for the sake of the members that touch it,
// and the selection spreads from it to kinematic bodies alone.
type dirtySet struct {
	world    *World // at the start of the new step
	oldTrace *stepTrace

	members []entityID
	changed map[entityID]bool // by member: its state differs
	bloom   [64]uint64        // a bit by the hash of each member's id, which rules out most others quickly
	queried int               // the members before this have had their old boxes probed
	all     bool              // something differs that acts on everything

	queries    []overlapQuery
	candidates []int32
}

// overlapQuery is a box in which every outsider must join.
type overlapQuery struct {
	box           broadphase.Box
	kinematicOnly bool
}

func (s *dirtySet) reset(w *World, old *stepTrace) {
	if s.changed == nil {
		s.changed = map[entityID]bool{}
	}
	for _, id := range s.members {
		delete(s.changed, id)
	}
	s.world, s.oldTrace, s.members, s.queries = w, old, s.members[:0], s.queries[:0]
	s.bloom, s.queried, s.all = [64]uint64{}, 0, false
}

func bloomBit(id entityID) (word uint64, bit uint64) {
	hash := hashID(id)
	return hash >> 58, 1 << (hash >> 52 & 63)
}

func (s *dirtySet) mayHave(id entityID) bool {
	word, bit := bloomBit(id)
	return s.bloom[word]&bit != 0
}

func (s *dirtySet) has(id entityID) bool {
	if !s.mayHave(id) {
		return false
	}
	_, found := s.changed[id]
	return found
}

func (s *dirtySet) isClean(id entityID) bool {
	_, moved := s.oldTrace.search(id)
	return moved && !s.has(id)
}

// hasEdge reports whether what lies between two things, such as a pair, a joint or an event, is simulated again.
func (s *dirtySet) hasEdge(a, b entityID) bool {
	return s.has(a) && !s.isClean(b) || s.has(b) && !s.isClean(a)
}

func (s *dirtySet) mark(id entityID) {
	if id != 0 && !s.has(id) {
		word, bit := bloomBit(id)
		s.members, s.changed[id] = append(s.members, id), false
		s.bloom[word] |= bit
	}
}

func (s *dirtySet) markChanged(id entityID) {
	s.mark(id)
	s.changed[id] = true
}

// markEdge has the selection take what lies between two things. It spares a
// static end if it can, since all else that is tied to that would follow.
func (s *dirtySet) markEdge(a, b entityID) {
	fixedA, fixedB := s.isStatic(a), s.isStatic(b)
	if !fixedA || fixedB {
		s.mark(a)
	}
	if !fixedB || fixedA {
		s.mark(b)
	}
}

func (s *dirtySet) isStatic(id entityID) bool {
	b, _ := s.world.lookup(id)
	return id == 0 || b != nil && b.def.Motion == Static
}

// queueQuery queues a member's box.
func (s *dirtySet) queueQuery(id entityID, box broadphase.Box) {
	b := s.world.awakeOrNil(id)
	s.queries = append(s.queries, overlapQuery{box, b != nil && b.def.Motion == Kinematic && !s.changed[id]})
}

// queueOldBoxes queues the old boxes of the members that have joined since it last did.
func (s *dirtySet) queueOldBoxes() {
	if s.queried < len(s.members) {
		s.followEdges(s.oldTrace.edges)
	}
	for _, id := range s.members[s.queried:] {
		if i, moved := s.oldTrace.search(id); moved {
			s.queueQuery(id, s.oldTrace.entities[i].box)
		}
	}
	s.queried = len(s.members)
}

// propagate spreads the selection through the old step, and reports whether it ends with at most limit members.
func (s *dirtySet) propagate(limit int) bool {
	// Each pass reads the whole trace, which takes about as long as simulating a hundredth of it.
	const maxPasses = 48
	for range maxPasses {
		if s.all || len(s.members) > limit {
			return false
		}
		if s.queried == len(s.members) && len(s.queries) == 0 {
			return true
		}
		s.queueOldBoxes()
		s.runQueries()
	}
	return false
}

// followEdges has the outsiders that are tied to members join, and those tied to them.
func (s *dirtySet) followEdges(ties []pairKey) {
	follow := func(t pairKey) {
		if hasA := s.has(t.a); hasA && s.isClean(t.b) {
			s.mark(t.b)
		} else if !hasA && s.has(t.b) && s.isClean(t.a) {
			s.mark(t.a)
		}
	}
	for {
		before := len(s.members)
		for _, t := range ties {
			follow(t)
		}
		if len(s.members) == before {
			return
		}
		for _, t := range slices.Backward(ties) {
			follow(t)
		}
	}
}

// runQueries uses up the probes.
func (s *dirtySet) runQueries() {
	if len(s.queries) == 0 {
		return
	}
	bounds, movers := queryBounds(s.queries), s.oldTrace.entities
	s.candidates = s.candidates[:0]
	for block, box := range s.oldTrace.blockBoxes() {
		if !box.Overlaps(&bounds) {
			continue
		}
		for i := block * entitiesPerBlock; i < min((block+1)*entitiesPerBlock, len(movers)); i++ {
			if m := &movers[i]; m.box.Min.X <= bounds.Max.X && m.box.Max.X >= bounds.Min.X && m.box.Overlaps(&bounds) && !s.has(m.id) {
				s.candidates = append(s.candidates, int32(i))
			}
		}
	}
	s.runQueriesWithin(bounds, s.queries, s.candidates)
	s.queries = s.queries[:0]
}

// runQueriesWithin halves the probes until few are left for each candidate. It reorders both.
func (s *dirtySet) runQueriesWithin(bounds broadphase.Box, probes []overlapQuery, candidates []int32) {
	const few = 4
	split := 0
	if len(probes) > few && len(candidates) > few {
		axis, middle := longestAxis(bounds.Max.Sub(bounds.Min)), bounds.Min.Add(bounds.Max)
		split = partition(probes, func(p *overlapQuery) bool { return p.box.Min.Add(p.box.Max).Sub(middle).Dot(axis) < 0 })
	}
	if split == 0 || split == len(probes) {
		for _, i := range candidates {
			s.markIfOverlapping(&s.oldTrace.entities[i], probes)
		}
		return
	}
	for _, half := range [...][]overlapQuery{probes[:split], probes[split:]} {
		bounds := queryBounds(half)
		near := partition(candidates, func(i *int32) bool { return s.oldTrace.entities[*i].box.Overlaps(&bounds) })
		s.runQueriesWithin(bounds, half, candidates[:near])
	}
}

func (s *dirtySet) markIfOverlapping(m *entityBox, probes []overlapQuery) {
	for i := range probes {
		if p := &probes[i]; p.box.Overlaps(&m.box) && (!p.kinematicOnly || s.isKinematic(m.id)) {
			s.mark(m.id)
			return
		}
	}
}

func (s *dirtySet) isKinematic(id entityID) bool {
	b, _ := s.world.lookup(id)
	return b != nil && b.def.Motion == Kinematic
}

func queryBounds(probes []overlapQuery) broadphase.Box {
	bounds := probes[0].box
	for i := range probes {
		bounds = unionBox(bounds, &probes[i].box)
	}
	return bounds
}

func longestAxis(size vec.Vec3) vec.Vec3 {
	switch {
	case size.X >= size.Y && size.X >= size.Z:
		return vec.Vec3{X: 1}
	case size.Y >= size.Z:
		return vec.Vec3{Y: 1}
	}
	return vec.Vec3{Z: 1}
}

// partition moves the items that pass a test to the front, and counts them.
func partition[T any](items []T, passes func(*T) bool) (n int) {
	for i := range items {
		if passes(&items[i]) {
			items[n], items[i] = items[i], items[n]
			n++
		}
	}
	return n
}
