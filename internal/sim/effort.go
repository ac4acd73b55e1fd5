package sim

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/mirror"
	"github.com/entrain/entrain/physics"
)

// No check of an order can foresee that its body will be crushed into others, or hurled through a
// crowd of them. So the server watches the effort that spawned bodies take in each step.

// A budget is in units of effort, which are roughly 0.1 µs.
const (
	baseBudget = 150_000
	// bodyBudget is added for each body that a guest has spawned, and for each part of anyone else's.
	bodyBudget = 200
	// budgetCredit is how many whole budgets successive steps may overspend, so that a heap can fall.
	budgetCredit = 2
)

// EffortMeter finds the spawned bodies that make a match's steps slow. It changes nothing,
// so only a server needs one. The zero EffortMeter is ready for use.
type EffortMeter struct {
	spawned []tie                  // the list that the next two are for
	places  map[physics.BodyID]int // in that list, from 1
	budget  int

	efforts   []int // of the last step, by place
	overspent int
}

// Measure takes the step that has just run. If spawned bodies have used up their credit,
// it returns those without which the step would have taken half its budget, dearest first.
func (e *EffortMeter) Measure(m *Match) (excess []physics.BodyID) {
	if len(m.spawned) == 0 {
		return nil
	}
	e.index(m)
	total := e.attribute(m.world)
	e.overspent = max(e.overspent+total-e.budget, 0)
	if e.overspent <= budgetCredit*e.budget {
		return nil
	}
	e.overspent = 0
	e.spawned = nil // the budget is about to shrink
	for _, t := range slices.Backward(m.spawned) {
		if m.exists(t.Body) {
			excess = append(excess, t.Body)
		}
	}
	slices.SortStableFunc(excess, func(a, b physics.BodyID) int { return cmp.Compare(e.efforts[e.places[b]], e.efforts[e.places[a]]) })
	for i, body := range excess {
		if total <= e.budget/2 || e.efforts[e.places[body]] == 0 {
			return excess[:i]
		}
		total -= e.efforts[e.places[body]]
	}
	return excess
}

// index costs nothing while the list of spawned bodies is the same, for that is never written to.
func (e *EffortMeter) index(m *Match) {
	if len(e.spawned) == len(m.spawned) && &e.spawned[0] == &m.spawned[0] {
		return
	}
	e.spawned, e.budget = m.spawned, baseBudget
	e.places = make(map[physics.BodyID]int, len(m.spawned))
	for i, t := range m.spawned {
		body, exists := m.world.Body(t.Body)
		if !exists {
			continue
		}
		e.places[t.Body] = i + 1
		if t.Name == "" {
			e.budget += bodyBudget
		} else {
			e.budget += bodyBudget * Parts(body.Shape)
		}
	}
	e.efforts = make([]int, len(m.spawned)+1)
}

// attribute gives each pair's effort to the body that was spawned later, so that what is piled
// on a body does not count against it. It returns the sum for all spawned bodies.
func (e *EffortMeter) attribute(w *physics.World) (total int) {
	mirror.Of(w).EachEffort(func(a, b uint64, effort int) {
		place := max(e.places[physics.BodyID(a)], e.places[physics.BodyID(b)])
		if place == 0 {
			return
		}
		if total == 0 {
			clear(e.efforts)
		}
		e.efforts[place] += effort
		total += effort
	})
	return total
}
