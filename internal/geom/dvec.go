package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// dvec is a vector in float64. The iterative algorithms need it: in float32 the
// direction between two shapes that almost touch is noise.
type dvec struct{ x, y, z float64 }

func widen(v vec.Vec3) dvec { return dvec{float64(v.X), float64(v.Y), float64(v.Z)} }

func (a dvec) narrow() vec.Vec3 { return vec.Vec3{X: float32(a.x), Y: float32(a.y), Z: float32(a.z)} }

func (a dvec) add(b dvec) dvec { return dvec{a.x + b.x, a.y + b.y, a.z + b.z} }

func (a dvec) sub(b dvec) dvec { return dvec{a.x - b.x, a.y - b.y, a.z - b.z} }

func (a dvec) neg() dvec { return dvec{-a.x, -a.y, -a.z} }

func (a dvec) scale(s float64) dvec {
	return dvec{float64(a.x * s), float64(a.y * s), float64(a.z * s)}
}

func (a dvec) addScaled(b dvec, s float64) dvec {
	return dvec{a.x + float64(b.x*s), a.y + float64(b.y*s), a.z + float64(b.z*s)}
}

func (a dvec) dot(b dvec) float64 { return float64(a.x*b.x) + float64(a.y*b.y) + float64(a.z*b.z) }

func (a dvec) cross(b dvec) dvec {
	return dvec{
		float64(a.y*b.z) - float64(a.z*b.y),
		float64(a.z*b.x) - float64(a.x*b.z),
		float64(a.x*b.y) - float64(a.y*b.x),
	}
}

func (a dvec) len() float64 { return math.Sqrt(a.dot(a)) }

// unit returns a at length 1, or the zero vector if it has no direction.
func (a dvec) unit() dvec {
	lenSq := a.dot(a)
	if lenSq < 1e-200 {
		return dvec{}
	}
	return a.scale(float64(1 / math.Sqrt(lenSq)))
}

// perpendicular returns a unit vector at right angles to a, which is not zero.
func (a dvec) perpendicular() dvec {
	if math.Abs(a.x) > math.Abs(a.z) {
		return dvec{a.y, -a.x, 0}.unit()
	}
	return dvec{0, a.z, -a.y}.unit()
}

// radial returns the direction of a away from the Y axis, and its distance
// from it. On the axis the direction is X.
func (a dvec) radial() (direction dvec, distance float64) {
	distance = math.Sqrt(float64(a.x*a.x) + float64(a.z*a.z))
	if distance < 1e-100 {
		return dvec{x: 1}, 0
	}
	return dvec{x: float64(a.x / distance), z: float64(a.z / distance)}, distance
}

// roots returns the real solutions of a·x² + 2b·x + c = 0, the lesser first.
// Where there are none it returns the x that comes closest, and false. If a is
// 0, one root is infinite or out of any useful range.
func roots(a, b, c float64) (low, high float64, exist bool) {
	discriminant := float64(b*b) - float64(a*c)
	if discriminant < 0 {
		vertex := float64(-b / a)
		return vertex, vertex, false
	}
	q := -(b + math.Copysign(math.Sqrt(discriminant), b)) // no cancellation
	if q == 0 {
		return 0, 0, a != 0
	}
	low, high = float64(q/a), float64(c/q)
	return min(low, high), max(low, high), true
}
