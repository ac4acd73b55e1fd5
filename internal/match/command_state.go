package match

import (
	"math"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// managed is what requests have left in a match. Its slices are never written
// to, only replaced, so snapshots share them.
type managed struct {
	grants  []assignment
	spawned []assignment // it may still list bodies that are gone
	holds   []hold
}

// assignment binds a body to a person: to the name in their token, which outlasts their stay, or else to their player.
// A temporary spawn always has the player or console that it goes with. A kept one that has none of the three is nobody's.
type assignment struct {
	Body   physics.BodyID
	Player uint16 // 0 while they are not playing
	Name   string
	Scheme string // of a grant

	// Of a spawn.
	Lifetime Lifetime
	Console  uint64 // see [Command]
}

// belongsTo reports whether a tie is to whoever gave an order. Guests who
// are not playing count as one person, but for the bodies that are kept.
func (t assignment) belongsTo(o *Command) bool {
	switch {
	case t.Name != "" || o.TokenName != "":
		return t.Name == o.TokenName
	case t.Player == 0 && t.Lifetime == Kept:
		return t.Console != 0 && t.Console == o.Console
	}
	return t.Player == o.Player
}

// with returns a new list that has one more item.
func with[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// without returns the list, or a new one that lacks some items.
func without[T any](list []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(list, drop) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// InScope reports whether a body is in a scope, for whoever gives an order.
func (m *Match) InScope(o *Command, body physics.BodyID, scope manager.Scope) bool {
	controller, hasController := m.Controller(body)
	controlled := hasController && controller.Player == o.Player
	switch scope {
	case manager.Loose:
		def, ok := m.world.Def(body)
		return ok && !hasController && def.Motion == physics.Dynamic
	case manager.Own:
		return controlled || slices.ContainsFunc(m.spawned, func(t assignment) bool { return t.Body == body && t.belongsTo(o) })
	case manager.Controlled:
		return controlled
	case manager.Granted:
		return slices.ContainsFunc(m.grants, func(t assignment) bool { return t.Body == body && t.belongsTo(o) })
	}
	return scope == ""
}

// pruneManaged drops the grants and holds that the rules have ended.
func (m *Match) pruneManaged() {
	m.grants = without(m.grants, func(g assignment) bool {
		controller, _ := m.Controller(g.Body)
		return !m.exists(g.Body) || g.Player != 0 && controller.Player != g.Player
	})
	m.holds = without(m.holds, func(h hold) bool { return !m.exists(h.Body) })
}

// releasePlayer settles the affairs of a player who is leaving, before the rules see them go.
func (m *Match) releasePlayer(player uint16) {
	m.endPlayerHolds(player)
	m.suspendGrants(player)
	m.endPlayerSpawns(player)
}

// encode writes nothing for a match that requests have not marked.
func (s *managed) encode(w *bitpack.Writer) {
	if len(s.grants)+len(s.spawned)+len(s.holds) == 0 {
		return
	}
	for _, assignments := range [...][]assignment{s.grants, s.spawned} {
		w.Count(len(assignments))
		var last assignment
		for _, t := range assignments {
			w.Uint(uint64(t.Body), 8)
			last.Body = t.Body
			if w.Bool(t != last) {
				w.Count(int(t.Player))
				w.Text(t.Name)
				w.Text(t.Scheme)
			}
			last = t
		}
	}
	w.Count(len(s.holds))
	for _, h := range s.holds {
		w.Uint(uint64(h.Body), 8)
		w.Count(int(h.Player))
		w.Bool(h.Flying)
		quantize.WriteVector(w, h.Anchor)
		quantize.WriteVector(w, h.Target)
		w.Float32(h.Strength)
	}
	encodeLifetimes(w, s.spawned)
}

func (s *managed) decode(r *bitpack.Reader) {
	if r.Left() < 8 {
		return
	}
	for _, assignments := range [...]*[]assignment{&s.grants, &s.spawned} {
		var t assignment
		for range r.Count("the count of grants or spawns", limits.MaxBodies, 10) {
			t.Body = physics.BodyID(r.Uint(8))
			if r.Bool() {
				t.Player = uint16(r.Limited("a player", MaxPlayers))
				t.Name, t.Scheme = r.Text("a name's size", MaxNameSize), r.Text("a name's size", MaxNameSize)
			}
			*assignments = append(*assignments, t)
		}
	}
	for range r.Count("the count of held bodies", 2*MaxPlayers, 40) {
		h := hold{
			Body: physics.BodyID(r.Uint(8)), Player: uint16(r.Limited("a player", MaxPlayers)), Flying: r.Bool(),
			Anchor: quantize.ReadVector(r), Target: quantize.ReadVector(r), Strength: vec.Clamp(r.Float32(), 0, math.MaxFloat32),
		}
		if !h.Anchor.Finite() || !h.Target.Finite() {
			r.Fail("a hold is not finite")
		}
		s.holds = append(s.holds, h)
	}
	decodeLifetimes(r, s.spawned)
}
