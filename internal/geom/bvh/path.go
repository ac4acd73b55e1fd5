package bvh

import "github.com/entrain/entrain/vec"

// Path is a box that moves in a straight line as time goes from 0 to Limit.
type Path struct {
	Start   Box      // padded, so that rounding never hides a box that the path meets
	Inverse vec.Vec3 // of the translation; finite
	Limit   float32
}

// NewPath returns the path of a box that makes a translation by the time 1.
func NewPath(box Box, translation vec.Vec3) Path {
	size := box.Min.Abs().Add(box.Max.Abs()).Add(translation.Abs())
	pad := vec.XYZ(1e-5, 1e-5, 1e-5).AddScaled(size, 5e-7)
	return Path{
		Start:   Box{box.Min.Sub(pad), box.Max.Add(pad)},
		Inverse: vec.XYZ(finiteInverse(translation.X), finiteInverse(translation.Y), finiteInverse(translation.Z)),
		Limit:   1,
	}
}

func finiteInverse(x float32) float32 {
	if vec.Abs(x) < 1e-20 {
		return 1e20
	}
	return float32(1 / x)
}

// Clip returns the times between which the path overlaps the box from low to high. It misses if leave < enter.
// Each step is monotonic, so a path enters a box no later than any box inside it. Kernels may call it.
func (p *Path) Clip(low, high vec.Vec3) (enter, leave float32) {
	a, b := low.Sub(p.Start.Max).Mul(p.Inverse), high.Sub(p.Start.Min).Mul(p.Inverse)
	first, last := a.Min(b), a.Max(b)
	return vec.Max(vec.Max(first.X, first.Y), vec.Max(first.Z, 0)), vec.Min(vec.Min(last.X, last.Y), vec.Min(last.Z, p.Limit))
}

// Meets reports whether the path meets a box.
func (p *Path) Meets(box *Box) bool {
	// This is Clip without branches, which the processor would guess badly.
	a, b := box.Min.Sub(p.Start.Max).Mul(p.Inverse), box.Max.Sub(p.Start.Min).Mul(p.Inverse)
	enter := max(min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z), 0)
	return enter <= min(max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z), p.Limit)
}
