package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/physics/internal/workers"
)

// activePair holds the proxies of the pair with the same index in w.contacts, during a step.
type activePair struct {
	first, second broadphase.Proxy // the second is always awake, and its island owns the pair
	cost          int32            // see step_cost.go
}

// isReference reports whether a is the reference body of its pair with b, in whose frame the pair is
// measured. That is the less mobile one, or else the larger, so that rotation moves the other least.
func isReference(a, b *definition) bool {
	return a.Motion > b.Motion || a.Motion == b.Motion && a.outerRadius >= b.outerRadius
}

// shouldCollide reports whether filters and features let two bodies form a pair.
func (w *World) shouldCollide(a, b *slot) bool {
	return a.def.canPair(b.def) && !w.separated(a.id, b.id)
}

// separated reports whether a feature, such as a joint, keeps two bodies from colliding.
func (w *World) separated(a, b BodyID) bool {
	for _, f := range w.features.all() {
		if f.separates(min(a, b), max(a, b)) {
			return true
		}
	}
	return false
}

// pairRun is one worker's range of a step's pairs. The first run is built in place, and the others are
// appended to it once their lengths are known.
type pairRun struct {
	old            contactSet // the last step's pairs in the same range of ids
	found          contactSet
	active         []activePair
	solverContacts []solver.Contact   // by manifold
	mergeable      []mergeableContact // those that may lie across a seam
	unmatched      []unmatchedImpulse
	swingContacts  []swingContact // those that may bounce
	ended          []*pair        // the pairs in old that were touching, and are gone
	sensorPairs    []int          // the indices in found of the pairs with a sensor

	assigned []broadphase.Pair // its range of w.overlaps
	cost     int64             // a rough measure of the time that it took
	share    int64             // of the overlaps, relative to the other runs'

	firstPair, firstManifold, firstPoint int
}

// collide turns this step's overlaps into pairs and the solver's contacts.
func (w *World) collide() {
	old := w.swapContacts()
	w.runs = w.workersFor(len(w.overlaps), pairGrain)
	w.partitionPairs(old)
	first := w.runs[0]
	first.found, first.active, first.solverContacts = w.contacts, w.activePairs, w.problem.Contacts
	w.runStage(w.runs, (*World).collideTask)

	var pairs, manifolds, points int
	for _, r := range w.runs {
		r.firstPair, r.firstManifold, r.firstPoint = pairs, manifolds, points
		pairs += len(r.found.pairs)
		manifolds += len(r.found.manifolds)
		points += len(r.found.points)
		for _, p := range r.ended {
			w.reportEnd(p)
		}
	}
	w.contacts = contactSet{resize(first.found.pairs, pairs), resize(first.found.manifolds, manifolds), resize(first.found.points, points)}
	w.activePairs = resize(first.active, pairs)
	w.problem.Contacts = resize(first.solverContacts, manifolds)
	w.runStage(w.runs, (*World).concatRunsTask)
}

// sensorPairs yields, in order, the pairs with a sensor that collide has just found.
func (w *World) sensorPairs(yield func(*pair) bool) {
	for _, r := range w.runs {
		for _, i := range r.sensorPairs {
			if !yield(&w.contacts.pairs[r.firstPair+i]) {
				return
			}
		}
	}
}

// The relative costs of a pair, of giving the solver a manifold, and of colliding two shapes.
const pairCost, manifoldCost, narrowPhaseCost = 2, 3, 16

// partitionPairs divides the overlaps and the last step's pairs into runs. Moving bodies cost far more
// than resting ones, so a run that took long gets fewer next time.
func (w *World) partitionPairs(old contactSet) {
	const fair = 1 << 16
	var cost, whole, given int64
	for _, r := range w.runs {
		cost += r.cost
	}
	mean := cost / int64(len(w.runs))
	for _, r := range w.runs {
		if r.share == 0 {
			r.share = fair
		} else if max(r.cost-mean, mean-r.cost) > mean/32 {
			r.share = min(max(r.share*2*mean/(r.cost+mean), fair/8), fair*8)
		}
		whole += r.share
	}
	start := 0
	for _, r := range w.runs {
		given += r.share
		end := int(int64(len(w.overlaps)) * given / whole)
		r.assigned, r.old, start = w.overlaps[start:end], old, end
		if end < len(w.overlaps) {
			next := w.overlaps[end]
			count, _ := slices.BinarySearchFunc(old.pairs, pairKey{w.slots[next.A].id, w.slots[next.B].id}, pair.compare)
			old.take(count, &r.old)
		}
	}
}

