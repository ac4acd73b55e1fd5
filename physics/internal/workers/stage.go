package workers

// Part is one worker's portion of a stage.
type Part struct {
	Index, Count int
	// RoundUp makes Span give the leftover items to the first parts instead of the last.
	RoundUp bool
	pool    *Pool
}

// Span returns the part's range of n items.
func (p Part) Span(n int) (from, to int) {
	if p.Count == 1 {
		return 0, n
	}
	start := n * p.Index
	if p.RoundUp {
		start += p.Count - 1
	}
	return start / p.Count, (start + n) / p.Count
}

// Sync is a barrier: it waits until every part has called it as often. Use it only in [Stage.RunTogether].
func (p Part) Sync() {
	if p.Count > 1 {
		p.sync()
	}
}

func (p Part) sync() {
	workers := p.pool.workers[:p.Count]
	barrier := workers[p.Index].barriers.Add(1)
	for _, w := range workers {
		for waiting := (spinWait{}); w.barriers.Load() < barrier; {
			waiting.spin()
		}
	}
}

// Stage is memory for running functions on a T without allocating.
type Stage[T any] struct {
	target *T
	work   func(*T, Part)
}

func (s *Stage[T]) do(p Part) { s.work(s.target, p) }

// Run calls work for each of at most [Pool.Parts] parts, and returns when all are done. A panic in any
// of them is raised here.
func (s *Stage[T]) Run(pool *Pool, parts int, target *T, work func(*T, Part)) {
	if parts == 1 {
		work(target, Part{Count: 1})
		return
	}
	s.target, s.work = target, work
	for _, w := range pool.workers[1:parts] {
		w.offer(s, parts)
	}
	spins := spinsPerOffer
	for i, w := range pool.workers[:parts] {
		if i == 0 || w.withdraw(&spins) {
			pool.do(s, Part{Index: i, Count: parts, pool: pool})
		}
	}
	pool.join(parts)
}

// RunTogether is like Run, but the parts run at the same time, so they can wait for each other. There
// are fewer parts if some workers do not respond in time.
func (s *Stage[T]) RunTogether(pool *Pool, parts int, target *T, work func(*T, Part)) {
	if parts == 1 {
		work(target, Part{Count: 1})
		return
	}
	s.target, s.work = target, work
	others, present := pool.workers[1:parts], parts
	pool.workers[0].barriers.Store(0)
	for _, w := range others {
		w.barriers.Store(0)
		w.offer(s, 0)
	}
	spins := 2 * spinsPerOffer
	for i, w := range others {
		if w.withdraw(&spins) {
			present = min(present, i+1)
		}
	}
	for _, w := range others {
		w.parts.Store(int32(present))
	}
	pool.do(s, Part{Count: present, pool: pool})
	pool.join(parts)
}
