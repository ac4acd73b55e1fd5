package vec

// Quat is a rotation, as a unit quaternion.
type Quat struct{ X, Y, Z, W float32 }

// Identity returns the rotation that changes nothing.
func Identity() Quat { return Quat{W: 1} }

// AxisAngle returns the rotation about an axis of any length, anticlockwise as
// seen from its tip.
func AxisAngle(axis Vec3, angle float32) Quat {
	sin, cos := SinCos(float32(angle * 0.5))
	v := axis.Unit().Scale(sin)
	return Quat{v.X, v.Y, v.Z, cos}.Unit()
}

// Between returns the shortest rotation that turns one direction into another.
func Between(from, to Vec3) Quat {
	from, to = from.Unit(), to.Unit()
	axis, w := from.Cross(to), 1+from.Dot(to)
	if w < 1e-6 {
		axis, w = from.Perpendicular(), 0
	}
	return Quat{axis.X, axis.Y, axis.Z, w}.Unit()
}

// Mul returns the rotation that applies r first, then q.
func (q Quat) Mul(r Quat) Quat {
	return Quat{
		float32(q.W*r.X) + float32(q.X*r.W) + float32(q.Y*r.Z) - float32(q.Z*r.Y),
		float32(q.W*r.Y) + float32(q.Y*r.W) + float32(q.Z*r.X) - float32(q.X*r.Z),
		float32(q.W*r.Z) + float32(q.Z*r.W) + float32(q.X*r.Y) - float32(q.Y*r.X),
		float32(q.W*r.W) - float32(q.X*r.X) - float32(q.Y*r.Y) - float32(q.Z*r.Z),
	}
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Rotate returns v turned by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	axis := Vec3{q.X, q.Y, q.Z}
	t := axis.Cross(v)
	t = t.Add(t)
	return v.AddScaled(t, q.W).Add(axis.Cross(t))
}

// Unrotate returns v turned by the inverse of q.
func (q Quat) Unrotate(v Vec3) Vec3 { return q.Inverse().Rotate(v) }

// Dot returns the dot product: the cosine of half the angle between two rotations, up to sign.
func (q Quat) Dot(r Quat) float32 {
	return float32(q.X*r.X) + float32(q.Y*r.Y) + float32(q.Z*r.Z) + float32(q.W*r.W)
}

// Unit returns q at length 1. The zero Quat gives the identity.
func (q Quat) Unit() Quat {
	lenSq := q.Dot(q)
	if lenSq < 1e-30 {
		return Identity()
	}
	return q.scale(float32(1 / Sqrt(lenSq)))
}

// Lerp returns a rotation a share t of the shorter way from q to r. Its speed
// is even only for small angles.
func (q Quat) Lerp(r Quat, t float32) Quat {
	share := t
	if q.Dot(r) < 0 {
		share = -t
	}
	a, b := q.scale(1-t), r.scale(share)
	return Quat{a.X + b.X, a.Y + b.Y, a.Z + b.Z, a.W + b.W}.Unit()
}

// Finite reports whether no component is NaN or infinite.
func (q Quat) Finite() bool { return Finite(q.X) && Finite(q.Y) && Finite(q.Z) && Finite(q.W) }

// Mat3 returns the same rotation as a matrix.
func (q Quat) Mat3() Mat3 {
	x2, y2, z2 := q.X+q.X, q.Y+q.Y, q.Z+q.Z
	xx, yy, zz := float32(q.X*x2), float32(q.Y*y2), float32(q.Z*z2)
	xy, xz, yz := float32(q.X*y2), float32(q.X*z2), float32(q.Y*z2)
	wx, wy, wz := float32(q.W*x2), float32(q.W*y2), float32(q.W*z2)
	return Mat3{
		Vec3{1 - yy - zz, xy + wz, xz - wy},
		Vec3{xy - wz, 1 - xx - zz, yz + wx},
		Vec3{xz + wy, yz - wx, 1 - xx - yy},
	}
}

func (q Quat) scale(s float32) Quat {
	return Quat{float32(q.X * s), float32(q.Y * s), float32(q.Z * s), float32(q.W * s)}
}
