package statesync

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/vec"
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

// gravityOf undoes appendGravity.
func gravityOf(match *match.Match, item []byte) vec.Vec3 {
	if len(item) == 0 {
		return *match.Stage().Base().Settings().Gravity
	}
	return quantize.ReadVector(bitpack.NewReader(item))
}
