package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// contactSet is the contact cache: the pairs of bodies whose bounds overlap. Each pair's manifolds
// follow those of the pair before, and likewise their points. The records hold no pointers and no
// padding, since they are copied and hashed as memory.
type contactSet struct {
	pairs     []pair // sorted
	manifolds []manifold
	points    []manifoldPoint
}

// pairKey names two bodies, with a < b.
type pairKey struct{ a, b BodyID }

func (k pairKey) compare(other pairKey) int {
	if k.a != other.a {
		return cmp.Compare(k.a, other.a)
	}
	return cmp.Compare(k.b, other.b)
}

func (k pairKey) other(id BodyID) BodyID { return k.a ^ k.b ^ id }

// pair is two bodies whose bounds overlap. Its geometry is in the axes of the reference body (see
// [isReference]), from the centre of mass of the other. It outlives a removed body until the next
// step.
type pair struct {
	pairKey
	relative  vec.Pose // between the centres of mass, when the manifolds were found
	manifolds uint16
	flags     pairFlags
}

// pairFlags also holds a [warmImpulse] in its upper bits, from a rebase until the next step.
type pairFlags uint16

const (
	touching pairFlags = 1 << iota // a begin event has been reported
	sensorA
	sensorB
	cached    // the filters have passed, and the manifolds are valid at pair.relative
	transient // the manifolds depend on this step's motion or on other bodies, so are not reused

	sensing  = sensorA | sensorB
	flagBits = 5
)

func (f pairFlags) warmImpulse() warmImpulse { return warmImpulse(f >> flagBits) }

func (f pairFlags) withWarmImpulse(l warmImpulse) pairFlags {
	return f&(1<<flagBits-1) | pairFlags(l)<<flagBits
}

// manifold is a set of contact points with one normal.
type manifold struct {
	key      uint64
	normal   vec.Vec3
	impulses solver.Cache
	features geom.Features
	points   uint16
}

func (m *manifold) partA() int { return geom.PartAOfKey(m.key) }

func (m *manifold) partB() int { return geom.PartBOfKey(m.key) }

type manifoldPoint struct {
	arm        vec.Vec3
	separation float32
	impulse    float32
	id         uint32
}

// search returns where a pair is, or would be.
func (c *contactSet) search(k pairKey) (int, bool) {
	return slices.BinarySearchFunc(c.pairs, k, pair.compare)
}

// take moves the first n pairs into front. The two then share memory.
func (c *contactSet) take(n int, front *contactSet) {
	var manifolds, points int
	for i := range n {
		manifolds += int(c.pairs[i].manifolds)
	}
	for i := range manifolds {
		points += int(c.manifolds[i].points)
	}
	front.pairs = c.pairs[:n]
	front.manifolds = c.manifolds[:manifolds]
	front.points = c.points[:points]
	c.pairs, c.manifolds, c.points = c.pairs[n:], c.manifolds[manifolds:], c.points[points:]
}

// skip drops the first n pairs. It counts manifolds and points from whichever end is nearer.
func (c *contactSet) skip(n int) {
	var front contactSet
	if 2*n <= len(c.pairs) {
		c.take(n, &front)
		return
	}
	manifolds, points := len(c.manifolds), len(c.points)
	for i := n; i < len(c.pairs); i++ {
		manifolds -= int(c.pairs[i].manifolds)
	}
	for i := manifolds; i < len(c.manifolds); i++ {
		points -= int(c.manifolds[i].points)
	}
	c.pairs, c.manifolds, c.points = c.pairs[n:], c.manifolds[manifolds:], c.points[points:]
}

// extend appends copies of pairs that sort after those in c.
func (c *contactSet) extend(more *contactSet) {
	c.pairs = append(c.pairs, more.pairs...)
	c.manifolds = append(c.manifolds, more.manifolds...)
	c.points = append(c.points, more.points...)
}

func (c *contactSet) reset() {
	c.pairs, c.manifolds, c.points = c.pairs[:0], c.manifolds[:0], c.points[:0]
}

// swapContacts empties w.contacts, and returns what it held, to be read while it is refilled. That is
// read-only, since it may belong to a history.
func (w *World) swapContacts() contactSet {
	old, borrowed := w.contacts, w.borrowed
	w.returnContacts()
	if !borrowed {
		w.contacts, w.oldContacts = w.oldContacts, w.contacts
	}
	w.contacts.reset()
	return old
}

// mergeContacts adds sets of one pair each to w.contacts.
func (w *World) mergeContacts(singles []contactSet) {
	if len(singles) == 0 {
		return
	}
	slices.SortFunc(singles, func(c, d contactSet) int { return c.pairs[0].compare(d.pairs[0].pairKey) })
	old := w.swapContacts()
	for i := range singles {
		var run contactSet
		n, _ := slices.BinarySearchFunc(old.pairs, singles[i].pairs[0].pairKey, pair.compare)
		old.take(n, &run)
		w.contacts.extend(&run)
		w.contacts.extend(&singles[i])
	}
	w.contacts.extend(&old)
}

// each visits the pairs that hold a body, in order.
func (c *contactSet) each(id BodyID, visit func(*pair)) {
	for i := range c.pairs {
		if p := &c.pairs[i]; p.a > id {
			return
		} else if p.a == id || p.b == id {
			visit(p)
		}
	}
}

// invalidateContacts makes the next step filter and collide a body's pairs again, as is needed when
// its definition changes.
func (w *World) invalidateContacts(id BodyID) {
	w.editContacts()
	w.contacts.each(id, (*pair).invalidate)
}

func (p *pair) invalidate() { p.flags &^= cached }
