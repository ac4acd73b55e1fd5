package physics

import (
	"slices"
	"unsafe"
)

// Snapshot holds all that a world needs to continue bit for bit, pending forces
// included. The zero Snapshot is ready to save into, and saving again reuses
// its memory. Snapshots share sleeping and static bodies with their world.
type Snapshot struct{ state state }

// Tick returns the tick at which the snapshot was saved.
func (s *Snapshot) Tick() Tick { return s.state.tick }

// Size returns the bytes that its awake bodies and their contacts and joints take, with the awake soft bodies.
func (s *Snapshot) Size() int {
	c := &s.state.contacts
	return sizeOf(s.state.awake) + sizeOf(c.pairs) + sizeOf(c.manifolds) + sizeOf(c.points) + sizeOf(s.state.features.joints.active) +
		s.state.features.softs.size()
}

func sizeOf[T any](items []T) int { return len(items) * int(unsafe.Sizeof(items[0])) }

// Save copies the world's state into s.
func (w *World) Save(s *Snapshot) { s.state.copyFrom(&w.state) }

// Restore makes the world what it was when s was saved: it undoes steps, spawns,
// removals and edits. The snapshot may come from another world, and stays
// valid. One that was never saved into gives an empty world at tick 0.
func (w *World) Restore(s *Snapshot) {
	if s.state.settings.tickRate == 0 {
		w.restore(&state{settings: w.settings})
		return
	}
	w.restore(&s.state)
}

// Reset restarts a match: the world holds what base holds, but keeps its own
// tick, so that ids are not reused. Bodies that this moves count as teleported,
// and no event reports the contacts that end. Lasting forces act for as many more
// ticks as they would in base. A nil base empties the world.
func (w *World) Reset(base *World) {
	if base == w {
		return
	}
	from := &state{settings: w.settings}
	if base != nil {
		from = &base.state
	}
	before := w.listBodies()
	tick := w.tick
	spawns := slices.Clone(w.spawns)
	w.restore(from)
	w.tick = tick
	if tick != from.tick || len(spawns) > 0 {
		w.spawns = spawns
	}
	w.shiftForceEnds(tick - from.tick)
	for _, old := range before {
		b, resting := w.lookup(old.id)
		if b == nil {
			continue
		}
		count := old.teleports
		if b.pose != old.pose {
			count++
		}
		if resting == nil {
			b.teleports = count
		} else if b.teleports != count {
			w.editResting(resting, old.id, func(b *body) { b.teleports = count })
		}
	}
}

func (s *state) copyFrom(from *state) {
	s.awake = append(s.awake[:0], from.awake...)
	s.contacts.reset()
	s.contacts.extend(&from.contacts)
	s.copyExceptAwake(from)
}

// copyExceptAwake copies all but the awake bodies and their contacts.
func (s *state) copyExceptAwake(from *state) {
	s.settings, s.tick = from.settings, from.tick
	s.spawns = append(s.spawns[:0], from.spawns...)
	s.resting, s.restingHash = from.resting, from.restingHash
	for _, f := range s.features.all() {
		f.copyFrom(&from.features)
	}
}

// restore copies a state into the world, and updates the bodyIndex where the two differ.
func (w *World) restore(from *state) {
	w.returnContacts()
	w.contacts.reset()
	w.contacts.extend(&from.contacts)
	w.restoreAllButContacts(from)
}

func (w *World) restoreAllButContacts(from *state) {
	if w.journal != nil {
		w.journal.restored = true
	}
	w.maybeRemoved = w.maybeRemoved[:0]
	w.islands = w.resting.AppendMissing(w.islands[:0], from.resting)
	for _, removed := range w.islands {
		for i := range removed.bodies {
			w.slots[w.proxies[removed.bodies[i].id]].island = nil
			w.maybeRemoved = append(w.maybeRemoved, removed.bodies[i].id)
		}
	}
	matching := copyMatchingPrefix(w.awake, from.awake)
	w.addAwakeProxies(w.awake[matching:], from.awake[matching:])
	w.islands = from.resting.AppendMissing(w.islands[:0], w.resting)
	w.awake = append(w.awake[:matching], from.awake[matching:]...)
	w.copyExceptAwake(from)
	for _, added := range w.islands {
		w.addIslandProxies(added)
	}
	for _, id := range slices.Backward(w.maybeRemoved) {
		if _, awake := searchBodies(w.awake, id); !awake && w.slots[w.proxies[id]].island == nil {
			w.removeProxy(id)
		}
	}
	w.contactEvents = w.contactEvents[:0]
	w.sensorEvents = w.sensorEvents[:0]
	w.slotsValid = false
	for _, f := range w.features.all() {
		f.afterRestore(w)
	}
}

// copyMatchingPrefix copies bodies until one differs in id, definition or label from the one that it
// replaces, and counts them. Those need no change in the bodyIndex. Usually that is all of them.
func copyMatchingPrefix(to, from []body) int {
	n := min(len(to), len(from))
	for i := range n {
		a, b := &to[i], &from[i]
		if a.id != b.id || a.def != b.def || a.label != b.label {
			return i
		}
		a.bodyState = b.bodyState
	}
	return n
}

// addAwakeProxies adds proxies for the bodies about to be awake. Those that are awake no longer go
// into w.maybeRemoved.
func (w *World) addAwakeProxies(old, next []body) {
	for i := range next {
		b := &next[i]
		for ; len(old) > 0 && old[0].id < b.id; old = old[1:] {
			w.maybeRemoved = append(w.maybeRemoved, old[0].id)
			w.awakeProxiesValid = false
		}
		stays := len(old) > 0 && old[0].id == b.id
		if !stays || old[0].def != b.def || old[0].label != b.label {
			w.addProxy(b)
			w.awakeProxiesValid = false
		}
		if stays {
			old = old[1:]
		}
	}
	for i := range old {
		w.maybeRemoved = append(w.maybeRemoved, old[i].id)
		w.awakeProxiesValid = false
	}
}
