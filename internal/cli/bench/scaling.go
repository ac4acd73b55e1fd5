package bench

import (
	"context"
	"runtime"
	"slices"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// Copies is how many times over [MeasureScaling] repeats a scene.
const Copies = 10

// Scaling compares a scene's step on one worker with that on several, and with
// that of a world of many copies. Times are elapsed, as means over the ticks of the least over the runs.
type Scaling struct {
	Scene   string `json:"scene"`
	Bodies  int    `json:"bodies"`
	Workers int    `json:"workers"`

	StepSeconds   float64 `json:"step_seconds"`
	SharedSeconds float64 `json:"shared_step_seconds"`
	CopiesSeconds float64 `json:"copies_step_seconds"`
	// The heap that a match holds as its run ends.
	Bytes       uint64 `json:"bytes"`
	CopiesBytes uint64 `json:"copies_bytes"`
}

// MeasureScaling runs a scene that has no game, on one worker and on several, and then copies of it on one.
func MeasureScaling(ctx context.Context, s *scene.Scene, workers, runs int) (Scaling, error) {
	r := Scaling{Scene: s.Name, Bodies: len(s.Bodies), Workers: workers}
	world, err := s.Build()
	if err != nil {
		return r, err
	}
	ticks := standardRun(s).Ticks(world)
	stepping := func(s scene.Scene, workers int, bytes *uint64) benchCase {
		return func() (func(*stopwatch) error, error) {
			s.Workers = workers
			before := liveHeap()
			match, err := game.Start(&s)
			return func(watch *stopwatch) (err error) {
				watch.time(func() { err = match.Step() })
				if match.World().Tick() == physics.Tick(ticks) {
					*bytes = liveHeap() - before
					runtime.KeepAlive(match)
				}
				return err
			}, err
		}
	}
	means, err := timeCases(ctx, runs, ticks, stepping(*s, 1, &r.Bytes), stepping(*s, workers, new(uint64)), stepping(repeated(s), 1, &r.CopiesBytes))
	if err == nil {
		r.StepSeconds = means[0]
		r.SharedSeconds = means[1]
		r.CopiesSeconds = means[2]
	}
	return r, err
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// repeated lays copies of a standard scene side by side, each on its own ground.
func repeated(s *scene.Scene) scene.Scene {
	const pitch = 210
	all := *s
	all.Bodies = slices.Clone(s.Bodies)
	all.Joints = slices.Clone(s.Joints)
	for n := 1; n < Copies; n++ {
		offset := vec.XYZ(float32(n%4*pitch), 0, float32(n/4*pitch))
		ids := physics.BodyID(len(all.Bodies))
		for _, b := range s.Bodies {
			b.Position = b.Position.Add(offset)
			all.Add(b)
		}
		move := func(id *physics.BodyID, frame *vec.Pose, inWorld bool) {
			if *id == 0 || inWorld {
				frame.Position = frame.Position.Add(offset)
			}
			if *id != 0 {
				*id += ids
			}
		}
		for _, j := range s.Joints {
			move(&j.A, &j.FrameA, j.InWorld)
			move(&j.B, &j.FrameB, j.InWorld)
			all.Joints = append(all.Joints, j)
		}
	}
	return all
}
