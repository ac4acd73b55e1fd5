package builtin

import (
	"math"

	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// The casts that the benchmark of rays makes after each step: first the rays, then the spheres.
const (
	RaysPerTick        = 10_000
	SphereCastsPerTick = 1000
	CastSphereRadius   = 0.25 // m
)

// rays is terrain as it starts, held still: a test of queries.
func rays() *scene.Scene {
	s := terrain()
	s.Physics.Gravity = &vec.Vec3{}
	for i := range s.Bodies {
		s.Bodies[i].Velocity = vec.Vec3{}
	}
	return s
}

// Cast is the path of a ray or of a sphere's centre.
type Cast struct{ Origin, Translation vec.Vec3 }

// Casts returns the casts of a tick of rays. They are spread evenly over places, headings and slopes.
func Casts(tick int) (rays, spheres []Cast) {
	casts := make([]Cast, RaysPerTick+SphereCastsPerTick)
	for i := range casts {
		number := float64(tick*len(casts) + i)
		uniform := func(prime float64) float32 {
			product := float64(number * math.Sqrt(prime))
			return float32(product - math.Floor(product))
		}
		x, z := float32(60*uniform(2))-30, float32(60*uniform(3))-30
		sin, cos := vec.SinCos(float32(2 * vec.Pi * uniform(5)))
		casts[i] = Cast{vec.XYZ(x, terrainHeight(x, z)+4, z), vec.XYZ(float32(30*cos), float32(-12*uniform(7)), float32(30*sin))}
	}
	return casts[:RaysPerTick], casts[RaysPerTick:]
}
