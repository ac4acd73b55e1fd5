// Package bench measures what a scene costs to step, save and restore, and how well it is simulated.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/internalapi"
	"github.com/entrain/entrain/scene"
)

const defaultDuration = 10 * time.Second // for a scene that is no standard benchmark

// Result holds one scene's figures.
type Result struct {
	Scene   string `json:"scene"`
	Engine  string `json:"engine"`
	Version string `json:"engine_version"`
	Ticks   int    `json:"ticks"`
	Hash    string `json:"hash"`
	// StepSeconds is the process's CPU time for a whole run, rules and garbage collection included, per tick.
	// On an engine that wraps a library it is that library's own step, and WholeSeconds has the rest too.
	StepSeconds  float64 `json:"step_seconds"`
	WholeSeconds float64 `json:"whole_seconds"`
	// AllocationsPerStep is the mean over the run's last quarter.
	AllocationsPerStep float64 `json:"allocations_per_step"`
	// The snapshot figures are means over every tick of a run; zero on an engine that is not exact.
	SnapshotBytes  int      `json:"snapshot_bytes"`
	SaveSeconds    float64  `json:"save_seconds"`
	RestoreSeconds float64  `json:"restore_seconds"`
	Quality        *Quality `json:"quality,omitempty"`
}

// Quality is a measured figure beside its limit.
type Quality struct {
	Name  string  `json:"name"`
	Unit  string  `json:"unit"`
	Value float64 `json:"value"`
	Limit float64 `json:"limit"`
	Met   bool    `json:"met"`
}

func (q *Quality) String() string {
	return fmt.Sprintf("%s %.3g %s (limit %g)", q.Name, q.Value, q.Unit, q.Limit)
}

// Measure runs a scene once to measure its quality and snapshots, and then runs more times to time its steps. On an
// exact engine all runs must end in the same state, so the figures describe one simulation.
func Measure(ctx context.Context, s *scene.Scene, runs int) (Result, error) {
	standard := standardRun(s)
	match, err := game.Start(s)
	if err != nil {
		return Result{}, err
	}
	e, _ := engine.Lookup(s.Engine) // Start has found it
	exact := e.Info().Exact
	never := math.Inf(1)
	r := Result{
		Scene: s.Name, Engine: cmp.Or(s.Engine, engine.Native), Version: e.Info().Version, Ticks: standard.Ticks(match.World()),
		StepSeconds: never, WholeSeconds: never, AllocationsPerStep: never,
	}
	snapshots := newSnapshotMeter(match.World())
	afterTick := func() {}
	if exact {
		afterTick = snapshots.sample
	}
	r.Quality, err = measureQuality(ctx, match, r.Ticks, standard.Quality, afterTick)
	if err != nil {
		return r, err
	}
	hash := match.Hash()
	r.Hash = fmt.Sprintf("%016x", hash)
	if exact {
		r.SnapshotBytes, r.SaveSeconds, r.RestoreSeconds = snapshots.means()
	}

	for range runs {
		match, err = game.Start(s)
		if err != nil {
			return r, err
		}
		seconds, allocations, err := timeSteps(ctx, match, r.Ticks)
		if err != nil {
			return r, err
		}
		if exact && match.Hash() != hash {
			return r, fmt.Errorf("two runs ended with the hashes %s and %016x: the rules or the snapshots are not deterministic", r.Hash, match.Hash())
		}
		r.WholeSeconds = min(r.WholeSeconds, seconds)
		if e := internalapi.Of(match.World()).Engine(); e != nil {
			if total, ok := e.LibrarySeconds(); ok {
				seconds = total / float64(r.Ticks)
			}
		}
		r.StepSeconds = min(r.StepSeconds, seconds)
		r.AllocationsPerStep = min(r.AllocationsPerStep, allocations)
	}
	return r, nil
}

func standardRun(s *scene.Scene) builtin.Benchmark {
	for _, b := range builtin.Benchmarks() {
		if b.Scene == s.Name {
			return b
		}
	}
	return builtin.Benchmark{Duration: defaultDuration}
}

func step(ctx context.Context, match *game.Match, ticks int) error {
	for range ticks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := match.Step(); err != nil {
			return err
		}
	}
	return nil
}

// measureQuality runs a match, and measures its quality if it has one.
func measureQuality(ctx context.Context, match *game.Match, ticks int, quality *builtin.Quality, afterTick func()) (*Quality, error) {
	gauge := builtin.Gauge(func() (float64, error) { return 0, nil })
	value := 0.0
	if quality != nil {
		gauge = quality.Watch(match.World())
	}
	for range ticks {
		err := step(ctx, match, 1)
		if err == nil {
			value, err = gauge()
		}
		if err != nil {
			return nil, err
		}
		afterTick()
	}
	if quality == nil {
		return nil, nil
	}
	return &Quality{quality.Name, quality.Unit, value, quality.Limit, value <= quality.Limit}, nil
}

func timeSteps(ctx context.Context, match *game.Match, ticks int) (seconds, allocations float64, err error) {
	var before, after runtime.MemStats
	steady := max(ticks/4, 1)
	runtime.GC()
	start := cpuTime()
	if err := step(ctx, match, ticks-steady); err != nil {
		return 0, 0, err
	}
	spent := cpuTime() - start
	runtime.ReadMemStats(&before)
	start = cpuTime()
	err = step(ctx, match, steady)
	spent += cpuTime() - start
	runtime.ReadMemStats(&after)
	return spent.Seconds() / float64(ticks), float64(after.Mallocs-before.Mallocs) / float64(steady), err
}
