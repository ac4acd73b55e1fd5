package vec

import "math"

// The series here are summed in float64, far past float32's precision, from
// operations that IEEE 754 defines exactly.

// Sin returns the sine of an angle.
func Sin(angle float32) float32 {
	sin, _ := SinCos(angle)
	return sin
}

// Cos returns the cosine of an angle.
func Cos(angle float32) float32 {
	_, cos := SinCos(angle)
	return cos
}

// SinCos returns the sine and cosine of an angle. One that is not finite counts as 0.
func SinCos(angle float32) (sin, cos float32) {
	if !Finite(angle) {
		return 0, 1
	}
	x := math.Mod(float64(angle), 2*math.Pi)
	quarters := math.Round(float64(x * (2 / math.Pi)))
	x -= float64(quarters * (math.Pi / 2))
	xx := float64(x * x)
	s := float32(x * polynomial(xx, 1, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800))
	c := float32(polynomial(xx, 1, -1.0/2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800, 1.0/479001600))
	switch int(quarters) & 3 {
	case 0:
		return s, c
	case 1:
		return c, -s
	case 2:
		return -s, -c
	default:
		return -c, s
	}
}

// Atan2 returns the angle of the point (x, y), in [-Pi, Pi].
// The origin, and a point that is not finite, give 0.
func Atan2(y, x float32) float32 {
	if x == 0 && y == 0 || !Finite(x) || !Finite(y) {
		return 0
	}
	absX, absY := float64(Abs(x)), float64(Abs(y))
	var angle float64
	if absY <= absX {
		angle = atanUnit(float64(absY / absX))
	} else {
		angle = math.Pi/2 - atanUnit(float64(absX/absY))
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	if y < 0 {
		angle = -angle
	}
	return float32(angle)
}

// Acos returns the angle in [0, Pi] whose cosine is x, first clamped to [-1, 1].
func Acos(x float32) float32 {
	x = Clamp(x, -1, 1)
	return Atan2(Sqrt(float32((1-x)*(1+x))), x)
}

// Asin returns the angle in [-Pi/2, Pi/2] whose sine is x, first clamped to [-1, 1].
func Asin(x float32) float32 {
	x = Clamp(x, -1, 1)
	return Atan2(x, Sqrt(float32((1-x)*(1+x))))
}

// Exp returns e to the power x. It saturates outside [-87, 88], so the result
// is always finite and positive.
func Exp(x float32) float32 {
	r := float64(Clamp(x, -87, 88))
	doublings := math.Round(float64(r * math.Log2E))
	r -= float64(doublings * math.Ln2)
	e := polynomial(r, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040, 1.0/40320, 1.0/362880)
	return float32(math.Ldexp(e, int(doublings)))
}

// Log returns the natural logarithm of x, first clamped to be positive and finite.
func Log(x float32) float32 {
	mantissa, doublings := math.Frexp(float64(Clamp(x, math.SmallestNonzeroFloat32, math.MaxFloat32)))
	if mantissa < math.Sqrt2/2 {
		mantissa, doublings = mantissa+mantissa, doublings-1
	}
	t := float64((mantissa - 1) / (mantissa + 1))
	log := float64(t * polynomial(float64(t*t), 2, 2.0/3, 2.0/5, 2.0/7, 2.0/9, 2.0/11))
	return float32(log + float64(float64(doublings)*math.Ln2))
}

// atanUnit is the arc tangent on [0, 1].
func atanUnit(t float64) float64 {
	base := 0.0
	if t > math.Sqrt2-1 { // past Pi/8, measure from Pi/4, where the series is short
		base = math.Pi / 4
		t = float64((t - 1) / (t + 1))
	}
	series := polynomial(float64(t*t), 1, -1.0/3, 1.0/5, -1.0/7, 1.0/9, -1.0/11, 1.0/13, -1.0/15, 1.0/17, -1.0/19)
	return base + float64(t*series)
}

// polynomial evaluates c[0] + c[1]x + c[2]x² and so on.
func polynomial(x float64, c ...float64) float64 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = float64(sum*x) + c[i]
	}
	return sum
}
