// Package workers shares the stages of a step among goroutines.
//
// A stage lasts microseconds, far less than waking a thread takes, so helpers
// spin between stages. They end when work stops coming, so a Team needs no closing.
// Moving data between cores costs as much as working on it, so each worker gets the
// same part every time. If it has no core just then, the caller does without it.
//
//entrain:allow goroutines and the clock decide who does a part, which no result depends on
package workers

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	idleTimeout   = 400 * time.Microsecond // how long a helper waits for another stage
	sleepAfter    = 2 * time.Millisecond   // after which a worker that waits for another gives up its core
	spinsPerYield = 1 << 14
	spinsPerOffer = 1 << 13 // some microseconds, for all of a stage's helpers
)

// CacheLine is padding between what different workers write.
type CacheLine [128]byte

// Pool is the goroutine that calls it, and any helpers. A nil Team has none.
type Pool struct {
	workers    []*worker // the first is the caller
	panicValue atomic.Pointer[any]
}

// The states of a helper.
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

// New returns a team of at most size workers, and no more than can run at once.
func New(size int) *Pool {
	size = min(size, runtime.GOMAXPROCS(0))
	if size < 2 {
		return nil
	}
	t := &Pool{}
	for i := range size {
		t.workers = append(t.workers, &worker{start: func() { t.workerLoop(i) }})
	}
	return t
}

// Parts returns how many workers should share some items, so that each has at least grain.
func (t *Pool) Parts(items, grain int) int {
	if t == nil {
		return 1
	}
	return max(1, min(items/grain, len(t.workers)))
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

// withdraw takes an offer back, and reports whether it was in time. It first gives
// the helper some spins to notice, since the part's data is in that one's cache.
func (w *worker) withdraw(spins *int) bool {
	for *spins > 0 && w.state.Load() == offered {
		*spins--
	}
	return w.state.Load() == offered && w.state.CompareAndSwap(offered, idle)
}

// join waits for the helpers of a stage, and raises any panic of it.
func (t *Pool) join(parts int) {
	for _, w := range t.workers[1:parts] {
		for waiting := (spinWait{}); w.state.Load() != idle; {
			waiting.spin()
		}
	}
	if t.panicValue.Load() != nil {
		panic(*t.panicValue.Swap(nil))
	}
}

func (t *Pool) workerLoop(index int) {
	w := t.workers[index]
	defer w.running.Store(false)
	for waiting := (spinWait{}); waiting.spin() < idleTimeout; {
		if w.state.Load() != offered || !w.state.CompareAndSwap(offered, working) {
			continue
		}
		for waiting = (spinWait{}); w.parts.Load() == 0; {
			waiting.spin()
		}
		if parts := int(w.parts.Load()); index < parts {
			t.do(w.stage, Part{Index: index, Count: parts, pool: t})
		}
		w.state.Store(idle)
		waiting = spinWait{}
	}
}

func (t *Pool) do(stage interface{ do(Part) }, p Part) {
	defer func() {
		if cause := recover(); cause != nil {
			t.panicValue.Store(new(cause))
			t.workers[p.Index].barriers.Store(1 << 30) // so that nobody waits for it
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
func (waiting *spinWait) spin() time.Duration {
	waiting.spins++
	if waiting.spins%spinsPerYield == 0 {
		waiting.yield()
	}
	return waiting.waited
}

func (waiting *spinWait) yield() {
	if waiting.spins == spinsPerYield {
		waiting.since = time.Now()
	}
	waiting.waited = time.Since(waiting.since)
	if waiting.waited > sleepAfter {
		time.Sleep(sleepAfter / 8)
	}
	runtime.Gosched()
}
