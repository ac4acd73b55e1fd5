package orbit

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// EngineName is the engine in which every body attracts every other, and none collide.
const EngineName = "orbit"

const (
	attraction = 1e-6 // m³/(kg·s²)
	softening  = 1    // m²; added to each squared distance, so that a near miss is no slingshot
)

func init() { engine.Register(EngineName, gravitation{}) }

type gravitation struct{}

// Info claims exactness, and so rollback mode: Advance remembers nothing, and casts every product.
func (gravitation) Info() engine.Info {
	return engine.Info{Version: "1", Features: engine.Forces, Exact: true}
}

func (gravitation) NewStepper() engine.Stepper { return gravitation{} }

func (gravitation) Advance(s *physics.EngineStep) {
	moves := func(b *physics.EngineBody) bool { return b.Motion == physics.Dynamic && !b.Asleep }
	for i := range s.Bodies {
		if b := &s.Bodies[i]; moves(b) {
			b.Velocity = b.Velocity.AddScaled(pull(s, b).Add(s.Gravity).AddScaled(b.Force, b.InverseMass), s.TimeStep)
		}
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; moves(b) {
			b.Pose.Position = b.Pose.Position.AddScaled(b.Velocity, s.TimeStep)
		}
	}
}

// pull returns the acceleration that all bodies give one.
func pull(s *physics.EngineStep, b *physics.EngineBody) (sum vec.Vec3) {
	for i := range s.Bodies {
		if other := &s.Bodies[i]; other.InverseMass > 0 {
			toward := other.Pose.Position.Sub(b.Pose.Position)
			sum = sum.AddScaled(toward.Unit(), float32(attraction/float32(other.InverseMass*(toward.LenSq()+softening))))
		}
	}
	return sum
}
