package physics

import "math"

// load is the normal impulse between two still bodies, to within 6%, or 0 for
// none. A rebase keeps it, because a tall stack that must find its loads again
// sags by millimetres and restarts its wait for sleep.
type load uint16

// A load is the top bits of a positive float32: the exponent, and three more.
const (
	loadShift = 20
	maxLoad   = (127 + 60) << (23 - loadShift) // 2⁶⁰ N·s
)

func loadOf(points []point) load {
	var total float32
	for _, at := range points {
		total += at.impulse
	}
	if total <= 0 {
		return 0
	}
	return load(min((math.Float32bits(total)+1<<(loadShift-1))>>loadShift, maxLoad))
}

// spread shares a load evenly among the points that touch.
func (l load) spread(points []point) {
	var count float32
	for _, at := range points {
		if at.separation < touchGap {
			count++
		}
	}
	for i := range points {
		if points[i].separation < touchGap {
			points[i].impulse = float32(math.Float32frombits(uint32(l)<<loadShift) / count)
		}
	}
}
