package bench

import (
	"testing"

	"github.com/entrain/entrain/scene"
)

// BenchmarkCasts makes the casts of rays, for profiles.
func BenchmarkCasts(b *testing.B) {
	s, _ := scene.Lookup("rays")
	w, err := s.Build()
	if err != nil {
		b.Fatal(err)
	}
	w.Step()
	casts := newCaster(w, 10)
	for b.Loop() {
		for tick := range casts.rays {
			if err := casts.cast(tick); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(1e6*casts.figures.RaySeconds/float64(b.N), "µs/rays")
	b.ReportMetric(1e6*casts.figures.SphereSeconds/float64(b.N), "µs/spheres")
}
