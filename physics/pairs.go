package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/physics/internal/workers"
)

// livePair is what a step knows of the pair with the same index.
type livePair struct {
	first, second broadphase.Proxy // the second is always awake, and its island owns the pair
	effort        int32            // see effort.go
}

// leads reports whether a is the frame in which its pair with b is measured: the
// one that is less mobile, or else larger. Turning it moves the other least.
func leads(a, b *definition) bool {
	return a.Motion > b.Motion || a.Motion == b.Motion && a.reach >= b.reach
}

// mayMeet reports whether filters and features let two bodies form a pair.
func (w *World) mayMeet(a, b *slot) bool {
	return a.def.meets(b.def) && !w.separated(a.id, b.id)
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

// pairRun is a stretch of a step's pairs. The first is built where it belongs,
// and the others are copied there once their places are known.
type pairRun struct {
	old    contactSet // the last step's pairs in the same range of ids
	found  contactSet
	live   []livePair
	loads  []solver.Contact // by patch
	ended  []*pair          // of old
	sensed []int            // the places in found of the pairs with a sensor

	dealt   []broadphase.Pair // its stretch of the overlaps
	effort  int64             // a rough measure of the time that it took
	portion int64             // of the overlaps, relative to the other runs'

	firstPair, firstPatch, firstPoint int
}

// collide turns this step's overlaps into pairs and the solver's contacts.
func (w *World) collide() {
	old := w.turnOverContacts()
	w.runs = w.cut(len(w.overlaps), pairGrain)
	w.dealPairs(old)
	first := w.runs[0]
	first.found, first.live, first.loads = w.contacts, w.live, w.problem.Contacts
	w.run(w.runs, (*World).collideSome)

	var pairs, patches, points int
	for _, r := range w.runs {
		r.firstPair, r.firstPatch, r.firstPoint = pairs, patches, points
		pairs, patches, points = pairs+len(r.found.pairs), patches+len(r.found.patches), points+len(r.found.points)
		for _, p := range r.ended {
			w.reportEnd(p)
		}
	}
	w.contacts = contactSet{lengthen(first.found.pairs, pairs), lengthen(first.found.patches, patches), lengthen(first.found.points, points)}
	w.live, w.problem.Contacts = lengthen(first.live, pairs), lengthen(first.loads, patches)
	w.run(w.runs, (*World).joinSome)
}

// sensorPairs yields, in order, the pairs with a sensor that collide has just found.
func (w *World) sensorPairs(yield func(*pair) bool) {
	for _, r := range w.runs {
		for _, i := range r.sensed {
			if !yield(&w.contacts.pairs[r.firstPair+i]) {
				return
			}
		}
	}
}

// The effort of a pair, of loading a patch, and of running the narrow phase.
const pairEffort, patchEffort, searchEffort = 2, 3, 16

// dealPairs cuts the overlaps and the last step's pairs into runs. Moving bodies
// cost far more than resting ones, so a run that took long gets less next time.
func (w *World) dealPairs(old contactSet) {
	const fair = 1 << 16
	var effort, whole, given int64
	for _, r := range w.runs {
		effort += r.effort
	}
	mean := effort / int64(len(w.runs))
	for _, r := range w.runs {
		if r.portion == 0 {
			r.portion = fair
		} else if max(r.effort-mean, mean-r.effort) > mean/32 {
			r.portion = min(max(r.portion*2*mean/(r.effort+mean), fair/8), fair*8)
		}
		whole += r.portion
	}
	start := 0
	for _, r := range w.runs {
		given += r.portion
		end := int(int64(len(w.overlaps)) * given / whole)
		r.dealt, r.old, start = w.overlaps[start:end], old, end
		if end < len(w.overlaps) {
			next := w.overlaps[end]
			count, _ := slices.BinarySearchFunc(old.pairs, pairKey{w.slots[next.A].id, w.slots[next.B].id}, pair.compare)
			old.take(count, &r.old)
		}
	}
}

func (w *World) joinSome(share workers.Part) {
	if r := w.runs[share.Index]; share.Index > 0 {
		copy(w.contacts.pairs[r.firstPair:], r.found.pairs)
		copy(w.contacts.patches[r.firstPatch:], r.found.patches)
		copy(w.contacts.points[r.firstPoint:], r.found.points)
		copy(w.live[r.firstPair:], r.live)
		copy(w.problem.Contacts[r.firstPatch:], r.loads)
	}
}

// noPair is what a new pair was.
var noPair pair

// collideSome walks some overlaps beside the last step's pairs, both in id order.
func (w *World) collideSome(share workers.Part) {
	c := &w.runs[share.Index].collider
	r := &c.pairRun
	r.found.reset()
	r.live, r.loads, r.ended, r.sensed = r.live[:0], r.loads[:0], r.ended[:0], r.sensed[:0]
	r.effort = pairEffort * int64(len(r.dealt))
	old, next := r.old.pairs, holding{}
	for _, o := range r.dealt {
		a, b := w.slots[o.A].id, w.slots[o.B].id
		held := holding{pair: &noPair}
		for len(old) > 0 && (old[0].a < a || old[0].a == a && old[0].b <= b) {
			if old[0].a == a && old[0].b == b {
				held = holding{&old[0], next.patch, next.point}
			} else {
				r.end(&old[0])
			}
			for range old[0].patches {
				next.patch, next.point = next.patch+1, next.point+r.old.patches[next.patch].points
			}
			old = old[1:]
		}
		c.renewPair(w, o, held)
		if c.waiting.Len() == lane.QueueSize {
			c.renewWaiting(w)
		}
	}
	c.renewWaiting(w)
	r.effort += patchEffort * int64(len(r.loads))
	for i := range old {
		r.end(&old[i])
	}
}

func (r *pairRun) end(p *pair) {
	if p.flags&touching != 0 {
		r.ended = append(r.ended, p)
	}
}

// renewPair adds the pair for an overlap, and has it wait for its patches.
func (c *collider) renewPair(w *World, o broadphase.Pair, before holding) {
	a, b := &w.slots[o.A], &w.slots[o.B]
	live, second := livePair{first: o.A, second: o.B}, b
	if !leads(a.def, b.def) {
		live, second = livePair{first: o.B, second: o.A}, a
	}
	if second.island != nil || before.flags&cached == 0 && !w.mayMeet(a, b) {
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
	index := int32(len(c.live))
	c.live = append(c.live, live)
	if flags&sensing != 0 {
		c.sensed = append(c.sensed, int(index))
	}
	p := grow(&c.found.pairs)
	if flags&sensing != 0 || second.motion != Dynamic {
		*p = pair{pairKey: pairKey{a.id, b.id}, flags: flags &^ cached}
		return
	}
	p.a, p.b, p.relative, p.flags = a.id, b.id, before.relative, flags
	n := int32(c.waiting.Len())
	at := c.waiting.Add()
	at.first, at.second, at.pair, at.relation = live.first, live.second, index, n
	c.held[n] = before
}

// lengthen returns a slice of n items that starts with those it had.
func lengthen[T any](items []T, n int) []T { return slices.Grow(items, n-len(items))[:n] }

// grow lengthens a slice by one item and returns it, holding whatever it held last.
func grow[T any](items *[]T) *T {
	n := len(*items)
	if n < cap(*items) {
		*items = (*items)[:n+1]
	} else {
		*items = append(*items, *new(T))
	}
	return &(*items)[n]
}
