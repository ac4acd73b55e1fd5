package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
)

// Authenticated is the Index of a Join entry whose name comes from a token.
const Authenticated = 1

// grant gives a player control of a body. The request's Name is the one in that player's token, if they have one.
func (m *Match) grant(cmd *Command) error {
	r := &cmd.Request
	given := entitlement{Body: r.Body, Player: uint16(r.Player), Name: r.Name, Scheme: r.Scheme}
	if err := m.applyGrant(given); err != nil {
		return err
	}
	m.clearGrant(r.Body)
	m.grants = with(m.grants, given)
	return nil
}

func (m *Match) applyGrant(g entitlement) error {
	scheme, ok := m.stage.rules.Named(g.Scheme)
	if !ok || scheme.Role != Scheme {
		return fmt.Errorf("the game has no control scheme %q", g.Scheme)
	}
	return m.Give(scheme, g.Player, g.Body)
}

// revoke ends all control of a body. Inputs name a controller, so those still in flight have no effect.
func (m *Match) revoke(body physics.BodyID) error {
	_, hasController := m.Controller(body)
	if !hasController && m.Owner(body) == 0 && !slices.ContainsFunc(m.grants, func(g entitlement) bool { return g.Body == body }) {
		return errors.New("nobody controls the body")
	}
	m.Release(body)
	m.clearGrant(body)
	return nil
}

// clearGrant ends a body's grant, and any client's authority over it.
func (m *Match) clearGrant(body physics.BodyID) {
	m.beforeEdit(body)
	_ = m.Own(0, body) // the body exists
	m.grants = without(m.grants, func(g entitlement) bool { return g.Body == body })
}

// suspendGrants releases a leaving player's granted bodies, so that the rules do not remove them as the player's own. A
// guest's grants end; an authenticated player's wait for them to return.
func (m *Match) suspendGrants(player uint16) {
	var kept []entitlement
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

// resumeGrants gives a returning player the bodies granted to their name, unless another player controls them.
func (m *Match) resumeGrants(player uint16, name string) {
	m.grants = slices.Clone(m.grants)
	for i, g := range m.grants {
		if _, taken := m.Controller(g.Body); g.Player == 0 && g.Name == name && !taken {
			g.Player = player
			if m.applyGrant(g) == nil {
				m.grants[i] = g
			}
		}
	}
}
