// Package workers is a worker pool that splits each stage of a step among goroutines.
//
// A stage lasts microseconds, far less than waking a thread takes, so workers spin between stages.
// They exit when idle, so a Pool needs no closing. Moving data between cores costs as much as working
// on it, so each worker gets the same part every time. If a worker is not running just then, the
// caller does its work.
//
//entrain:allow goroutines and the clock decide who does a part, which no result depends on
package workers

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	idleTimeout   = 400 * time.Microsecond // how long a worker waits for another stage before it exits
	sleepAfter    = 2 * time.Millisecond   // how long a worker spins for another before it sleeps
	spinsPerYield = 1 << 14
	spinsPerOffer = 1 << 13 // some microseconds, in total for a stage's workers
)

// CacheLine is padding between what different workers write.
type CacheLine [128]byte

// Pool is the goroutine that calls it, and any background workers. A nil Pool has only the caller.
type Pool struct {
	workers    []*worker // the first is the caller
	panicValue atomic.Pointer[any]

	tuner tuner
	began time.Time // of the step
}

// The states of a background worker.
const (
	idle = iota
	offered
	working
)

type worker struct {
	state    atomic.Int32
	running  atomic.Bool
	parts    atomic.Int32 // 0 until it is known
	stage    interface{ do(Part) }
	start    func()
	_        CacheLine
	barriers atomic.Int32 // calls of Sync in this stage
	_        CacheLine
}

// New returns a pool of at most size workers, and no more than can run at once.
func New(size int) *Pool {
	size = min(size, runtime.GOMAXPROCS(0))
	if size < 2 {
		return nil
	}
	pool := &Pool{tuner: newTuner(size)}
	for i := range size {
		pool.workers = append(pool.workers, &worker{start: func() { pool.workerLoop(i) }})
	}
	return pool
}

// Parts returns how many workers should share some items, so that each has at least grain.
func (pool *Pool) Parts(items, grain int) int {
	if pool == nil {
		return 1
	}
	return max(1, min(items/grain, pool.tuner.count()))
}

// PartsOutsideStep is Parts for work that is no part of a step, and so may use every worker.
func (pool *Pool) PartsOutsideStep(items, grain int) int {
	if pool == nil {
		return 1
	}
	return max(1, min(items/grain, len(pool.workers)))
}

// BeginStep and EndStep enclose a step, whose time decides how many workers later steps get.
func (pool *Pool) BeginStep() {
	if pool != nil {
		pool.began = time.Now()
	}
}

// EndStep follows [Pool.BeginStep].
func (pool *Pool) EndStep() {
	if pool != nil {
		pool.tuner.record(time.Since(pool.began))
	}
}

func (w *worker) offer(stage interface{ do(Part) }, parts int) {
	w.stage = stage
	w.parts.Store(int32(parts))
	w.state.Store(offered)
	if !w.running.Load() {
		w.running.Store(true)
		go w.start()
	}
}

// withdraw cancels an offer, and reports whether the worker had not yet taken it. It first spins to
// let the worker notice, since the part's data is in that worker's cache.
func (w *worker) withdraw(spins *int) bool {
	for *spins > 0 && w.state.Load() == offered {
		*spins--
	}
	return w.state.Load() == offered && w.state.CompareAndSwap(offered, idle)
}

// join waits for the workers of a stage, and raises any panic from them.
func (pool *Pool) join(parts int) {
	for _, w := range pool.workers[1:parts] {
		for waiting := (spinWait{}); w.state.Load() != idle; {
			waiting.spin()
		}
	}
	if pool.panicValue.Load() != nil {
		panic(*pool.panicValue.Swap(nil))
	}
}

func (pool *Pool) workerLoop(index int) {
	w := pool.workers[index]
	defer w.running.Store(false)
	for waiting := (spinWait{}); waiting.spin() < idleTimeout; {
		if w.state.Load() != offered || !w.state.CompareAndSwap(offered, working) {
			continue
		}
		for waiting = (spinWait{}); w.parts.Load() == 0; {
			waiting.spin()
		}
		if parts := int(w.parts.Load()); index < parts {
			pool.do(w.stage, Part{Index: index, Count: parts, pool: pool})
		}
		w.state.Store(idle)
		waiting = spinWait{}
	}
}

func (pool *Pool) do(stage interface{ do(Part) }, p Part) {
	defer func() {
		if cause := recover(); cause != nil {
			pool.panicValue.Store(new(cause))
			pool.workers[p.Index].barriers.Store(1 << 30) // so that nobody waits for it
		}
	}()
	stage.do(p)
}

// spinWait is the body of a loop that waits for another core.
type spinWait struct {
	spins  int
	since  time.Time
	waited time.Duration
}

// spin returns about how long the wait has lasted.
func (s *spinWait) spin() time.Duration {
	s.spins++
	if s.spins%spinsPerYield == 0 {
		s.yield()
	}
	return s.waited
}

func (s *spinWait) yield() {
	if s.spins == spinsPerYield {
		s.since = time.Now()
	}
	s.waited = time.Since(s.since)
	if s.waited > sleepAfter {
		time.Sleep(sleepAfter / 8)
	}
	runtime.Gosched()
}
