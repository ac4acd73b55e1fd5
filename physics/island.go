package physics

import (
	"cmp"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// supportReach is how far from a body's bounds another may have fallen asleep touching it, in metres.
const supportReach = 0.1

// island is a set of bodies at rest: dynamic ones that fell asleep together,
// kinematic ones that stopped, or one static body. It is immutable, so it costs
// a snapshot and the world's hash nothing.
type island struct {
	bodies   []body     // sorted by id
	contacts contactSet // the touching pairs whose second body is in it
	hash     uint64
}

func (w *World) newIsland(bodies []body, contacts contactSet) *island {
	i := &island{bodies: bodies, contacts: contacts}
	w.hashIsland(i)
	return i
}

// hashIsland hashes an island, after which it must not change.
func (w *World) hashIsland(i *island) {
	w.digest = w.digest[:0]
	w.digest.addBodies(i.bodies)
	w.digest.addContacts(&i.contacts)
	i.hash = w.digest.sum()
}

func (i *island) key() uint64 { return uint64(i.bodies[0].id) }

func (w *World) addIsland(i *island) {
	w.resting = w.resting.With(i.key(), i)
	w.restingHash += i.hash
	w.addIslandProxies(i)
}

func (w *World) removeIsland(i *island) {
	w.resting = w.resting.With(i.key(), nil)
	w.restingHash -= i.hash
	for k := range i.bodies {
		w.slots[w.proxies[i.bodies[k].id]].island = nil
	}
}

// Wake wakes a body and its island, and restarts its sleep timer.
func (w *World) Wake(id BodyID) error {
	b, _ := w.lookup(id)
	if b == nil {
		return errNoBody(id)
	}
	if b.def.Motion == Dynamic {
		w.wake(id)
	}
	return nil
}

// wake wakes a body that exists and is not static, and returns it for changing.
func (w *World) wake(id BodyID) *body {
	b, resting := w.lookup(id)
	if resting != nil {
		w.wakeQueue = append(w.wakeQueue, resting)
		w.wakeQueued()
		b, _ = w.lookup(id)
	}
	b.stillTicks = 0
	w.markDirty(id)
	return b
}

// wakeNear wakes what may rest on a static or kinematic body, or be in its way.
func (w *World) wakeNear(b *body) {
	w.features.softs.wakeNear(b)
	for _, p := range w.queryNear(b) {
		if s := &w.slots[p]; s.island != nil && s.motion != Static && s.def.canPair(b.def) {
			w.wakeQueue = append(w.wakeQueue, s.island)
		}
	}
	w.wakeQueued()
}

// queryNear lists bodies, among them every resting one that touches b.
func (w *World) queryNear(b *body) []broadphase.Proxy {
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(supportReach)
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], box, vec.Vec3{})
	return w.nearby
}

// wakeQueued wakes the islands in w.wakeQueue, which may repeat, and reports whether there were any.
func (w *World) wakeQueued() bool {
	if len(w.wakeQueue) == 0 {
		return false
	}
	bodies, pairs := w.woken[:0], w.wokenPairs[:0]
	for _, resting := range w.wakeQueue {
		if w.resting.Get(resting.key()) != resting {
			continue
		}
		w.removeIsland(resting)
		bodies = append(bodies, resting.bodies...)
		for rest := resting.contacts; len(rest.pairs) > 0; {
			rest.take(1, pushBack(&pairs))
		}
	}
	clear(w.wakeQueue)
	w.wakeQueue = w.wakeQueue[:0]
	w.woken = bodies
	w.wokenPairs = pairs
	w.awakeProxiesValid = false
	w.awake = mergeSorted(w.awake, bodies, func(a, b body) int { return cmp.Compare(a.id, b.id) })
	w.mergeContacts(pairs)
	for i := range bodies {
		w.markDirty(bodies[i].id)
	}
	for _, f := range w.features.all() {
		f.afterWake(w, bodies)
	}
	return true
}
