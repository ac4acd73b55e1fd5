package physics

import (
	"slices"

	"github.com/entrain/entrain/vec"
)

// sleepSpeed is the speed, in m/s, that no point of an island may reach for half a second before it sleeps.
const sleepSpeed = 0.05

// link joins two awake bodies, by index, into one island for this step.
type link struct{ a, b int32 }

// group is an awake body's entry in a union-find forest.
type group struct {
	parent   int32
	restless bool    // of a root: some member is not ready to sleep
	island   *island // of a root: where its members are gathered
}

func (s *settings) sleepTicks() uint8 { return uint8((s.tickRate + 1) / 2) }

// settleIslands wakes everything that this step may disturb, and lists the
// overlaps and links among what is then awake.
func (w *World) settleIslands() {
	for {
		w.placeAwake()
		w.links = w.links[:0]
		w.findOverlaps()
		for _, f := range w.features.all() {
			f.link(w)
		}
		if !w.wakeQueued() {
			return
		}
	}
}

// disturbs reports whether, of one awake and one resting body, the first wakes the second.
func (w *World) disturbs(a, b *slot) bool {
	if a.island != nil {
		a, b = b, a
	}
	return a.motion == b.motion || b.motion == Dynamic && w.awake[a.index].moving()
}

func (w *World) queueWake(a, b *slot) {
	if a.island != nil {
		b = a
	}
	w.waking = append(w.waking, b.island)
}

// link puts two bodies in one island for this step, as a contact would: if one
// is awake, so will the other be. A moving kinematic body keeps the other awake,
// and a static or missing one does nothing. Call it only from [feature.link].
func (w *World) link(idA, idB BodyID) {
	p, foundA := w.proxies[idA]
	q, foundB := w.proxies[idB]
	if !foundA || !foundB {
		return
	}
	switch a, b := &w.slots[p], &w.slots[q]; {
	case a.island == nil && b.island == nil:
		w.links = append(w.links, link{a.index, b.index})
	case (a.island == nil || b.island == nil) && w.disturbs(a, b):
		w.queueWake(a, b)
	}
}

// noteStillness advances a body's wait for sleep, given how far the step moved it.
func (w *World) noteStillness(b *body, travel vec.Vec3) {
	d, limit := b.def, w.settings.sleepTicks()
	switch {
	case d.Motion == Kinematic && !b.moving():
		b.stillTicks = limit
	case d.Motion == Kinematic, w.settings.noSleep, d.NoSleep:
		b.stillTicks = 0
	case vec.Max(b.velocity.Len(), float32(travel.Len()*float32(w.settings.tickRate)))+float32(b.spin.Len()*d.reach) < sleepSpeed:
		b.stillTicks = min(b.stillTicks+1, limit)
	default:
		b.stillTicks = 0
	}
}

// sleep freezes each island whose bodies have all been still for long enough.
func (w *World) sleep() {
	if !w.findSleepers() {
		return
	}
	islands, kept := w.islands[:0], 0
	for i := range w.awake {
		b, root := &w.awake[i], &w.groups[w.root(int32(i))]
		if root.restless {
			w.awake[kept] = *b
			kept++
			continue
		}
		if root.island == nil {
			root.island = &island{}
			islands = append(islands, root.island)
		}
		b.velocity, b.spin, b.stillTicks = vec.Vec3{}, vec.Vec3{}, 0
		root.island.bodies = append(root.island.bodies, *b)
	}
	w.awake, w.seated = w.awake[:kept], false

	old := w.turnOverContacts()
	for _, live := range w.live {
		var single contactSet
		old.take(1, &single)
		if into := w.groups[w.root(w.slots[live.second].index)].island; into == nil {
			w.contacts.extend(&single)
		} else if single.pairs[0].flags&touching != 0 {
			into.contacts.extend(&single)
		}
	}

	for _, gathered := range islands {
		w.freeze(gathered)
	}
	w.islands = islands
}

// freeze adds an island of bodies that have just left the awake.
func (w *World) freeze(gathered *island) {
	w.seal(gathered)
	w.addIsland(gathered)
	for _, f := range w.features.all() {
		f.slept(w, gathered.bodies)
	}
}

// findSleepers groups the awake bodies into islands, and reports whether any is ready to sleep.
func (w *World) findSleepers() bool {
	limit, ready := w.settings.sleepTicks(), false
	w.groups = slices.Grow(w.groups[:0], len(w.awake))[:len(w.awake)]
	for i := range w.groups {
		w.groups[i] = group{parent: int32(i), restless: w.awake[i].stillTicks < limit}
		ready = ready || !w.groups[i].restless
	}
	if !ready {
		return false
	}
	for _, l := range w.live {
		if first := &w.slots[l.first]; first.island == nil {
			w.join(first.index, w.slots[l.second].index)
		}
	}
	for _, l := range w.links {
		w.join(l.a, l.b)
	}
	for i, g := range w.groups {
		if int(g.parent) == i && !g.restless {
			return true
		}
	}
	return false
}

// join links two awake bodies. A kinematic body joins no dynamic one, but keeps it awake while it moves.
func (w *World) join(a, b int32) {
	if w.awake[a].def.Motion != w.awake[b].def.Motion {
		if w.awake[a].def.Motion == Dynamic {
			a, b = b, a
		}
		if w.awake[a].moving() {
			w.groups[w.root(b)].restless = true
		}
		return
	}
	a, b = w.root(a), w.root(b)
	a, b = min(a, b), max(a, b)
	w.groups[b].parent = a
	w.groups[a].restless = w.groups[a].restless || w.groups[b].restless
}

func (w *World) root(i int32) int32 {
	for g := w.groups; g[i].parent != i; i = g[i].parent {
		g[i].parent = g[g[i].parent].parent
	}
	return i
}
