package floats

import "math"

type metres float32

type body struct{ speed float32 }

func fusing(a, b, c float32, m metres, p *body, next func() *body) float32 {
	_ = a*b + c            // want `write float32\(a \* b\)`
	_ = c - a/2            // want `write float32\(a / 2\)`
	_ = float32(a*b + c)   // want `may fuse`
	_ = c + -(a * b)       // want `may fuse`
	_ = float32(a * b * 2) // want `write float32\(a \* b\)`
	_ = m * m              // want `write metres\(m \* m\)`
	_ = body{speed: a * b} // want `may fuse`
	_ = any(a * b)         // want `may fuse`
	_ = max(a*b, c)        // want `may fuse`
	c += a * b             // want `may fuse`
	p.speed *= a + b       // want `write p.speed = float32\(p.speed \* \(a \+ b\)\)`
	c /= a                 // want `write c = float32\(c / a\)`
	next().speed *= a      // want `may fuse`
	return a * b * c       // want `write float32\(a \* b \* c\)`
}

func generic[T ~float32 | ~int](a, b T) T {
	return a * b // want `write T\(a \* b\)`
}

func imaginary(a, b complex64) complex64 {
	a *= b                  // want `complex`
	return complex64(a * b) // want `complex`
}

func exact(a, b, c float32, d float64, n int) bool {
	const third = 1.0 / 3
	_ = float32(a*b) + float32(b*c/a) + 2*third
	_ = float32(-(a * b))
	_ = float64(a*b) + math.Sqrt(d*d)
	_ = int(a*b) + n*n
	n *= 3
	return a*b < c/a
}
