package physics

import (
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// findDependencies lists what each entity's step depended on. It runs as the step's trace is finished, and rests on
// the same rule: an entity acts on another only if their boxes overlap or an edge joins them.
func (j *journal) findDependencies() {
	w := j.world
	j.dependencies = j.dependencies[:0]
	for _, o := range w.overlaps {
		a, b := &w.slots[o.A], &w.slots[o.B]
		if !j.isSceneStaticSlot(a) && !j.isSceneStaticSlot(b) && a.def.canPair(b.def) {
			j.depend(a, b)
			j.depend(b, a)
		}
	}
	for i, p := range w.awakeProxies {
		if box := &j.trace.entities[i].box; w.slots[p].motion == Dynamic && *box != w.broadPhase.Box(p) {
			j.dependOnBox(&w.slots[p], &j.trace.entities[i])
		}
	}
	j.tracer.resting.EachMissing(w.resting, func(woken *island) {
		for i := range woken.bodies[1:] {
			j.dependMutually(uint64(woken.bodies[0].id), uint64(woken.bodies[i+1].id))
		}
	})
	j.dependOnPartedObstacles()
	js := &w.features.joints
	for i := range js.active {
		if js.active[i].Constrains() {
			j.dependBetween(js.active[i].A, js.active[i].B)
		}
	}
	for i := range js.broken {
		j.dependBetween(js.broken[i].A, js.broken[i].B)
	}
	for i := range w.features.softs.neighbourhoods {
		j.dependAroundSoft(&w.features.softs.neighbourhoods[i])
	}
}

func (j *journal) isSceneStaticSlot(s *slot) bool {
	return s.motion == Static && (len(j.otherStatics) == 0 || !j.otherStatics[s.id])
}

// depend records that one body may have been acted on by another. No dynamic body acts on a kinematic one.
func (j *journal) depend(of, on *slot) {
	if of.island == nil && (of.motion == Dynamic || on.motion == Kinematic) {
		j.dependencies = append(j.dependencies, worldsync.Dependency{Of: uint64(of.id), On: uint64(on.id)})
	}
}

func (j *journal) dependMutually(a, b uint64) {
	j.dependencies = append(j.dependencies, worldsync.Dependency{Of: a, On: b}, worldsync.Dependency{Of: b, On: a})
}

// dependOnBox covers what a body probed or swept outside its box in the broad phase.
func (j *journal) dependOnBox(s *slot, traced *entityBox) {
	w := j.world
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], traced.box, vec.Vec3{})
	for _, p := range w.nearby {
		if other := &w.slots[p]; other != s && !j.isSceneStaticSlot(other) && s.def.canPair(other.def) {
			j.depend(s, other)
		}
	}
}

// dependOnPartedObstacles covers the impulses that a body keeps from a static or kinematic one, which may be far away by now.
func (j *journal) dependOnPartedObstacles() {
	w := j.world
	for i := range w.contactEvents {
		e := &w.contactEvents[i]
		if !e.Began && w.slotOrWorld(e.A).motion != w.slotOrWorld(e.B).motion {
			j.dependBetween(e.A, e.B)
		}
	}
}

func (j *journal) dependBetween(idA, idB BodyID) {
	a, b := j.world.slotOrWorld(idA), j.world.slotOrWorld(idB)
	if !j.isSceneStaticSlot(a) && !j.isSceneStaticSlot(b) {
		j.depend(a, b)
		j.depend(b, a)
	}
}

func (j *journal) dependAroundSoft(n *softNeighbourhood) {
	w, id := j.world, uint64(n.id)
	add := func(s *slot) {
		if s.motion == Dynamic {
			j.dependMutually(id, uint64(s.id))
		} else if !j.isSceneStaticSlot(s) {
			j.dependencies = append(j.dependencies, worldsync.Dependency{Of: id, On: uint64(s.id)})
		}
	}
	for _, pinned := range n.pinned {
		add(w.slotOrWorld(pinned))
	}
	b := w.soft(id)
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], n.box, vec.Vec3{})
	for _, p := range w.nearby {
		if b.interactsWith(w.slots[p].def) {
			add(&w.slots[p])
		}
	}
}
