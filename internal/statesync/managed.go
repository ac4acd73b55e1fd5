package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/bitpack"
	"github.com/entrain/entrain/internal/quantize"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/physics"
)

// Sees reports whether a body is in a player's interest.
func (s *Source) Sees(player uint16, body physics.BodyID) bool {
	return slices.ContainsFunc(s.downlinks, func(d *downlink) bool { return d.Player == player && player != 0 && d.sees(body) })
}

// appendGravity appends the fact of a match's gravity, which is empty while that is the scene's.
func appendGravity(dst []byte, match *sim.Match) []byte {
	gravity := *match.World().Settings().Gravity
	if gravity == *match.Stage().Base().Settings().Gravity {
		return dst
	}
	w := bitpack.NewWriter(dst)
	quantize.WriteVector(w, gravity)
	return w.Data()
}

func loadGravity(match *sim.Match, fact []byte) {
	gravity := *match.Stage().Base().Settings().Gravity
	if len(fact) > 0 {
		gravity = quantize.ReadVector(bitpack.NewReader(fact))
	}
	_ = match.World().SetGravity(gravity) // only a faulty server sends one out of range
}
