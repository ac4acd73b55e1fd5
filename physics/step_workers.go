package physics

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/workers"
)

//go:generate go run ./internal/kernelgen

// The fewest bodies and pairs that are worth handing to a worker.
const (
	bodyGrain = 96
	pairGrain = 96
)

// SetWorkers sets how many goroutines may share each step, counting the one
// that calls [World.Step]. It is 1 at first, and at most GOMAXPROCS are used.
// The number changes no bit of the result, and is no part of a snapshot or a keyframe.
//
// The others spin while they wait, and end soon after a step. They pay where
// hundreds of bodies are awake and cores are idle; a smaller step does not start them.
func (w *World) SetWorkers(n int) error {
	if n < 1 || n > limits.MaxWorkers {
		return fmt.Errorf("the number of workers is %d; it must be from 1 to %d", n, limits.MaxWorkers)
	}
	if n != w.Workers() {
		w.extraWorkers, w.solver.Pool = n-1, workers.New(n)
	}
	return nil
}

// Workers returns what [World.SetWorkers] set.
func (w *World) Workers() int { return w.extraWorkers + 1 }

// workerPool shares the stages of a step. A stage is cut into parts, each of which
// writes only to its own bodies or pairs, and notes whatever else must be done.
// The notes are then taken in order, so it does not matter where the cuts are.
type workerPool struct {
	extraWorkers int
	stage        workers.Stage[World]
	workerStates []*workerState
}

// workerState is one worker's memory.
type workerState struct {
	results  []int32
	overlaps []broadphase.Pair
	slotUpdater
	narrowPhase
	_ workers.CacheLine
}

// workersFor returns the parts for a stage with some items.
func (w *World) workersFor(items, grain int) []*workerState {
	n := w.solver.Pool.Parts(items, grain)
	for len(w.workerStates) < n {
		w.workerStates = append(w.workerStates, &workerState{})
	}
	return w.workerStates[:n]
}

// runStage does a stage, and returns its parts.
func (w *World) runStage(parts []*workerState, work func(*World, workers.Part)) []*workerState {
	w.stage.Run(w.solver.Pool, len(parts), w, work)
	return parts
}

func anyResults(parts []*workerState) bool {
	return slices.ContainsFunc(parts, func(p *workerState) bool { return len(p.results) > 0 })
}

// runOnAwake does a stage whose items are the awake bodies.
func (w *World) runOnAwake(work func(*World, workers.Part)) []*workerState {
	return w.runStage(w.workersFor(len(w.awake), bodyGrain), work)
}
