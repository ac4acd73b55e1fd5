package solver

import (
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/vec"
)

// Kernels cannot branch, so they have their own forms of some of vec's functions.

const (
	tiny = 1e-30 // anything smaller is too small to divide by
	huge = 1e18  // its square is still finite

	pi = 3.14159265358979323846 // the generator cannot read package math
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

// unitOr returns v at unit length, or a fallback if it is too short to have a direction.
func unitOr(v, fallback vec.Vec3) vec.Vec3 {
	return pickVec(v.LenSq() > 1e-18, v.Scale(float32(1/v.Len())), fallback)
}

// nearestInteger rounds a number that is within ±2²². The sum has no bits left for a fraction.
func nearestInteger(x float32) float32 {
	const shift = 3 << 22
	return float32(x+shift) - shift
}

// atan2 is within 4e-7 of the true angle. Its polynomial is formula 4.4.49 of Abramowitz and Stegun.
func atan2(y, x float32) float32 {
	absX, absY := vec.Abs(x), vec.Abs(y)
	t := float32(vec.Min(absX, absY) / vec.Max(vec.Max(absX, absY), tiny))
	t2 := float32(t * t)
	t4 := float32(t2 * t2)
	low := affine(t2, -0.3333314528, 0.1999355085) + float32(t4*affine(t2, -0.1420889944, 0.1065626393))
	high := affine(t2, -0.0752896400, 0.0429096138) + float32(t4*affine(t2, -0.0161657367, 0.0028662257))
	angle := t + float32(float32(t*t2)*(low+float32(float32(t4*t4)*high)))
	angle = pick(absY > absX, pi/2-angle, angle)
	angle = pick(x < 0, pi-angle, angle)
	return pick(y < 0, -angle, angle)
}

func affine(x, offset, slope float32) float32 { return offset + float32(x*slope) }
