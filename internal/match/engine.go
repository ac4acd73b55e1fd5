package match

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
)

// Engine returns the name of the stage's engine and, if this program has it, what that says of itself.
// Without the engine, a match can be loaded and shown but not stepped.
func (s *Stage) Engine() (name string, info engine.Info, err error) {
	e, err := engine.Lookup(s.engine)
	if err != nil {
		return s.engine, info, err
	}
	return s.engine, e.Info(), nil
}

// setWorld gives the match its stage's engine. A match that cannot have it keeps the reason.
func (m *Match) setWorld(world *physics.World) *Match {
	m.world, m.engineErr = world, engine.Use(world, m.stage.engine)
	return m
}
