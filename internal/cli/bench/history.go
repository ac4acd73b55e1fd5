package bench

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// HistoryCost is what it costs a scene to be able to roll back. Times are means over a standard run.
type HistoryCost struct {
	Scene          string  `json:"scene"`
	StepSeconds    float64 `json:"step_seconds"`
	SaveSeconds    float64 `json:"save_seconds"`
	RestoreSeconds float64 `json:"restore_seconds"`
	SnapshotBytes  int     `json:"snapshot_bytes"`
	// RecordSeconds is all that a timeline adds to a step: saving, and noting what selective rollback needs.
	RecordSeconds float64 `json:"record_seconds"`
	// HistoryBytes is what the heap holds, at the end of the run, for a timeline of two seconds.
	HistoryBytes int64 `json:"history_bytes"`
}

func openStage(name string, change func(*scene.Scene)) (*match.Stage, error) {
	s, err := scene.Open(name)
	if err != nil {
		return nil, err
	}
	if change != nil {
		change(s)
	}
	return match.OpenStage(s)
}

// plainRun steps a match that has no history. It leaves the match in last, if that is set.
func plainRun(stage *match.Stage, last **match.Match) benchCase {
	return func() (func(*stopwatch) error, error) {
		match, err := match.Start(stage)
		if last != nil {
			*last = match
		}
		return func(watch *stopwatch) (err error) {
			watch.time(func() { err = match.Step(nil) })
			return err
		}, err
	}
}

// recordedRun steps a match through a timeline that holds some ticks.
func recordedRun(stage *match.Stage, depth physics.Tick) benchCase {
	return func() (func(*stopwatch) error, error) {
		match, err := match.Start(stage)
		if err != nil {
			return nil, err
		}
		t := timeline.New(match, timeline.Options{})
		return func(watch *stopwatch) (err error) {
			watch.time(func() {
				err = t.Step().Err
				t.Confirm(t.Tick()-depth, nil)
			})
			return err
		}, nil
	}
}

// MeasureHistory measures a standard benchmark.
func MeasureHistory(ctx context.Context, b builtin.Benchmark, runs int) (HistoryCost, error) {
	cost := HistoryCost{Scene: b.Scene}
	stage, err := openStage(b.Scene, nil)
	if err != nil {
		return cost, err
	}
	ticks := b.Ticks(stage.Base())
	times, err := timeCases(ctx, runs, ticks, plainRun(stage, nil), recordedRun(stage, lateTicks))
	if err != nil {
		return cost, err
	}
	cost.StepSeconds = times[0]
	cost.RecordSeconds = times[1] - times[0]

	var match *match.Match
	var meter *snapshotMeter
	plainBytes, err := heapHeldBy(ctx, ticks, plainRun(stage, &match), func() {
		if meter == nil {
			meter = newSnapshotMeter(match.World())
			return
		}
		meter.sample()
		if meter.ticks == ticks-1 {
			cost.SnapshotBytes, cost.SaveSeconds, cost.RestoreSeconds = meter.means()
			meter = nil
		}
	})
	if err != nil {
		return cost, err
	}
	recordedBytes, err := heapHeldBy(ctx, ticks, recordedRun(stage, clock.Rate(stage.Base().Settings().TickRate).Ticks(2*time.Second)), func() {})
	cost.HistoryBytes = recordedBytes - plainBytes
	return cost, err
}

// heapHeldBy returns how far a run has grown the live heap by its end.
func heapHeldBy(ctx context.Context, laps int, start benchCase, afterLap func()) (int64, error) {
	before := int64(liveHeap())
	lap, err := start()
	for ; laps > 0 && err == nil; laps-- {
		err = errors.Join(lap(new(stopwatch)), ctx.Err())
		afterLap()
	}
	defer runtime.KeepAlive(lap)
	return int64(liveHeap()) - before, err
}

// SleeperCost is a scene's step with and without many bodies asleep around it.
type SleeperCost struct {
	Scene          string  `json:"scene"`
	Sleepers       int     `json:"sleepers"`
	StepSeconds    float64 `json:"step_seconds"`
	CrowdedSeconds float64 `json:"crowded_step_seconds"`
}

// MeasureSleepers covers huddle's ground with up to 100,000 sleeping cubes, except for 40 m in the middle.
func MeasureSleepers(ctx context.Context, sleepers, ticks, runs int) (SleeperCost, error) {
	const side, pitch, clearing = 330, 0.6, 20
	cost := SleeperCost{Scene: "huddle"}
	bare, err := openStage(cost.Scene, nil)
	crowded, crowdedErr := openStage(cost.Scene, func(s *scene.Scene) {
		cube := shape.Box(vec.XYZ(0.4, 0.4, 0.4))
		for i := 0; i < side*side && cost.Sleepers < sleepers; i++ {
			at := vec.XYZ(float32(i%side-side/2), 0, float32(i/side-side/2)).Scale(pitch)
			if max(vec.Abs(at.X), vec.Abs(at.Z)) > clearing {
				s.Add(physics.BodyDef{Shape: cube, Position: at.Add(vec.XYZ(0, 0.2, 0)), Asleep: true})
				cost.Sleepers++
			}
		}
	})
	err = errors.Join(err, crowdedErr)
	if err != nil {
		return cost, err
	}
	var alone, among *match.Match
	times, err := timeCases(ctx, runs, ticks, plainRun(bare, &alone), plainRun(crowded, &among))
	if err != nil {
		return cost, err
	}
	for b := range alone.World().Bodies() {
		if pose, _ := among.World().Pose(b.ID); pose != b.Pose() {
			return cost, errors.New("the sleeping bodies changed what happened")
		}
	}
	cost.StepSeconds, cost.CrowdedSeconds = times[0], times[1]
	return cost, nil
}
