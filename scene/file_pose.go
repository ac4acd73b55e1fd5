package scene

import (
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/vec"
)

// maxAngle is a whole turn, rounded up. A larger bare number was surely meant as degrees.
const maxAngle = 6.3

func readVector(v *tomlfile.Value) vec.Vec3 { return readVectorIn(v, limits.MaxCoordinate) }

// readVectorIn reads [x, y, z], each within ±limit.
func readVectorIn(v *tomlfile.Value, limit float32) vec.Vec3 {
	return readTriple(v, func(c *tomlfile.Value) float32 { return c.FloatIn(-limit, limit) })
}

func readTriple(v *tomlfile.Value, read func(*tomlfile.Value) float32) vec.Vec3 {
	xyz := v.Tuple(3)
	return vec.XYZ(read(xyz[0]), read(xyz[1]), read(xyz[2]))
}

// readDirection reads a vector of any length but zero.
func readDirection(v *tomlfile.Value) vec.Vec3 {
	direction := readVector(v)
	if direction.Unit() == (vec.Vec3{}) {
		v.Fail("is zero, but must be a direction such as [0, 1, 0]")
	}
	return direction
}

// readRadians reads a number of radians, or text such as "30deg".
func readRadians(v *tomlfile.Value) float32 {
	if !v.Is(tomlfile.Text) {
		return v.Float()
	}
	text := strings.ToLower(strings.ReplaceAll(v.Text(), " ", ""))
	for _, unit := range []string{"deg", "degrees", "°"} {
		number, ok := strings.CutSuffix(text, unit)
		if degrees, err := strconv.ParseFloat(number, 64); ok && err == nil && vec.Finite(float32(degrees)) {
			return float32(degrees * (vec.Pi / 180))
		}
	}
	v.Fail(`must be an angle such as "30deg", or a number of radians`)
	return 0
}

// readAngle is like readRadians, for at most a turn either way.
func readAngle(v *tomlfile.Value) float32 {
	angle := readRadians(v)
	if vec.Abs(angle) <= maxAngle {
		return angle
	}
	if v.Is(tomlfile.Number) {
		v.Fail(`is %v radians, which is more than a turn; for degrees, write "%vdeg"`, angle, angle)
	}
	v.Fail("is more than a turn")
	return 0
}

// readRotation reads a quaternion, an axis and an angle, or angles about x, y and z.
// An absent rotation gives the zero Quat.
func readRotation(v *tomlfile.Value) vec.Quat {
	if v == nil {
		return vec.Quat{}
	}
	if !v.Is(tomlfile.Table) {
		return readQuaternion(v)
	}
	if v.Get("axis") != nil || v.Get("angle") != nil {
		return vec.AxisAngle(readDirection(v.Require("axis")), readAngle(v.Require("angle")))
	}
	x := vec.AxisAngle(vec.XYZ(1, 0, 0), readAngle(v.Get("x")))
	y := vec.AxisAngle(vec.XYZ(0, 1, 0), readAngle(v.Get("y")))
	z := vec.AxisAngle(vec.XYZ(0, 0, 1), readAngle(v.Get("z")))
	return z.Mul(y).Mul(x)
}

func readQuaternion(v *tomlfile.Value) vec.Quat {
	if !v.Is(tomlfile.Array) || len(v.Items()) != 4 {
		v.Fail(`must be like { y = "90deg" }, { axis = [0, 1, 0], angle = "90deg" } or a quaternion [x, y, z, w]`)
	}
	xyzw := v.Tuple(4)
	q := vec.Quat{X: xyzw[0].Float(), Y: xyzw[1].Float(), Z: xyzw[2].Float(), W: xyzw[3].Float()}
	if length := vec.Sqrt(q.Dot(q)); vec.Abs(length-1) > 0.05 {
		v.Fail("has length %v, but a quaternion [x, y, z, w] must have length 1", length)
	}
	return q
}
