package statesync

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/match"
)

// appendGravity appends the item of a match's gravity, which is empty while that is the scene's.
func appendGravity(dst []byte, match *match.Match) []byte {
	gravity := *match.World().Settings().Gravity
	if gravity == *match.Stage().Base().Settings().Gravity {
		return dst
	}
	w := bitpack.NewWriter(dst)
	quantize.WriteVector(w, gravity)
	return w.Data()
}

func loadGravity(match *match.Match, item []byte) {
	gravity := *match.Stage().Base().Settings().Gravity
	if len(item) > 0 {
		gravity = quantize.ReadVector(bitpack.NewReader(item))
	}
	_ = match.World().SetGravity(gravity) // only a faulty server sends one out of range
}
