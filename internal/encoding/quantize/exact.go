package quantize

import (
	"math"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/vec"
)

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }

// Identical reports whether two vectors have the same bits. Unlike ==, it tells 0 from -0.
func Identical(a, b vec.Vec3) bool {
	return sameBits(a.X, b.X) && sameBits(a.Y, b.Y) && sameBits(a.Z, b.Z)
}

// IdenticalRotations is [Identical] for rotations.
func IdenticalRotations(a, b vec.Quat) bool {
	return sameBits(a.X, b.X) && sameBits(a.Y, b.Y) && sameBits(a.Z, b.Z) && sameBits(a.W, b.W)
}

// WriteFloat writes x exactly: in one bit if it is 0.
func WriteFloat(w *bitpack.Writer, x float32) {
	if w.Bool(!sameBits(x, 0)) {
		w.Float32(x)
	}
}

// ReadFloat reads what WriteFloat wrote.
func ReadFloat(r *bitpack.Reader) float32 {
	if r.Bool() {
		return r.Float32()
	}
	return 0
}

// WriteVector writes v exactly.
func WriteVector(w *bitpack.Writer, v vec.Vec3) {
	WriteFloat(w, v.X)
	WriteFloat(w, v.Y)
	WriteFloat(w, v.Z)
}

// ReadVector reads what WriteVector wrote.
func ReadVector(r *bitpack.Reader) vec.Vec3 { return vec.XYZ(ReadFloat(r), ReadFloat(r), ReadFloat(r)) }

// WriteQuat writes q exactly.
func WriteQuat(w *bitpack.Writer, q vec.Quat) {
	WriteVector(w, vec.XYZ(q.X, q.Y, q.Z))
	WriteFloat(w, q.W)
}

// ReadQuat reads what WriteQuat wrote.
func ReadQuat(r *bitpack.Reader) vec.Quat {
	return vec.Quat{X: ReadFloat(r), Y: ReadFloat(r), Z: ReadFloat(r), W: ReadFloat(r)}
}
