package match

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
)

// Limits on players.
const (
	MaxPlayers     = 4095 // ids run from 1
	MaxControllers = 32   // bodies that one player controls
	// ControllerNumbers is how many seats a player is given before a number comes
	// round again, so that an input in flight cannot reach a newer seat.
	ControllerNumbers = 64
)

// Player is someone in a match.
type Player struct {
	ID             uint16
	Name           string
	Away           bool
	nextController uint8
}

// Controller is a player's control of one body. An input names its seat, not the
// body: that is shorter, and cannot address another player's body.
type Controller struct {
	Body            physics.BodyID
	Player          uint16
	Number          uint8
	Scheme          uint8  // an index into the game's parts
	Input, Previous string // packed; "" is neutral
}

// Players returns the players, by id. The caller must not change them.
func (m *Match) Players() []Player { return m.players }

// Joined returns who arrived in this tick.
func (m *Match) Joined() []Player { return m.joined }

// Left returns who went in this tick. Their seats and state last until its end.
func (m *Match) Left() []Player { return m.left }

// Controllers returns the seats, by body. The caller must not change them.
func (m *Match) Controllers() []Controller { return m.controllers }

// EachController yields the seats by body. The loop's body may give and release them.
func (m *Match) EachController(yield func(Controller) bool) {
	for i := 0; i < len(m.controllers); i++ {
		controller := m.controllers[i]
		if !yield(controller) {
			return
		}
		if i >= len(m.controllers) || m.controllers[i].Body != controller.Body {
			i, _ = m.findController(controller.Body + 1)
			i--
		}
	}
}

// Player finds a player.
func (m *Match) Player(id uint16) (Player, bool) {
	if i, ok := m.findPlayer(id); ok {
		return m.players[i], true
	}
	return Player{}, false
}

// Controller finds the seat of a body.
func (m *Match) Controller(body physics.BodyID) (Controller, bool) {
	if i, ok := m.findController(body); ok {
		return m.controllers[i], true
	}
	return Controller{}, false
}

// Give lets a player control a body by a scheme, in place of whoever did.
func (m *Match) Give(scheme *Part, player uint16, body physics.BodyID) error {
	index, ok := m.index(scheme)
	if !ok {
		return m.err
	}
	p, ok := m.findPlayer(player)
	if !ok {
		return fmt.Errorf("cannot give body %d to player %d: there is no such player", body, player)
	}
	if !m.exists(body) {
		return fmt.Errorf("cannot give body %d to player %d: there is no such body", body, player)
	}
	if old, ok := m.Controller(body); ok && old.Player == player && int(old.Scheme) == index {
		return nil
	}
	var taken [ControllerNumbers]bool
	others := 0
	for _, s := range m.controllers {
		if s.Player == player && s.Body != body {
			taken[s.Number] = true
			others++
		}
	}
	if others == MaxControllers {
		return fmt.Errorf("cannot give body %d to player %d: a player controls at most %d", body, player, MaxControllers)
	}
	number := m.players[p].nextController
	for taken[number] {
		number = (number + 1) % ControllerNumbers
	}
	m.players[p].nextController = (number + 1) % ControllerNumbers
	m.Release(body)
	at, _ := m.findController(body)
	m.controllers = slices.Insert(m.controllers, at, Controller{Body: body, Player: player, Number: number, Scheme: uint8(index)})
	return nil
}

// Release ends any player's control of a body.
func (m *Match) Release(body physics.BodyID) {
	if i, ok := m.findController(body); ok {
		m.controllers = slices.Delete(m.controllers, i, i+1)
	}
}

func (m *Match) join(id uint16, name string) {
	if i, ok := m.findPlayer(id); !ok {
		m.players = slices.Insert(m.players, i, Player{ID: id, Name: name})
		m.joined = append(m.joined, m.players[i])
	}
}

func (m *Match) leave(id uint16) {
	i, ok := m.findPlayer(id)
	if !ok {
		return
	}
	m.releasePlayer(id)
	// The rules never hear of someone who comes and goes within a tick.
	if j := slices.IndexFunc(m.joined, func(p Player) bool { return p.ID == id }); j >= 0 {
		m.joined = slices.Delete(m.joined, j, j+1)
	} else {
		m.left = append(m.left, m.players[i])
	}
	m.players = slices.Delete(m.players, i, i+1)
}

func (m *Match) setAway(id uint16, away bool) {
	if i, ok := m.findPlayer(id); ok {
		m.players[i].Away = away
	}
	if away {
		m.endPlayerHolds(id)
	}
	for i := range m.controllers {
		if away && m.controllers[i].Player == id {
			m.controllers[i].Input = ""
		}
	}
}

func (m *Match) present(id uint16) bool {
	_, ok := m.findPlayer(id)
	return ok
}

func (m *Match) findPlayer(id uint16) (int, bool) {
	if i := int(id) - 1; uint(i) < uint(len(m.players)) && m.players[i].ID == id { // ids seldom have gaps
		return i, true
	}
	return slices.BinarySearchFunc(m.players, id, func(p Player, id uint16) int { return cmp.Compare(p.ID, id) })
}

func (m *Match) findController(body physics.BodyID) (int, bool) {
	return slices.BinarySearchFunc(m.controllers, body, func(s Controller, id physics.BodyID) int { return cmp.Compare(s.Body, id) })
}
