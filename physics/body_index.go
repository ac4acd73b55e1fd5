package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// bodyIndex finds bodies by id, name and position. It is derived from the state, and its own layout
// never affects the state. So snapshots leave it out, and a restore updates only the entries that
// differ.
type bodyIndex struct {
	broadPhase   broadphase.Index
	slots        []slot // by proxy
	proxies      map[BodyID]broadphase.Proxy
	ids          []BodyID // sorted
	names        map[string]BodyID
	awakeProxies []broadphase.Proxy // of the awake bodies, in their order
	spareProxies []broadphase.Proxy
	awakeHints   indexHints
	hadLiquid    bool // some slot has held a liquid; until then none is searched for

	namesValid        bool // names is up to date
	awakeProxiesValid bool // awakeProxies, and the index in each awake body's slot, are up to date
	slotsValid        bool // the awake bodies' slots and boxes are up to date, except for dirtySlots
	dirtySlots        []BodyID

	engine  *hostedEngine // nil: the solver moves the bodies
	journal *journal      // nil unless changes are reported
	tracer  *tracer       // set during a step that a History records
	contactSharing
}

// slot is the data of a broad phase proxy: a body as collision sees it, at the start of a step.
type slot struct {
	id              BodyID
	def             *definition
	label           *label
	island          *island // nil while awake
	index           int32   // in island.bodies, or else in w.awake and the solver's bodies
	motion          Motion
	fast            bool  // the step moved it far enough to need continuous collision
	stoppedByStatic bool  // and that held it back at a static body
	heldInRound     uint8 // the round of stopPileUps that is to look behind it, or 0

	pose           vec.Pose
	center         vec.Vec3 // from pose.Position to the centre of mass, in world axes; it includes the remainder
	travel         vec.Vec3 // how far its velocity would move it in a step
	turnTravel     float32  // the most that its rotation in a step would move its surface
	boundingRadius float32  // about the centre of mass; it stays within this throughout the step
	forceTravel    vec.Vec3 // what gravity and forces would add to its travel
	basis          vec.Mat3 // the rotation
	turn           vec.Vec3 // its rotation in a step, as an axis times an angle
	remainder      vec.Vec3 // from pose.Position to the shape's origin
}

// addProxy gives a body a proxy and a slot if it has none, and updates the slot's definition and label.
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
	s.id = b.id
	s.def = b.def
	s.label = b.label
	s.motion = b.def.Motion
	w.hadLiquid = w.hadLiquid || b.def.Liquid != nil
	return p
}

// removeProxy removes a body's proxy and slot.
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
		w.listAwakeProxies()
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
	w.slotsValid = true
	w.dirtySlots = w.dirtySlots[:0]
}

// listAwakeProxies fills w.awakeProxies. Most are in the old list, in the same order, and need no search of the map.
func (w *World) listAwakeProxies() {
	old := w.awakeProxies
	w.awakeProxies, w.spareProxies = resize(w.spareProxies[:0], len(w.awake)), old
	for i := range w.awake {
		id := w.awake[i].id
		for len(old) > 0 && w.slots[old[0]].id < id {
			old = old[1:]
		}
		var p broadphase.Proxy
		if len(old) > 0 && w.slots[old[0]].id == id {
			p = old[0]
		} else {
			p = w.proxies[id]
		}
		w.awakeProxies[i] = p
		w.slots[p].index = int32(i)
		w.broadPhase.SetActive(p, true)
	}
	w.awakeHints.fill(w.awake)
	w.awakeProxiesValid = true
}

// markDirty records that an awake body's slot is out of date, so that a query between two pushes need
// not update every slot.
func (w *World) markDirty(id BodyID) {
	if w.slotsValid {
		w.dirtySlots = append(w.dirtySlots, id)
		w.slotsValid = len(w.dirtySlots) < len(w.awake)
	}
}
