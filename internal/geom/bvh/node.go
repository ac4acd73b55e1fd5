// Package bvh is a bounding volume hierarchy whose nodes have eight children, which one kernel tests
// together. A [Tree] is built once, by surface area. A [Dynamic] tree follows boxes that move.
//
// The order in which a search finds leaves depends on the tree's shape, so no result may depend on it.
package bvh

import "github.com/entrain/entrain/vec"

//go:generate go run ../../../physics/internal/kernelgen

// Width is the most children that a node has.
const Width = 8

// Box is an axis-aligned box.
type Box struct{ Min, Max vec.Vec3 }

// emptyBox is the identity of a union.
var emptyBox = Box{vec.Vec3{X: 3e38, Y: 3e38, Z: 3e38}, vec.Vec3{X: -3e38, Y: -3e38, Z: -3e38}}

// include grows b to hold c. The built-in min and max need no branch.
func (b *Box) include(c *Box) {
	b.Min.X = min(b.Min.X, c.Min.X)
	b.Min.Y = min(b.Min.Y, c.Min.Y)
	b.Min.Z = min(b.Min.Z, c.Min.Z)
	b.Max.X = max(b.Max.X, c.Max.X)
	b.Max.Y = max(b.Max.Y, c.Max.Y)
	b.Max.Z = max(b.Max.Z, c.Max.Z)
}

// area returns half the surface area.
func (b *Box) area() float32 {
	size := b.Max.Sub(b.Min)
	return float32(size.X*(size.Y+size.Z)) + float32(size.Y*size.Z)
}

// Vectors holds a vector for each lane of a kernel.
type Vectors struct{ X, Y, Z [Width]float32 }

// At returns a lane's vector.
func (v *Vectors) At(i int) vec.Vec3 { return vec.Vec3{X: v.X[i], Y: v.Y[i], Z: v.Z[i]} }

// Set sets a lane's vector.
func (v *Vectors) Set(i int, to vec.Vec3) { v.X[i], v.Y[i], v.Z[i] = to.X, to.Y, to.Z }

// node is four cache lines long.
type node struct {
	low, high Vectors
	children  [Width]int32 // the index of a node, or the complement of a leaf's id
	used      uint32       // a bit for each lane that has a child

	// Only a Dynamic tree keeps the rest up to date.
	stale       uint32 // a bit for each lane whose box may differ from its child node's bounds
	parent      place
	leaves      int32 // under the node
	builtLeaves int32 // when it was built
	changes     int32 // to those leaves since then
	_           [2]int32
}

// place is a lane of a node.
type place uint32

func placeOf(index int32, lane int) place { return place(index)*Width + place(lane) }

func (p place) node() int32 { return int32(p / Width) }

func (p place) lane() int { return int(p % Width) }

func (n *node) box(lane int) Box { return Box{n.low.At(lane), n.high.At(lane)} }

func (n *node) setBox(lane int, box *Box) {
	n.low.Set(lane, box.Min)
	n.high.Set(lane, box.Max)
}

// Gap returns the widest gap along an axis between b and the box from low to high. Kernels may call it.
func (b *Box) Gap(low, high vec.Vec3) float32 {
	gap := low.Sub(b.Max).Max(b.Min.Sub(high))
	return vec.Max(vec.Max(gap.X, gap.Y), gap.Z)
}

// boxMisses reports whether a box shares no point with a child's.
//
//kernel:wide
func boxMisses(b *Box, n *node, i int) bool { return b.Gap(n.low.At(i), n.high.At(i)) > 0 }

// Times holds a fraction of a path for each lane of a kernel.
type Times struct{ Entry [Width]float32 }

// pathMisses reports whether a path misses a child's box, and gives the time at which it enters.
//
//kernel:wide
func pathMisses(p *Path, n *node, out *Times, i int) bool {
	enter, leave := p.Clip(n.low.At(i), n.high.At(i))
	out.Entry[i] = enter
	return leave < enter
}

// growsMuch reports whether a child's area would more than double to hold a box, and gives the areas.
//
//kernel:wide
func growsMuch(b *Box, n *node, out *insertionCosts, i int) bool {
	child := Box{n.low.At(i), n.high.At(i)}
	union := Box{child.Min.Min(b.Min), child.Max.Max(b.Max)}
	growth := union.area() - child.area()
	out.union[i] = union.area()
	out.growth[i] = growth
	return growth > child.area()
}

type insertionCosts struct{ union, growth [Width]float32 }
