package physics

import "slices"

// partitioned is what selective rollback needs of a feature: that its state can be split by entity.
type partitioned interface {
	// addToTrace comes at the end of a step. It adds the feature's edges, and its entities that are not rigid bodies.
	addToTrace(t *stepTrace)
	// markDifferences marks the entities whose part of the state is not as in old.
	markDifferences(old *features, s *dirtySet)
	// extract is like copyFrom, but of the state that a step changes in place it copies only the dirty entities' part.
	extract(from *features, s *dirtySet)
	// merge replaces the dirty entities' part with that in fresh.
	merge(fresh *features, s *dirtySet)
}

// addToTrace adds the margin within which an avatar looks for liquids.
func (as *avatarSet) addToTrace(t *stepTrace) {
	for _, id := range as.ids {
		i, _ := t.search(id)
		t.entities[i].box.Grow(supportReach)
	}
}

func (as *avatarSet) markDifferences(old *features, s *dirtySet) {
	as.eachDifference(&old.avatars.bodyTable, s.mark)
}

func (as *avatarSet) extract(from *features, s *dirtySet) { as.extractFrom(&from.avatars.bodyTable, s) }
func (as *avatarSet) merge(fresh *features, s *dirtySet)  { as.mergeFrom(&fresh.avatars.bodyTable, s) }

func (*vehicleSet) addToTrace(*stepTrace) {}
func (vs *vehicleSet) markDifferences(old *features, s *dirtySet) {
	vs.eachDifference(&old.vehicles.bodyTable, s.mark)
}

func (vs *vehicleSet) extract(from *features, s *dirtySet) {
	vs.extractFrom(&from.vehicles.bodyTable, s)
}

func (vs *vehicleSet) merge(fresh *features, s *dirtySet) { vs.mergeFrom(&fresh.vehicles.bodyTable, s) }

func (r *bodyTable[T, P]) extractFrom(from *bodyTable[T, P], s *dirtySet) {
	r.ids, r.records = r.ids[:0], r.records[:0]
	for i, id := range from.ids {
		if s.has(id) {
			r.ids = append(r.ids, id)
			r.records = append(r.records, from.records[i])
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
