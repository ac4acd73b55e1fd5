package control

import (
	"cmp"
	"errors"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// fallDepth is how far below their spawn point a player has fallen out, in metres, unless the scene says.
const fallDepth = 50

// walker is the game's state for one player. Saves and package merge find its fields by name, so they cannot be
// renamed.
type walker struct {
	Body   physics.BodyID // their own, or the vehicle that they are aboard
	Aboard bool
	Held   bool         // Use was down in the last tick
	Used   bool         // it has just been pressed, and not for a vehicle
	Deaf   physics.Tick // Use is ignored until then: a key held across a change of body arrives as a new press
}

// chat is a line of text, as the standard page sends it.
type chat struct{ Text string }

var (
	walkers = game.NewPerPlayer[walker]("walker")
	began   = game.NewTimetable("began", runLifts) // the world's tick after the match's first step
)

// Parts lists all that [Tick] needs, every scheme among it, and the page's chat.
var Parts = []game.Part{
	IntendedVelocity, IntendedPosition, DirectVelocity, Buttons, Forces, Driving, DirectPosition,
	walkers, began, game.NewMessage[chat]("chat", game.ToEveryone),
}

// Game is the game "walk", whose rules are [Tick].
var Game = game.Register(game.Rules{Name: "walk", Version: 1, Uses: Parts, Tick: Tick})

// Tick acts on the scene's Play. It gives each player a body at a spawn point,
// brings back whoever falls out, and runs the lifts. Use puts an avatar in a
// free vehicle that is within reach, and gets it out again.
func Tick(m *game.Match) error {
	if m.Starting() {
		began.Set(m, m.World().Tick())
	}
	err := runLifts(m, began.Get(m))
	for player := range m.Left() {
		if state := walkers.Get(m, player.ID); !state.Aboard && controls(m, player.ID, state.Body) {
			err = errors.Join(err, m.World().Remove(state.Body))
		}
	}
	for player := range m.Players() {
		before := walkers.Get(m, player.ID)
		state := before
		err = errors.Join(err, state.tick(m, player.ID))
		if state != before {
			walkers.Set(m, player.ID, state)
		}
	}
	return err
}

// Used returns the body of a player who pressed Use in this tick, unless [Tick] took that for a vehicle.
func Used(m *game.Match, player game.PlayerID) (physics.BodyID, bool) {
	state := walkers.Get(m, player)
	return state.Body, state.Used
}

func controls(m *game.Match, player game.PlayerID, body physics.BodyID) bool {
	controller, ok := m.Controller(body)
	return ok && controller == player
}

func (k *walker) tick(m *game.Match, player game.PlayerID) error {
	w, spawn := m.World(), m.SpawnPoint(player)
	pose, exists := w.Pose(k.Body)
	if !exists || !controls(m, player, k.Body) {
		*k = walker{}
		return k.spawnBody(m, player, playerBody(m, player, spawn))
	}
	held := holdsUse(m, k.Body)
	pressed := held && !k.Held && w.Tick() >= k.Deaf
	k.Held = held
	k.Used = false
	switch {
	case pose.Position.Y < *cmp.Or(m.Play().RespawnBelow, new(spawn.Position.Y-fallDepth)):
		return errors.Join(w.Teleport(k.Body, spawn), w.SetVelocity(k.Body, vec.Vec3{}), w.SetAngularVelocity(k.Body, vec.Vec3{}))
	case pressed && k.Aboard:
		return k.exitVehicle(m, player)
	case pressed:
		return k.enterVehicle(m, player)
	}
	return nil
}

func holdsUse(m *game.Match, body physics.BodyID) bool {
	for _, scheme := range [...]game.Scheme[Stick]{IntendedVelocity, Driving, DirectVelocity} {
		if stick, ok := scheme.Input(m, body); ok {
			return stick.Use
		}
	}
	destination, _ := IntendedPosition.Input(m, body)
	keys, _ := Buttons.Input(m, body)
	thrust, _ := Forces.Input(m, body)
	placement, _ := DirectPosition.Input(m, body)
	return destination.Use || keys.Use || thrust.Use || placement.Use
}

// ticks returns how many ticks a time takes, rounded up.
func ticks(w *physics.World, span time.Duration) physics.Tick {
	return physics.Tick((span*time.Duration(tickRate(w)) + time.Second - 1) / time.Second)
}

func tickRate(w *physics.World) int { return int(vec.Round(float32(1 / w.TimeStep()))) }
