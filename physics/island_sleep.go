package physics

import (
	"slices"

	"github.com/entrain/entrain/vec"
)

const (
	// sleepSpeed is the speed, in m/s, that no point of an island may reach for half a second before it sleeps.
	sleepSpeed = 0.05
	// A body whose outer radius is under smallSleepRadius, in metres, has a lower one, down to
	// minSleepSpeed. That is above what a rebase rounds a velocity by.
	smallSleepRadius = 0.1
	minSleepSpeed    = 0.01
)

// sleepSpeedFor scales sleepSpeed by the square root of size, as the speeds of things that fall and topple do.
// It gives large bodies no more, since a player sees one stop at the same speed as a crate.
func sleepSpeedFor(outerRadius float32) float32 {
	return vec.Clamp(float32(sleepSpeed*vec.Sqrt(float32(outerRadius/smallSleepRadius))), minSleepSpeed, sleepSpeed)
}

// link joins two awake bodies, by index, into one island for this step.
type link struct{ a, b int32 }

// islandNode is what buildIslands knows of an awake body, or of its whole island if it is the root.
type islandNode struct {
	staysAwake bool    // some body is not ready to sleep
	island     *island // where the bodies are gathered, once they fall asleep
}

func (s *settings) sleepTicks() uint8 { return uint8((s.tickRate + 1) / 2) }

// wakeAndFindOverlaps wakes everything that this step may disturb, and lists the
// overlaps and links among what is then awake.
func (w *World) wakeAndFindOverlaps() {
	for {
		w.updateAwakeSlots()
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
	return a.motion == b.motion || b.motion == Dynamic && (w.awake[a.index].moving() || a.def.surface.Moves)
}

func (w *World) queueWake(a, b *slot) {
	if a.island != nil {
		b = a
	}
	w.wakeQueue = append(w.wakeQueue, b.island)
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
	case a.def.isInert() || b.def.isInert():
	case a.island == nil && b.island == nil:
		w.links = append(w.links, link{a.index, b.index})
	case (a.island == nil || b.island == nil) && w.disturbs(a, b):
		w.queueWake(a, b)
	}
}

// updateSleepTimer advances or resets a body's sleep timer, given how far the step moved it.
func (w *World) updateSleepTimer(b *body, travel vec.Vec3) {
	d, limit := b.def, w.settings.sleepTicks()
	switch {
	case d.Motion == Kinematic && !b.moving():
		b.stillTicks = limit
	case d.Motion == Kinematic, w.settings.noSleep, d.NoSleep:
		b.stillTicks = 0
	case vec.Max(b.velocity.Len(), float32(travel.Len()*float32(w.settings.tickRate)))+float32(b.angularVelocity.Len()*d.outerRadius) < d.sleepSpeed:
		b.stillTicks = min(b.stillTicks+1, limit)
	default:
		b.stillTicks = 0
	}
}

// sleepIslands puts to sleep each island whose bodies have all been still for long enough.
func (w *World) sleepIslands() {
	if !w.buildIslands() {
		return
	}
	islands, kept := w.islands[:0], 0
	for i := range w.awake {
		b, root := &w.awake[i], &w.islandNodes[w.islandRoots[i]]
		if root.staysAwake {
			if kept != i {
				w.awake[kept] = *b
			}
			kept++
			continue
		}
		if root.island == nil {
			root.island = &island{}
			islands = append(islands, root.island)
		}
		b.velocity, b.angularVelocity, b.stillTicks = vec.Vec3{}, vec.Vec3{}, 0
		b.steady = steadyAcceleration{}
		root.island.bodies = append(root.island.bodies, *b)
	}
	w.awake = w.awake[:kept]
	w.awakeProxiesValid = false

	w.gatherSleepingContacts()
	for _, gathered := range islands {
		w.addSleepingIsland(gathered)
	}
	w.islands = islands
}

// gatherSleepingContacts moves the touching pairs of the islands that fall asleep into them, and drops their others.
func (w *World) gatherSleepingContacts() {
	old, next := w.swapContacts(), 0
	var run contactSet
	for i, active := range w.activePairs {
		into := w.islandNodes[w.islandRoots[w.slots[active.second].index]].island
		if into == nil {
			continue
		}
		old.take(i-next, &run)
		w.contacts.extend(&run)
		old.take(1, &run)
		if run.pairs[0].flags&touching != 0 {
			into.contacts.extend(&run)
		}
		next = i + 1
	}
	w.contacts.extend(&old)
}

// addSleepingIsland adds an island of bodies that have just been removed from w.awake.
func (w *World) addSleepingIsland(gathered *island) {
	w.hashIsland(gathered)
	w.addIsland(gathered)
	for _, f := range w.features.all() {
		f.afterSleep(w, gathered.bodies)
	}
}

// buildIslands groups the awake bodies into islands, and reports whether any is ready to sleep.
func (w *World) buildIslands() bool {
	limit, ready := w.settings.sleepTicks(), false
	w.islandNodes = slices.Grow(w.islandNodes[:0], len(w.awake))[:len(w.awake)]
	for i := range w.islandNodes {
		w.islandNodes[i] = islandNode{staysAwake: w.awake[i].stillTicks < limit}
		ready = ready || !w.islandNodes[i].staysAwake
	}
	if !ready {
		return false
	}
	w.islandRoots.Reset(len(w.awake))
	for _, l := range w.activePairs {
		if first := &w.slots[l.first]; first.island == nil {
			w.unionBodies(first.index, w.slots[l.second].index)
		}
	}
	for _, l := range w.links {
		if !w.awake[l.a].def.isInert() && !w.awake[l.b].def.isInert() {
			w.unionBodies(l.a, l.b)
		}
	}
	w.islandRoots.Flatten()
	for i, root := range w.islandRoots {
		if w.islandNodes[i].staysAwake {
			w.islandNodes[root].staysAwake = true
		}
	}
	for i, root := range w.islandRoots {
		if int(root) == i && !w.islandNodes[i].staysAwake {
			return true
		}
	}
	return false
}

// unionBodies puts two awake bodies in one island. A kinematic body shares none with a dynamic one, but keeps it awake while it moves.
func (w *World) unionBodies(a, b int32) {
	if w.awake[a].def.Motion == w.awake[b].def.Motion {
		w.islandRoots.Union(a, b)
		return
	}
	kinematic, dynamic := a, b
	if w.awake[a].def.Motion == Dynamic {
		kinematic, dynamic = b, a
	}
	if w.awake[kinematic].moving() {
		w.islandNodes[dynamic].staysAwake = true
	}
}
