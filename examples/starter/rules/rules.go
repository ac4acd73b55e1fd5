// Package rules is the game: players roll balls, and race for a coin until the round ends.
//
// It runs on the server and in each browser, and a tick may run many times. So keep all
// state in the parts below, and use no clock, map order or random source but the match's.
package rules

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Name is that of the game and of its scene.
const Name = "starter"

// Input is what a player intends. The page fills fields of these names from the keys.
type Input struct {
	X, Z game.Axis
	Jump bool
}

// Score counts a player's coins.
type Score struct{ Points int32 }

// Round is the state that all players share.
type Round struct{ TicksLeft int32 }

// Taken announces that a player has got the coin.
type Taken struct{ Player game.PlayerID }

// The parts of the game. page/main.ts knows them by these names.
var (
	roll   = game.NewScheme("roll", move)
	scores = game.NewPerPlayer[Score]("score")
	round  = game.NewShared[Round]("round")
	taken  = game.NewEvent[Taken]("taken")
)

func init() {
	game.Register(game.Rules{
		Name:    Name,
		Version: 1, // raise it whenever the rules change
		Uses:    []game.Part{roll, scores, round, taken},
		Tick:    tick,
		Page:    "../page",
	})
}

const (
	roundTicks = 60 * tickRate
	push       = 14 // m/s²
	jumpSpeed  = 5  // m/s
	reach      = 1  // m from a ball's centre to the coin's
)

// move runs before the physics, for each ball. It touches only that ball, so a client can predict it.
func move(m *game.Match, c game.Control[Input]) error {
	w := m.World()
	way := vec.XYZ(float32(c.Input.X), 0, float32(c.Input.Z)).ClampLen(1)
	err := w.ApplyForce(c.Body, way.Scale(push*ballMass))
	if c.Input.Jump && !c.Previous.Jump && isOnGround(w, c.Body) {
		err = errors.Join(err, w.ApplyImpulse(c.Body, vec.XYZ(0, jumpSpeed*ballMass, 0)))
	}
	return err
}

func isOnGround(w *physics.World, ball physics.BodyID) bool {
	for contact := range w.Contacts(ball) {
		if contact.Normal.Y > 0.5 {
			return true
		}
	}
	return false
}

// tick runs after the physics, and may touch anything.
func tick(m *game.Match) error {
	left := round.Get(m).TicksLeft - 1
	if m.Starting() {
		left = roundTicks
	}
	round.Set(m, Round{left})
	if left <= 0 {
		m.Restart()
	}
	return errors.Join(spawnBalls(m), takeCoin(m))
}

// spawnBalls gives each player a ball, removes those of players who left, and respawns any that fell.
func spawnBalls(m *game.Match) (err error) {
	w := m.World()
	for player := range m.Joined() {
		ball, addErr := w.Add(newBall(player.ID, m.SpawnPoint(player.ID).Position))
		err = errors.Join(err, addErr, roll.Give(m, player.ID, ball))
	}
	for player := range m.Left() {
		for ball := range m.Controls(player.ID) {
			err = errors.Join(err, w.Remove(ball))
		}
	}
	for ball, player := range roll.Bodies(m) {
		if pose, _ := w.Pose(ball); pose.Position.Y < -10 {
			err = errors.Join(err, w.Teleport(ball, m.SpawnPoint(player)), w.SetVelocity(ball, vec.Vec3{}))
		}
	}
	return err
}

func takeCoin(m *game.Match) error {
	w := m.World()
	coin, _ := w.Find("coin")
	prize, _ := w.Pose(coin)
	for ball, player := range roll.Bodies(m) {
		if pose, _ := w.Pose(ball); pose.Position.Sub(prize.Position).Len() < reach {
			scores.Set(m, player, Score{scores.Get(m, player).Points + 1})
			taken.Emit(m, Taken{player}, ball)
			x, z := m.RandomInt(15)-7, m.RandomInt(15)-7
			return w.Teleport(coin, vec.At(vec.XYZ(float32(x), coinHeight, float32(z))))
		}
	}
	return nil
}
