package physics

import "github.com/entrain/entrain/internal/broadphase"

// livePair is what a step knows of the pair with the same index.
type livePair struct {
	first, second broadphase.Proxy // the second is always awake, and its island owns the pair
}

// leads reports whether a is the frame in which its pair with b is measured: the
// one that is less mobile, or else larger. Turning it moves the other least.
func leads(a, b *definition) bool {
	return a.Motion > b.Motion || a.Motion == b.Motion && a.reach >= b.reach
}

// mayMeet reports whether filters and features let two bodies form a pair.
func (w *World) mayMeet(a, b *slot) bool {
	if !a.def.meets(b.def) {
		return false
	}
	for _, f := range w.features.all() {
		if f.separates(min(a.id, b.id), max(a.id, b.id)) {
			return false
		}
	}
	return true
}

// collide turns this step's overlaps into pairs and the solver's contacts. It
// walks them beside the last step's pairs, both in id order.
func (w *World) collide() {
	old := w.turnOverContacts()
	w.live, w.problem.Contacts = w.live[:0], w.problem.Contacts[:0]
	var last contactSet
	for _, o := range w.overlaps {
		a, b := w.slots[o.A].id, w.slots[o.B].id
		for len(old.pairs) > 0 && (old.pairs[0].a < a || old.pairs[0].a == a && old.pairs[0].b < b) {
			w.reportEnd(&old.pairs[0])
			old.take(1, &last)
		}
		if len(old.pairs) > 0 && old.pairs[0].a == a && old.pairs[0].b == b {
			old.take(1, &last)
			w.renewPair(o, &last.pairs[0], &last)
		} else {
			w.renewPair(o, &pair{}, &contactSet{})
		}
	}
	for i := range old.pairs {
		w.reportEnd(&old.pairs[i])
	}
}

// renewPair adds the pair for an overlap, given what it was and held in the last step.
func (w *World) renewPair(o broadphase.Pair, before *pair, held *contactSet) {
	a, b := &w.slots[o.A], &w.slots[o.B]
	live, first, second := livePair{o.A, o.B}, a, b
	if !leads(a.def, b.def) {
		live, first, second = livePair{o.B, o.A}, b, a
	}
	if second.island != nil || before.flags&cached == 0 && !w.mayMeet(a, b) {
		w.reportEnd(before)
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
		w.reportEnd(before)
	}
	w.live = append(w.live, live)
	p := grow(&w.contacts.pairs)
	p.a, p.b, p.flags = a.id, b.id, flags
	if flags&sensing == 0 && second.motion == Dynamic {
		w.renewPatches(p, before, held, first, second)
	} else {
		*p = pair{pairKey: p.pairKey, flags: flags &^ cached}
	}
}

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
