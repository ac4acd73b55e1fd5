package soft

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Rigid is a rigid body that has taken its own step. Vectors are in world axes.
type Rigid struct {
	Shape    *geom.Shape
	Center   vec.Vec3 // of mass, in the shape's frame
	From, To vec.Pose
	// Gain and SpinGain are what its step added to its velocities.
	Gain, SpinGain vec.Vec3
	InverseMass    vec.Vec3 // along each axis
	InverseInertia vec.Mat3
	Props          []Prop

	// Force and Torque are what its step assumed that soft bodies would do to it.
	// Step sets them to what they did.
	Force, Torque vec.Vec3
	// Step sets these to what the difference does to it.
	Shift, Velocity, Spin vec.Vec3
	Turn                  vec.Quat

	moves, yields bool
	pins          int
	start, travel Vector // of the centre of mass
	linear        Vector // the inverse mass
	angular       matrix // the inverse inertia

	mostLinear, mostAngular float64 // bounds on those two, in any direction

	shift, velocity, spin Vector // beyond its own step
	impulse, twist        Vector // from soft bodies so far, times a substep

	// In this substep: where it coasted to, how far that was, and what soft bodies have added.
	center       Vector
	rotation     vec.Quat
	basis        matrix
	move, angle  Vector
	nudge, wring Vector
}

func (r *Rigid) begin() {
	r.linear, r.angular = Widen(r.InverseMass), widenMatrix(r.InverseInertia)
	r.yields = r.linear != Vector{} || r.angular != matrix{}
	r.mostLinear, r.mostAngular = greater(r.linear.X, greater(r.linear.Y, r.linear.Z)), r.angular.bound()
	r.moves = r.yields || r.From != r.To
	r.rotation, r.basis, r.Turn = r.From.Rotation, widenMatrix(r.From.Rotation.Mat3()), vec.Identity()
	end := widenMatrix(r.To.Rotation.Mat3())
	r.start = Widen(r.From.Position).add(r.basis.apply(Widen(r.Center)))
	r.center, r.travel = r.start, Widen(r.To.Position).add(end.apply(Widen(r.Center))).sub(r.start)
}

// advance coasts to a share of the way through the step.
func (r *Rigid) advance(s *Solver, share float64) {
	if !r.moves {
		return
	}
	r.velocity = r.velocity.addScaled(r.linear.mul(Widen(r.Force)), -s.h)
	r.spin = r.spin.addScaled(r.angular.apply(Widen(r.Torque)), -s.h)
	r.shift, r.Turn = r.shift.addScaled(r.velocity, s.h), turnBy(r.spin.scale(s.h)).Mul(r.Turn)

	lag := float64(float64(s.dt*0.5) * float64(share*(share-1))) // of a steady acceleration, behind a steady speed
	center := r.start.addScaled(r.travel, share).addScaled(Widen(r.Gain), lag).add(r.shift)
	rotation := r.Turn.Mul(turnBy(Widen(r.SpinGain).scale(lag))).Mul(r.From.Rotation.Lerp(r.To.Rotation, float32(share))).Unit()
	turn := rotation.Mul(r.rotation.Inverse())
	r.move, r.angle = center.sub(r.center), Widen(vec.XYZ(turn.X, turn.Y, turn.Z)).scale(float64(2*float64(turn.W)))
	r.center, r.rotation, r.basis = center, rotation, widenMatrix(rotation.Mat3())
}

// settle ends a substep.
func (r *Rigid) settle(s *Solver) {
	if !r.yields {
		return
	}
	r.lean(s)
	nudge, wring := r.nudge.limited(float64(limits.MaxSoftSpeed*s.h)), r.wring.limited(0.5)
	turn := turnBy(wring)
	r.shift, r.center, r.velocity = r.shift.add(nudge), r.center.add(nudge), r.velocity.addScaled(nudge, s.perH)
	r.Turn, r.rotation, r.spin = turn.Mul(r.Turn).Unit(), turn.Mul(r.rotation), r.spin.addScaled(wring, s.perH)
	r.nudge, r.wring = Vector{}, Vector{}
}

func (r *Rigid) finish(s *Solver) {
	const limit = 1e15
	toForce := float64(s.perH / s.dt)
	r.Force, r.Torque = r.impulse.scale(toForce).limited(limit).Narrow(), r.twist.scale(toForce).limited(limit).Narrow()
	r.Shift, r.Velocity, r.Spin = r.shift.limited(limit).Narrow(), r.velocity.limited(limit).Narrow(), r.spin.limited(limit).Narrow()
}

// arm takes a point in the shape's frame to world axes, from the centre of mass.
func (r *Rigid) arm(local vec.Vec3) Vector { return r.basis.apply(Widen(local).sub(Widen(r.Center))) }

// local takes a point from the world to the shape's frame.
func (r *Rigid) local(at Vector) vec.Vec3 {
	return r.basis.unapply(at.sub(r.center)).add(Widen(r.Center)).Narrow()
}

// nudged returns how far soft bodies have moved the end of an arm in this substep.
func (r *Rigid) nudged(arm Vector) Vector { return r.nudge.add(r.wring.cross(arm)) }

// give returns the inverse mass at the end of an arm, along a unit direction.
func (r *Rigid) give(arm, direction Vector) float64 {
	if !r.yields {
		return 0
	}
	lever := arm.cross(direction)
	return direction.dot(r.linear.mul(direction)) + lever.dot(r.angular.apply(lever))
}

// push applies a soft body's impulse, times a substep, at the end of an arm.
func (r *Rigid) push(arm, impulse Vector) {
	if !r.yields {
		return
	}
	twist := arm.cross(impulse)
	r.impulse, r.twist = r.impulse.add(impulse), r.twist.add(twist)
	r.nudge, r.wring = r.nudge.add(r.linear.mul(impulse)), r.wring.add(r.angular.apply(twist))
}

// kick is push for any other impulse.
func (r *Rigid) kick(arm, impulse Vector) {
	r.nudge, r.wring = r.nudge.add(r.linear.mul(impulse)), r.wring.add(r.angular.apply(arm.cross(impulse)))
}
