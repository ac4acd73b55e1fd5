package vec

// Mat3 is a 3 x 3 matrix, held as its columns.
type Mat3 struct{ X, Y, Z Vec3 }

// Diagonal returns the matrix that scales each axis by a component of d.
func Diagonal(d Vec3) Mat3 { return Mat3{Vec3{X: d.X}, Vec3{Y: d.Y}, Vec3{Z: d.Z}} }

// Apply returns m times v.
func (m Mat3) Apply(v Vec3) Vec3 { return m.X.Scale(v.X).AddScaled(m.Y, v.Y).AddScaled(m.Z, v.Z) }

// ApplyTransposed returns the transpose of m times v, which undoes a rotation.
func (m Mat3) ApplyTransposed(v Vec3) Vec3 { return Vec3{m.X.Dot(v), m.Y.Dot(v), m.Z.Dot(v)} }

// Mul returns m times n.
func (m Mat3) Mul(n Mat3) Mat3 { return Mat3{m.Apply(n.X), m.Apply(n.Y), m.Apply(n.Z)} }

// Add returns m + n.
func (m Mat3) Add(n Mat3) Mat3 { return Mat3{m.X.Add(n.X), m.Y.Add(n.Y), m.Z.Add(n.Z)} }

// Scale returns m times s.
func (m Mat3) Scale(s float32) Mat3 { return Mat3{m.X.Scale(s), m.Y.Scale(s), m.Z.Scale(s)} }

// Transpose returns m with rows and columns swapped.
func (m Mat3) Transpose() Mat3 {
	return Mat3{Vec3{m.X.X, m.Y.X, m.Z.X}, Vec3{m.X.Y, m.Y.Y, m.Z.Y}, Vec3{m.X.Z, m.Y.Z, m.Z.Z}}
}

// Inverse returns the inverse of m, or the zero matrix if it has none.
func (m Mat3) Inverse() Mat3 {
	rows := Mat3{m.Y.Cross(m.Z), m.Z.Cross(m.X), m.X.Cross(m.Y)}
	scale := float32(1 / m.X.Dot(rows.X))
	if !Finite(scale) {
		return Mat3{}
	}
	return rows.Transpose().Scale(scale)
}
