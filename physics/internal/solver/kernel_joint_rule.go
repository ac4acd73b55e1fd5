package solver

import "github.com/entrain/entrain/vec"

// ruleStep is what the kernels of a rule share. Its slices are by joint, and choose which of each joint's
// rules a kernel works on.
type ruleStep struct {
	h, invH float32
	rules   []ruleState
	limits  []ruleState // the limit that stalls a drive
}

// ruleState is a Rule and its working data, in fours as the kernels move them.
type ruleState struct {
	// The jacobian is linear or angular. The other stays zero.
	angular vec.Vec3
	value   float32
	linear  vec.Vec3
	_       float32

	impulse, min, max float32
	rate              float32 // as the step ends

	first  vec.Vec3 // the first of its axes
	isCone float32  // 1 if it has several, and else 0
	mask   vec.Vec3 // 1 on each of them

	perMass                                float32 // 1 or 0
	stiffness, damping, velocity, maxForce float32
}

func (r *ruleState) jacobian() spatial { return spatial{r.linear, r.angular} }

func (r *ruleState) setLinear(j *jointRow, value float32, axis vec.Vec3) {
	j.ruleImpulse.linear = j.ruleImpulse.linear.AddScaled(axis, r.impulse)
	r.value, r.linear = value, axis
}

func (r *ruleState) setAngular(j *jointRow, value float32, axis vec.Vec3) {
	j.ruleImpulse.angular = j.ruleImpulse.angular.AddScaled(axis, r.impulse)
	r.value, r.angular = value, axis
}

//kernel:lanes
func measureOffset(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	value, axis := j.frames.offset(r.first)
	r.setLinear(j, value, axis)
}

//kernel:lanes
func measureDistance(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	value, axis := j.frames.distance(r.mask, r.first)
	r.setLinear(j, value, axis)
}

//kernel:lanes
func measureTwist(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	value, axis := j.frames.twist(r.first)
	r.setAngular(j, nearestTwist(value, r.min, r.max), axis)
}

//kernel:lanes
func measureSwing(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	value, axis := j.frames.swing(r.mask, r.first)
	r.setAngular(j, value, axis)
}

//kernel:lanes
func measureAngle(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	value, axis := j.frames.angle(r.first)
	r.setAngular(j, value, axis)
}

// ruleMotion is how a rule moves now, and how it responds to its own impulse while the locked axes are held.
type ruleMotion struct {
	rate, invMass float32
	response      spatial
}

func (j *jointRow) motionOf(r *ruleState) ruleMotion {
	response := j.free.times(r.jacobian())
	floor := float32(j.linearFloor*r.linear.LenSq()) + float32(j.angularFloor*r.angular.LenSq())
	return ruleMotion{r.jacobian().dot(j.rate), vec.Max(r.jacobian().dot(response), 0) + floor, response}
}

// freeRate returns the rate that the rule would have without its impulse.
func (m *ruleMotion) freeRate(r *ruleState) float32 { return m.rate - float32(m.invMass*r.impulse) }

func (j *jointRow) setImpulse(r *ruleState, m *ruleMotion, impulse float32) {
	change := impulse - r.impulse
	j.rate = j.rate.add(m.response.scale(change))
	j.ruleChange = j.ruleChange.add(r.jacobian().scale(change))
	r.impulse = impulse
}

//kernel:lanes
func solveLimit(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	m := j.motionOf(r)
	j.setImpulse(r, &m, r.limitImpulse(s, j.soft, m.rate, m.invMass))
}

// solvePivotLimit is solveLimit for a joint whose linear axes are all locked.
//
//kernel:lanes
func solvePivotLimit(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	response := j.free.angular.apply(r.angular)
	invMass := vec.Max(r.angular.Dot(response), 0) + float32(j.angularFloor*r.angular.LenSq())
	impulse := r.limitImpulse(s, j.soft, r.angular.Dot(j.rate.angular), invMass)
	j.rate.angular = j.rate.angular.AddScaled(response, impulse-r.impulse)
	j.ruleChange.angular = j.ruleChange.angular.AddScaled(r.angular, impulse-r.impulse)
	r.impulse = impulse
}

// limitImpulse returns the new impulse of a rigid limit.
func (r *ruleState) limitImpulse(s *ruleStep, soft softness, rate, invMass float32) float32 {
	mass := reciprocal(invMass)
	lower := endImpulse(s, soft, r.value-r.min, rate, r.impulse, mass)
	upper := endImpulse(s, soft, r.max-r.value, -rate, -r.impulse, mass)
	return vec.Clamp(lower-upper, -maxImpulse, maxImpulse)
}

// endImpulse returns the impulse at one end of a rigid limit, given the room left before it. For all
// values, positive is away from that end.
func endImpulse(s *ruleStep, soft softness, room, rate, impulse, mass float32) float32 {
	speed := pick(room > 0, rate, float32(soft.massScale*rate)) + closingRate(s.invH, soft, room)
	kept := pick(room > 0, impulse, float32(soft.massScale*impulse))
	return vec.Max(kept-float32(speed*mass), 0)
}

