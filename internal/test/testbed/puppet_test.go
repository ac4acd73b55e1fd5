package testbed_test

import (
	"errors"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// The puppet game is the arena's, plus whatever a test feeds it.

type verb uint8

const (
	teleport verb = iota // Body to Vector
	throw                // Body at the velocity Vector, spinning
	give                 // Body to Player, to own
	embody               // Player, in Body as an avatar
	gadgets              // from now on a press of Boost builds or removes a gadget
	shoot                // from now on a press of Jump casts a ray from Vector, along Z
)

type puppetCommand struct {
	Verb   verb
	Body   physics.BodyID
	Player game.PlayerID
	Vector vec.Vec3
}

type puppetState struct {
	Gadgets, Shooting bool
	Gun               vec.Vec3
	Sensed            int
}

type shot struct{ Seen, Present physics.BodyID }

type notice struct{ Text string }

var (
	commands = game.NewFeed[puppetCommand]("order")
	state    = game.NewShared[puppetState]("puppet")
	gadget   = game.NewPerPlayer[physics.BodyID]("gadget")
	pressed  = game.NewPerBody[arena.Input]("pressed")
	shots    = game.NewEvent[shot]("shot")
	built    = game.NewEvent[physics.BodyID]("built")

	walk = game.NewScheme("walk", func(m *game.Match, c game.Control[arena.Input]) error {
		velocity := vec.XYZ(float32(c.Input.X), 0, float32(c.Input.Z)).Scale(5)
		return m.World().MoveAvatar(c.Body, physics.AvatarIntent{Velocity: velocity, Jump: c.Input.Jump})
	})

	puppet = game.Register(game.Rules{
		Name: "puppet", Version: 1, Tick: puppetTick,
		Uses: append([]game.Part{commands, state, gadget, pressed, shots, built, walk, game.NewMessage[notice]("notice", game.FromServer)}, arena.Parts...),
	})
)

var throwAngularVelocity = vec.XYZ(3, 7, -2)

func puppetTick(m *game.Match) error {
	err, w, s := arena.Play(m), m.World(), state.Get(m)
	for o := range commands.Arrived(m) {
		switch o.Verb {
		case teleport:
			err = errors.Join(err, w.Teleport(o.Body, vec.At(o.Vector)))
		case throw:
			err = errors.Join(err, w.SetVelocity(o.Body, o.Vector), w.SetAngularVelocity(o.Body, throwAngularVelocity))
		case give:
			err = errors.Join(err, m.GiveAuthority(o.Player, o.Body))
		case embody:
			for ball := range m.Controls(o.Player) {
				err = errors.Join(err, w.Remove(ball))
			}
			err = errors.Join(err, walk.Give(m, o.Player, o.Body))
		case gadgets:
			s.Gadgets = true
		case shoot:
			s.Shooting, s.Gun = true, o.Vector
		}
	}
	s.Sensed += len(w.SensorEvents())
	state.Set(m, s)
	for ball, player := range arena.Roll.Bodies(m) {
		input, _ := arena.Roll.Input(m, ball)
		before := pressed.Get(m, ball)
		pressed.Set(m, ball, arena.Input{Jump: input.Jump, Boost: input.Boost})
		if s.Gadgets && input.Boost && !before.Boost {
			err = errors.Join(err, toggleGadget(m, player, ball))
		}
		if s.Shooting && input.Jump && !before.Jump {
			seen, _ := m.SeenBy(player).CastRay(s.Gun, vec.XYZ(0, 0, 100), physics.Query{})
			present, _ := w.CastRay(s.Gun, vec.XYZ(0, 0, 100), physics.Query{})
			shots.Emit(m, shot{seen.Body, present.Body})
		}
	}
	return err
}

// toggleGadget ties a weight to a ball with a rope that can break, or removes the last one.
func toggleGadget(m *game.Match, player game.PlayerID, ball physics.BodyID) error {
	w := m.World()
	if old := gadget.Get(m, player); old != 0 {
		gadget.Set(m, player, 0)
		return w.Remove(old)
	}
	pose, _ := w.Pose(ball)
	above := pose.Position.Add(vec.XYZ(0, 1.5, 0))
	weight, err := w.Add(physics.BodyDef{Owner: player, Shape: shape.Cylinder(0.2, 0.2), Position: above, Mass: 5})
	if err != nil {
		return err
	}
	gadget.Set(m, player, weight)
	built.Emit(m, weight, ball)
	rope := physics.DistanceJoint(ball, weight, pose.Position, above, 0, 2)
	rope.Owner, rope.BreakForce = player, 400
	_, err = w.AddJoint(rope)
	return errors.Join(err, w.Edit(weight, func(d *physics.BodyDef) { d.LinearDamping = m.RandomFloat() }))
}
