package geom

import (
	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// sweptBox is a box that moves in a straight line as time goes from 0 to its Limit.
type sweptBox struct {
	bvh.Path
	center, half, translation vec.Vec3
	radius                    float32 // about the centre, of what the box holds
	rounding                  float32 // m: a bound on the error of a position on the path
}

func newSweptBox(box AABB, translation vec.Vec3) sweptBox {
	center, half := box.Center(), box.Half()
	rounding := 1e-5 + float32(relativeRounding*sumOfAbs(center.Abs().Add(half).Add(translation.Abs())))
	return sweptBox{bvh.NewPath(bvh.Box(box), translation), center, half, translation, half.Len(), rounding}
}

// relativeRounding bounds the error of a few operations in float32, as a share of their operands.
const relativeRounding = 1e-6

func sumOfAbs(v vec.Vec3) float32 { return vec.Abs(v.X) + vec.Abs(v.Y) + vec.Abs(v.Z) }
