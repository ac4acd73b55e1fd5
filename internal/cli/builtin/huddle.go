package builtin

import (
	"errors"
	"fmt"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	huddleRate  = 200 // Hz
	huddleBalls = 16
	huddlePush  = 5                 // m/s²
	firstBall   = physics.BodyID(2) // after the ground
)

var huddleGame = game.Register(game.Rules{Name: "huddle", Version: 1, Tick: pushInward})

// huddle presses a ring of spheres into stacks of cubes: the size of a small game.
func huddle() *scene.Scene {
	s := onGround(physics.Settings{TickRate: huddleRate})
	ball := shape.Sphere(0.5)
	crate := cube(1)
	s.Game = huddleGame.Name()
	for i := range huddleBalls {
		sin, cos := vec.SinCos(float32(float32(i) * (2 * vec.Pi / huddleBalls)))
		at := vec.XYZ(cos, 0, sin).Scale(8).Add(vec.XYZ(0, 0.5, 0))
		s.Add(physics.BodyDef{
			Name: fmt.Sprint("sphere", i), Kind: "ball", Look: hue(i / 2), Shape: ball, Position: at,
			// Rules run after a step, so the first step's push comes as a velocity.
			Velocity: inward(at).Scale(1.0 * huddlePush / huddleRate),
		})
	}
	for i := range 48 {
		s.Add(physics.BodyDef{
			Name: fmt.Sprint("cube", i), Kind: "crate", Shape: crate,
			Position: vec.XYZ(centred(i/3%4, 4, 2.5), 0.5+float32(i%3), centred(i/12, 4, 2.5)),
		})
	}
	return s
}

func inward(from vec.Vec3) vec.Vec3 { return vec.XYZ(-from.X, 0, -from.Z).Unit() }

func pushInward(m *game.Match) (err error) {
	w := m.World()
	for id := firstBall; id < firstBall+huddleBalls; id++ {
		ball, _ := w.Body(id)
		err = errors.Join(err, w.ApplyForce(id, inward(ball.Position).Scale(float32(ball.Mass*huddlePush))))
	}
	return err
}
