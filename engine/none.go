package engine

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

type none struct{}

func (none) Info() Info { return Info{Version: ownVersion, Exact: true} }

func (none) NewStepper() Stepper { return none{} }

func (none) Advance(s *physics.EngineStep) {
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Motion == physics.Dynamic && !b.Asleep {
			rotate(b, s.TimeStep)
			b.Pose.Position = b.Pose.Position.AddScaled(b.Velocity, s.TimeStep)
		}
	}
}

// rotate turns a body about its centre of mass.
func rotate(b *physics.EngineBody, seconds float32) {
	if angularVelocity := b.AngularVelocity; angularVelocity != (vec.Vec3{}) {
		before := b.Pose.Rotation.Rotate(b.Center)
		b.Pose.Rotation = vec.AxisAngle(angularVelocity.Unit(), float32(angularVelocity.Len()*seconds)).Mul(b.Pose.Rotation).Unit()
		b.Pose.Position = b.Pose.Position.Add(before.Sub(b.Pose.Rotation.Rotate(b.Center)))
	}
}
