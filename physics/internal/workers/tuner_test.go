package workers

import (
	"math/rand/v2"
	"testing"
	"time"
)

// A machine gives the time of a step on some workers, in units of its time on one.
type machine func(step, workers int, random *rand.Rand) float64

func steady(times ...float64) machine {
	return func(_, workers int, _ *rand.Rand) float64 { return times[workers-1] }
}

func TestTheTunerIsNeverMuchSlowerThanTheBestCount(t *testing.T) {
	const steps = 6000
	for name, c := range map[string]struct {
		most    int
		machine machine
		limit   float64 // of the whole time, over that on one worker
	}{
		"two are slower":       {2, steady(1, 1.32), 1.01},
		"two are far slower":   {2, steady(1, 5), 1.02},
		"two are faster":       {2, steady(1, 0.6), 0.62},
		"four of eight":        {8, steady(1, 0.6, 0.5, 0.4, 0.6, 0.8, 1, 1.5), 0.45},
		"only all eight":       {8, steady(1, 1.1, 1.1, 1, 1, 1, 1, 0.5), 0.53},
		"eight are all slower": {8, steady(1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 2), 1.01},
		"a core is taken": {2, func(step, workers int, _ *rand.Rand) float64 {
			return map[bool][]float64{true: {1, 0.6}, false: {1, 3}}[step < steps/2][workers-1]
		}, 0.83},
		"a core is freed": {2, func(step, workers int, _ *rand.Rand) float64 {
			return map[bool][]float64{true: {1, 1.5}, false: {1, 0.6}}[step < steps/2][workers-1]
		}, 0.87},
		"a worker is often preempted": {2, func(_, workers int, random *rand.Rand) float64 {
			if workers > 1 && random.IntN(8) == 0 {
				return 8
			}
			return []float64{1, 0.7}[workers-1]
		}, 1.03},
	} {
		for seed := range uint64(10) {
			tuner, random := newTuner(c.most), rand.New(rand.NewPCG(seed, 0))
			var spent, alone float64
			for step, last := 0, 1; step < steps; step++ {
				// The work rises and falls threefold, with noise. A change of count costs a third of a step.
				work := (1 + float64(max(step%600, 600-step%600)-300)/150) * (0.95 + 0.1*random.Float64())
				workers := tuner.count()
				elapsed := work * c.machine(step, workers, random)
				if workers != last {
					elapsed += work / 3
				}
				tuner.record(time.Duration(elapsed * float64(time.Millisecond)))
				spent += elapsed
				alone += work
				last = workers
			}
			if spent > c.limit*alone {
				t.Errorf("%s, seed %d: the run took %.3f of one worker's time, over %g", name, seed, spent/alone, c.limit)
			}
		}
	}
}
