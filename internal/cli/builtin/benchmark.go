package builtin

import (
	"time"

	"github.com/entrain/entrain/physics"
)

// Benchmark is a timed run of a built-in scene, with its own settings and game.
type Benchmark struct {
	Scene    string
	Duration time.Duration // simulated
	Quality  *Quality      // nil: none is measured
}

// Quality is a measure of error that must stay within a limit, however fast the step is.
type Quality struct {
	Name  string
	Unit  string
	Limit float64 // the most that is allowed
	// Watch starts measuring a world that has not been stepped.
	Watch func(*physics.World) Gauge
}

// Gauge is called after every step, outside the timing. It returns the figure
// for a run that ends there, or an error if the run has gone wrong outright.
type Gauge func() (float64, error)

// Benchmarks returns the standard runs.
func Benchmarks() []Benchmark {
	return []Benchmark{
		{"pyramid", 10 * time.Second, &Quality{"top cube moves", "mm", 7, watchTopCube}},
		{"pile", 10 * time.Second, &Quality{"mean final speed", "mm/s", 1, watchMeanSpeed}},
		{"chains", 10 * time.Second, &Quality{"worst joint gap", "mm", 50, watchJointGaps}},
		{"huddle", 10 * time.Second, nil},
		{"field", 20 * time.Second, nil},
	}
}

// Ticks returns the length of the run in a world.
func (b Benchmark) Ticks(w *physics.World) int {
	return int(b.Duration * time.Duration(w.Settings().TickRate) / time.Second)
}

func millimetres(metres float32) float64 { return float64(metres * 1000) }
