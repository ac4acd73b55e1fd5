package soft

import "github.com/entrain/entrain/vec"

// Support is a contact between a rigid body and something immovable. It reacts to a change of load
// within the step; otherwise a heavy soft body would press a light rigid one into the ground, and the
// two solvers would make it jitter.
type Support struct {
	Arm, Normal vec.Vec3 // from the centre of mass; toward the rigid body
	Force       float32  // along the normal, in the rigid body's own step
	Friction    float32

	normalImpulse   float64 // what this substep adds to Force, times the square of a substep
	frictionImpulse Vector  // likewise, across the normal
}

// solveSupports keeps the support points on the path of the body's own step, within the limits of
// their normal force and friction.
func (r *Rigid) solveSupports(s *Solver) {
	const passes = 3
	for i := range r.Supports {
		r.Supports[i].normalImpulse = 0
		r.Supports[i].frictionImpulse = Vector{}
	}
	for range passes {
		for i := range r.Supports {
			p := &r.Supports[i]
			arm := Widen(p.Arm)
			normal := Widen(p.Normal)
			normalImpulse := float64(float64(p.Force) / s.invHSq)
			drift := r.velocity.add(r.angularVelocity.cross(arm)).scale(s.h)
			extra := max64(p.normalImpulse-r.impulseFor(arm, normal, drift.add(r.correctionAt(arm)).dot(normal)), -normalImpulse)
			r.applyImpulse(arm, normal.scale(extra-p.normalImpulse))

			slip := drift.add(r.correctionAt(arm))
			slip = slip.addScaled(normal, -slip.dot(normal))
			length := slip.len() + tiny
			along := slip.scale(float64(1 / length))
			friction := p.frictionImpulse.addScaled(along, -r.impulseFor(arm, along, length)).clampLen(float64(float64(p.Friction) * (normalImpulse + extra)))
			r.applyImpulse(arm, friction.sub(p.frictionImpulse))
			p.normalImpulse, p.frictionImpulse = extra, friction
		}
	}
}

// impulseFor returns the impulse that makes a move along a direction, or 0 if none can.
func (r *Rigid) impulseFor(arm, direction Vector, move float64) float64 {
	if invMass := r.invMassAt(arm, direction); invMass > tiny {
		return float64(move / invMass)
	}
	return 0
}
