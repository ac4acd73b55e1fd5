package physics

import "math"

// warmImpulse is the total normal impulse between two still bodies, to within 6%, or 0 for none. A
// rebase keeps it, because a tall stack with no warm start sags by millimetres and restarts its sleep
// timers.
type warmImpulse uint16

// A warmImpulse is the top bits of a positive float32: the exponent, and three more.
const (
	warmImpulseShift = 20
	maxWarmImpulse   = (127 + 60) << (23 - warmImpulseShift) // 2⁶⁰ N·s
)

func warmImpulseOf(points []manifoldPoint) warmImpulse {
	var total float32
	for _, at := range points {
		total += at.impulse
	}
	if total <= 0 {
		return 0
	}
	return warmImpulse(min((math.Float32bits(total)+1<<(warmImpulseShift-1))>>warmImpulseShift, maxWarmImpulse))
}

// spread shares the impulse evenly among the points that touch.
func (l warmImpulse) spread(points []manifoldPoint) {
	var count float32
	for _, at := range points {
		if at.separation < beginTouchGap {
			count++
		}
	}
	for i := range points {
		if points[i].separation < beginTouchGap {
			points[i].impulse = float32(math.Float32frombits(uint32(l)<<warmImpulseShift) / count)
		}
	}
}
