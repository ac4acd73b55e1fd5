// Package planted holds games that each have one of the faults that break determinism.
package planted

import (
	"math"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Scene returns a ball on a floor, for a game.
func Scene(g game.Game) *scene.Scene {
	s := &scene.Scene{Name: g.Name(), Game: g.Name()}
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(100, 1, 100)), Position: vec.XYZ(0, -1, 0)})
	s.Add(physics.BodyDef{Name: "ball", Shape: shape.Sphere(0.5)})
	return s
}

const ball physics.BodyID = 2

type lottery struct{ Round, Winner int32 }

var draw = game.NewShared[lottery]("lottery")

// MapOrder draws a winner from a map, from tick 40 on.
var MapOrder = game.Register(game.Rules{Name: "map order", Version: 1, Uses: []game.Part{draw}, Tick: func(m *game.Match) error {
	state := lottery{Round: int32(m.World().Tick())}
	for ticket := range map[int32]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true} { // the map
		if state.Round >= 40 {
			state.Winner = ticket
		}
	}
	draw.Set(m, state)
	return nil
}})

var gusts int

// OutsideVariable pushes the ball on tick 100, harder each time that this is run.
var OutsideVariable = game.Register(game.Rules{Name: "outside variable", Version: 1, Tick: func(m *game.Match) error {
	if m.World().Tick() != 100 {
		return nil
	}
	gusts++
	return m.World().ApplyForce(ball, vec.XYZ(float32(1000*gusts), 0, 0))
}})

// Sine sways the ball by a function whose last bit differs between machines.
var Sine = game.Register(game.Rules{Name: "sine", Version: 1, Tick: func(m *game.Match) error {
	sway := math.Sin(float64(m.World().Tick())) // the sine
	return m.World().SetVelocity(ball, vec.XYZ(float32(sway), 0, 0))
}})
