package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// contactSet remembers pairs of bodies whose bounds overlap. Each pair's patches
// follow those of the pair before, and likewise their points. The records hold no
// pointers and no padding, since they are copied and hashed as memory.
type contactSet struct {
	pairs   []pair // sorted
	patches []patch
	points  []point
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

// pair is two bodies. Its geometry is in the axes of the one that [leads], from
// the centre of mass of the other. It outlives a removed body until the next step.
type pair struct {
	pairKey
	relative vec.Pose // between the centres of mass, when the patches were found
	patches  uint16
	flags    pairFlags
}

// pairFlags has a load above its flags, from a rebase until the next step.
type pairFlags uint16

const (
	touching pairFlags = 1 << iota // an event has said so
	sensorA
	sensorB
	cached // the bodies may meet, and the patches are right at relative

	sensing  = sensorA | sensorB
	flagBits = 4
)

func (f pairFlags) load() load { return load(f >> flagBits) }

func (f pairFlags) withLoad(l load) pairFlags { return f&(1<<flagBits-1) | pairFlags(l)<<flagBits }

// patch is a set of points with one normal.
type patch struct {
	key          uint64
	normal       vec.Vec3
	impulses     solver.Cache
	points       uint32
	partA, partB uint16
}

type point struct {
	arm        vec.Vec3
	separation float32
	impulse    float32
	id         uint32
}

// take moves the first n pairs into front. The two then share memory.
func (c *contactSet) take(n int, front *contactSet) {
	var patches, points int
	for i := range n {
		patches += int(c.pairs[i].patches)
	}
	for i := range patches {
		points += int(c.patches[i].points)
	}
	front.pairs, front.patches, front.points = c.pairs[:n], c.patches[:patches], c.points[:points]
	c.pairs, c.patches, c.points = c.pairs[n:], c.patches[patches:], c.points[points:]
}

// skip drops the first n pairs. It counts what they hold, or what the others do if those are fewer.
func (c *contactSet) skip(n int) {
	var front contactSet
	if 2*n <= len(c.pairs) {
		c.take(n, &front)
		return
	}
	patches, points := len(c.patches), len(c.points)
	for i := n; i < len(c.pairs); i++ {
		patches -= int(c.pairs[i].patches)
	}
	for i := patches; i < len(c.patches); i++ {
		points -= int(c.patches[i].points)
	}
	c.pairs, c.patches, c.points = c.pairs[n:], c.patches[patches:], c.points[points:]
}

// extend appends copies of pairs that sort after those in c.
func (c *contactSet) extend(more *contactSet) {
	c.pairs = append(c.pairs, more.pairs...)
	c.patches = append(c.patches, more.patches...)
	c.points = append(c.points, more.points...)
}

func (c *contactSet) reset() {
	c.pairs, c.patches, c.points = c.pairs[:0], c.patches[:0], c.points[:0]
}

// turnOverContacts empties w.contacts, and returns what it held, to be read while it is refilled.
func (w *World) turnOverContacts() contactSet {
	w.editContacts()
	w.contacts, w.oldContacts = w.oldContacts, w.contacts
	w.contacts.reset()
	return w.oldContacts
}

// mergeContacts adds sets of one pair each to w.contacts.
func (w *World) mergeContacts(singles []contactSet) {
	if len(singles) == 0 {
		return
	}
	slices.SortFunc(singles, func(c, d contactSet) int { return c.pairs[0].compare(d.pairs[0].pairKey) })
	old := w.turnOverContacts()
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

// forgetContacts has a body's pairs filtered and collided afresh, as is needed when its definition changes.
func (w *World) forgetContacts(id BodyID) {
	w.editContacts()
	w.contacts.each(id, (*pair).forget)
}

func (p *pair) forget() { p.flags &^= cached }
