package quantize

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/vec"
)

func TestPackingLosesNothingAndRoundingIsIdempotent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() float32 {
		return []float32{0, float32(math.Copysign(0, -1)), 0.5, -0.5, random.Float32(), 2000 * random.Float32(), 1e30}[random.IntN(7)]
	}
	for range 2000 {
		v, predicted, turns := vec.XYZ(number(), number(), number()), vec.XYZ(number(), 0, 0), RotationGrid(13+random.IntN(10))
		// Halves make the components tie for largest.
		q := vec.Quat{X: min(number(), 1), Y: min(number(), 1), Z: 0.5, W: -0.5}.Unit()
		writer, reader := Vectors{Grid: 4096}, Vectors{Grid: 4096}
		rounded, turned := writer.Grid.Round(v), turns.Round(q)
		if !Identical(writer.Grid.Round(rounded), rounded) || !IdenticalRotations(turns.Round(turned), turned) || vec.Abs(turned.Dot(q)) < 0.999999 {
			t.Fatalf("%v and %v round to %v and %v, which is too far or moves again", v, q, rounded, turned)
		}

		var w bitpack.Writer
		packer, unpacker := Rotations{Last: 13}, Rotations{Last: 13}
		packer.Write(&w, q, vec.Identity(), turns)
		packer.Write(&w, turned, vec.Quat{}, turns)
		before := w.Len()
		packer.Write(&w, turned, vec.Quat{}, turns)
		if w.Len()-before != 3+3*int(turns) {
			t.Fatalf("%v takes %d bits on the grid of the one before", turned, w.Len()-before)
		}
		vectors := []vec.Vec3{v, rounded, predicted}
		for _, each := range vectors {
			writer.Write(&w, each, predicted)
		}
		r := bitpack.NewReader(w.Data())
		for _, c := range [][2]vec.Quat{{vec.Identity(), q}, {{}, turned}, {{}, turned}} {
			if got := unpacker.Read(r, c[0]); !IdenticalRotations(got, c[1]) {
				t.Fatalf("got %v, want %v", got, c[1])
			}
		}
		for _, want := range vectors {
			if got := reader.Read(r, predicted); !Identical(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		if err := r.Finish(); err != nil {
			t.Fatal(err)
		}
	}
}
