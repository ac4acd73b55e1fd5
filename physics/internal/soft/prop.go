package soft

import "github.com/entrain/entrain/vec"

// Prop is a point where a rigid body touches something immovable. It bears a
// change of load within the step; otherwise a heavy soft body would press a light
// rigid one into the ground, and the two solvers would shake it between them.
type Prop struct {
	Arm, Normal vec.Vec3 // from the centre of mass; toward the rigid body
	Force       float32  // along the normal, in the rigid body's own step
	Friction    float32

	extra float64 // what this substep adds to Force, times the square of a substep
	grip  Vector  // likewise, across the normal
}

// lean stops the props' points from straying off the path of the body's own step, as far as they can.
func (r *Rigid) lean(s *Solver) {
	const passes = 3
	for i := range r.Props {
		r.Props[i].extra, r.Props[i].grip = 0, Vector{}
	}
	for range passes {
		for i := range r.Props {
			p := &r.Props[i]
			arm, normal, load := Widen(p.Arm), Widen(p.Normal), float64(float64(p.Force)/s.perHSq)
			coasted := r.velocity.add(r.spin.cross(arm)).scale(s.h)
			extra := greater(p.extra-r.stopping(arm, normal, coasted.add(r.nudged(arm)).dot(normal)), -load)
			r.kick(arm, normal.scale(extra-p.extra))

			slip := coasted.add(r.nudged(arm))
			slip = slip.addScaled(normal, -slip.dot(normal))
			length := slip.len() + tiny
			along := slip.scale(float64(1 / length))
			grip := p.grip.addScaled(along, -r.stopping(arm, along, length)).limited(float64(float64(p.Friction) * (load + extra)))
			r.kick(arm, grip.sub(p.grip))
			p.extra, p.grip = extra, grip
		}
	}
}

// stopping returns the impulse that makes a move along a direction, or 0 if none can.
func (r *Rigid) stopping(arm, direction Vector, move float64) float64 {
	if give := r.give(arm, direction); give > tiny {
		return float64(move / give)
	}
	return 0
}
