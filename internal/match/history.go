package match

import "github.com/entrain/entrain/physics"

// Mark is a match's state at one tick, except its world, which the physics.History holds. The zero Mark is ready for
// use.
type Mark struct {
	tick  physics.Tick
	state state
}

// KeepHistory enables rollback: every later step is recorded in the history that it returns.
func (m *Match) KeepHistory() *physics.History {
	m.history = physics.NewHistory(m.world)
	return m.history
}

// DropHistory undoes KeepHistory.
func (m *Match) DropHistory() { m.history = nil }

// SaveMark saves the current tick for Rewind. The match must keep a history.
func (m *Match) SaveMark(mark *Mark) {
	m.history.Mark()
	mark.tick = m.Tick()
	mark.state.copyFrom(&m.state)
}

// Rewind returns to a mark, if the history has not forgotten its tick.
func (m *Match) Rewind(mark *Mark) {
	if m.history.Rewind(mark.tick) {
		m.copyFrom(&mark.state)
	}
}

// CopyPast sets another match to this one's state at a mark. It reports false if the history no longer has that tick.
func (m *Match) CopyPast(mark *Mark, other *Match) bool {
	shown := m.history.Show(mark.tick, other.world)
	if shown {
		other.copyFrom(&mark.state)
	}
	return shown
}

func (m *Match) stepWorld() {
	if m.history != nil {
		m.history.Step()
	} else {
		m.world.Step()
	}
}
