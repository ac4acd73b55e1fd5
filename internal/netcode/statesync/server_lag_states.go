package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// pastStates reads bodies' states at various ticks. They are asked for first and loaded together, so that each tick is rebuilt once.
type pastStates []pastState

type pastState struct {
	tick   physics.Tick
	id     uint64
	state  worldsync.State
	exists bool
}

func comparePastStates(a, b pastState) int {
	return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.id, b.id))
}

func (p *pastStates) ask(id uint64, ticks ...physics.Tick) {
	for _, tick := range ticks {
		*p = append(*p, pastState{tick: tick, id: id})
	}
}

// load reads what was asked for. worldAt reports false for a tick that is no longer kept.
func (p *pastStates) load(worldAt func(physics.Tick) (worldsync.World, bool)) {
	slices.SortFunc(*p, comparePastStates)
	for i := range *p {
		past := &(*p)[i]
		if world, kept := worldAt(past.tick); kept {
			past.state, past.exists = world.State(past.id)
		}
	}
}

// get returns a state that was loaded.
func (p *pastStates) get(id uint64, tick physics.Tick) (state worldsync.State, exists bool) {
	i, found := slices.BinarySearchFunc(*p, pastState{tick: tick, id: id}, comparePastStates)
	if !found {
		return state, false
	}
	return (*p)[i].state, (*p)[i].exists
}
