package vec

import "math"

// Pi is half a turn, in radians.
const Pi = math.Pi

// Sqrt returns the square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Abs returns the magnitude of x.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Min returns a if a < b, else b. Unlike the built-in min, it treats zeros and
// NaN as the SIMD kernels do.
func Min(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

// Max returns a if a > b, else b. See [Min].
func Max(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// Clamp returns the value nearest to x in [lo, hi]. NaN gives lo.
func Clamp(x, lo, hi float32) float32 { return Min(Max(x, lo), hi) }

// Floor returns the greatest whole number that is at most x.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Round returns the nearest whole number, with halves going away from zero.
func Round(x float32) float32 { return float32(math.Round(float64(x))) }

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float32) bool { return Abs(x) <= math.MaxFloat32 }
