package client

import "github.com/entrain/entrain/physics"

// trail holds a value for each of a run of recent ticks. The first stands for all earlier ticks too, and the last for all later.
type trail[T any] struct {
	ring        []T // by tick; its length is 0 or a power of two
	first, last physics.Tick
}

func (t *trail[T]) empty() bool { return len(t.ring) == 0 }

func (t *trail[T]) slot(tick physics.Tick) *T { return &t.ring[int(tick)&(len(t.ring)-1)] }

func (t *trail[T]) at(tick physics.Tick) *T { return t.slot(min(max(tick, t.first), t.last)) }

// put returns the place for a tick's value, which holds a stale one. It forgets all later ticks.
func (t *trail[T]) put(tick physics.Tick) *T {
	switch {
	case t.empty():
		t.ring = make([]T, 2)
		t.first = tick
	case tick <= t.first || tick > t.last+1:
		kept, before := t.at(tick-1), t.slot(tick-1)
		*kept, *before = *before, *kept
		t.first = tick - 1
	case int(tick-t.first) == len(t.ring):
		t.grow()
	}
	t.last = tick
	return t.slot(tick)
}

func (t *trail[T]) grow() {
	old := *t
	t.ring = make([]T, 2*len(old.ring))
	for tick := t.first; tick <= t.last; tick++ {
		*t.slot(tick) = *old.slot(tick)
	}
}

func (t *trail[T]) forgetBefore(tick physics.Tick) { t.first = min(max(t.first, tick), t.last) }

// bracket returns the values on each side of a time in ticks, and its fraction of the way between them.
func (t *trail[T]) bracket(at float64) (from, to *T, fraction float32) {
	tick := physics.Tick(at)
	return t.at(tick), t.at(tick + 1), float32(at - float64(tick))
}
