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
	patience      = 400 * time.Microsecond // how long a helper waits for another stage
	stall         = 2 * time.Millisecond   // after which a worker that waits for another gives up its core
	spinsPerYield = 1 << 14
	spinsPerOffer = 1 << 13 // some microseconds, for all of a stage's helpers
)

// CacheLine is padding between what different workers write.
type CacheLine [128]byte

// Team is the goroutine that calls it, and any helpers. A nil Team has none.
type Team struct {
	members []*member // the first is the caller
	failure atomic.Pointer[any]
}

// The states of a helper.
const (
	idle = iota
	offered
	working
)

type member struct {
	state   atomic.Int32
	running atomic.Bool
	parts   atomic.Int32 // 0 until it is known
	stage   interface{ do(Part) }
	start   func()
	_       CacheLine
	beats   atomic.Int32 // calls of Sync in this stage
	_       CacheLine
}

// New returns a team of at most size workers, and no more than can run at once.
func New(size int) *Team {
	size = min(size, runtime.GOMAXPROCS(0))
	if size < 2 {
		return nil
	}
	t := &Team{}
	for i := range size {
		t.members = append(t.members, &member{start: func() { t.help(i) }})
	}
	return t
}

// Parts returns how many workers should share some items, so that each has at least grain.
func (t *Team) Parts(items, grain int) int {
	if t == nil {
		return 1
	}
	return max(1, min(items/grain, len(t.members)))
}

func (m *member) offer(stage interface{ do(Part) }, parts int) {
	m.stage = stage
	m.parts.Store(int32(parts))
	m.state.Store(offered)
	if !m.running.Load() {
		m.running.Store(true)
		go m.start()
	}
}

// withdraw takes an offer back, and reports whether it was in time. It first gives
// the helper some spins to notice, since the part's data is in that one's cache.
func (m *member) withdraw(spins *int) bool {
	for *spins > 0 && m.state.Load() == offered {
		*spins--
	}
	return m.state.Load() == offered && m.state.CompareAndSwap(offered, idle)
}

// join waits for the helpers of a stage, and raises any panic of it.
func (t *Team) join(parts int) {
	for _, m := range t.members[1:parts] {
		for w := (wait{}); m.state.Load() != idle; {
			w.spin()
		}
	}
	if t.failure.Load() != nil {
		panic(*t.failure.Swap(nil))
	}
}

func (t *Team) help(index int) {
	m := t.members[index]
	defer m.running.Store(false)
	for w := (wait{}); w.spin() < patience; {
		if m.state.Load() != offered || !m.state.CompareAndSwap(offered, working) {
			continue
		}
		for w = (wait{}); m.parts.Load() == 0; {
			w.spin()
		}
		if parts := int(m.parts.Load()); index < parts {
			t.do(m.stage, Part{Index: index, Count: parts, team: t})
		}
		m.state.Store(idle)
		w = wait{}
	}
}

func (t *Team) do(stage interface{ do(Part) }, p Part) {
	defer func() {
		if cause := recover(); cause != nil {
			t.failure.Store(new(cause))
			t.members[p.Index].beats.Store(1 << 30) // so that nobody waits for it
		}
	}()
	stage.do(p)
}

// wait is the body of a loop that waits for another core.
type wait struct {
	spins  int
	since  time.Time
	waited time.Duration
}

// spin returns about how long the wait has lasted.
func (w *wait) spin() time.Duration {
	w.spins++
	if w.spins%spinsPerYield == 0 {
		w.yield()
	}
	return w.waited
}

func (w *wait) yield() {
	if w.spins == spinsPerYield {
		w.since = time.Now()
	}
	w.waited = time.Since(w.since)
	if w.waited > stall {
		time.Sleep(stall / 8)
	}
	runtime.Gosched()
}
