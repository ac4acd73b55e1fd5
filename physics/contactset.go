package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/solver"
	"github.com/entrain/entrain/vec"
)

// contactSet remembers pairs of bodies whose bounds overlap. Its records hold
// no pointers and no padding, since they are copied and hashed as memory.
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
	patches  span
	flags    pairFlags
}

type pairFlags uint32

const (
	touching pairFlags = 1 << iota // an event has said so
	sensorA
	sensorB
	cached // relative and the patches are valid

	sensing = sensorA | sensorB
)

// span is a range in one of a contactSet's arrays.
type span struct{ first, count uint32 }

// patch is a set of points with one normal.
type patch struct {
	key          uint64
	points       span
	normal       vec.Vec3
	impulses     solver.Cache
	partA, partB int32
}

type point struct {
	arm        vec.Vec3
	separation float32
	impulse    float32
	id         uint32
}

func (c *contactSet) patchesOf(p *pair) []patch {
	return c.patches[p.patches.first:][:p.patches.count]
}

func (c *contactSet) pointsOf(p *patch) []point { return c.points[p.points.first:][:p.points.count] }

func (c *contactSet) reset() {
	c.pairs, c.patches, c.points = c.pairs[:0], c.patches[:0], c.points[:0]
}

func (c *contactSet) copyFrom(from *contactSet) {
	c.pairs = append(c.pairs[:0], from.pairs...)
	c.patches = append(c.patches[:0], from.patches...)
	c.points = append(c.points[:0], from.points...)
}

// adopt copies a pair's patches from another set, and returns the pair as it refers to the copies.
func (c *contactSet) adopt(p pair, from *contactSet) pair {
	p.patches = c.copyPatches(from.patchesOf(&p), from)
	return p
}

func (c *contactSet) copyPatches(patches []patch, from *contactSet) span {
	first := len(c.patches)
	for i := range patches {
		c.patches = append(c.patches, patches[i])
		c.patches[first+i].points.first = uint32(len(c.points))
		c.points = append(c.points, from.pointsOf(&patches[i])...)
	}
	return span{uint32(first), uint32(len(patches))}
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

// forget drops what a body's pairs have cached, as is needed when its definition changes.
func (c *contactSet) forget(id BodyID) { c.each(id, (*pair).forget) }

func (p *pair) forget() { *p = pair{pairKey: p.pairKey, flags: p.flags &^ cached} }

// rebase keeps only which pairs touch.
func (c *contactSet) rebase() {
	c.pairs = slices.DeleteFunc(c.pairs, func(p pair) bool { return p.flags&touching == 0 })
	for i := range c.pairs {
		c.pairs[i].forget()
	}
	c.patches, c.points = c.patches[:0], c.points[:0]
}
