package builtin

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// BenchmarkCloth gives the step of a 32 x 32 cloth as a share of a step of pile.
// Each of a run's steps counts at its fastest over the runs, which sheds a busy machine's noise.
func BenchmarkCloth(b *testing.B) {
	pileWorld, ticks := start(b, "pile").World(), 0
	for _, run := range Benchmarks() {
		if run.Scene == "pile" {
			ticks = run.Ticks(pileWorld)
		}
	}
	cloth := physics.Cloth(vec.XYZ(-1, 1.2, -1), vec.XYZ(2, 0, 0), vec.XYZ(0, 0, 2), 32, 32)
	clothWorld := func(def physics.SoftDef, bodies ...physics.BodyDef) *physics.World {
		w := must(physics.NewWorld(physics.Settings{NoSleep: true}))(b)
		for _, body := range bodies {
			must(w.Add(body))(b)
		}
		must(w.AddSoft(def))(b)
		return w
	}
	ground := physics.BodyDef{Shape: shape.Plane(), Motion: physics.Static}
	ball := physics.BodyDef{Shape: shape.Sphere(0.4), Position: vec.XYZ(0, 0.4, 0), Mass: 20}
	runs := []struct {
		name    string
		world   *physics.World
		start   physics.Snapshot
		fastest []time.Duration
	}{
		{name: "pile", world: pileWorld},
		{name: "hanging", world: clothWorld(cloth.WithPins(0, cloth.Row(0)...))},
		{name: "draped", world: clothWorld(cloth, ground, ball)},
	}
	for i := range runs {
		runs[i].world.Save(&runs[i].start)
		runs[i].fastest = slices.Repeat([]time.Duration{math.MaxInt64}, ticks)
	}
	for b.Loop() {
		for i := range runs {
			r := &runs[i]
			r.world.Restore(&r.start)
			for tick := range ticks {
				began := time.Now()
				r.world.Step()
				r.fastest[tick] = min(r.fastest[tick], time.Since(began))
			}
		}
	}
	var pile float64
	for i := range runs {
		var micros float64
		for _, took := range runs[i].fastest {
			micros += took.Seconds() * 1e6 / float64(ticks)
		}
		b.ReportMetric(micros, "µs/"+runs[i].name)
		if i == 0 {
			pile = micros
		} else {
			b.ReportMetric(micros/pile, runs[i].name+"/pile")
		}
	}
}
