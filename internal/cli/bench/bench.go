// Package bench measures what a scene costs to step, save and restore, and how well it is simulated.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/builtin"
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
	// WorstSecondStepSeconds is as StepSeconds, over the simulated second that costs the most.
	WorstSecondStepSeconds float64 `json:"worst_second_step_seconds"`
	// Casts is the part of StepSeconds that goes to casts, in a benchmark that makes them.
	Casts *Casts `json:"casts,omitempty"`
	// AllocationsPerStep is the mean over the run's last quarter.
	AllocationsPerStep float64 `json:"allocations_per_step"`
	// The snapshot figures are means over every tick of a run; zero on an engine that is not exact.
	SnapshotBytes  int     `json:"snapshot_bytes"`
	SaveSeconds    float64 `json:"save_seconds"`
	RestoreSeconds float64 `json:"restore_seconds"`
	// Quality is the first of Qualities.
	Quality    *Quality  `json:"quality,omitempty"`
	Qualities  []Quality `json:"qualities,omitempty"`
	LostBodies int       `json:"lost_bodies"`
}

// Quality is a measured figure beside its limit.
type Quality struct {
	Name    string  `json:"name"`
	Unit    string  `json:"unit"`
	Value   float64 `json:"value"`
	Limit   float64 `json:"limit"`
	AtLeast bool    `json:"at_least,omitempty"` // Limit is the least that is allowed, not the most
	Met     bool    `json:"met"`
}

func (q Quality) String() string {
	bound := "limit"
	if q.AtLeast {
		bound = "at least"
	}
	return fmt.Sprintf("%s %.3g %s (%s %g)", q.Name, q.Value, q.Unit, bound, q.Limit)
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
		StepSeconds: never, WholeSeconds: never, WorstSecondStepSeconds: never, AllocationsPerStep: never,
	}
	snapshots := newSnapshotMeter(match.World())
	afterTick := func() {}
	if exact {
		afterTick = snapshots.sample
	}
	r.Qualities, err = measureQualities(ctx, match, standard, afterTick)
	if err != nil {
		return r, err
	}
	if len(r.Qualities) > 0 {
		r.Quality = &r.Qualities[0]
	}
	r.LostBodies = len(standard.Lost(match.World()))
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
		run, err := timeRun(ctx, match, standard)
		if err != nil {
			return r, err
		}
		if exact && match.Hash() != hash {
			return r, fmt.Errorf("two runs ended with the hashes %s and %016x: the rules or the snapshots are not deterministic", r.Hash, match.Hash())
		}
		r.WholeSeconds = min(r.WholeSeconds, run.WholeSeconds)
		r.StepSeconds = min(r.StepSeconds, run.StepSeconds)
		r.WorstSecondStepSeconds = min(r.WorstSecondStepSeconds, run.WorstSecondStepSeconds)
		r.AllocationsPerStep = min(r.AllocationsPerStep, run.AllocationsPerStep)
		r.Casts = run.Casts.Least(r.Casts)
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

func step(ctx context.Context, match *game.Match) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return match.Step()
}

// measureQualities runs a match, and measures its qualities.
func measureQualities(ctx context.Context, match *game.Match, b builtin.Benchmark, afterTick func()) (qualities []Quality, err error) {
	figures, err := b.Run(match.World(), func() error {
		defer afterTick()
		return step(ctx, match)
	})
	for i, figure := range figures {
		q := b.Qualities[i]
		qualities = append(qualities, Quality{q.Name, q.Unit, figure, q.Limit, q.AtLeast, q.Met(figure)})
	}
	return qualities, err
}
