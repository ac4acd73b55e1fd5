package physics

import (
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// overlapQuery is a dirty entity's box. Each clean entity whose recorded box overlaps it becomes dirty.
type overlapQuery struct {
	box           broadphase.Box
	kinematicOnly bool
}

// queueQuery queues a dirty entity's box for runQueries.
func (s *dirtySet) queueQuery(id entityID, box broadphase.Box) {
	b := s.world.awakeOrNil(id)
	unchangedKinematic := b != nil && b.def.Motion == Kinematic && !s.changed[id]
	s.queries = append(s.queries, overlapQuery{box: box, kinematicOnly: unchangedKinematic})
}

// runQueries marks the clean entities whose recorded boxes overlap a queued box, and empties the queue.
func (s *dirtySet) runQueries() {
	if len(s.queries) == 0 {
		return
	}
	bounds, entities := queryBounds(s.queries), s.oldTrace.entities
	s.candidates = s.candidates[:0]
	for block, box := range s.oldTrace.blockBoxes() {
		if !box.Overlaps(&bounds) {
			continue
		}
		for i := block * entitiesPerBlock; i < min((block+1)*entitiesPerBlock, len(entities)); i++ {
			if e := &entities[i]; e.box.Min.X <= bounds.Max.X && e.box.Max.X >= bounds.Min.X && e.box.Overlaps(&bounds) && !s.has(e.id) {
				s.candidates = append(s.candidates, int32(i))
			}
		}
	}
	s.runQueriesWithin(bounds, s.queries, s.candidates)
	s.queries = s.queries[:0]
}

// runQueriesWithin splits the queries along the longest axis of their bounds until few are left for
// each candidate. It reorders both slices.
func (s *dirtySet) runQueriesWithin(bounds broadphase.Box, queries []overlapQuery, candidates []int32) {
	const few = 4
	split := 0
	if len(queries) > few && len(candidates) > few {
		axis := longestAxis(bounds.Max.Sub(bounds.Min))
		middle := bounds.Min.Add(bounds.Max)
		split = partition(queries, func(q *overlapQuery) bool { return q.box.Min.Add(q.box.Max).Sub(middle).Dot(axis) < 0 })
	}
	if split == 0 || split == len(queries) {
		for _, i := range candidates {
			s.markIfOverlapping(&s.oldTrace.entities[i], queries)
		}
		return
	}
	for _, half := range [...][]overlapQuery{queries[:split], queries[split:]} {
		bounds := queryBounds(half)
		near := partition(candidates, func(i *int32) bool { return s.oldTrace.entities[*i].box.Overlaps(&bounds) })
		s.runQueriesWithin(bounds, half, candidates[:near])
	}
}

func (s *dirtySet) markIfOverlapping(e *entityBox, queries []overlapQuery) {
	for i := range queries {
		if q := &queries[i]; q.box.Overlaps(&e.box) && (!q.kinematicOnly || s.isKinematic(e.id)) {
			s.mark(e.id)
			return
		}
	}
}

func (s *dirtySet) isKinematic(id entityID) bool {
	b, _ := s.world.lookup(id)
	return b != nil && b.def.Motion == Kinematic
}

func queryBounds(queries []overlapQuery) broadphase.Box {
	bounds := queries[0].box
	for i := range queries {
		bounds = unionBox(bounds, &queries[i].box)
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
