package workers

// Part is one share of a stage.
type Part struct {
	Index, Count int
	// RoundUp has Span give the odd items to the first parts, and not the last.
	RoundUp bool
	team    *Team
}

// Span returns the part's share of n items.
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

// Sync waits until every part has called it as often. It is for [Stage.RunTogether].
func (p Part) Sync() {
	if p.Count > 1 {
		p.sync()
	}
}

func (p Part) sync() {
	members := p.team.members[:p.Count]
	beat := members[p.Index].beats.Add(1)
	for _, m := range members {
		for w := (wait{}); m.beats.Load() < beat; {
			w.spin()
		}
	}
}

// Stage is memory for running functions on a T without allocating.
type Stage[T any] struct {
	subject *T
	work    func(*T, Part)
}

func (s *Stage[T]) do(p Part) { s.work(s.subject, p) }

// Run calls work for each of at most [Team.Parts] parts, and returns when all are
// done. A panic in any of them is raised here.
func (s *Stage[T]) Run(t *Team, parts int, subject *T, work func(*T, Part)) {
	if parts == 1 {
		work(subject, Part{Count: 1})
		return
	}
	s.subject, s.work = subject, work
	for _, m := range t.members[1:parts] {
		m.offer(s, parts)
	}
	spins := spinsPerOffer
	for i, m := range t.members[:parts] {
		if i == 0 || m.withdraw(&spins) {
			t.do(s, Part{Index: i, Count: parts, team: t})
		}
	}
	t.join(parts)
}

// RunTogether is like Run, but the parts run at the same time, so they can wait
// for each other. There are fewer of them if some helpers are not at hand.
func (s *Stage[T]) RunTogether(t *Team, parts int, subject *T, work func(*T, Part)) {
	if parts == 1 {
		work(subject, Part{Count: 1})
		return
	}
	s.subject, s.work = subject, work
	helpers, present := t.members[1:parts], parts
	t.members[0].beats.Store(0)
	for _, m := range helpers {
		m.beats.Store(0)
		m.offer(s, 0)
	}
	spins := 2 * spinsPerOffer
	for i, m := range helpers {
		if m.withdraw(&spins) {
			present = min(present, i+1)
		}
	}
	for _, m := range helpers {
		m.parts.Store(int32(present))
	}
	t.do(s, Part{Count: present, team: t})
	t.join(parts)
}
