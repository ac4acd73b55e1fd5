package builtin

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Benchmark is a timed run of a built-in scene, with its own settings and game.
type Benchmark struct {
	Scene     string
	Duration  time.Duration // simulated
	Qualities []Quality
	// Holds, if set, says where the dynamic bodies may be. One that ends the run elsewhere is lost.
	Holds func(vec.Vec3) bool
	Casts bool // each step is followed by that tick's [Casts]
}

// Quality is a measure of the simulation that must stay within a limit, however fast the step is.
type Quality struct {
	Name    string
	Unit    string
	Limit   float64 // the most that is allowed
	AtLeast bool    // Limit is the least that is allowed
	AtEnd   bool    // the gauge is read only after the last step
	// Watch starts measuring a world that has not been stepped.
	Watch func(*physics.World) Gauge
}

// Gauge is called after every step, outside the timing. It returns the figure
// for a run that ends there, or an error if the run has gone wrong outright.
type Gauge func() (float64, error)

// Benchmarks returns the standard runs.
func Benchmarks() []Benchmark {
	const usual = 10 * time.Second
	overlap := []Quality{{Name: "worst final overlap", Unit: "mm", Limit: 10, AtEnd: true, Watch: watchOverlaps}}
	return []Benchmark{
		{Scene: "pyramid", Duration: usual, Qualities: []Quality{{Name: "top cube moves", Unit: "mm", Limit: 7, Watch: watchTopCube}}},
		{Scene: "pile", Duration: usual, Holds: inPit(pitHalfWidth), Qualities: []Quality{
			{Name: "mean final speed", Unit: "mm/s", Limit: 1, AtEnd: true, Watch: watchMeanSpeed},
		}},
		{Scene: "chains", Duration: usual, Qualities: []Quality{{Name: "worst joint gap", Unit: "mm", Limit: 50, Watch: watchJointGaps}}},
		{Scene: "huddle", Duration: usual},
		{Scene: "field", Duration: 20 * time.Second},
		{Scene: "rubble", Duration: usual, Holds: inPit(pitHalfWidth), Qualities: overlap},
		{Scene: "barrels", Duration: usual, Holds: inPit(barrelPitHalfWidth), Qualities: overlap},
		{Scene: "terrain", Duration: usual, Holds: onTerrain, Qualities: overlap},
		{Scene: "ragdolls", Duration: usual, Holds: inPit(groundHalfWidth), Qualities: []Quality{
			{Name: "worst joint gap", Unit: "mm", Limit: 35, Watch: watchJointGaps},
			{Name: "worst angle past a limit", Unit: "degrees", Limit: 16, Watch: watchJointLimits},
		}},
		{Scene: "crowd", Duration: usual, Holds: onSteps, Qualities: []Quality{{Name: "pace", Unit: "m/s", Limit: 2.8, AtLeast: true, Watch: watchPace}}},
		{Scene: "rays", Duration: 10 * time.Second / 60, Casts: true},
	}
}

// Ticks returns the length of the run in a world.
func (b Benchmark) Ticks(w *physics.World) int {
	return int((b.Duration*time.Duration(w.Settings().TickRate) + time.Second/2) / time.Second)
}

// Run makes the benchmark's steps in a world that has not been stepped, and returns the figure of each of its qualities.
func (b Benchmark) Run(w *physics.World, step func() error) ([]float64, error) {
	figures := make([]float64, len(b.Qualities))
	var gauges []Gauge
	for _, q := range b.Qualities {
		gauges = append(gauges, q.Watch(w))
	}
	for left := b.Ticks(w); left > 0; left-- {
		err := step()
		for i, q := range b.Qualities {
			if err == nil && (left == 1 || !q.AtEnd) {
				figures[i], err = gauges[i]()
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return figures, nil
}

// Lost returns the names of the bodies that are where the scene should never let them be.
func (b Benchmark) Lost(w *physics.World) (names []string) {
	for body := range w.Bodies() {
		if b.Holds != nil && body.Motion == physics.Dynamic && !b.Holds(body.Position) {
			names = append(names, body.Name)
		}
	}
	return names
}

// Met reports whether a figure is within the limit.
func (q Quality) Met(figure float64) bool {
	if q.AtLeast {
		return figure >= q.Limit
	}
	return figure <= q.Limit
}

// watchOverlaps measures the deepest overlap of two bodies, from their poses alone.
func watchOverlaps(w *physics.World) Gauge {
	return func() (float64, error) {
		var deepest float32
		for body := range w.Bodies() {
			if body.Motion != physics.Dynamic {
				continue
			}
			others, err := w.AppendOverlaps(nil, body.Shape, body.Pose(), physics.Query{Ignore: body.ID})
			if err != nil {
				return 0, fmt.Errorf("%s: %w", body.Name, err)
			}
			for _, other := range others {
				pose, _ := w.Pose(other)
				deepest = max(deepest, worldsync.Of(w).OverlapDepth(uint64(other), uint64(body.ID), pose, body.Pose()))
			}
		}
		return millimetres(deepest), nil
	}
}

func millimetres(metres float32) float64 { return float64(metres * 1000) }
