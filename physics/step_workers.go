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

// SetWorkers sets how many goroutines may share each step, counting the one that calls [World.Step].
// It is 1 at first, and at most GOMAXPROCS are used. The number changes no bit of the result, and is
// not part of a snapshot or a keyframe.
//
// The other goroutines spin while they wait, and end soon after a step. They help where hundreds of
// bodies are awake and cores are idle; a smaller step does not start them. The world times its steps,
// and uses fewer goroutines whenever that is faster.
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

// stageRunner runs the stages of a step in parallel. Each worker's task writes only to its own range of
// bodies or pairs, and lists in its results whatever else must be done. The results are then handled
// in order, so the outcome does not depend on how the range was divided.
type stageRunner struct {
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

// workersFor returns the workers for a stage with some items, given the fewest items that are worth a worker.
func (w *World) workersFor(items, grain int) []*workerState {
	return w.firstWorkers(w.solver.Pool.Parts(items, grain))
}

func (w *World) firstWorkers(n int) []*workerState {
	for len(w.workerStates) < n {
		w.workerStates = append(w.workerStates, &workerState{})
	}
	return w.workerStates[:n]
}

// runStage runs a task on each of the workers, and returns them.
func (w *World) runStage(states []*workerState, work func(*World, workers.Part)) []*workerState {
	w.stage.Run(w.solver.Pool, len(states), w, work)
	return states
}

func anyResults(states []*workerState) bool {
	return slices.ContainsFunc(states, func(p *workerState) bool { return len(p.results) > 0 })
}

// runOnAwake runs a stage whose items are the awake bodies.
func (w *World) runOnAwake(work func(*World, workers.Part)) []*workerState {
	return w.runStage(w.workersFor(len(w.awake), bodyGrain), work)
}
