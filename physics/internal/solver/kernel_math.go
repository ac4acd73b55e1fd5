package solver

import (
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/vec"
)

// Kernels cannot branch, so they have their own forms of some of vec's functions.

const (
	tiny = 1e-30 // anything smaller is too small to divide by
	huge = 1e18  // its square is still finite
)

func pick(condition bool, yes, no float32) float32 { return lane.Pick(condition, yes, no) }

func pickVec(condition bool, yes, no vec.Vec3) vec.Vec3 {
	return vec.XYZ(pick(condition, yes.X, no.X), pick(condition, yes.Y, no.Y), pick(condition, yes.Z, no.Z))
}

// reciprocal returns 1/x, or 0 if x is not clearly positive.
func reciprocal(x float32) float32 { return pick(x > tiny, float32(1/x), 0) }

// clampFactor returns the factor, at most 1, that brings a length within a limit.
func clampFactor(lengthSq, limit float32) float32 {
	return vec.Min(float32(limit/vec.Sqrt(lengthSq+tiny)), 1)
}

// clampFinite makes any vector finite, and small enough to square.
func clampFinite(v vec.Vec3) vec.Vec3 {
	return v.Max(vec.XYZ(-huge, -huge, -huge)).Min(vec.XYZ(huge, huge, huge))
}

// finiteOrZero zeroes an impulse that has diverged. Only a mass ratio beyond float32's precision
// causes that, but even then no NaN may leave a step.
func finiteOrZero(x float32) float32 { return pick(vec.Abs(x) < huge, x, 0) }

func finiteOrZeroVec(v vec.Vec3) vec.Vec3 {
	return vec.XYZ(finiteOrZero(v.X), finiteOrZero(v.Y), finiteOrZero(v.Z))
}

func clampLen(v vec.Vec3, limit float32) vec.Vec3 {
	v = clampFinite(v)
	return v.Scale(clampFactor(v.LenSq(), limit))
}

// normalized needs a quaternion that is not near zero.
func normalized(q vec.Quat) vec.Quat {
	scale := float32(1 / vec.Sqrt(q.Dot(q)))
	return vec.Quat{X: float32(q.X * scale), Y: float32(q.Y * scale), Z: float32(q.Z * scale), W: float32(q.W * scale)}
}

// smallRotation returns the rotation by a small rotation vector, not at unit length.
func smallRotation(angle vec.Vec3) vec.Quat {
	v := angle.Scale(0.5 + float32(angle.LenSq()*(1.0/24))) // tan(x/2)/x
	return vec.Quat{X: v.X, Y: v.Y, Z: v.Z, W: 1}
}

// tangents completes a unit vector to a right-handed frame.
func tangents(n vec.Vec3) (u, v vec.Vec3) {
	u = pickVec(vec.Abs(n.X) > 0.5, vec.XYZ(n.Y, -n.X, 0), vec.XYZ(0, n.Z, -n.Y))
	u = u.Scale(float32(1 / vec.Sqrt(u.LenSq()+tiny)))
	return u, n.Cross(u)
}
