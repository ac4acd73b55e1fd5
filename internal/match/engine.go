package match

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// Engine returns the name of the stage's engine and, if this program has it, its description.
// Without the engine, a match can be loaded and shown but not stepped.
func (s *Stage) Engine() (name string, info engine.Info, err error) {
	e, err := engine.Lookup(s.engine)
	if err != nil {
		return s.engine, info, err
	}
	return s.engine, e.Info(), nil
}

// setWorld sets the match's world, on the stage's engine. If that fails, Step returns the error.
func (m *Match) setWorld(world *physics.World) *Match {
	m.holdWorld(world)
	m.engineErr = engine.Use(world, m.stage.engine)
	return m
}

// holdWorld sets the match's world, and leaves its engine as it is.
func (m *Match) holdWorld(world *physics.World) {
	m.world = world
	m.keyframer = worldsync.Of(world).Keyframer(m.stage.base)
}
