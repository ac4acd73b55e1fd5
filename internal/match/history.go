package match

import "github.com/entrain/entrain/physics"

// Mark is all of a match at one tick but its world, which a history holds. The zero Mark is ready for use.
type Mark struct {
	tick  physics.Tick
	state state
}

// KeepHistory has every later step go through a new history of the match's world, and returns that.
func (m *Match) KeepHistory() *physics.History {
	m.history = physics.NewHistory(m.world)
	return m.history
}

// SaveMark notes the present of a match that keeps a history, for Rewind.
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

// CopyPast makes another match what a rewind to a mark would make this one, and reports whether it could.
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
