package bench

import (
	"context"
	"runtime"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/internalapi"
)

// StepMeter sums a run's time, second by simulated second.
type StepMeter struct {
	ticks          int
	seconds, worst float64
}

// Add counts the time that the ticks of one simulated second took.
func (m *StepMeter) Add(ticks int, seconds float64) {
	m.ticks += ticks
	m.seconds += seconds
	m.worst = max(m.worst, seconds/float64(ticks))
}

// Mean is the time of a step over the whole run.
func (m *StepMeter) Mean() float64 { return m.seconds / float64(m.ticks) }

// Worst is the time of a step in the second that cost the most.
func (m *StepMeter) Worst() float64 { return m.worst }

// timeRun makes one run of a benchmark, and returns its times and allocations.
func timeRun(ctx context.Context, match *game.Match, b builtin.Benchmark) (r Result, err error) {
	w := match.World()
	ticks, rate := b.Ticks(w), w.Settings().TickRate
	steady := max(ticks/4, 1)
	var casts *caster
	if b.Casts {
		casts = newCaster(w, ticks)
	}
	// read returns the process's CPU time, and that of the engine's library if there is one.
	read := func() (process, engine float64) {
		process = cpuTime().Seconds()
		if e := internalapi.Of(w).Engine(); e != nil && casts == nil {
			if library, ok := e.LibrarySeconds(); ok {
				return process, library
			}
		}
		return process, process
	}
	var whole, own StepMeter
	var before, after runtime.MemStats
	runtime.GC()
	for first := 0; first < ticks; first += rate {
		count := min(rate, ticks-first)
		wholeStart, ownStart := read()
		for tick := first; tick < first+count && err == nil; tick++ {
			if tick == ticks-steady {
				runtime.ReadMemStats(&before)
			}
			err = step(ctx, match)
			if err == nil && casts != nil {
				err = casts.cast(tick)
			}
		}
		if err != nil {
			return r, err
		}
		wholeEnd, ownEnd := read()
		whole.Add(count, wholeEnd-wholeStart)
		own.Add(count, ownEnd-ownStart)
	}
	runtime.ReadMemStats(&after)
	r = Result{
		StepSeconds: own.Mean(), WorstSecondStepSeconds: own.Worst(), WholeSeconds: whole.Mean(),
		AllocationsPerStep: float64(after.Mallocs-before.Mallocs) / float64(steady),
	}
	if casts != nil {
		r.Casts = &casts.figures
	}
	return r, nil
}
