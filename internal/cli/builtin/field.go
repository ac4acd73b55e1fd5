package builtin

import (
	"fmt"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

const (
	fieldRate    = 60                // Hz
	driverRadius = 10                // m
	driverSpeed  = 5                 // m/s
	driver       = physics.BodyID(2) // after the ground
)

var fieldGame = game.Register(game.Rules{Name: "field", Version: 1, Tick: steerDriver})

// field ploughs a circle through 896 small cubes: a test of sleeping and waking.
func field() *scene.Scene {
	const side = 30
	s := onGround(physics.Settings{TickRate: fieldRate})
	crate := cube(0.5)
	s.Game = fieldGame.Name()
	s.Updates.BytesPerSecond = -1
	start := vec.XYZ(driverRadius, 0.75, 0)
	s.Add(physics.BodyDef{
		Name: "driver", Kind: "crate", Look: ivory, Motion: physics.Kinematic,
		Shape: cube(1.5), Position: start, Velocity: driverVelocity(start, 1.0/fieldRate),
	})
	for i := range side * side {
		at := vec.XYZ(centred(i%side, side, 1), 0.25, centred(i/side, side, 1))
		if gap := at.Sub(start).Abs(); gap.X > 1 || gap.Z > 1 {
			s.Add(physics.BodyDef{Name: fmt.Sprint("cube", i), Kind: "crate", Look: hue(int(at.Len()) / 2), Shape: crate, Position: at})
		}
	}
	return s
}

// driverVelocity aims at the next point of the circle, so that errors in the radius do not add up.
func driverVelocity(at vec.Vec3, timeStep float32) vec.Vec3 {
	at.Y = 0
	turn := vec.AxisAngle(vec.XYZ(0, -1, 0), float32(timeStep*driverSpeed/driverRadius))
	return turn.Rotate(at).Unit().Scale(driverRadius).Sub(at).Scale(float32(1 / timeStep))
}

func steerDriver(m *game.Match) error {
	w := m.World()
	pose, _ := w.Pose(driver)
	return w.SetVelocity(driver, driverVelocity(pose.Position, w.TimeStep()))
}
