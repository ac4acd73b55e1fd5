package match

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
)

// Ownership says that the rules have made a player's client the one that simulates a body, in relay mode.
type Ownership struct {
	Body   physics.BodyID
	Player uint16
}

// Owners returns the owned bodies, by id. The caller must not change them.
func (m *Match) Owners() []Ownership { return m.owners }

// Owner returns who owns a body, or 0.
func (m *Match) Owner(body physics.BodyID) uint16 {
	if i, ok := m.findOwner(body); ok {
		return m.owners[i].Player
	}
	return 0
}

// Own gives a body to a player, or with 0 to nobody.
func (m *Match) Own(player uint16, body physics.BodyID) error {
	if !m.exists(body) || player != 0 && !m.present(player) {
		return fmt.Errorf("player %d cannot own body %d: one of them does not exist", player, body)
	}
	i, found := m.findOwner(body)
	if found {
		m.owners = slices.Delete(m.owners, i, i+1)
	}
	if player != 0 {
		m.owners = slices.Insert(m.owners, i, Ownership{body, player})
	}
	return nil
}

func (m *Match) findOwner(body physics.BodyID) (int, bool) {
	return slices.BinarySearchFunc(m.owners, body, func(o Ownership, id physics.BodyID) int { return cmp.Compare(o.Body, id) })
}
