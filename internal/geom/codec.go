package geom

import (
	"math"

	"github.com/entrain/entrain/internal/bitpack"
	"github.com/entrain/entrain/vec"
)

const kindBits = 4

// Encode writes what the shape's constructor needs to make it again, bit for bit.
func (s *Shape) Encode(w *bitpack.Writer) {
	w.Bits(uint64(s.kind), kindBits)
	switch s.kind {
	case Sphere:
		w.Float32(s.radius)
	case Capsule:
		w.Float32(s.radius)
		w.Float32(s.half.Y)
	case Box:
		writeVec(w, s.half.Scale(2))
	}
}

// Decode reads what Encode wrote. On bad data it fails r and returns nil.
func Decode(r *bitpack.Reader) *Shape {
	var s *Shape
	switch kind := Kind(r.Bits(kindBits)); kind {
	case Sphere:
		s = NewSphere(r.Float32())
	case Capsule:
		s = NewCapsule(r.Float32(), r.Float32())
	case Box:
		s = NewBox(readVec(r))
	default:
		r.Fail("shape kind %d is unknown", kind)
	}
	if err := s.Err(); err != nil {
		r.Fail("%w", err)
	}
	if r.Err() != nil {
		return nil
	}
	return s
}

// writeFloat spends one bit on a zero.
func writeFloat(w *bitpack.Writer, v float32) {
	if w.Bool(math.Float32bits(v) != 0) {
		w.Float32(v)
	}
}

func readFloat(r *bitpack.Reader) float32 {
	if r.Bool() {
		return r.Float32()
	}
	return 0
}

func writeVec(w *bitpack.Writer, v vec.Vec3) {
	w.Float32(v.X)
	w.Float32(v.Y)
	w.Float32(v.Z)
}

func readVec(r *bitpack.Reader) vec.Vec3 { return vec.XYZ(r.Float32(), r.Float32(), r.Float32()) }
