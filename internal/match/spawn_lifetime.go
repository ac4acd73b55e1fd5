package match

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/physics"
)

// MaxSpawned limits the bodies that requests have made in one match.
const MaxSpawned = 10000

// Lifetime says what becomes of a spawned body when the player or console that spawned it leaves.
//
// Commands stored in format 1 have no lifetime. Such a body is removed if a guest player spawned it, and otherwise
// stays.
type Lifetime string

// The lifetimes.
const (
	Kept      Lifetime = "kept" // a guest's is then nobody's
	Temporary Lifetime = "temporary"
	// Protected is kept, and not made static whatever work it causes. It is for the spawns of a superuser with a token.
	Protected Lifetime = "protected"
)

func (l Lifetime) known() bool { return l == "" || l == Kept || l == Temporary || l == Protected }

// IsTemporary reports whether a body was spawned as [Temporary].
func (m *Match) IsTemporary(body physics.BodyID) bool {
	return slices.ContainsFunc(m.spawned, func(a entitlement) bool { return a.Body == body && a.Lifetime == Temporary })
}

// FindSpawned returns the oldest spawned body that has a name, and is accepted.
func (m *Match) FindSpawned(name string, accept func(physics.BodyID) bool) (physics.BodyID, bool) {
	for _, a := range m.spawned {
		body, exists := m.world.Body(a.Body)
		if exists && body.Name == name && accept(a.Body) {
			return a.Body, true
		}
	}
	return 0, false
}

// keptForGuest reports a body that counts against the limit for all guests together.
func (a entitlement) keptForGuest() bool { return a.Name == "" && a.Lifetime == Kept }

func (m *Match) existingSpawns() []entitlement {
	return without(m.spawned, func(a entitlement) bool { return !m.exists(a.Body) })
}

// checkSpawnQuota refuses one more body for a command's sender.
func (m *Match) checkSpawnQuota(cmd *Command) error {
	spawned := m.existingSpawns()
	theirs, guests := 0, 0
	for _, a := range spawned {
		if a.belongsTo(cmd) {
			theirs++
		}
		if a.keptForGuest() {
			guests++
		}
	}
	switch {
	case !cmd.Lifetime.known():
		return fmt.Errorf("there is no lifetime %.40q", cmd.Lifetime)
	case float32(theirs) >= cmd.Limit:
		return fmt.Errorf("you have spawned %d bodies, which is the quota; remove one first", theirs)
	case cmd.TokenName == "" && cmd.Lifetime == Kept && guests >= cmd.GuestLimit:
		return fmt.Errorf("the sector keeps %d bodies that guests have spawned, which is the quota for all guests together", guests)
	case len(spawned) >= MaxSpawned:
		return fmt.Errorf("the sector has %d spawned bodies, which is the limit", MaxSpawned)
	}
	return nil
}

// addSpawned assigns a new body to a command's sender.
func (m *Match) addSpawned(cmd *Command, body physics.BodyID) {
	made := entitlement{Body: body, Name: cmd.TokenName, Lifetime: cmd.Lifetime}
	if cmd.TokenName == "" || cmd.Lifetime == Temporary {
		made.Player = cmd.Player
		if cmd.Lifetime != "" {
			made.Console = cmd.Console
		}
	}
	m.spawned = with(m.existingSpawns(), made)
}

// endSpawns removes the temporary bodies of those who have left, and makes their others nobody's.
func (m *Match) endSpawns(left func(entitlement) bool) {
	var remaining []entitlement
	for _, a := range m.spawned {
		if left(a) {
			if a.Lifetime != Kept {
				_ = m.world.Remove(a.Body) // it may be gone already
				continue
			}
			a.Player = 0
			a.Console = 0
		}
		remaining = append(remaining, a)
	}
	m.spawned = remaining
}

// endPlayerSpawns leaves nothing under the id of a player, which a newcomer will be given.
func (m *Match) endPlayerSpawns(player uint16) {
	m.endSpawns(func(a entitlement) bool { return a.Player == player })
	for _, a := range m.spawned {
		body, _ := m.world.Body(a.Body)
		if (a.Lifetime == Kept || a.Lifetime == Protected) && body.Owner == physics.PlayerID(player) {
			m.beforeEdit(a.Body)
			m.Fail(m.world.Edit(a.Body, func(d *physics.BodyDef) { d.Owner = 0 }))
		}
	}
}

// ConsoleLeft returns the entry by which a console leaves.
func ConsoleLeft(console uint64) Entry {
	return Entry{Kind: Disconnect, Data: strconv.FormatUint(console, 10)}
}

// disconnect acts on a [Disconnect] entry. It is safe on any data.
func (m *Match) disconnect(data string) {
	if data != "" {
		console, _ := strconv.ParseUint(data, 10, 64)
		m.endSpawns(func(a entitlement) bool { return a.Console != 0 && a.Console == console })
		return
	}
	m.endSpawns(func(a entitlement) bool { return a.Console != 0 })
	for i := range m.spawned { // endSpawns has made a new list
		switch a := &m.spawned[i]; {
		case a.Lifetime != "":
		case a.Name != "": // it may be a superuser's
			a.Lifetime = Protected
		default:
			a.Lifetime = Kept
		}
	}
}

// encodeLifetimes writes nothing if no spawn has a lifetime, and otherwise more than a byte.
func encodeLifetimes(w *bitpack.Writer, spawned []entitlement) {
	if !slices.ContainsFunc(spawned, func(a entitlement) bool { return a.Lifetime != "" }) {
		return
	}
	var last entitlement
	for _, a := range spawned {
		if w.Bool(a.Lifetime != last.Lifetime || a.Console != last.Console) {
			w.Text(string(a.Lifetime))
			w.Uint(a.Console, 2)
		}
		last = a
	}
}

func decodeLifetimes(r *bitpack.Reader, spawned []entitlement) {
	if r.Left() < 8 {
		return
	}
	var last entitlement
	for i := range spawned {
		if r.Bool() {
			last.Lifetime = Lifetime(r.Text("a lifetime's size", len(Temporary)))
			last.Console = r.Uint(2)
		}
		if !last.Lifetime.known() {
			r.Fail("there is no lifetime %q", last.Lifetime)
		}
		spawned[i].Lifetime = last.Lifetime
		spawned[i].Console = last.Console
	}
}
