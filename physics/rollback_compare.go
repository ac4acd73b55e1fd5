package physics

import (
	"bytes"
	"unsafe"

	"github.com/entrain/entrain/physics/internal/idmap"
)

// markDifferences marks everything that differs between two diffs against the same postStep state.
func (s *dirtySet) markDifferences(old, now *stateDiff, postStep *state) {
	before, after := old.exceptAwake(postStep), now.exceptAwake(postStep)
	s.all = !sameBits(&before.settings.gravity, &after.settings.gravity) || before.settings != after.settings
	eachDifferent(old.changed, now.changed, func(b *body) uint64 { return uint64(b.id) }, (*body).same, func(b *body) { s.markChanged(b.id) })
	eachDifferent(old.removed, now.removed, func(id *BodyID) uint64 { return uint64(*id) }, sameBits, func(id *BodyID) { s.markChanged(*id) })
	eachDifferentRecord(before.resting, after.resting, func(resting *island) {
		for i := range resting.bodies {
			s.markChanged(resting.bodies[i].id)
			s.queueQuery(resting.bodies[i].id, restingBox(&resting.bodies[i]))
		}
	})
	if old.ownsContacts || now.ownsContacts {
		s.markContactDifferences(before.contacts, after.contacts)
	}
	for _, f := range after.features.all() {
		f.markDifferences(&before.features, s)
	}
}

// markContactDifferences marks the bodies of each pair that is in only one of two sets, or differs.
func (s *dirtySet) markContactDifferences(old, now contactSet) {
	if old.same(&now) {
		return
	}
	var before, after contactSet
	for len(old.pairs) > 0 || len(now.pairs) > 0 {
		switch {
		case len(now.pairs) == 0, len(old.pairs) > 0 && old.pairs[0].compare(now.pairs[0].pairKey) < 0:
			old.take(1, &after)
		case len(old.pairs) == 0, old.pairs[0].pairKey != now.pairs[0].pairKey:
			now.take(1, &after)
		default:
			old.take(1, &before)
			now.take(1, &after)
			if before.same(&after) {
				continue
			}
		}
		s.markEdge(after.pairs[0].a, after.pairs[0].b)
	}
}

func (c *contactSet) same(other *contactSet) bool {
	return sameMemory(c.pairs, other.pairs) && sameMemory(c.manifolds, other.manifolds) && sameMemory(c.points, other.points)
}

// eachDifferent visits each item of two slices, sorted by key, that is missing or different in the other.
func eachDifferent[T any](a, b []T, key func(*T) uint64, same func(x, y *T) bool, visit func(*T)) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0, len(a) > 0 && key(&a[0]) < key(&b[0]):
			visit(&a[0])
			a = a[1:]
		case len(a) == 0, key(&a[0]) > key(&b[0]):
			visit(&b[0])
			b = b[1:]
		default:
			if !same(&a[0], &b[0]) {
				visit(&a[0])
				visit(&b[0])
			}
			a, b = a[1:], b[1:]
		}
	}
}

// hashedRecord is a pointer to an immutable record in an idmap.Map.
type hashedRecord[T any] interface {
	*T
	key() uint64
	checksum() uint64 // its hash
}

func (i *island) checksum() uint64 { return i.hash }

// eachDifferentRecord is [eachDifferent] for maps.
func eachDifferentRecord[T any, P hashedRecord[T]](a, b idmap.Map[T], visit func(*T)) {
	for range 2 {
		a.EachMissing(b, func(r *T) {
			if other := b.Get(P(r).key()); other == nil || P(other).checksum() != P(r).checksum() {
				visit(r)
			}
		})
		a, b = b, a
	}
}

// sameMemory compares bit for bit, so unlike == it tells the two zeros apart.
func sameMemory[T any](a, b []T) bool {
	return bytes.Equal(bytesOf(unsafe.SliceData(a), len(a)), bytesOf(unsafe.SliceData(b), len(b)))
}

// sameBits is [sameMemory] for one value.
func sameBits[T any](a, b *T) bool { return bytes.Equal(bytesOf(a, 1), bytesOf(b, 1)) }

func (b *body) same(other *body) bool {
	return sameBits(&b.bodyState, &other.bodyState) && b.def.hash == other.def.hash && b.label.hash == other.label.hash
}
