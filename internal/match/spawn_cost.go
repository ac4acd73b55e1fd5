package match

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// No check of a command can foresee that its body will be crushed into others, or thrown through a crowd of them. So
// the server measures the cost, in physics work, that spawned bodies cause in each step.

// A budget is in units of cost, which are roughly 0.1 µs.
const (
	baseBudget = 150_000
	bodyBudget = 200 // more, for each spawned body

	// So that a heap can fall, one step may take several budgets, and successive steps may overspend by many.
	stepBudgets   = 3
	creditBudgets = 30
)

// costVisitor visits the cost of each pair of bodies.
type costVisitor func(visit func(a, b uint64, cost int))

// CostMeter finds the spawned bodies that make a match's steps slow, but for [Protected] ones.
// It changes nothing, so only a server needs one. The zero CostMeter is ready for use.
type CostMeter struct {
	spawned []entitlement          // the list that the next two are for
	indexOf map[physics.BodyID]int // in that list, from 1
	budget  int

	costs     []int // of the last step, by index
	overspent int
}

// Measure takes the step that has just run. If spawned bodies have taken too much, or are about to,
// it returns those without which the step would have taken half its budget, costliest first.
func (e *CostMeter) Measure(m *Match) []physics.BodyID {
	if len(m.spawned) == 0 {
		return nil
	}
	e.index(m)
	if len(e.indexOf) == 0 {
		return nil
	}
	world := worldsync.Of(m.world)
	// One impact can throw a whole crowd of bodies through each other, which would make the very next step slow.
	if e.attribute(world.EachPredictedCost) > stepBudgets*e.budget {
		return e.costliest(m, world.EachPredictedCost)
	}
	total := e.attribute(world.EachCost)
	e.overspent = max(e.overspent+total-e.budget, 0)
	if total > stepBudgets*e.budget || e.overspent > creditBudgets*e.budget {
		return e.costliest(m, world.EachCost)
	}
	return nil
}

// costliest returns the bodies to stop, and resets the overspend. The moving ones come first. What is then left is
// the cost of static ones against bodies that cannot be stopped, such as the scene's.
func (e *CostMeter) costliest(m *Match, each costVisitor) []physics.BodyID {
	e.overspent = 0
	e.spawned = nil // the index is about to change
	moving, static := map[physics.BodyID]int{}, map[physics.BodyID]int{}
	for _, t := range m.spawned {
		body, exists := m.world.Body(t.Body)
		switch index := e.indexOf[t.Body]; {
		case !exists || index == 0:
		case body.Motion != physics.Static || t.Lifetime == Temporary:
			moving[t.Body] = index
		case !body.Sensor:
			static[t.Body] = index
		}
	}
	excess := e.costliestOf(m, maps.Clone(moving), each)
	if len(static) == 0 {
		return excess
	}
	return append(excess, e.costliestOf(m, static, func(visit func(a, b uint64, cost int)) {
		each(func(a, b uint64, cost int) {
			if moving[physics.BodyID(a)] == 0 && moving[physics.BodyID(b)] == 0 {
				visit(a, b, cost)
			}
		})
	})...)
}

// costliestOf picks bodies from an index, which it uses up. Removing a temporary body ends the cost of its pairs.
// Making a kept one static does not: that cost then counts against the other body of each pair.
func (e *CostMeter) costliestOf(m *Match, indexOf map[physics.BodyID]int, each costVisitor) (excess []physics.BodyID) {
	e.indexOf = indexOf
	var candidates []entitlement
	for _, t := range slices.Backward(m.spawned) {
		if indexOf[t.Body] != 0 {
			candidates = append(candidates, t)
		}
	}
	removed := map[uint64]bool{}
	remaining := func(visit func(a, b uint64, cost int)) {
		each(func(a, b uint64, cost int) {
			if !removed[a] && !removed[b] {
				visit(a, b, cost)
			}
		})
	}
	costOf := func(t entitlement) int { return e.costs[e.indexOf[t.Body]] }
	for total := e.attribute(remaining); total > e.budget/2; total = e.attribute(remaining) {
		slices.SortStableFunc(candidates, func(a, b entitlement) int { return cmp.Compare(costOf(b), costOf(a)) })
		// Each round adds at least an eighth, so that a dense pile takes few rounds.
		least := len(excess) + max(len(excess)/8, 1)
		for len(candidates) > 0 && costOf(candidates[0]) > 0 && (total > e.budget/2 || len(excess) < least) {
			t := candidates[0]
			candidates = candidates[1:]
			total -= costOf(t)
			excess = append(excess, t.Body)
			if t.Lifetime == Temporary {
				removed[uint64(t.Body)] = true
			}
			delete(e.indexOf, t.Body)
		}
	}
	return excess
}

// index rebuilds indexOf and the budget if the list of spawned bodies has changed. That list is copy-on-write, so its
// address tells.
func (e *CostMeter) index(m *Match) {
	if len(e.spawned) == len(m.spawned) && &e.spawned[0] == &m.spawned[0] {
		return
	}
	e.spawned = m.spawned
	e.budget = baseBudget
	e.indexOf = make(map[physics.BodyID]int, len(m.spawned))
	for i, t := range m.spawned {
		if t.Lifetime != Protected && m.exists(t.Body) {
			e.indexOf[t.Body] = i + 1
			e.budget += bodyBudget
		}
	}
	e.costs = make([]int, len(m.spawned)+1)
}

// attribute gives each pair's cost to the body that was spawned later, so that what is piled
// on a body does not count against it. It returns the sum for all spawned bodies.
func (e *CostMeter) attribute(each costVisitor) (total int) {
	var lastA uint64 // pairs mostly come in order
	var indexA int
	each(func(a, b uint64, cost int) {
		if a != lastA {
			lastA, indexA = a, e.indexOf[physics.BodyID(a)]
		}
		index := max(indexA, e.indexOf[physics.BodyID(b)])
		if index == 0 {
			return
		}
		if total == 0 {
			clear(e.costs)
		}
		e.costs[index] += cost
		total += cost
	})
	return total
}
