package physics

import (
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

// At 20 km a float32 resolves 2 mm, which is more than a slow body moves in a step. So a body's
// position is the sum of pose.Position, which the API shows, and a remainder, which holds what
// rounding took off. Contacts and joints use the sum.

// minRemainderCoordinate is the coordinate, in metres, from which a body keeps a remainder. Nearer
// the origin a step loses under 0.5 µm, and a remainder would only lengthen the body's exact state.
const minRemainderCoordinate = 16

// translate moves a body by compensated summation.
func (b *body) translate(shift vec.Vec3) {
	from := b.pose.Position
	shift = shift.Add(b.remainder)
	b.pose.Position = from.Add(shift)
	b.remainder = vec.Vec3{}
	if !within(b.pose.Position, minRemainderCoordinate) {
		b.remainder = shift.Sub(b.pose.Position.Sub(from))
	}
}

func (b *body) hasRemainder() bool { return !quantize.Identical(b.remainder, vec.Vec3{}) }

// setPose puts a body at a pose. It keeps its remainder only if it keeps its position.
func (b *body) setPose(pose vec.Pose) {
	if pose.Position != b.pose.Position {
		b.remainder = vec.Vec3{}
	}
	b.pose = pose
}

// roundPosition moves a body to the nearest point of the keyframe's grid. Within 4 km that leaves no remainder.
func (b *body) roundPosition() {
	rounded := positionGrid.Round(b.pose.Position)
	rest := positionGrid.Round(b.pose.Position.Sub(rounded).Add(b.remainder))
	b.pose.Position = rounded
	b.remainder = vec.Vec3{}
	if !isZero(rest) {
		b.translate(rest)
	}
}

// maxRemainder is above any remainder within the limits of position and speed, in metres.
const maxRemainder = 0.125
