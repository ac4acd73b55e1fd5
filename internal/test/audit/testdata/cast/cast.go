// Package cast holds the forms that the analyzer accepts, to show that none of them fuses.
package cast

import "math"

func Cast(a, b, c float32) float32 { return float32(a*b) + c }

func Chain(a, b, c float32) float32 { return float32(a*b*c/4) - c }

func Negated(a, b, c float32) float32 { return float32(-(a * b)) + c }

func Widened(a, b float32, c float64) float64 { return float64(a*b) + c }

func Rounded(a, b, c float64) float64 {
	return math.Sqrt(a*b) + math.Floor(a*c) + math.Ceil(b*c) + math.Trunc(a*a) + math.Round(b*b) + c
}

func Compared(a, b, c float32) bool { return a*b < c }
