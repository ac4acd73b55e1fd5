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

// motionHistory is how a body moved in its acknowledged records.
type motionHistory struct {
	linear     trend
	angular    trend // of half the rotation vector, which is about a quaternion's vector part
	attitude   vec.Quat
	speedClass context // a class of speed, below speedClasses
}

const (
	horizon      = 0.5 // s; the longest prediction
	linearDrag   = 1   // 1/s
	angularDrag  = 20  // 1/s
	speedClasses = activities - 2
)

func (k *kinematics) seconds(from, to int64) float32 {
	return vec.Min(float32(float32(min(max(to-from, 0), 1<<20))*k.timeStep), horizon)
}

// velocityUnit and angularVelocityUnit are the steps of those fields, as rates of a trend.
func (k *kinematics) velocityUnit() float32 { return float32(k.Velocity / k.Position) }
func (k *kinematics) angularVelocityUnit() float32 {
	return float32(k.AngularVelocity / (k.Rotation + k.Rotation))
}

// turnBetween is in the units of a turning trend.
func (k *kinematics) turnBetween(from, to vec.Quat) vec.Vec3 {
	return smallestThree(to.Mul(from.Inverse()), 3).Scale(float32(1 / k.Rotation))
}

func (k *kinematics) turned(q vec.Quat, turn vec.Vec3) vec.Quat {
	half := turn.Scale(k.Rotation)
	tangent := half.Scale(1 + float32(half.LenSq()/3))
	return vec.Quat{X: tangent.X, Y: tangent.Y, Z: tangent.Z, W: 1}.Mul(q).Unit()
}

// observe moves an entry on to its next record.
func (k *kinematics) observe(e *entry, r *record, tick int64) {
	seconds, attitude := k.seconds(e.tick, tick), k.orientation(&r.quantized)
	switch {
	case r.asleep || r.teleports != e.teleports:
		e.motionHistory = motionHistory{}
	case seconds > 0:
		e.linear.observe(r.position.minus(e.position).times(1), seconds)
		e.angular.observe(k.turnBetween(e.attitude, attitude), seconds)
	}
	if r.detail >= Velocities {
		e.linear.rate = r.velocity.times(k.velocityUnit())
		e.angular.rate = r.angularVelocity.times(k.angularVelocityUnit())
	}
	speed := float32((e.linear.rate.Len()+e.angular.rate.Len())/72) + float32(e.linear.recentError.Len()/6)
	e.record = *r
	e.tick = tick
	e.attitude = attitude
	e.speedClass = context(min(scaleOf(speed)/2, speedClasses-1))
}
