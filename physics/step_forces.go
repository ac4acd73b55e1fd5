package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// addSolverForce gives the solver a force on an awake dynamic body.
func (w *World) addSolverForce(s *slot, force, point vec.Vec3) {
	body := &w.problem.Bodies[s.index]
	force = limitVector(force, limits.MaxForce)
	body.Force, body.Torque = body.Force.Add(force), body.Torque.Add(s.arm(point).Cross(force))
	limitAcceleration(body)
}

// reaction returns the share that a dynamic body takes of a push at a point, from a pusher of a given
// mass. A light body takes only part, as if the rest went through it into whatever it lies on;
// otherwise it would be shot from underfoot. yield is the body's change of velocity relative to the
// pusher's, and is at most 1.
func (s *slot) reaction(point vec.Vec3, mass float32) (share, yield float32) {
	inertia := &s.def.inverseInertia
	turning := float32(s.arm(point).LenSq() * vec.Max(inertia.X.X, vec.Max(inertia.Y.Y, inertia.Z.Z)))
	ratio := float32(mass * (s.def.inverseMass + turning))
	if ratio <= 1 {
		return 1, ratio
	}
	return float32(1 / ratio), 1
}

// limitAcceleration scales down a force or a torque that is far past reaching top speed in
// one step, before it can overflow.
func limitAcceleration(s *solver.Body) {
	const maxAcceleration = 1e8
	s.Force = limitVector(s.Force, float32(maxAcceleration/s.InverseMass))
	s.Torque = limitVector(s.Torque, float32(maxAcceleration/(s.InverseInertia.X.X+s.InverseInertia.Y.Y+s.InverseInertia.Z.Z)))
}

// velocityAt returns the velocity of a point that moves with a body.
func (w *World) velocityAt(s *slot, point vec.Vec3) vec.Vec3 {
	if s.island != nil {
		return vec.Vec3{}
	}
	b := &w.awake[s.index]
	return clampComponents(b.velocity.Add(b.angularVelocity.Cross(s.arm(point))), limits.MaxSpeed)
}

// arm returns the offset of a point from the centre of mass.
func (s *slot) arm(point vec.Vec3) vec.Vec3 { return point.Sub(s.pose.Position).Sub(s.center) }

func (s *slot) isAwakeDynamic() bool { return s.island == nil && s.motion == Dynamic }
