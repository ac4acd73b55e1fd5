package bench

import (
	"context"
	"time"
)

// benchCase sets up a run and returns its lap function. Each call does one iteration, and times it with the stopwatch.
type benchCase func() (lap func(*stopwatch) error, err error)

// stopwatch sums elapsed time. A CPU clock is too slow to read for laps of microseconds.
type stopwatch struct{ elapsed time.Duration }

func (s *stopwatch) time(work func()) {
	start := time.Now()
	work()
	s.elapsed += time.Since(start)
}

// timeCases runs the cases in turn, runs times over, and returns each one's mean lap in seconds. Every run repeats
// the same work, so each lap counts with its minimum time, which excludes other processes.
func timeCases(ctx context.Context, runs, laps int, contenders ...benchCase) ([]float64, error) {
	least := make([][]time.Duration, len(contenders))
	for run := range runs {
		for i, start := range contenders {
			lap, err := start()
			for n := 0; n < laps && err == nil; n++ {
				var watch stopwatch
				err = lap(&watch)
				if run == 0 {
					least[i] = append(least[i], watch.elapsed)
				}
				least[i][n] = min(least[i][n], watch.elapsed)
				if ctx.Err() != nil {
					err = ctx.Err()
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	means := make([]float64, len(contenders))
	for i := range least {
		for _, lap := range least[i] {
			means[i] += lap.Seconds() / float64(laps)
		}
	}
	return means, nil
}
