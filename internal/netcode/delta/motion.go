package delta

import "github.com/entrain/entrain/vec"

// kinematics is what both ends need to round states and to predict them. A prediction
// must have the same bits on every target, so each product and quotient is cast.
// It may overflow, which costs only bytes: it reaches the wire through [nearest].
type kinematics struct {
	Precision
	timeStep float32 // s
}

func newKinematics(precision Precision, tickRate int) kinematics {
	return kinematics{precision.withDefaults(), float32(1 / float32(max(tickRate, 1)))}
}

// motion is how a body moved in its acknowledged records.
type motion struct {
	travel trend
	turn   trend // of half the rotation vector, which is about a quaternion's vector part
	facing vec.Quat
	vigour context // a class of speed, below vigours
}

const (
	horizon    = 0.5 // s; the longest prediction
	travelDrag = 1   // 1/s
	turnDrag   = 20  // 1/s
	vigours    = activities - 2
)

func (k *kinematics) seconds(from, to int64) float32 {
	return vec.Min(float32(float32(min(max(to-from, 0), 1<<20))*k.timeStep), horizon)
}

// velocityUnit and spinUnit are the steps of those fields, as rates of a trend.
func (k *kinematics) velocityUnit() float32 { return float32(k.Velocity / k.Position) }
func (k *kinematics) spinUnit() float32     { return float32(k.Spin / (k.Rotation + k.Rotation)) }

// turnBetween is in the units of a turning trend.
func (k *kinematics) turnBetween(from, to vec.Quat) vec.Vec3 {
	return lesserComponents(to.Mul(from.Inverse()), 3).Scale(float32(1 / k.Rotation))
}

func (k *kinematics) turned(q vec.Quat, turn vec.Vec3) vec.Quat {
	half := turn.Scale(k.Rotation)
	tangent := half.Scale(1 + float32(half.LenSq()/3))
	return vec.Quat{X: tangent.X, Y: tangent.Y, Z: tangent.Z, W: 1}.Mul(q).Unit()
}

// observe moves an entry on to its next record.
func (k *kinematics) observe(e *entry, r *record, tick int64) {
	seconds, facing := k.seconds(e.tick, tick), k.orientation(&r.rounded)
	switch {
	case r.asleep || r.teleports != e.teleports:
		e.motion = motion{}
	case seconds > 0:
		e.travel.observe(r.position.minus(e.position).times(1), seconds)
		e.turn.observe(k.turnBetween(e.facing, facing), seconds)
	}
	if r.detail >= Velocities {
		e.travel.rate, e.turn.rate = r.velocity.times(k.velocityUnit()), r.spin.times(k.spinUnit())
	}
	vigour := float32((e.travel.rate.Len()+e.turn.rate.Len())/72) + float32(e.travel.unrest.Len()/6)
	e.record, e.tick, e.facing, e.vigour = *r, tick, facing, context(min(scaleOf(vigour)/2, vigours-1))
}
