// Package team shares the stages of a step among goroutines.
//
// A stage lasts microseconds, far less than waking a thread takes, so helpers
// spin between stages. They end when work stops coming, so a Team needs no closing.
// Whoever is free takes the parts of whoever is not, so a helper that has no
// core costs little.
package team

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// patience is how long a helper waits for another stage.
	patience = 400 * time.Microsecond
	// spinsPerYield is how often a goroutine that waits lets others run.
	spinsPerYield = 1 << 14
	// partsPerWorker lets those who finish early help the rest.
	partsPerWorker = 4
)

// Team is the goroutine that calls it, and any helpers. A nil Team has none.
type Team struct {
	members []*member // the first is the caller

	stage   interface{ do(Part) }
	parts   int
	failure atomic.Pointer[any]
	_       CacheLine
	undone  atomic.Int32
	_       CacheLine
}

// CacheLine is padding between what different workers write.
type CacheLine [64]byte

type member struct {
	queue   atomic.Uint32 // its parts: the first in the high half, and the end in the low
	_       CacheLine
	running atomic.Bool
	start   func()
	_       CacheLine
}

// New returns a team of at most size workers, and no more than can run at once.
func New(size int) *Team {
	if size = min(size, runtime.GOMAXPROCS(0)); size < 2 {
		return nil
	}
	t := &Team{}
	for i := range size {
		t.members = append(t.members, &member{start: func() { t.help(i) }})
	}
	return t
}

// Size returns how many workers there are.
func (t *Team) Size() int {
	if t == nil {
		return 1
	}
	return len(t.members)
}

// Parts returns how many parts to cut some items into, with at least grain in each.
func (t *Team) Parts(items, grain int) int {
	if t == nil || items < 2*grain {
		return 1
	}
	parts := min(items/grain, partsPerWorker*len(t.members))
	if parts > len(t.members) {
		parts -= parts % len(t.members)
	}
	return parts
}

// Part is one share of a stage.
type Part struct {
	Index, Count int
	Worker       int // who does it; results must not depend on that
}

// Span returns the part's share of n items.
func (p Part) Span(n int) (from, to int) {
	if p.Count == 1 {
		return 0, n
	}
	return n * p.Index / p.Count, n * (p.Index + 1) / p.Count
}

// Stage is memory for running functions on a T without allocating.
type Stage[T any] struct {
	subject *T
	work    func(*T, Part)
}

func (s *Stage[T]) do(p Part) { s.work(s.subject, p) }

// Run calls work for each part, and returns when all are done. A panic in any of them is raised here.
func (s *Stage[T]) Run(t *Team, parts int, subject *T, work func(*T, Part)) {
	if t == nil || parts == 1 {
		for i := range parts {
			work(subject, Part{Index: i, Count: parts})
		}
		return
	}
	s.subject, s.work = subject, work
	t.stage, t.parts = s, parts
	t.run()
}

func (t *Team) run() {
	t.undone.Store(int32(t.parts))
	parts, busy := t.parts, min(t.parts, len(t.members))
	for i := busy - 1; i >= 0; i-- {
		m := t.members[i]
		m.queue.Store(uint32(parts*i/busy<<16 | parts*(i+1)/busy))
		if i > 0 && !m.running.Load() {
			m.running.Store(true)
			go m.start() //entrain:allow no result depends on who does a part
		}
	}
	t.work(0)
	for spins := 1; t.undone.Load() != 0; spins++ {
		if spins%spinsPerYield == 0 {
			runtime.Gosched()
		}
	}
	if t.failure.Load() != nil {
		panic(*t.failure.Swap(nil))
	}
}

//entrain:allow the clock only decides when an idle helper ends
func (t *Team) help(worker int) {
	m := t.members[worker]
	defer m.running.Store(false)
	var idleSince time.Time
	for spins := 1; ; spins++ {
		switch queue := m.queue.Load(); {
		case queue>>16 < queue&0xffff:
			t.work(worker)
			spins = 0
		case spins == spinsPerYield:
			idleSince = time.Now()
		case spins%spinsPerYield == 0:
			if time.Since(idleSince) > patience {
				return
			}
			runtime.Gosched()
		}
	}
}

// work does a worker's own parts from the front, and then the others' from the back.
// The stage cannot end while it holds a part, so what it reads of the stage is current.
func (t *Team) work(worker int) {
	var done int32
	for i := range t.members {
		for m := t.members[(worker+i)%len(t.members)]; ; done++ {
			index, ok := m.take(i == 0)
			if !ok {
				break
			}
			t.do(Part{index, t.parts, worker})
		}
	}
	if done > 0 {
		t.undone.Add(-done)
	}
}

func (t *Team) do(p Part) {
	defer func() {
		if cause := recover(); cause != nil {
			t.failure.Store(new(cause))
		}
	}()
	t.stage.do(p)
}

func (m *member) take(front bool) (index int, ok bool) {
	for {
		queue := m.queue.Load()
		first, end := int(queue>>16), int(queue&0xffff)
		switch {
		case first >= end:
			return 0, false
		case front && m.queue.CompareAndSwap(queue, queue+1<<16):
			return first, true
		case !front && m.queue.CompareAndSwap(queue, queue-1):
			return end - 1, true
		}
	}
}
