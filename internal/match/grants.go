package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
)

// Vouched is the Index of a Join whose name is that in a token.
const Vouched = 1

// grant seats a player. The order's Name is that in the player's token, if they have one.
func (m *Match) grant(o *Order) error {
	r := &o.Request
	given := tie{Body: r.Body, Player: uint16(r.Player), Name: r.Name, Scheme: r.Scheme}
	if err := m.seat(given); err != nil {
		return err
	}
	m.disown(r.Body)
	m.grants = with(m.grants, given)
	return nil
}

func (m *Match) seat(g tie) error {
	scheme, ok := m.stage.rules.Named(g.Scheme)
	if !ok || scheme.Role != Scheme {
		return fmt.Errorf("the game has no control scheme %q", g.Scheme)
	}
	return m.Give(scheme, g.Player, g.Body)
}

// revoke ends all control of a body. Inputs name a seat, so from this tick on the old ones reach nothing.
func (m *Match) revoke(body physics.BodyID) error {
	_, seated := m.Seat(body)
	if !seated && m.Owner(body) == 0 && !slices.ContainsFunc(m.grants, func(g tie) bool { return g.Body == body }) {
		return errors.New("nobody controls the body")
	}
	m.Release(body)
	m.disown(body)
	return nil
}

// disown ends a body's grant, and any client's authority over it.
func (m *Match) disown(body physics.BodyID) {
	m.seize(body)
	_ = m.Own(0, body) // the body exists
	m.grants = without(m.grants, func(g tie) bool { return g.Body == body })
}

// suspendGrants unseats a player, so that the rules do not take the bodies for
// the player's own and remove them. A guest's grants end; the others wait.
func (m *Match) suspendGrants(player uint16) {
	var kept []tie
	for _, g := range m.grants {
		if g.Player == player {
			m.Release(g.Body)
			g.Player = 0
		}
		if g.Player != 0 || g.Name != "" {
			kept = append(kept, g)
		}
	}
	m.grants = kept
}

// resumeGrants seats a player on the bodies that wait for their name, unless another has taken the seat.
func (m *Match) resumeGrants(player uint16, name string) {
	m.grants = slices.Clone(m.grants)
	for i, g := range m.grants {
		if _, taken := m.Seat(g.Body); g.Player == 0 && g.Name == name && !taken {
			g.Player = player
			if m.seat(g) == nil {
				m.grants[i] = g
			}
		}
	}
}
