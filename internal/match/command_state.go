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

// managed is the state that commands create: grants, spawns and holds. Its slices are copy-on-write, so snapshots share
// them.
type managed struct {
	grants  []entitlement
	spawned []entitlement // it may still list bodies that are gone
	holds   []hold
}

// entitlement records whom a granted or spawned body belongs to: the name in their token, which outlasts a connection,
// or else their player id. A temporary spawn always has the player or console that it is removed with. A kept spawn
// with no name, player or console belongs to nobody.
type entitlement struct {
	Body   physics.BodyID
	Player uint16 // 0 while they are not playing
	Name   string
	Scheme string // of a grant

	// Of a spawn.
	Lifetime Lifetime
	Console  uint64 // see [Command]
}

// belongsTo reports whether the body belongs to a command's sender. Guests who are not playing count as one person,
// except for kept bodies.
func (a entitlement) belongsTo(cmd *Command) bool {
	switch {
	case a.Name != "" || cmd.TokenName != "":
		return a.Name == cmd.TokenName
	case a.Player == 0 && a.Lifetime == Kept:
		return a.Console != 0 && a.Console == cmd.Console
	}
	return a.Player == cmd.Player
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

// InScope reports whether a body is in a scope, for a command's sender.
func (m *Match) InScope(cmd *Command, body physics.BodyID, scope manager.Scope) bool {
	controller, hasController := m.Controller(body)
	controlled := hasController && controller.Player == cmd.Player
	switch scope {
	case manager.Loose:
		def, ok := m.world.Def(body)
		return ok && !hasController && def.Motion == physics.Dynamic
	case manager.Own:
		return controlled || slices.ContainsFunc(m.spawned, func(a entitlement) bool { return a.Body == body && a.belongsTo(cmd) })
	case manager.Controlled:
		return controlled
	case manager.Granted:
		return slices.ContainsFunc(m.grants, func(a entitlement) bool { return a.Body == body && a.belongsTo(cmd) })
	}
	return scope == ""
}

// pruneManaged drops the grants and holds that the rules have ended.
func (m *Match) pruneManaged() {
	m.grants = without(m.grants, func(g entitlement) bool {
		controller, _ := m.Controller(g.Body)
		return !m.exists(g.Body) || g.Player != 0 && controller.Player != g.Player
	})
	m.holds = without(m.holds, func(h hold) bool { return !m.exists(h.Body) })
}

// releasePlayer ends a leaving player's holds, grants and temporary spawns, before the rules see them leave.
func (m *Match) releasePlayer(player uint16) {
	m.endPlayerHolds(player)
	m.suspendGrants(player)
	m.endPlayerSpawns(player)
}

// encode writes nothing if there are no grants, spawns or holds.
func (s *managed) encode(w *bitpack.Writer) {
	if len(s.grants)+len(s.spawned)+len(s.holds) == 0 {
		return
	}
	for _, entitlements := range [...][]entitlement{s.grants, s.spawned} {
		w.Count(len(entitlements))
		var last entitlement
		for _, a := range entitlements {
			w.Uint(uint64(a.Body), 8)
			last.Body = a.Body
			if w.Bool(a != last) {
				w.Count(int(a.Player))
				w.Text(a.Name)
				w.Text(a.Scheme)
			}
			last = a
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
	for _, entitlements := range [...]*[]entitlement{&s.grants, &s.spawned} {
		var a entitlement
		for range r.Count("the count of grants or spawns", limits.MaxBodies, 10) {
			a.Body = physics.BodyID(r.Uint(8))
			if r.Bool() {
				a.Player = uint16(r.Limited("a player", MaxPlayers))
				a.Name = r.Text("a name's size", MaxNameSize)
				a.Scheme = r.Text("a name's size", MaxNameSize)
			}
			*entitlements = append(*entitlements, a)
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