// closingRate returns how fast a joint may near one end of a rigid limit, given the room left before it.
func closingRate(invH float32, soft softness, room float32) float32 {
	return float32(room * pick(room > 0, invH, soft.biasRate))
}

// solveMotor solves a rigid drive.
//
//kernel:lanes
func solveMotor(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	m := j.motionOf(r)
	j.setBoundedImpulse(s, r, &m, r.impulse-float32((m.rate-r.velocity)*reciprocal(m.invMass)))
}

// solveSpring solves a soft drive or limit as an implicit spring, which no stiffness makes unstable.
//
//kernel:lanes
func solveSpring(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	m := j.motionOf(r)
	scale := pick(r.perMass > 0, float32(s.h*reciprocal(m.invMass)), s.h)
	gain := float32(scale * (float32(s.h*r.stiffness) + r.damping))
	stretch := r.value - vec.Clamp(r.value, r.min, r.max)
	pull := float32(float32(scale*r.stiffness)*stretch) + float32(gain*(m.freeRate(r)-r.velocity))
	impulse := float32(-pull / (1 + float32(gain*m.invMass)))
	// A limit with a range only pushes back into it.
	pushing := pick(stretch < 0, vec.Max(impulse, 0), pick(stretch > 0, vec.Min(impulse, 0), 0))
	j.setBoundedImpulse(s, r, &m, pick(r.min < r.max, pushing, impulse))
}

// setBoundedImpulse keeps an impulse within the rule's force and the bounds that stallDrive left, which it uses up.
func (j *jointRow) setBoundedImpulse(s *ruleStep, r *ruleState, m *ruleMotion, impulse float32) {
	most := float32(r.maxForce * s.h)
	j.setImpulse(r, m, vec.Clamp(vec.Clamp(impulse, -most, most), j.driveLower, j.driveUpper))
	j.driveLower, j.driveUpper = -maxImpulse, maxImpulse
}

// stallDrive bounds a drive's next impulse to what takes the joint just to a rigid limit. So a drive and a limit on
// one axis act as one row, and the limit never has to push back against the drive.
//
//kernel:lanes
func stallDrive(s *ruleStep, item *kernelItem, j *jointRow) {
	drive, limit := &s.rules[item.index], &s.limits[item.index]
	p, q := drive.jacobian(), limit.jacobian()
	cos := float32(p.dot(q) * reciprocal(vec.Sqrt(float32(p.dot(p)*q.dot(q)))))
	driven, limited := j.motionOf(drive), j.motionOf(limit)

	// A cone whose own row does not face the drive still bounds its rate.
	free, mass := driven.freeRate(drive), reciprocal(driven.invMass)
	forward, backward := rateToRim(s.invH, cos, limit.value, limit.max), rateToRim(s.invH, -cos, limit.value, limit.max)
	up := pick(limit.isCone > 0, impulseToReach(forward, free, mass), maxImpulse)
	down := pick(limit.isCone > 0, impulseToReach(backward, -free, mass), maxImpulse)

	response := q.dot(driven.response)
	free = limited.freeRate(limit) - float32(response*drive.impulse)
	mass = reciprocal(vec.Abs(response))
	toMax := impulseToReach(closingRate(s.invH, j.soft, limit.max-limit.value), free, mass)
	toMin := impulseToReach(closingRate(s.invH, j.soft, limit.value-limit.min), -free, mass)
	alignedMass := pick(vec.Abs(cos) > minAlignment, mass, 0)
	up = pick(alignedMass > 0, vec.Min(pick(response < 0, toMin, toMax), up), up)
	down = pick(alignedMass > 0, vec.Min(pick(response < 0, toMax, toMin), down), down)

	j.driveUpper = vec.Min(up, j.driveUpper)
	j.driveLower = vec.Max(-down, j.driveLower)
}

// impulseToReach returns the impulse, not below zero, that raises a rate to a bound. A huge bound is none.
func impulseToReach(bound, rate, mass float32) float32 {
	return pick(bound < huge, float32(vec.Max(bound-rate, 0)*mass), maxImpulse)
}

// rateToRim returns the rate, along an axis, that reaches a limit on several axes in a substep. cos is between that
// axis and the limit's own row. The rate is huge if the row faces that way, and so sees the motion coming.
func rateToRim(invH, cos, value, radius float32) float32 {
	along := float32(cos * value)
	acrossSq := float32(value*value) - float32(along*along)
	rate := float32((vec.Sqrt(vec.Max(float32(radius*radius)-acrossSq, 0)) - along) * invH)
	// Near the rim, a drive that runs along it is free to slide round.
	facing := pick(value > float32(0.9*radius), -minAlignment, minAlignment)
	return pick(cos > facing, huge, rate)
}

// measureRate follows beginRules.
//
//kernel:lanes
func measureRate(s *ruleStep, item *kernelItem, j *jointRow) {
	r := &s.rules[item.index]
	r.rate = r.jacobian().dot(j.rate)
}
