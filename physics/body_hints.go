package physics

import (
	"math/bits"
	"slices"
)

// indexHints caches each body's index in w.awake, by a hash of its id. It is filled along with
// awakeProxies, so an entry may be stale, and must be checked.
type indexHints struct {
	indices []int32
	shift   int
}

func (h *indexHints) fill(awake []body) {
	size := bits.Len(uint(len(awake))) + 1
	h.indices = slices.Grow(h.indices[:0], 1<<size)[:1<<size]
	h.shift = 64 - size
	for i := range awake {
		h.indices[hashID(awake[i].id)>>h.shift] = int32(i)
	}
}

// hashID spreads ids evenly over the top bits.
func hashID(id BodyID) uint64 { return uint64(id) * 0x9e3779b97f4a7c15 }

// findAwake returns a body's index in w.awake, and whether it is there.
func (w *World) findAwake(id BodyID) (int, bool) {
	if h := &w.awakeHints; h.indices != nil {
		if i := int(h.indices[hashID(id)>>h.shift]); i < len(w.awake) && w.awake[i].id == id {
			return i, true
		}
	}
	return searchBodies(w.awake, id)
}

func (w *World) awakeOrNil(id BodyID) *body {
	if i, found := w.findAwake(id); found {
		return &w.awake[i]
	}
	return nil
}
