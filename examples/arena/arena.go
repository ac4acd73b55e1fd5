// Package arena is Entrain's demo game: each player rolls a ball around a walled
// floor, and scores by hitting crates and other balls. It uses only the public API.
package arena

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Input is what a player intends: a direction on the floor, and two buttons.
type Input struct {
	X, Z        game.Axis
	Jump, Boost bool
}

// Score counts a player's hard hits in this round.
type Score struct{ Points int32 }

// Hit is a ball striking something, at a speed in m/s.
type Hit struct {
	Point vec.Vec3
	Speed float32
}

// Chat is a line of text for everyone.
type Chat struct{ Text string }

// The parts of the game.
var (
	Roll   = game.NewScheme("roll", move)
	Scores = game.NewPerPlayer[Score]("score")
	Hits   = game.NewEvent[Hit]("hit")
	Parts  = []game.Part{Roll, Scores, Hits, game.NewMessage[Chat]("chat", game.ToEveryone)}
)

// Game is the arena's rules.
var Game = game.Register(game.Rules{Name: "arena", Version: 1, Uses: Parts, Tick: tick})

const (
	push        = 14 // m/s², doubled by Boost
	jumpSpeed   = 5  // m/s
	hardHit     = 2  // m/s
	pointsToWin = 100
	lowestY     = -20 // m; a ball below it has fallen out
)

func move(m *game.Match, c game.Control[Input]) error {
	w := m.World()
	force := vec.XYZ(float32(c.Input.X), 0, float32(c.Input.Z)).ClampLen(1).Scale(push * ballMass)
	if c.Input.Boost {
		force = force.Scale(2)
	}
	err := w.ApplyForce(c.Body, force)
	if c.Input.Jump && !c.Previous.Jump {
		for contact := range w.Contacts(c.Body) {
			if contact.Normal.Y > 0.5 {
				return errors.Join(err, w.ApplyImpulse(c.Body, vec.XYZ(0, jumpSpeed*ballMass, 0)))
			}
		}
	}
	return err
}

func tick(m *game.Match) error {
	for player := range m.Players() {
		if Scores.Get(m, player.ID).Points >= pointsToWin {
			m.Restart()
		}
	}
	return Play(m)
}

// Play gives each player a ball, keeps it in the world, and keeps the score.
func Play(m *game.Match) (err error) {
	w := m.World()
	for player := range m.Joined() {
		ball, addErr := w.Add(newBall(player.ID, m.SpawnPoint(player.ID).Position))
		err = errors.Join(err, addErr, Roll.Give(m, player.ID, ball))
	}
	for player := range m.Left() {
		for ball := range m.Controls(player.ID) {
			err = errors.Join(err, w.Remove(ball))
		}
	}
	for ball, player := range Roll.Bodies(m) {
		if pose, _ := w.Pose(ball); pose.Position.Y < lowestY {
			err = errors.Join(err, w.Teleport(ball, m.SpawnPoint(player)), w.SetVelocity(ball, vec.Vec3{}))
		}
	}
	for _, e := range w.ContactEvents() {
		if !e.Began || e.Speed < hardHit {
			continue
		}
		isPlayerA := score(m, e.A, e.B)
		isPlayerB := score(m, e.B, e.A)
		if isPlayerA || isPlayerB {
			Hits.Emit(m, Hit{e.Point, e.Speed}, e.A, e.B)
		}
	}
	return err
}

// score gives a point for hitting a dynamic body, and reports whether ball is a player's.
func score(m *game.Match, ball, struck physics.BodyID) bool {
	player, ok := m.Controller(ball)
	if other, _ := m.World().Body(struck); ok && other.Motion == physics.Dynamic {
		Scores.Set(m, player, Score{Scores.Get(m, player).Points + 1})
	}
	return ok
}
