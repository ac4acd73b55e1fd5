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
	// FromRemainder and ToRemainder are what rounding took off those positions.
	FromRemainder, ToRemainder vec.Vec3
	// DeltaVelocity and DeltaAngularVelocity are what its step added to its velocities.
	DeltaVelocity, DeltaAngularVelocity vec.Vec3
	InverseMass                         vec.Vec3 // along each axis
	InverseInertia                      vec.Mat3
	Supports                            []Support
	Surface                             geom.ContactSurface

	// On entry, Force and Torque are what the body's own step assumed that soft bodies would apply. Step
	// sets them to what was applied.
	Force, Torque vec.Vec3
	// Step sets these to the corrections for the difference.
	Shift, Velocity, AngularVelocity vec.Vec3
	Turn                             vec.Quat

	moves, dynamic bool
	pins           int
	start, travel  Vector // of the centre of mass
	invMass        Vector
	invInertia     matrix

	maxInvMass, maxInvInertia float64 // bounds on those two, in any direction

	shift, velocity, angularVelocity Vector // corrections to its own step
	impulse, angularImpulse          Vector // from soft bodies so far, times the length of a substep

	// In this substep: its pose, how far it moved and turned to get there, and the corrections from soft bodies.
	center                              Vector
	rotation                            vec.Quat
	basis                               matrix
	move, angle                         Vector
	linearCorrection, angularCorrection Vector
}

func (r *Rigid) begin() {
	r.invMass, r.invInertia = Widen(r.InverseMass), widenMatrix(r.InverseInertia)
	r.dynamic = r.invMass != Vector{} || r.invInertia != matrix{}
	r.maxInvMass = max64(r.invMass.X, max64(r.invMass.Y, r.invMass.Z))
	r.maxInvInertia = r.invInertia.bound()
	r.moves = r.dynamic || r.From != r.To || r.FromRemainder != r.ToRemainder
	r.rotation = r.From.Rotation
	r.basis = widenMatrix(r.From.Rotation.Mat3())
	r.Turn = vec.Identity()
	end := widenMatrix(r.To.Rotation.Mat3())
	r.start = Sum(r.From.Position, r.FromRemainder).add(r.basis.apply(Widen(r.Center)))
	r.center = r.start
	r.travel = Sum(r.To.Position, r.ToRemainder).add(end.apply(Widen(r.Center))).sub(r.start)
}

// beginSubstep moves the body to a fraction of the way through its own step.
func (r *Rigid) beginSubstep(s *Solver, fraction float64) {
	if !r.moves {
		return
	}
	r.velocity = r.velocity.addScaled(r.invMass.mul(Widen(r.Force)), -s.h)
	r.angularVelocity = r.angularVelocity.addScaled(r.invInertia.apply(Widen(r.Torque)), -s.h)
	r.shift = r.shift.addScaled(r.velocity, s.h)
	r.Turn = smallRotation(r.angularVelocity.scale(s.h)).Mul(r.Turn)

	lag := float64(float64(s.dt*0.5) * float64(fraction*(fraction-1))) // how far constant acceleration lags behind constant speed
	center := r.start.addScaled(r.travel, fraction).addScaled(Widen(r.DeltaVelocity), lag).add(r.shift)
	rotation := r.Turn.Mul(smallRotation(Widen(r.DeltaAngularVelocity).scale(lag))).Mul(r.From.Rotation.Lerp(r.To.Rotation, float32(fraction))).Unit()
	turn := rotation.Mul(r.rotation.Inverse())
	r.move = center.sub(r.center)
	r.angle = Widen(vec.XYZ(turn.X, turn.Y, turn.Z)).scale(float64(2 * float64(turn.W)))
	r.center, r.rotation, r.basis = center, rotation, widenMatrix(rotation.Mat3())
}

// endSubstep applies the substep's corrections to the pose and the velocities.
func (r *Rigid) endSubstep(s *Solver) {
	if !r.dynamic {
		return
	}
	r.solveSupports(s)
	linear := r.linearCorrection.clampLen(float64(limits.MaxSoftSpeed * s.h))
	angular := r.angularCorrection.clampLen(0.5)
	turn := smallRotation(angular)
	r.shift = r.shift.add(linear)
	r.center = r.center.add(linear)
	r.velocity = r.velocity.addScaled(linear, s.invH)
	r.Turn = turn.Mul(r.Turn).Unit()
	r.rotation = turn.Mul(r.rotation)
	r.angularVelocity = r.angularVelocity.addScaled(angular, s.invH)
	r.linearCorrection, r.angularCorrection = Vector{}, Vector{}
}

func (r *Rigid) finish(s *Solver) {
	const limit = 1e15
	toForce := float64(s.invH / s.dt)
	r.Force = r.impulse.scale(toForce).clampLen(limit).Narrow()
	r.Torque = r.angularImpulse.scale(toForce).clampLen(limit).Narrow()
	r.Shift = r.shift.clampLen(limit).Narrow()
	r.Velocity = r.velocity.clampLen(limit).Narrow()
	r.AngularVelocity = r.angularVelocity.clampLen(limit).Narrow()
}

// arm takes a point in the shape's frame to world axes, from the centre of mass.
func (r *Rigid) arm(local vec.Vec3) Vector { return r.basis.apply(Widen(local).sub(Widen(r.Center))) }

// local takes a point from the world to the shape's frame.
func (r *Rigid) local(at Vector) vec.Vec3 {
	return r.basis.unapply(at.sub(r.center)).add(Widen(r.Center)).Narrow()
}

// surfaceTravel returns how far a conveyor's surface moves over its body in a substep. The normal is in world axes.
func (r *Rigid) surfaceTravel(s *Solver, normal Vector) Vector {
	return r.basis.apply(Widen(r.Surface.VelocityAt(r.basis.unapply(normal).Narrow()))).scale(s.h)
}

// correctionAt returns how far soft bodies have moved the end of an arm in this substep.
func (r *Rigid) correctionAt(arm Vector) Vector {
	return r.linearCorrection.add(r.angularCorrection.cross(arm))
}

// invMassAt returns the inverse mass at the end of an arm, along a unit direction.
func (r *Rigid) invMassAt(arm, direction Vector) float64 {
	if !r.dynamic {
		return 0
	}
	lever := arm.cross(direction)
	return direction.dot(r.invMass.mul(direction)) + lever.dot(r.invInertia.apply(lever))
}

// applySoftImpulse applies a soft body's impulse, times the length of a substep, at the end of an arm.
func (r *Rigid) applySoftImpulse(arm, impulse Vector) {
	if !r.dynamic {
		return
	}
	angularImpulse := arm.cross(impulse)
	r.impulse, r.angularImpulse = r.impulse.add(impulse), r.angularImpulse.add(angularImpulse)
	r.linearCorrection = r.linearCorrection.add(r.invMass.mul(impulse))
	r.angularCorrection = r.angularCorrection.add(r.invInertia.apply(angularImpulse))
}

// applyImpulse is like applySoftImpulse, but does not count toward Force and Torque.
func (r *Rigid) applyImpulse(arm, impulse Vector) {
	r.linearCorrection = r.linearCorrection.add(r.invMass.mul(impulse))
	r.angularCorrection = r.angularCorrection.add(r.invInertia.apply(arm.cross(impulse)))
}
