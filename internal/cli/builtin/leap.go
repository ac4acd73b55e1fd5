package builtin

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

const (
	slideSpeed = 5                 // m/s
	leapSpeed  = 6                 // m/s
	leaper     = physics.BodyID(2) // after the ground
)

var leapGame = game.Register(game.Rules{Name: "leap", Version: 1, Tick: moveLeaper})

// leap is one cube that rests, slides, rests and jumps: a test of how clients show motion.
func leap() *scene.Scene {
	s := onGround(physics.Settings{})
	s.Game = leapGame.Name()
	s.Add(physics.BodyDef{Name: "leaper", Kind: "crate", Look: hue(orange), Shape: cube(1), Position: vec.XYZ(0, 0.5, 0)})
	return s
}

func moveLeaper(m *game.Match) error {
	w := m.World()
	switch tick, second := w.Tick(), physics.Tick(w.Settings().TickRate); {
	case second <= tick && tick < 3*second:
		return slide(w)
	case tick == 3*second:
		return errors.Join(w.SetVelocity(leaper, vec.Vec3{}), w.SetAngularVelocity(leaper, vec.Vec3{}))
	case tick == 4*second:
		return w.SetVelocity(leaper, up.Scale(leapSpeed))
	}
	return nil
}

// slide keeps the speed steady within a step too, with a push at the cube's
// base that cancels friction and its torque.
func slide(w *physics.World) error {
	const friction = 0.5
	body, _ := w.Body(leaper)
	push := east.Scale(float32(-friction * body.Mass * w.Settings().Gravity.Y))
	return errors.Join(
		w.SetVelocity(leaper, vec.XYZ(slideSpeed, body.Velocity.Y, 0)),
		w.ApplyForceAt(leaper, push, body.Position.AddScaled(up, -0.5)),
	)
}
