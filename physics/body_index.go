package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// bodyIndex finds bodies by id, name and place. It follows from the state, and
// nothing of its history or layout reaches the state, so snapshots leave it out
// and a restore mends only the entries that differ.
type bodyIndex struct {
	broadPhase   broadphase.Index
	slots        []slot // by proxy
	proxies      map[BodyID]broadphase.Proxy
	ids          []BodyID // sorted
	names        map[string]BodyID
	awakeProxies []broadphase.Proxy // of the awake bodies, in their order
	awakeHints   indexHints

	namesValid        bool // names is up to date
	awakeProxiesValid bool // so are seats, and the index in each awake body's slot
	slotsValid        bool // so are the rest of those slots, and their boxes, but for those in stirred
	dirtySlots        []BodyID

	engine *hostedEngine // nil: the solver moves the bodies
	tracer *tracer       // during a step that a history watches
	contactSharing
}

// slot is a body as collision sees it, at the start of a step.
type slot struct {
	id     BodyID
	def    *definition
	label  *label
	island *island // nil while awake
	index  int32   // in the island's bodies, or else the awake ones and the solver's
	motion Motion
	fast   bool // the step moved it far enough to need a sweep

	pose           vec.Pose
	center         vec.Vec3 // from the origin to the centre of mass, in world axes
	travel         vec.Vec3 // what its velocity would move it in a step
	turnTravel     float32  // the most that its spin would move its surface
	boundingRadius float32  // a radius about the centre of mass that it stays within
	forceTravel    vec.Vec3 // what gravity and forces would add to its travel
	basis          vec.Mat3 // the rotation
	turn           vec.Vec3 // what its spin would turn it, as an axis times an angle
}

// addProxy makes sure that a body has a slot, which holds its definition.
func (w *World) addProxy(b *body) broadphase.Proxy {
	layer := broadphase.NonMoving
	if b.def.Motion == Dynamic {
		layer = broadphase.Moving
	}
	p, found := w.proxies[b.id]
	if !found {
		box := broadphase.Box(b.def.geometry.Bounds(b.pose))
		box.Grow(boundsMargin)
		p = w.broadPhase.Add(uint64(b.id), box, layer)
		if int(p) == len(w.slots) {
			w.slots = append(w.slots, slot{})
		}
		w.proxies[b.id] = p
		i, _ := slices.BinarySearch(w.ids, b.id)
		w.ids = slices.Insert(w.ids, i, b.id)
	}
	w.broadPhase.SetLayer(p, layer)
	s := &w.slots[p]
	if found && s.label.name != b.label.name || !found && b.label.name != "" {
		w.namesValid = false
	}
	s.id, s.def, s.label, s.motion = b.id, b.def, b.label, b.def.Motion
	return p
}

// removeProxy removes a body's slot.
func (w *World) removeProxy(id BodyID) {
	p := w.proxies[id]
	if w.slots[p].label.name != "" {
		w.namesValid = false
	}
	w.slots[p] = slot{}
	w.broadPhase.Remove(p)
	delete(w.proxies, id)
	i, _ := slices.BinarySearch(w.ids, id)
	w.ids = slices.Delete(w.ids, i, i+1)
}

// addIslandProxies points the slots of an island's bodies at it.
func (w *World) addIslandProxies(resting *island) {
	for i := range resting.bodies {
		b := &resting.bodies[i]
		p := w.addProxy(b)
		s := &w.slots[p]
		s.island, s.index = resting, int32(i)
		w.updateSlot(p, b)
		w.broadPhase.SetActive(p, false)
	}
}

// updateAwakeSlots brings the awake bodies' slots up to date.
func (w *World) updateAwakeSlots() {
	if !w.awakeProxiesValid {
		w.awakeProxies = w.awakeProxies[:0]
		for i := range w.awake {
			p := w.proxies[w.awake[i].id]
			w.awakeProxies = append(w.awakeProxies, p)
			w.slots[p].index = int32(i)
			w.broadPhase.SetActive(p, true)
		}
		w.awakeHints.fill(w.awake)
		w.awakeProxiesValid = true
	}
	if !w.slotsValid {
		w.updateAllSlots()
	} else {
		for _, id := range w.dirtySlots {
			if i, found := searchBodies(w.awake, id); found {
				w.updateSlot(w.awakeProxies[i], &w.awake[i])
			}
		}
	}
	w.slotsValid, w.dirtySlots = true, w.dirtySlots[:0]
}

// markDirty notes that an awake body's slot is out of date, so that a query between
// two pushes does not place every body again.
func (w *World) markDirty(id BodyID) {
	if w.slotsValid {
		w.dirtySlots = append(w.dirtySlots, id)
		w.slotsValid = len(w.dirtySlots) < len(w.awake)
	}
}
