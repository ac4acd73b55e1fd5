// Package quantize rounds vectors and rotations to grids, and packs them without loss: compactly if
// they lie on their grid, and in full if they do not.
package quantize

import (
	"math"
	"math/bits"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/vec"
)

// Grid is a lattice with this many points to a unit: a power of two, so that scaling is exact.
type Grid float64

type cell [3]int64

// maxIndex keeps indices exact in a float64, and their conversion alike on every target.
const maxIndex = 1 << 50

func (g Grid) index(x float32) int64 {
	return int64(math.Round(float64(vec.Clamp(float32(x*float32(g)), -maxIndex, maxIndex))))
}

func (g Grid) cell(v vec.Vec3) cell { return cell{g.index(v.X), g.index(v.Y), g.index(v.Z)} }

func (g Grid) point(c cell) vec.Vec3 {
	return vec.XYZ(float32(float64(c[0])/float64(g)), float32(float64(c[1])/float64(g)), float32(float64(c[2])/float64(g)))
}

// Round returns the nearest point of the grid.
func (g Grid) Round(v vec.Vec3) vec.Vec3 { return g.point(g.cell(v)) }

// Series packs integers in an Exp-Golomb code whose order follows their recent
// size. The writer and the reader each keep one, starting from the zero Series.
type Series struct {
	size    int // four times the mean length in bits
	started bool
}

func (s *Series) order() int { return min(s.size/4, 40) }

func (s *Series) adapt(v uint64) {
	if length := bits.Len64(v); s.started {
		s.size += length - (s.size+2)/4
	} else {
		s.size, s.started = 4*length, true
	}
}

// Write writes a number.
func (s *Series) Write(w *bitpack.Writer, v uint64) {
	w.Uint(v, s.order())
	s.adapt(v)
}

// Read reads what Write wrote.
func (s *Series) Read(r *bitpack.Reader) uint64 {
	v := r.Uint(s.order())
	s.adapt(v)
	return v
}

// WriteSigned writes a number, with small magnitudes shortest.
func (s *Series) WriteSigned(w *bitpack.Writer, v int64) { s.Write(w, uint64(v<<1^v>>63)) }

// ReadSigned reads what WriteSigned wrote.
func (s *Series) ReadSigned(r *bitpack.Reader) int64 {
	zigzag := s.Read(r)
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Vectors packs a sequence of similar vectors, each as a delta from a prediction that both sides know.
type Vectors struct {
	Grid Grid
	axes [3]Series
}

// Write writes v.
func (c *Vectors) Write(w *bitpack.Writer, v, predicted vec.Vec3) {
	at, from := c.Grid.cell(v), c.Grid.cell(predicted)
	if same := Identical(v, predicted); !w.Bool(!same && Identical(v, c.Grid.point(at))) {
		if !w.Bool(same) {
			WriteVector(w, v)
		}
		return
	}
	for i := range at {
		c.axes[i].WriteSigned(w, at[i]-from[i])
	}
}

// Read reads what Write wrote. The caller checks its range.
func (c *Vectors) Read(r *bitpack.Reader, predicted vec.Vec3) vec.Vec3 {
	if !r.Bool() {
		if r.Bool() {
			return predicted
		}
		return ReadVector(r)
	}
	at := c.Grid.cell(predicted)
	for i := range at {
		at[i] += c.axes[i].ReadSigned(r)
	}
	return c.Grid.point(at)
}
