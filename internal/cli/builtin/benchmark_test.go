package builtin

import (
	"errors"
	"strings"
	"testing"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func TestQualityHoldsAndSteadyTicksDoNotAllocate(t *testing.T) {
	for _, b := range Benchmarks() {
		t.Run(b.Scene, func(t *testing.T) {
			m := start(t, b.Scene)
			if q := b.Quality; q == nil {
				step(t, m, b.Ticks(m.World()))
			} else if figure := measure(t, b, m); figure <= q.Limit {
				t.Logf("%s: %.3g %s, limit %g", q.Name, figure, q.Unit, q.Limit)
			} else {
				t.Errorf("%s: %.3g %s, over the limit of %g", q.Name, figure, q.Unit, q.Limit)
			}
			if b.Scene != "field" { // Its cubes never stop falling asleep, which allocates.
				wantNoAllocation(t, m, 20)
			}
		})
	}
}

// wantNoAllocation counts over all the ticks, since AllocsPerRun rounds a mean down.
func wantNoAllocation(t *testing.T, m *game.Match, ticks int) {
	t.Helper()
	if allocations := testing.AllocsPerRun(1, func() { step(t, m, ticks) }); allocations > 0 {
		t.Errorf("%d ticks allocate %v times", ticks, allocations)
	}
}

func measure(t *testing.T, b Benchmark, m *game.Match) (figure float64) {
	gauge := b.Quality.Watch(m.World())
	for range b.Ticks(m.World()) {
		step(t, m, 1)
		figure = must(gauge())(t)
	}
	return figure
}

func TestGaugesSeeFaults(t *testing.T) {
	shift := func(w *physics.World, name string, by vec.Vec3) {
		body := find(t, w, name)
		if err := errors.Join(w.Teleport(body.ID, vec.Pose{Position: body.Position.Add(by), Rotation: body.Rotation}), w.SetVelocity(body.ID, by)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		scene, body string
		watch       func(*physics.World) Gauge
		want        float64
	}{
		{"pyramid", "cube1014", watchTopCube, 2000},
		{"chains", "link7.24", watchJointGaps, 2000},
		{"pile", "cube0", watchMeanSpeed, 2},
	} {
		w := start(t, c.scene).World()
		gauge := c.watch(w)
		shift(w, c.body, vec.XYZ(0, 2, 0))
		if got := must(gauge())(t); got < 0.999*c.want || got > 1.001*c.want {
			t.Errorf("%s: the gauge reads %v, want %v", c.scene, got, c.want)
		}
	}
	w := start(t, "pile").World()
	shift(w, "cube0", vec.XYZ(-5, 0, 0))
	if _, err := watchMeanSpeed(w)(); err == nil || !strings.Contains(err.Error(), "cube0 escaped") {
		t.Errorf("an escape gives %v", err)
	}
}

// BenchmarkScenes times whole runs, for profiles. Its figure is the mean step.
func BenchmarkScenes(b *testing.B) {
	for _, run := range Benchmarks() {
		b.Run(run.Scene, func(b *testing.B) {
			steps := 0
			for b.Loop() {
				b.StopTimer()
				m := start(b, run.Scene)
				ticks := run.Ticks(m.World())
				b.StartTimer()
				step(b, m, ticks)
				steps += ticks
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(steps), "µs/step")
		})
	}
}
