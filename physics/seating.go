package physics

import (
	"math/bits"
	"slices"
)

// seatHints guesses where a body is among the awake, by a hash of its id. It
// is filled when they are seated, so a guess may be stale, and must be checked.
type seatHints struct {
	places []int32
	shift  int
}

func (h *seatHints) fill(awake []body) {
	size := bits.Len(uint(len(awake))) + 1
	h.places, h.shift = slices.Grow(h.places[:0], 1<<size)[:1<<size], 64-size
	for i := range awake {
		h.places[scatterID(awake[i].id)>>h.shift] = int32(i)
	}
}

// scatterID spreads ids evenly over the top bits.
func scatterID(id BodyID) uint64 { return uint64(id) * 0x9e3779b97f4a7c15 }

// findAwake returns where a body is among the awake, if it is.
func (w *World) findAwake(id BodyID) (int, bool) {
	if h := &w.hints; h.places != nil {
		if i := int(h.places[scatterID(id)>>h.shift]); i < len(w.awake) && w.awake[i].id == id {
			return i, true
		}
	}
	return searchBodies(w.awake, id)
}
