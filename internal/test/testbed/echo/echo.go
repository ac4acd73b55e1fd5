// Package echo is a game for tests of the page. It hands each player some ids, and shows what comes back.
package echo

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Wide is a number that a float64 cannot hold.
const Wide = -1<<62 - 1

// Probe holds whole numbers in each way that a game can.
type Probe struct {
	Body   physics.BodyID
	Joint  physics.JointID
	Soft   physics.SoftID
	Nested [2]struct{ Body physics.BodyID }
	Tagged physics.BodyID `json:",string"`
	Wide   int64
	Small  int64
}

// The state. Given is what a player was handed, Returned a body's last input, and Fed the last of the feed.
var (
	Given    = game.NewPerPlayer[Probe]("given")
	Returned = game.NewPerBody[Probe]("returned")
	Fed      = game.NewShared[Probe]("fed")
)

var (
	scheme  = game.NewScheme("probe", move)
	changed = game.NewEvent[Probe]("changed")
	feed    = game.NewFeed[Probe]("feed")
	message = game.NewMessage[Probe]("note", game.ToEveryone)
)

// Game is the game "echo".
var Game = game.Register(game.Rules{
	Name: "echo", Version: 1, Tick: tick, Page: "page",
	Uses: []game.Part{Given, Returned, Fed, scheme, changed, feed, message},
})

func move(m *game.Match, c game.Control[Probe]) error {
	if c.Input != c.Previous {
		Returned.Set(m, c.Body, c.Input)
		changed.Emit(m, c.Input, c.Body)
	}
	return nil
}

func tick(m *game.Match) (err error) {
	for probe := range feed.Arrived(m) {
		Fed.Set(m, probe)
	}
	for player := range m.Joined() {
		err = errors.Join(err, welcome(m, player.ID))
	}
	return err
}

func welcome(m *game.Match, player game.PlayerID) error {
	w := m.World()
	body, bodyErr := w.Add(physics.BodyDef{Shape: shape.Sphere(0.5), Owner: player})
	joint, jointErr := w.AddJoint(physics.JointDef{B: body, Locked: physics.LinearAxes})
	soft, softErr := w.AddSoft(physics.Rope(vec.XYZ(3, 2, 0), vec.XYZ(3, 1, 0), 2).WithPins(0, 0))
	probe := Probe{Body: body, Joint: joint, Soft: soft, Tagged: body, Wide: Wide, Small: 7}
	probe.Nested[1].Body = body
	Given.Set(m, player, probe)
	return errors.Join(bodyErr, jointErr, softErr, scheme.Give(m, player, body))
}
