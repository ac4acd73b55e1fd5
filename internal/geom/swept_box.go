package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// sweptBox is a box that moves in a straight line as time goes from 0 to 1.
type sweptBox struct{ center, half, translation dvec }

func newSweptBox(box AABB, translation vec.Vec3) sweptBox {
	const pad = 1e-5 // m: covers rounding, so that no path slips between two leaves
	low, high := widen(box.Min), widen(box.Max)
	return sweptBox{low.add(high).scale(0.5), high.sub(low).scale(0.5).add(dvec{pad, pad, pad}), widen(translation)}
}

// entry returns the time at which the path first meets a box, or infinity.
func (p *sweptBox) entry(box *AABB) float64 {
	low := widen(box.Min).sub(p.half).sub(p.center)
	high := widen(box.Max).add(p.half).sub(p.center)
	enter, leave := slab(low.x, high.x, p.translation.x, 0, 1)
	enter, leave = slab(low.y, high.y, p.translation.y, enter, leave)
	enter, leave = slab(low.z, high.z, p.translation.z, enter, leave)
	if enter > leave {
		return math.Inf(1)
	}
	return enter
}

// slab narrows an interval of time to when speed·time is between low and high.
func slab(low, high, speed, enter, leave float64) (float64, float64) {
	if speed == 0 {
		if low > 0 || high < 0 {
			return 1, 0
		}
		return enter, leave
	}
	t, u := float64(low/speed), float64(high/speed)
	return max(enter, min(t, u)), min(leave, max(t, u))
}
