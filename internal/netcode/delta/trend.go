package delta

import "github.com/entrain/entrain/vec"

// trend follows how a position or a rotation changes, in steps and seconds.
type trend struct {
	rate, acceleration vec.Vec3 // the first and second derivatives
	recentError        vec.Vec3 // how far its latest short predictions missed
	sinceImpact        float32  // the time since an impact
}

const (
	roundingError      = 2.8   // steps; an error below this is mostly rounding
	impactError        = 4     // steps; one above both this
	impactAcceleration = 14400 // and this, in steps/s², is an impact
	settleTime         = 0.07  // s after an impact at which the uncertainty is a half
)

// saturate rises from 0 to 1 as x passes half. An infinite x gives 1.
func saturate(x, half float32) float32 {
	ratio := float32(x / half)
	return 1 - float32(1/(1+float32(ratio*ratio)))
}

// uncertainty is near 1 while a body is being knocked about, and near 0 in free flight.
func (t *trend) uncertainty() float32 { return 1 - saturate(t.sinceImpact, settleTime) }

// after returns how far it will have moved in so many seconds, and its rate then.
// An uncertain rate fades, by drag a second.
func (t *trend) after(seconds, drag float32) (moved, rate vec.Vec3) {
	uncertainty := t.uncertainty()
	drag = float32(drag * uncertainty)
	if float32(drag*seconds) > 1 {
		seconds = float32(1 / drag)
	}
	change := t.acceleration.Scale(1-uncertainty).AddScaled(t.rate, -drag).Scale(seconds)
	return t.rate.AddScaled(change, 0.5).Scale(seconds), t.rate.Add(change)
}

// observe learns from a movement. It averages the rounding away while the
// body moves freely, and starts afresh after an impact.
func (t *trend) observe(moved vec.Vec3, seconds float32) {
	squared := float32(seconds * seconds)
	residual := moved.AddScaled(t.rate, -seconds).AddScaled(t.acceleration, float32(squared*-0.5))
	size, limit := residual.Len(), vec.Max(impactError, float32(impactAcceleration*squared))
	kept := 1 - saturate(float32(size*size), float32(limit*limit))
	weight := vec.Max(float32(seconds/(t.sinceImpact+seconds)), 0.04)
	rateWeight := weight + float32((1-weight)*saturate(size, roundingError))

	t.rate = flushed(t.rate.AddScaled(t.acceleration, seconds).AddScaled(residual, float32(rateWeight/seconds)))
	t.acceleration = flushed(t.acceleration.AddScaled(residual, float32(weight/(squared+squared))).Scale(kept))
	t.recentError = flushed(t.recentError.Lerp(residual.Abs(), 0.3))
	if moved == (vec.Vec3{}) {
		kept = float32(kept / 2) // Resting says nothing of how it will move.
	}
	t.sinceImpact = vec.Min(float32((t.sinceImpact+seconds)*kept), 2)
}

// flushed keeps fading numbers from turning subnormal, which is slow.
func flushed(v vec.Vec3) vec.Vec3 {
	flush := func(x float32) float32 {
		if vec.Abs(x) > 1e-3 {
			return x
		}
		return 0
	}
	return vec.XYZ(flush(v.X), flush(v.Y), flush(v.Z))
}
