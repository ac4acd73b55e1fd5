package physics

import (
	"github.com/entrain/entrain/internal/internalapi"
	"github.com/entrain/entrain/internal/worldsync"
)

// internalWorld is what internalapi.Of returns for a [World]: the calls that only this module's packages may make.
type internalWorld struct{ w *World }

type internalHandle = internalapi.Handle[internalWorld]

// Sync serves [worldsync.Of].
func (i internalWorld) Sync() worldsync.World { return syncWorld{i.w} }

// Editor returns the calls with which package merge rewrites the world.
func (i internalWorld) Editor() editor { return editor(i) }

// SetEngine has an engine move the world's bodies from now on; nil is its own solver. Restore and Reset keep it.
func (i internalWorld) SetEngine(e externalEngine) {
	i.w.engine = nil
	if e != nil {
		i.w.engine = &hostedEngine{externalEngine: e}
	}
}

// Engine returns what SetEngine last set.
func (i internalWorld) Engine() externalEngine {
	if i.w.engine == nil {
		return nil
	}
	return i.w.engine.externalEngine
}
