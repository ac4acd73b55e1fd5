package vec

// Vec3 is a point or a direction.
type Vec3 struct{ X, Y, Z float32 }

// XYZ returns the vector with these components.
func XYZ(x, y, z float32) Vec3 { return Vec3{x, y, z} }

// Add returns a + b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a - b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Neg returns -a.
func (a Vec3) Neg() Vec3 { return Vec3{-a.X, -a.Y, -a.Z} }

// Scale returns a times s.
func (a Vec3) Scale(s float32) Vec3 {
	return Vec3{float32(a.X * s), float32(a.Y * s), float32(a.Z * s)}
}

// AddScaled returns a + b times s.
func (a Vec3) AddScaled(b Vec3, s float32) Vec3 {
	return Vec3{a.X + float32(b.X*s), a.Y + float32(b.Y*s), a.Z + float32(b.Z*s)}
}

// Mul multiplies component by component.
func (a Vec3) Mul(b Vec3) Vec3 {
	return Vec3{float32(a.X * b.X), float32(a.Y * b.Y), float32(a.Z * b.Z)}
}

// Dot returns the dot product.
func (a Vec3) Dot(b Vec3) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z) }

// Cross returns the cross product.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{
		float32(a.Y*b.Z) - float32(a.Z*b.Y),
		float32(a.Z*b.X) - float32(a.X*b.Z),
		float32(a.X*b.Y) - float32(a.Y*b.X),
	}
}

// LenSq returns the squared length.
func (a Vec3) LenSq() float32 { return a.Dot(a) }

// Len returns the length.
func (a Vec3) Len() float32 { return Sqrt(a.Dot(a)) }

// Unit returns a at length 1, or the zero vector if a is too short to have a direction.
func (a Vec3) Unit() Vec3 {
	lenSq := a.Dot(a)
	if lenSq < 1e-30 {
		return Vec3{}
	}
	return a.Scale(float32(1 / Sqrt(lenSq)))
}

// ClampLen returns a, shortened to limit if it is longer.
func (a Vec3) ClampLen(limit float32) Vec3 {
	if length := a.Len(); length > limit {
		return a.Scale(float32(limit / length))
	}
	return a
}

// Lerp returns the point a share t of the way from a to b.
func (a Vec3) Lerp(b Vec3, t float32) Vec3 { return a.AddScaled(b.Sub(a), t) }

// Abs returns the magnitude of each component.
func (a Vec3) Abs() Vec3 { return Vec3{Abs(a.X), Abs(a.Y), Abs(a.Z)} }

// Min returns the lesser of each pair of components.
func (a Vec3) Min(b Vec3) Vec3 { return Vec3{Min(a.X, b.X), Min(a.Y, b.Y), Min(a.Z, b.Z)} }

// Max returns the greater of each pair of components.
func (a Vec3) Max(b Vec3) Vec3 { return Vec3{Max(a.X, b.X), Max(a.Y, b.Y), Max(a.Z, b.Z)} }

// Perpendicular returns a unit vector at right angles to a.
func (a Vec3) Perpendicular() Vec3 {
	if Abs(a.X) > Abs(a.Z) {
		return Vec3{a.Y, -a.X, 0}.Unit()
	}
	return Vec3{0, a.Z, -a.Y}.Unit()
}

// Finite reports whether no component is NaN or infinite.
func (a Vec3) Finite() bool { return Finite(a.X) && Finite(a.Y) && Finite(a.Z) }
