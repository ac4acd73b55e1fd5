package quantize

import (
	"math"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/vec"
)

// RotationGrid is the "smallest three" encoding of quaternions, with this many bits for each of the
// three components, from 4 to 22. The largest component is positive, and is computed from them.
type RotationGrid int

type rotationCell struct {
	largest int
	rest    [3]int64
}

func (g RotationGrid) limit() int64 { return 1<<(g-1) - 1 }

// scale maps √½, the most that a lesser component can be, to the limit.
func (g RotationGrid) scale() float64 { return float64(float64(g.limit()) * math.Sqrt2) }

func components(q vec.Quat) [4]float32 { return [4]float32{q.X, q.Y, q.Z, q.W} }

func (g RotationGrid) cell(q vec.Quat, largest int) rotationCell {
	c := rotationCell{largest: largest}
	parts := components(q)
	scale := g.scale()
	if parts[largest] < 0 {
		scale = -scale
	}
	for i := range c.rest {
		index := int64(math.Round(float64(float64(vec.Clamp(parts[(largest+1+i)%4], -1, 1)) * scale)))
		c.rest[i] = min(max(index, -g.limit()), g.limit())
	}
	return c
}

func (g RotationGrid) point(c rotationCell) vec.Quat {
	var parts [4]float32
	left := 1.0
	for i, index := range c.rest {
		part := float64(float64(index) / g.scale())
		parts[(c.largest+1+i)%4] = float32(part)
		left -= float64(part * part)
	}
	parts[c.largest] = float32(math.Sqrt(max(left, 0)))
	return vec.Quat{X: parts[0], Y: parts[1], Z: parts[2], W: parts[3]}
}

// find returns q's cell, if q is on the grid. Rounding can change which
// component is largest, so it tries each.
func (g RotationGrid) find(q vec.Quat) (rotationCell, bool) {
	for largest, part := range components(q) {
		if part > 0.4 {
			if c := g.cell(q, largest); IdenticalRotations(g.point(c), q) {
				return c, true
			}
		}
	}
	return rotationCell{}, false
}

// Round returns a nearby rotation on the grid: q itself, if it is on it.
func (g RotationGrid) Round(q vec.Quat) vec.Quat {
	if _, found := g.find(q); found {
		return q
	}
	largest, parts := 0, components(q)
	for i, part := range parts {
		if vec.Abs(part) > vec.Abs(parts[largest]) {
			largest = i
		}
	}
	return g.point(g.cell(q, largest))
}

// Rotations packs a sequence of rotations, each against a prediction that both sides know. The data
// names each grid, so a reader need not know how the writer chose it.
type Rotations struct {
	Last RotationGrid // the previous rotation's grid; initialise it to the likeliest
}

const (
	minRotationGrid, maxRotationGrid = 4, 22
	rotationGridBits                 = 5
)

// Write writes q: compactly if it lies on the grid, and otherwise in full.
func (p *Rotations) Write(w *bitpack.Writer, q, predicted vec.Quat, g RotationGrid) {
	c, found := g.find(q)
	same := IdenticalRotations(q, predicted)
	switch {
	case w.Bool(found && !same && g == p.Last):
	case w.Bool(same):
		return
	case w.Bool(found):
		p.Last = g
		w.Bits(uint64(g), rotationGridBits)
	default:
		WriteQuat(w, q)
		return
	}
	w.Bits(uint64(c.largest), 2)
	for _, index := range c.rest {
		w.Bits(uint64(index+g.limit()), int(g))
	}
}

// Read reads what Write wrote. The caller checks that it is of unit length.
func (p *Rotations) Read(r *bitpack.Reader, predicted vec.Quat) vec.Quat {
	if onLastGrid := r.Bool(); !onLastGrid {
		if same := r.Bool(); same {
			return predicted
		}
		if onGrid := r.Bool(); !onGrid {
			return ReadQuat(r)
		}
		g := RotationGrid(r.Bits(rotationGridBits))
		if g < minRotationGrid || g > maxRotationGrid {
			r.Fail("a rotation has components of %d bits", g)
			return predicted
		}
		p.Last = g
	}
	c := rotationCell{largest: int(r.Bits(2))}
	for i := range c.rest {
		c.rest[i] = int64(r.Bits(int(p.Last))) - p.Last.limit()
	}
	return p.Last.point(c)
}
