package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
)

// staticIndex finds static bodies by place.
type staticIndex struct {
	grid   delta.Grid
	bodies []*entity        // by slot; nil in a free one
	slots  map[uint64]int32 // by id
	near   []int32
}

func (s *staticIndex) add(e *entity) {
	slot := s.grid.Add(e.Min.Lerp(e.Max, 0.5), e.Max.Sub(e.Min).Scale(0.5).Len())
	if int(slot) == len(s.bodies) {
		s.bodies = append(s.bodies, nil)
	}
	s.bodies[slot] = e
	s.slots[e.ID] = slot
}

func (s *staticIndex) remove(id uint64) {
	if slot, found := s.slots[id]; found {
		s.grid.Remove(slot)
		s.bodies[slot] = nil
		delete(s.slots, id)
	}
}

// find returns, by id, the bodies that may be in some regions, hysteresis included. Nil regions hold every body.
// It reuses the memory of dst.
func (s *staticIndex) find(dst []*entity, regions []delta.Region) []*entity {
	dst = dst[:0]
	if regions == nil {
		dst = slices.DeleteFunc(append(dst, s.bodies...), func(e *entity) bool { return e == nil })
	}
	for _, r := range regions {
		s.near = s.grid.AppendNear(s.near[:0], r.Center, r.Radius*(1+delta.Hysteresis))
		for _, slot := range s.near {
			dst = append(dst, s.bodies[slot])
		}
	}
	slices.SortFunc(dst, compareEntities)
	return slices.Compact(dst)
}
