package soft

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Vector is a point or a direction. Gravity moves a point 27 µm in a substep,
// which float32 cannot resolve a few metres from the origin.
type Vector struct{ X, Y, Z float64 }

// Widen converts a vector exactly.
func Widen(v vec.Vec3) Vector { return Vector{float64(v.X), float64(v.Y), float64(v.Z)} }

// Sum adds a position and its remainder without rounding them.
func Sum(position, remainder vec.Vec3) Vector { return Widen(position).add(Widen(remainder)) }

// From returns the offset to a from a point near it.
func (a Vector) From(near vec.Vec3) vec.Vec3 { return a.sub(Widen(near)).Narrow() }

// Narrow rounds a vector to float32.
func (a Vector) Narrow() vec.Vec3 { return vec.XYZ(float32(a.X), float32(a.Y), float32(a.Z)) }

func (a Vector) add(b Vector) Vector { return Vector{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vector) sub(b Vector) Vector { return Vector{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

func (a Vector) scale(s float64) Vector {
	return Vector{float64(a.X * s), float64(a.Y * s), float64(a.Z * s)}
}

func (a Vector) addScaled(b Vector, s float64) Vector {
	return Vector{a.X + float64(b.X*s), a.Y + float64(b.Y*s), a.Z + float64(b.Z*s)}
}

func (a Vector) mul(b Vector) Vector {
	return Vector{float64(a.X * b.X), float64(a.Y * b.Y), float64(a.Z * b.Z)}
}

func (a Vector) dot(b Vector) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

func (a Vector) cross(b Vector) Vector {
	return Vector{
		float64(a.Y*b.Z) - float64(a.Z*b.Y),
		float64(a.Z*b.X) - float64(a.X*b.Z),
		float64(a.X*b.Y) - float64(a.Y*b.X),
	}
}

func (a Vector) min(b Vector) Vector {
	return Vector{min64(a.X, b.X), min64(a.Y, b.Y), min64(a.Z, b.Z)}
}

func (a Vector) max(b Vector) Vector {
	return Vector{max64(a.X, b.X), max64(a.Y, b.Y), max64(a.Z, b.Z)}
}

func (a Vector) len() float64 { return math.Sqrt(a.dot(a)) }

// clampLen shortens a to a length. If a is not finite it gives zero.
func (a Vector) clampLen(limit float64) Vector {
	switch lengthSq := a.dot(a); {
	case lengthSq <= float64(limit*limit):
		return a
	case lengthSq <= math.MaxFloat64:
		return a.scale(float64(limit / math.Sqrt(lengthSq)))
	}
	return Vector{}
}

// matrix is held as its columns.
type matrix struct{ x, y, z Vector }

func widenMatrix(m vec.Mat3) matrix { return matrix{Widen(m.X), Widen(m.Y), Widen(m.Z)} }

func (m *matrix) apply(v Vector) Vector {
	return m.x.scale(v.X).addScaled(m.y, v.Y).addScaled(m.z, v.Z)
}

// bound returns an upper bound on the factor by which a symmetric m lengthens a vector.
func (m *matrix) bound() (most float64) {
	for _, c := range [...]Vector{m.x, m.y, m.z} {
		most = max64(most, math.Abs(c.X)+math.Abs(c.Y)+math.Abs(c.Z))
	}
	return most
}

func (m *matrix) unapply(v Vector) Vector { return Vector{m.x.dot(v), m.y.dot(v), m.z.dot(v)} }

// smallRotation returns the rotation by a small angle, given as an axis times radians.
func smallRotation(angle Vector) vec.Quat {
	half := angle.clampLen(2).scale(0.5).Narrow()
	return vec.Quat{X: half.X, Y: half.Y, Z: half.Z, W: 1}.Unit()
}

func min64(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func max64(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func clamp(x, lo, hi float64) float64 { return min64(max64(x, lo), hi) }
