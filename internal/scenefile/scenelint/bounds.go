// Package scenelint measures a world as a scene builds it: how large it is, where a
// player can stand, and what is probably a mistake.
package scenelint

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// unboundedSize is the size, in metres, past which a shape counts as a plane.
const unboundedSize = 10_000

// Bounds returns the corners of a box round all that is solid. A plane counts as its origin.
func Bounds(w *physics.World) (low, high vec.Vec3) {
	return boundsOf(w, func(b *physics.Body) bool { return !b.Sensor })
}

func boundsOf(w *physics.World, counts func(*physics.Body) bool) (low, high vec.Vec3) {
	first := true
	for b := range w.Bodies() {
		if !counts(&b) {
			continue
		}
		box := geom.AABB{Min: b.Position, Max: b.Position}
		if !isUnbounded(b.Shape) {
			box = (*geom.Shape)(b.Shape).Bounds(b.Pose())
		}
		if first {
			low, high, first = box.Min, box.Max, false
		}
		low, high = low.Min(box.Min), high.Max(box.Max)
	}
	return low, high
}

func isUnbounded(s *shape.Shape) bool { return longest(s.Size()) > unboundedSize }

func longest(size vec.Vec3) float32 { return vec.Max(size.X, vec.Max(size.Y, size.Z)) }

func isGround(b *physics.Body) bool { return b.Motion != physics.Dynamic && !b.Sensor }
