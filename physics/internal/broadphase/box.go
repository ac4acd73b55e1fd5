package broadphase

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Box is an axis-aligned box.
type Box struct{ Min, Max vec.Vec3 }

// Overlaps reports whether the boxes share a point.
func (b *Box) Overlaps(c *Box) bool { return b.disjointBit(c) == 0 }

// disjointBit returns 1 if the boxes share no point, and else 0. It gathers sign
// bits, because the processor would guess six branches badly.
func (b *Box) disjointBit(c *Box) uint32 {
	return (math.Float32bits(c.Max.X-b.Min.X) | math.Float32bits(b.Max.X-c.Min.X) | math.Float32bits(c.Max.Y-b.Min.Y) |
		math.Float32bits(b.Max.Y-c.Min.Y) | math.Float32bits(c.Max.Z-b.Min.Z) | math.Float32bits(b.Max.Z-c.Min.Z)) >> 31
}

// Contains reports whether c lies within b.
func (b *Box) Contains(c *Box) bool {
	return (math.Float32bits(c.Min.X-b.Min.X)|math.Float32bits(b.Max.X-c.Max.X)|math.Float32bits(c.Min.Y-b.Min.Y)|
		math.Float32bits(b.Max.Y-c.Max.Y)|math.Float32bits(c.Min.Z-b.Min.Z)|math.Float32bits(b.Max.Z-c.Max.Z))>>31 == 0
}

// Grow moves every face outward.
func (b *Box) Grow(by float32) {
	b.Min = vec.Vec3{X: b.Min.X - by, Y: b.Min.Y - by, Z: b.Min.Z - by}
	b.Max = vec.Vec3{X: b.Max.X + by, Y: b.Max.Y + by, Z: b.Max.Z + by}
}

// Sweep extends b over a move.
func (b *Box) Sweep(move vec.Vec3) {
	b.Min = b.Min.Add(move.Min(vec.Vec3{}))
	b.Max = b.Max.Add(move.Max(vec.Vec3{}))
}

// OverlapsSwept reports whether c touches b at some time during a move.
func (b *Box) OverlapsSwept(c *Box, move vec.Vec3) bool {
	enter, leave := clip(0, 1, b.Min.X-c.Max.X, b.Max.X-c.Min.X, move.X)
	enter, leave = clip(enter, leave, b.Min.Y-c.Max.Y, b.Max.Y-c.Min.Y, move.Y)
	enter, leave = clip(enter, leave, b.Min.Z-c.Max.Z, b.Max.Z-c.Min.Z, move.Z)
	return enter <= leave
}

// clip narrows an interval of time to when a point leaving 0 at a speed is within [lo, hi]. Each step
// is monotonic, so a sweep that hits a box also hits every box around it.
func clip(enter, leave, lo, hi, speed float32) (float32, float32) {
	switch {
	case speed < 0:
		lo, hi = hi, lo
	case speed > 0:
	case lo > 0 || hi < 0:
		return 1, 0
	default:
		return enter, leave
	}
	return vec.Max(enter, float32(lo/speed)), vec.Min(leave, float32(hi/speed))
}
