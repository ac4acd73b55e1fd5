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
// Orders stored in format 1 have none. Such a body is removed if a guest player spawned it, and else stays.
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
	return slices.ContainsFunc(m.spawned, func(t assignment) bool { return t.Body == body && t.Lifetime == Temporary })
}

// FindSpawned returns the oldest spawned body that has a name, and is accepted.
func (m *Match) FindSpawned(name string, accept func(physics.BodyID) bool) (physics.BodyID, bool) {
	for _, t := range m.spawned {
		body, exists := m.world.Body(t.Body)
		if exists && body.Name == name && accept(t.Body) {
			return t.Body, true
		}
	}
	return 0, false
}

// keptForGuest reports a body that counts against the limit for all guests together.
func (t assignment) keptForGuest() bool { return t.Name == "" && t.Lifetime == Kept }

func (m *Match) existingSpawns() []assignment {
	return without(m.spawned, func(t assignment) bool { return !m.exists(t.Body) })
}

// checkSpawnQuota refuses one more body for whoever gave an order.
func (m *Match) checkSpawnQuota(o *Command) error {
	spawned := m.existingSpawns()
	theirs, guests := 0, 0
	for _, t := range spawned {
		if t.belongsTo(o) {
			theirs++
		}
		if t.keptForGuest() {
			guests++
		}
	}
	switch {
	case !o.Lifetime.known():
		return fmt.Errorf("there is no lifetime %.40q", o.Lifetime)
	case float32(theirs) >= o.Limit:
		return fmt.Errorf("you have spawned %d bodies, which is the quota; remove one first", theirs)
	case o.TokenName == "" && o.Lifetime == Kept && guests >= o.GuestLimit:
		return fmt.Errorf("the sector keeps %d bodies that guests have spawned, which is the quota for all guests together", guests)
	case len(spawned) >= MaxSpawned:
		return fmt.Errorf("the sector has %d spawned bodies, which is the limit", MaxSpawned)
	}
	return nil
}

// addSpawned ties a new body to whoever gave the order.
func (m *Match) addSpawned(o *Command, body physics.BodyID) {
	made := assignment{Body: body, Name: o.TokenName, Lifetime: o.Lifetime}
	if o.TokenName == "" || o.Lifetime == Temporary {
		made.Player = o.Player
		if o.Lifetime != "" {
			made.Console = o.Console
		}
	}
	m.spawned = with(m.existingSpawns(), made)
}

// endSpawns removes the temporary bodies of those who have left, and makes their others nobody's.
func (m *Match) endSpawns(left func(assignment) bool) {
	var remaining []assignment
	for _, t := range m.spawned {
		if left(t) {
			if t.Lifetime != Kept {
				_ = m.world.Remove(t.Body) // it may be gone already
				continue
			}
			t.Player, t.Console = 0, 0
		}
		remaining = append(remaining, t)
	}
	m.spawned = remaining
}

// endPlayerSpawns leaves nothing under the id of a player, which a newcomer will be given.
func (m *Match) endPlayerSpawns(player uint16) {
	m.endSpawns(func(t assignment) bool { return t.Player == player })
	for _, t := range m.spawned {
		body, _ := m.world.Body(t.Body)
		if (t.Lifetime == Kept || t.Lifetime == Protected) && body.Owner == physics.PlayerID(player) {
			m.beforeEdit(t.Body)
			m.Fail(m.world.Edit(t.Body, func(d *physics.BodyDef) { d.Owner = 0 }))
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
		m.endSpawns(func(t assignment) bool { return t.Console != 0 && t.Console == console })
		return
	}
	m.endSpawns(func(t assignment) bool { return t.Console != 0 })
	for i := range m.spawned { // endSpawns has made a new list
		switch t := &m.spawned[i]; {
		case t.Lifetime != "":
		case t.Name != "": // it may be a superuser's
			t.Lifetime = Protected
		default:
			t.Lifetime = Kept
		}
	}
}

// encodeLifetimes writes nothing if no tie has one, and otherwise more than a byte.
func encodeLifetimes(w *bitpack.Writer, spawned []assignment) {
	if !slices.ContainsFunc(spawned, func(t assignment) bool { return t.Lifetime != "" }) {
		return
	}
	var last assignment
	for _, t := range spawned {
		if w.Bool(t.Lifetime != last.Lifetime || t.Console != last.Console) {
			w.Text(string(t.Lifetime))
			w.Uint(t.Console, 2)
		}
		last = t
	}
}

func decodeLifetimes(r *bitpack.Reader, spawned []assignment) {
	if r.Left() < 8 {
		return
	}
	var last assignment
	for i := range spawned {
		if r.Bool() {
			last.Lifetime = Lifetime(r.Text("a lifetime's size", len(Temporary)))
			last.Console = r.Uint(2)
		}
		if !last.Lifetime.known() {
			r.Fail("there is no lifetime %q", last.Lifetime)
		}
		spawned[i].Lifetime, spawned[i].Console = last.Lifetime, last.Console
	}
}
