package bench

import (
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var (
	garbage  []byte
	wasteful = game.Register(game.Rules{Name: "wasteful", Version: 1, Tick: func(*game.Match) error {
		garbage = make([]byte, 64)
		return nil
	}})
	restless = game.Register(game.Rules{Name: "restless", Version: 1, Tick: func(m *game.Match) error {
		return m.World().SetVelocity(1, vec.XYZ(1, 0, 0))
	}})
	outside  float32
	unsteady = game.Register(game.Rules{Name: "unsteady", Version: 1, Tick: func(m *game.Match) error {
		outside += 0.001
		return m.World().SetVelocity(1, vec.XYZ(outside, 0, 0))
	}})
)

func ball(rules string) *scene.Scene {
	return &scene.Scene{Name: "ball", Game: rules, Bodies: []physics.BodyDef{{Shape: shape.Sphere(1)}}}
}

func TestAllocationsAreCounted(t *testing.T) {
	for rules, want := range map[string]float64{"": 0, wasteful.Name(): 1} {
		result, err := Measure(t.Context(), ball(rules), 3)
		if err != nil || result.Ticks != 600 || result.AllocationsPerStep != want {
			t.Errorf("game %q: got %+v, %v; want %v allocations", rules, result, err, want)
		}
	}
	runtime.KeepAlive(garbage)
}

func TestRunsMustAgree(t *testing.T) {
	if _, err := Measure(t.Context(), ball(unsteady.Name()), 1); err == nil || !strings.Contains(err.Error(), "not deterministic") {
		t.Errorf("got %v", err)
	}
}

func TestQualityIsTheLastFigure(t *testing.T) {
	ticksRun := builtin.Quality{Limit: 5, Watch: func(w *physics.World) builtin.Gauge {
		return func() (float64, error) { return float64(w.Tick()), nil }
	}}
	for ticks, met := range map[int]bool{5: true, 6: false} {
		match, err := game.Start(ball(""))
		if err != nil {
			t.Fatal(err)
		}
		run := builtin.Benchmark{Duration: time.Duration(ticks) * time.Second / 60, Qualities: []builtin.Quality{ticksRun}}
		if q, err := measureQualities(t.Context(), match, run, func() {}); err != nil || q[0].Value != float64(ticks) || q[0].Met != met {
			t.Errorf("%d ticks: got %v, %v", ticks, q, err)
		}
	}
}

func TestTheWorstSecondIsTheDearestMean(t *testing.T) {
	var meter StepMeter
	meter.Add(60, 0.06)
	meter.Add(60, 0.18)
	meter.Add(30, 0.06)
	if mean, worst := meter.Mean(), meter.Worst(); math.Abs(mean-0.002) > 1e-9 || math.Abs(worst-0.003) > 1e-9 {
		t.Errorf("the mean is %v and the worst %v", mean, worst)
	}
}

// A resting body costs a snapshot nothing, so the figures would flatter if taken without the rules that keep it moving.
func TestSnapshotsAreMeasuredUnderTheRules(t *testing.T) {
	sizes := map[string]int{}
	for _, rules := range []string{"", restless.Name()} {
		s := ball(rules)
		s.Physics.Gravity = &vec.Vec3{}
		result, err := Measure(t.Context(), s, 1)
		if err != nil {
			t.Fatal(err)
		}
		sizes[rules] = result.SnapshotBytes
	}
	if sizes[restless.Name()] < 5*max(sizes[""], 1) {
		t.Errorf("mean snapshot sizes by game: %v", sizes)
	}
}
