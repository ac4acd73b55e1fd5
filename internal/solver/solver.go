package solver

import "github.com/entrain/entrain/vec"

// MaxSpeed caps every body's speed, in m/s.
const MaxSpeed = 1000

// Joint ties two bodies together.
type Joint struct {
	A, B int32 // indices of two different bodies; either may be Static
}

// Problem is one step's work. Every number in it must be finite.
type Problem struct {
	TimeStep float32 // seconds
	Gravity  vec.Vec3
	Bodies   []Body // in any order
	// Constraints come in an order that follows from stable identities, such as
	// sorted pairs of body ids. Only the order within each island matters.
	Contacts []Contact
	Joints   []Joint
}

// Solver holds working memory, so that a steady step allocates nothing. The
// zero value is ready to use. It is no part of a snapshot.
type Solver struct{}

// Step advances the bodies, and updates the impulses of the constraints.
func (s *Solver) Step(p *Problem) {
	for i := range p.Bodies {
		b := &p.Bodies[i]
		before := b.Velocity
		if !b.Kinematic {
			b.Velocity = before.AddScaled(p.Gravity.Scale(b.GravityScale).AddScaled(b.Force, b.InverseMass), p.TimeStep)
		}
		b.Travel = before.Lerp(b.Velocity, 0.5).Scale(p.TimeStep)
	}
}
