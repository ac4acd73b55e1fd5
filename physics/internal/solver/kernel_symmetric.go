package solver

import "github.com/entrain/entrain/vec"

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

// inBasis returns the matrix whose entries are a·m·b, for a and b among x, y and z.
func (m symmetric) inBasis(x, y, z vec.Vec3) symmetric {
	mx, my := m.apply(x), m.apply(y)
	return symmetric{mx.Dot(x), my.Dot(y), m.apply(z).Dot(z), mx.Dot(y), mx.Dot(z), my.Dot(z)}
}

// atArm returns the angular part of the inverse effective mass of the point at arm, for a body whose
// inverse inertia is m.
func (m symmetric) atArm(arm vec.Vec3) symmetric {
	x := arm.Cross(vec.XYZ(m.xx, m.xy, m.xz))
	y := arm.Cross(vec.XYZ(m.xy, m.yy, m.yz))
	z := arm.Cross(vec.XYZ(m.xz, m.yz, m.zz))
	x, y, z = arm.Cross(vec.XYZ(x.X, y.X, z.X)), arm.Cross(vec.XYZ(x.Y, y.Y, z.Y)), arm.Cross(vec.XYZ(x.Z, y.Z, z.Z))
	return symmetric{x.X, y.Y, z.Z, x.Y, x.Z, y.Z}
}

// inverse returns the inverse of a positive semi-definite matrix, after adding a fraction of its trace
// to the diagonal, so that a singular one has an inverse too.
func (m symmetric) inverse(fraction float32) symmetric {
	invTrace := reciprocal(m.xx + m.yy + m.zz)
	m = m.scale(invTrace) // so that the determinant neither overflows nor vanishes
	x := vec.XYZ(m.xx+fraction, m.xy, m.xz)
	y := vec.XYZ(m.xy, m.yy+fraction, m.yz)
	z := vec.XYZ(m.xz, m.yz, m.zz+fraction)
	yz, zx := y.Cross(z), z.Cross(x)
	adjugate := symmetric{yz.X, zx.Y, x.Cross(y).Z, yz.Y, yz.Z, zx.Z}
	return adjugate.scale(reciprocal(x.Dot(yz))).scale(invTrace)
}

func (m symmetric) trace() float32 { return m.xx + m.yy + m.zz }

func (m symmetric) column(axis int) vec.Vec3 {
	return [3]vec.Vec3{vec.XYZ(m.xx, m.xy, m.xz), vec.XYZ(m.xy, m.yy, m.yz), vec.XYZ(m.xz, m.yz, m.zz)}[axis]
}

// subOuter subtracts the outer product of two parallel vectors.
func (m symmetric) subOuter(p, q vec.Vec3) symmetric {
	return symmetric{
		m.xx - float32(p.X*q.X), m.yy - float32(p.Y*q.Y), m.zz - float32(p.Z*q.Z),
		m.xy - float32(p.X*q.Y), m.xz - float32(p.X*q.Z), m.yz - float32(p.Y*q.Z),
	}
}
