package rollback

import (
	"slices"
	"time"

	"github.com/entrain/entrain/physics"
)

// maxRollbackCost is the most that the ticks of one of the server's rollbacks may have taken when they first ran.
const maxRollbackCost = 100 * time.Millisecond

// rollbackBudget narrows the late window of a sector that cannot afford all of it. An input for a closed
// tick is moved to the present, like one that misses the window, so clients need know nothing of this.
type rollbackBudget struct {
	open  physics.Tick    // no earlier tick takes an input
	costs []time.Duration // of the open ticks that have run, oldest first
	total time.Duration   // their sum
}

// RecordTickCost takes the time that the newest tick took to run.
func (s *Server) RecordTickCost(cost time.Duration) {
	b := &s.budget
	b.costs = append(b.costs, cost)
	b.total += cost
	closed := 0
	for b.total > maxRollbackCost || physics.Tick(len(b.costs)-closed) > s.timing.Window {
		b.total -= b.costs[closed]
		closed++
	}
	b.costs = slices.Delete(b.costs, 0, closed)
	b.open = s.Tick() - physics.Tick(len(b.costs))
}

// CloseLateWindow closes every tick that has run to inputs.
func (s *Server) CloseLateWindow() {
	s.budget = rollbackBudget{open: s.Tick(), costs: s.budget.costs[:0]}
}
