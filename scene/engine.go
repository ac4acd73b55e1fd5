package scene

import (
	"fmt"

	"github.com/entrain/entrain/engine"
)

// ServedMode returns the mode in which a sector runs the scene. If the scene
// names none, that is Rollback, or Authoritative on an engine that is not exact
// or with an interest radius, since rollback mode gives every client the whole world.
func (s *Scene) ServedMode() Mode {
	if s.Mode != "" {
		return s.Mode
	}
	if s.Updates.InterestRadius > 0 {
		return Authoritative
	}
	if e, err := engine.Lookup(s.Engine); err == nil && !e.Info().Exact {
		return Authoritative
	}
	return Rollback
}

func (s *Scene) checkEngine() error {
	e, err := engine.Lookup(s.Engine)
	if err == nil && s.Mode == Rollback && !e.Info().Exact {
		return fmt.Errorf("%s mode must restore and re-run ticks exactly, which the engine %q cannot; choose the mode %s or %s",
			Rollback, s.Engine, Authoritative, Relay)
	}
	return err
}
