package physics

import "slices"

// dirtySet is the set of entities whose step must be simulated again. An entity that was awake in
// the recorded step and is not in the set is clean, and keeps its recorded result.
//
// That is exact if each clean entity starts the step as it did before, and no dirty one acts on it
// in either the recorded step or the new one. So the set starts with what differs, and spreads
// along the boxes and edges of both steps' traces until it stops growing.
//
// An awake kinematic body whose state is unchanged is an exception. No dynamic body can change its
// motion, so it is in the set only for the dirty bodies that touch it, and the set spreads from it
// to kinematic bodies alone. A moving platform thus does not make all its riders dirty.
type dirtySet struct {
	world    *World     // at the start of the new step
	oldTrace *stepTrace // of the recorded step

	members []entityID        // in the order in which they were marked
	changed map[entityID]bool // has every member; true if its own state differs from the recorded one
	bloom   [64]uint64        // a Bloom filter of the members, which spares most lookups in changed
	queried int               // the recorded boxes of members[:queried] have been queued
	all     bool              // something differs that acts on every entity, such as gravity

	queries    []overlapQuery
	candidates []int32 // indices in oldTrace.entities
}

func (s *dirtySet) reset(w *World, old *stepTrace) {
	if s.changed == nil {
		s.changed = map[entityID]bool{}
	}
	for _, id := range s.members {
		delete(s.changed, id)
	}
	s.world = w
	s.oldTrace = old
	s.members = s.members[:0]
	s.queries = s.queries[:0]
	s.bloom = [64]uint64{}
	s.queried = 0
	s.all = false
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

// isClean reports whether an entity keeps its recorded result. One that rested through the recorded
// step has none, so is not clean.
func (s *dirtySet) isClean(id entityID) bool {
	_, wasAwake := s.oldTrace.search(id)
	return wasAwake && !s.has(id)
}

// hasEdge reports whether a pair, a joint or an event between two entities is simulated again: one end
// is dirty, and the other is not clean.
func (s *dirtySet) hasEdge(a, b entityID) bool {
	return s.has(a) && !s.isClean(b) || s.has(b) && !s.isClean(a)
}

// mark makes an entity dirty. 0 is the world, and is ignored.
func (s *dirtySet) mark(id entityID) {
	if id != 0 && !s.has(id) {
		word, bit := bloomBit(id)
		s.members = append(s.members, id)
		s.changed[id] = false
		s.bloom[word] |= bit
	}
}

// markChanged marks an entity whose own state differs from the recorded one.
func (s *dirtySet) markChanged(id entityID) {
	s.mark(id)
	s.changed[id] = true
}

// markEdge marks the ends of a pair, a joint or a pin. It leaves out a static end unless both are
// static, since everything else attached to that end would become dirty too.
func (s *dirtySet) markEdge(a, b entityID) {
	staticA, staticB := s.isStatic(a), s.isStatic(b)
	if !staticA || staticB {
		s.mark(a)
	}
	if !staticB || staticA {
		s.mark(b)
	}
}

func (s *dirtySet) isStatic(id entityID) bool {
	b, _ := s.world.lookup(id)
	return id == 0 || b != nil && b.def.Motion == Static
}

// queueOldBoxes follows the recorded edges, and queues the recorded boxes of the entities marked since the last call.
func (s *dirtySet) queueOldBoxes() {
	if s.queried < len(s.members) {
		s.followEdges(s.oldTrace.edges)
	}
	for _, id := range s.members[s.queried:] {
		if i, wasAwake := s.oldTrace.search(id); wasAwake {
			s.queueQuery(id, s.oldTrace.entities[i].box)
		}
	}
	s.queried = len(s.members)
}

// propagate spreads the set through the recorded step until it stops growing. It reports false if that
// takes more than limit members, or too many passes.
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

// followEdges marks every clean entity that a chain of edges joins to a dirty one. Passes run in both
// directions, so that a long chain takes few.
func (s *dirtySet) followEdges(edges []pairKey) {
	follow := func(e pairKey) {
		if hasA := s.has(e.a); hasA && s.isClean(e.b) {
			s.mark(e.b)
		} else if !hasA && s.has(e.b) && s.isClean(e.a) {
			s.mark(e.a)
		}
	}
	for {
		before := len(s.members)
		for _, e := range edges {
			follow(e)
		}
		if len(s.members) == before {
			return
		}
		for _, e := range slices.Backward(edges) {
			follow(e)
		}
	}
}