func (w *World) concatRunsTask(share workers.Part) {
	if r := w.runs[share.Index]; share.Index > 0 {
		copy(w.contacts.pairs[r.firstPair:], r.found.pairs)
		copy(w.contacts.manifolds[r.firstManifold:], r.found.manifolds)
		copy(w.contacts.points[r.firstPoint:], r.found.points)
		copy(w.activePairs[r.firstPair:], r.active)
		copy(w.problem.Contacts[r.firstManifold:], r.solverContacts)
	}
}

// noPair stands for the previous state of a pair that is new.
var noPair pair

// collideTask matches a run's overlaps with the last step's pairs, both in id order.
func (w *World) collideTask(share workers.Part) {
	c := &w.runs[share.Index].narrowPhase
	r := &c.pairRun
	c.seams.indexed = false
	c.seams.costs = c.seams.costs[:0]
	r.found.reset()
	r.active = r.active[:0]
	r.solverContacts = r.solverContacts[:0]
	r.mergeable = r.mergeable[:0]
	r.swingContacts = r.swingContacts[:0]
	r.ended = r.ended[:0]
	r.unmatched = r.unmatched[:0]
	r.sensorPairs = r.sensorPairs[:0]
	r.reserve()
	r.cost = pairCost * int64(len(r.assigned))
	old, next := r.old.pairs, previousPair{}
	for _, o := range r.assigned {
		a, b := w.slots[o.A].id, w.slots[o.B].id
		previous := previousPair{pair: &noPair}
		for len(old) > 0 && (old[0].a < a || old[0].a == a && old[0].b <= b) {
			if old[0].a == a && old[0].b == b {
				previous = previousPair{&old[0], next.manifold, next.point}
			} else {
				r.endOverlap(w, previousPair{&old[0], next.manifold, next.point})
			}
			next.skip(&old[0], r.old.manifolds)
			old = old[1:]
		}
		c.addPair(w, o, previous)
		if c.queue.Len() == lane.QueueSize {
			c.flushQueue(w)
		}
	}
	c.flushQueue(w)
	r.cost += manifoldCost * int64(len(r.solverContacts))
	for i := range old {
		r.endOverlap(w, previousPair{&old[i], next.manifold, next.point})
		next.skip(&old[i], r.old.manifolds)
	}
}

// reserve makes room for each pair, and for one solver contact each. Growing by steps would leave several times that as garbage.
func (r *pairRun) reserve() {
	n := len(r.assigned)
	r.active = slices.Grow(r.active, n)
	r.solverContacts = slices.Grow(r.solverContacts, n)
	r.found.pairs = slices.Grow(r.found.pairs, n)
}

// skip moves past the manifolds and points of a pair.
func (next *previousPair) skip(p *pair, manifolds []manifold) {
	for range p.manifolds {
		next.manifold, next.point = next.manifold+1, next.point+uint32(manifolds[next.manifold].points)
	}
}

func (r *pairRun) end(p *pair) {
	if p.flags&touching != 0 {
		r.ended = append(r.ended, p)
	}
}

// addPair adds the pair for an overlap, and queues it for the narrow phase.
func (c *narrowPhase) addPair(w *World, o broadphase.Pair, before previousPair) {
	a, b := &w.slots[o.A], &w.slots[o.B]
	active, second := activePair{first: o.A, second: o.B}, b
	if !isReference(a.def, b.def) {
		active, second = activePair{first: o.B, second: o.A}, a
	}
	// A client may have a cached pair of a body that it only follows, or that has ceased to be dynamic.
	filtered := before.flags&cached != 0 && second.motion == Dynamic && !a.def.isInert() && !b.def.isInert()
	if second.island != nil || !filtered && (w.features.joints.isNotedExempt(a, b) || !w.shouldCollide(a, b)) {
		c.end(before.pair)
		return
	}
	flags := cached
	if a.def.Sensor {
		flags |= sensorA
	} else if b.def.Sensor {
		flags |= sensorB
	}
	if (before.flags^flags)&sensing == 0 {
		flags |= before.flags & touching
	} else {
		c.end(before.pair)
	}
	index := int32(len(c.active))
	c.active = append(c.active, active)
	if flags&sensing != 0 {
		c.sensorPairs = append(c.sensorPairs, int(index))
	}
	p := pushBack(&c.found.pairs)
	if flags&sensing != 0 || second.motion != Dynamic {
		*p = pair{pairKey: pairKey{a.id, b.id}, flags: flags &^ cached}
		return
	}
	p.a = a.id
	p.b = b.id
	p.relative = before.relative
	p.flags = flags
	n := int32(c.queue.Len())
	at := c.queue.Add()
	at.first = active.first
	at.second = active.second
	at.pair = index
	at.motion = n
	c.previous[n] = before
}
