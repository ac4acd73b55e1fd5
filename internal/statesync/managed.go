package statesync

import (
	"github.com/entrain/entrain/internal/bitpack"
	"github.com/entrain/entrain/internal/quantize"
	"github.com/entrain/entrain/internal/sim"
)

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
