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

// shrink returns the factor, at most 1, that brings a length within a limit.
func shrink(lengthSq, limit float32) float32 {
	return vec.Min(float32(limit/vec.Sqrt(lengthSq+tiny)), 1)
}

// bounded makes any vector finite, and small enough to square.
func bounded(v vec.Vec3) vec.Vec3 {
	return v.Max(vec.XYZ(-huge, -huge, -huge)).Min(vec.XYZ(huge, huge, huge))
}

// sane drops an impulse that has run away. Only masses that differ by more than
// float32 can resolve bring that about, but even then no NaN may leave a step.
func sane(x float32) float32 { return pick(vec.Abs(x) < huge, x, 0) }

func saneVec(v vec.Vec3) vec.Vec3 { return vec.XYZ(sane(v.X), sane(v.Y), sane(v.Z)) }

func capped(v vec.Vec3, limit float32) vec.Vec3 {
	v = bounded(v)
	return v.Scale(shrink(v.LenSq(), limit))
}

// normalized needs a quaternion that is not near zero.
func normalized(q vec.Quat) vec.Quat {
	scale := float32(1 / vec.Sqrt(q.Dot(q)))
	return vec.Quat{X: float32(q.X * scale), Y: float32(q.Y * scale), Z: float32(q.Z * scale), W: float32(q.W * scale)}
}

// turnBy returns the rotation by a small rotation vector, not at unit length.
func turnBy(angle vec.Vec3) vec.Quat {
	v := angle.Scale(0.5 + float32(angle.LenSq()*(1.0/24))) // tan(x/2)/x
	return vec.Quat{X: v.X, Y: v.Y, Z: v.Z, W: 1}
}

// tangents completes a unit vector to a right-handed frame.
func tangents(n vec.Vec3) (u, v vec.Vec3) {
	u = pickVec(vec.Abs(n.X) > 0.5, vec.XYZ(n.Y, -n.X, 0), vec.XYZ(0, n.Z, -n.Y))
	u = u.Scale(float32(1 / vec.Sqrt(u.LenSq()+tiny)))
	return u, n.Cross(u)
}

// symmetric is a symmetric 3 x 3 matrix.
type symmetric struct{ xx, yy, zz, xy, xz, yz float32 }

func (m symmetric) apply(v vec.Vec3) vec.Vec3 {
	return vec.XYZ(vec.XYZ(m.xx, m.xy, m.xz).Dot(v), vec.XYZ(m.xy, m.yy, m.yz).Dot(v), vec.XYZ(m.xz, m.yz, m.zz).Dot(v))
}

func (m symmetric) add(n symmetric) symmetric {
	return symmetric{m.xx + n.xx, m.yy + n.yy, m.zz + n.zz, m.xy + n.xy, m.xz + n.xz, m.yz + n.yz}
}

func (m symmetric) scale(s float32) symmetric {
	return symmetric{
		float32(m.xx * s), float32(m.yy * s), float32(m.zz * s),
		float32(m.xy * s), float32(m.xz * s), float32(m.yz * s),
	}
}

// between returns the matrix whose entries are a·m·b, for a and b among x, y and z.
func (m symmetric) between(x, y, z vec.Vec3) symmetric {
	mx, my := m.apply(x), m.apply(y)
	return symmetric{mx.Dot(x), my.Dot(y), m.apply(z).Dot(z), mx.Dot(y), mx.Dot(z), my.Dot(z)}
}

// through returns how a point at the end of an arm answers an impulse, for a body
// whose inverse inertia is m and whose centre is held still.
func (m symmetric) through(arm vec.Vec3) symmetric {
	x, y, z := arm.Cross(vec.XYZ(m.xx, m.xy, m.xz)), arm.Cross(vec.XYZ(m.xy, m.yy, m.yz)), arm.Cross(vec.XYZ(m.xz, m.yz, m.zz))
	x, y, z = arm.Cross(vec.XYZ(x.X, y.X, z.X)), arm.Cross(vec.XYZ(x.Y, y.Y, z.Y)), arm.Cross(vec.XYZ(x.Z, y.Z, z.Z))
	return symmetric{x.X, y.Y, z.Z, x.Y, x.Z, y.Z}
}

// inverse returns the inverse of a positive semi-definite matrix, after adding a
// share of its trace to the diagonal, so that a singular one has an inverse too.
func (m symmetric) inverse(share float32) symmetric {
	perTrace := reciprocal(m.xx + m.yy + m.zz)
	m = m.scale(perTrace) // so that the determinant neither overflows nor vanishes
	x, y, z := vec.XYZ(m.xx+share, m.xy, m.xz), vec.XYZ(m.xy, m.yy+share, m.yz), vec.XYZ(m.xz, m.yz, m.zz+share)
	yz, zx := y.Cross(z), z.Cross(x)
	adjugate := symmetric{yz.X, zx.Y, x.Cross(y).Z, yz.Y, yz.Z, zx.Z}
	return adjugate.scale(reciprocal(x.Dot(yz))).scale(perTrace)
}
