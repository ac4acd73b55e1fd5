package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// catalog finds bodies by id, name and place. It follows from the state, and
// nothing of its history or layout reaches the state, so snapshots leave it out
// and a restore mends only the entries that differ.
type catalog struct {
	index   broadphase.Index
	slots   []slot // by proxy
	proxies map[BodyID]broadphase.Proxy
	ids     []BodyID // sorted
	names   map[string]BodyID
	seats   []broadphase.Proxy // of the awake bodies, in their order
	hints   seatHints

	named   bool // names is up to date
	seated  bool // so are seats, and the index in each awake body's slot
	placed  bool // so are the rest of those slots, and their boxes, but for those in stirred
	stirred []BodyID

	engine *hostedEngine // nil: the solver moves the bodies
	tracer *tracer       // during a step that a history watches
	loan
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

	pose   vec.Pose
	center vec.Vec3 // from the origin to the centre of mass, in world axes
	travel vec.Vec3 // what its velocity would move it in a step
	swing  float32  // the most that its spin would move its surface
	bubble float32  // a radius about the centre of mass that it stays within
	fall   vec.Vec3 // what gravity and forces would add to its travel
	basis  vec.Mat3 // the rotation
	turn   vec.Vec3 // what its spin would turn it, as an axis times an angle
}

// enrol makes sure that a body has a slot, which holds its definition.
func (w *World) enrol(b *body) broadphase.Proxy {
	layer := broadphase.Scenery
	if b.def.Motion == Dynamic {
		layer = broadphase.Movable
	}
	p, found := w.proxies[b.id]
	if !found {
		box := broadphase.Box(b.def.geometry.Bounds(b.pose))
		box.Grow(boundsMargin)
		p = w.index.Add(uint64(b.id), box, layer)
		if int(p) == len(w.slots) {
			w.slots = append(w.slots, slot{})
		}
		w.proxies[b.id] = p
		i, _ := slices.BinarySearch(w.ids, b.id)
		w.ids = slices.Insert(w.ids, i, b.id)
	}
	w.index.SetLayer(p, layer)
	s := &w.slots[p]
	if found && s.label.name != b.label.name || !found && b.label.name != "" {
		w.named = false
	}
	s.id, s.def, s.label, s.motion = b.id, b.def, b.label, b.def.Motion
	return p
}

// strike removes a body's slot.
func (w *World) strike(id BodyID) {
	p := w.proxies[id]
	if w.slots[p].label.name != "" {
		w.named = false
	}
	w.slots[p] = slot{}
	w.index.Remove(p)
	delete(w.proxies, id)
	i, _ := slices.BinarySearch(w.ids, id)
	w.ids = slices.Delete(w.ids, i, i+1)
}

// enrolIsland points the slots of an island's bodies at it.
func (w *World) enrolIsland(resting *island) {
	for i := range resting.bodies {
		b := &resting.bodies[i]
		p := w.enrol(b)
		s := &w.slots[p]
		s.island, s.index = resting, int32(i)
		w.place(p, b)
		w.index.SetActive(p, false)
	}
}

// placeAwake brings the awake bodies' slots up to date.
func (w *World) placeAwake() {
	if !w.seated {
		w.seats = w.seats[:0]
		for i := range w.awake {
			p := w.proxies[w.awake[i].id]
			w.seats = append(w.seats, p)
			w.slots[p].index = int32(i)
			w.index.SetActive(p, true)
		}
		w.hints.fill(w.awake)
		w.seated = true
	}
	if !w.placed {
		w.placeAll()
	} else {
		for _, id := range w.stirred {
			if i, found := searchBodies(w.awake, id); found {
				w.place(w.seats[i], &w.awake[i])
			}
		}
	}
	w.placed, w.stirred = true, w.stirred[:0]
}

// stir notes that an awake body's slot is out of date, so that a query between
// two pushes does not place every body again.
func (w *World) stir(id BodyID) {
	if w.placed {
		w.stirred = append(w.stirred, id)
		w.placed = len(w.stirred) < len(w.awake)
	}
}
