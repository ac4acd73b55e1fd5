// Package broadphase finds overlapping bounding boxes, with two dynamic trees from package bvh.
//
// The trees hold fat (enlarged) boxes, so that a body which has moved little costs one comparison.
// Results are filtered by the exact boxes and sorted by id, so they do not depend on the trees'
// history, and an Index is not part of a snapshot.
package broadphase

import (
	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

const (
	fatMargin      = 0.08 // metres around a moving box
	predictedSteps = 4    // steps of displacement that a fat box covers
	maxPrediction  = 4    // metres: the limit on that displacement
)

// Proxy is a box's handle: a small number, reused after Remove.
type Proxy int32

// Layer sorts boxes into those that mostly move and those that mostly do not.
type Layer uint8

// The layers.
const (
	Moving Layer = iota
	NonMoving
)

// Pair is two proxies, with the lower id first.
type Pair struct{ A, B Proxy }

// Index holds boxes, of which some are active. The zero Index is empty.
type Index struct {
	boxes   []Box // exact, by proxy
	fat     []Box // by proxy
	proxies []proxy
	free    []Proxy
	trees   [2]bvh.Dynamic // by Layer
	active  int            // the number of active proxies

	// fatPairs holds, in order, the pairs with an active member whose fat boxes overlap. It is out of date
	// only for the proxies in changed and, if anyDeactivated, by pairs that have no active member.
	fatPairs       []Pair
	changed        []Proxy
	anyDeactivated bool

	neighbours neighbourLists

	finders []pairFinder
	merged  []keyedPair
	spare   []Pair
	stage   workers.Stage[Index]
}

type proxy struct {
	id                      uint64
	layer                   Layer
	exists, active, changed bool
}

// Add adds an inactive box.
func (x *Index) Add(id uint64, box Box, layer Layer) Proxy {
	var p Proxy
	if last := len(x.free) - 1; last >= 0 {
		p, x.free = x.free[last], x.free[:last]
	} else {
		p = Proxy(len(x.proxies))
		x.proxies = append(x.proxies, proxy{})
		x.boxes = append(x.boxes, Box{})
		x.fat = append(x.fat, Box{})
	}
	entry := &x.proxies[p]
	*entry = proxy{id: id, layer: layer, exists: true, changed: entry.changed}
	x.boxes[p] = box
	box.Grow(fatMargin)
	x.fat[p] = box
	x.trees[layer].Insert(int32(p), x.fatBox(p))
	if x.active > 0 { // otherwise it has no pairs; this saves a query for each sleeping body in a world's first step
		x.markChanged(p)
	}
	return p
}

// Remove removes a box.
func (x *Index) Remove(p Proxy) {
	x.SetActive(p, false)
	entry := &x.proxies[p]
	x.trees[entry.layer].Remove(int32(p))
	entry.exists = false
	x.free = append(x.free, p)
	x.markChanged(p)
}

// Move gives a proxy a new box, and its predicted displacement in each step.
func (x *Index) Move(p Proxy, box *Box, displacement vec.Vec3) {
	if x.Set(p, box) {
		x.Enlarge(p, displacement)
	}
}

// Set is the half of Move that goroutines may do at once, for different proxies. If it reports true,
// the box has left its fat box and Enlarge must follow.
func (x *Index) Set(p Proxy, box *Box) (escaped bool) {
	x.boxes[p] = *box
	return !x.fat[p].Contains(box)
}

// Enlarge gives a proxy a new fat box.
func (x *Index) Enlarge(p Proxy, displacement vec.Vec3) {
	fat := &x.fat[p]
	*fat = x.boxes[p]
	fat.Grow(fatMargin)
	fat.Sweep(displacement.Scale(predictedSteps).ClampLen(maxPrediction))
	x.trees[x.proxies[p].layer].Move(int32(p), x.fatBox(p))
	x.markChanged(p)
}

// SetLayer moves a proxy to a layer.
func (x *Index) SetLayer(p Proxy, layer Layer) {
	if entry := &x.proxies[p]; entry.layer != layer {
		x.trees[entry.layer].Remove(int32(p))
		entry.layer = layer
		x.trees[layer].Insert(int32(p), x.fatBox(p))
	}
}

// SetActive marks a proxy as active or not. Only pairs with an active member are reported.
func (x *Index) SetActive(p Proxy, active bool) {
	if entry := &x.proxies[p]; entry.active != active {
		entry.active = active
		if active {
			x.active++
			x.markChanged(p)
		} else {
			x.active--
			x.anyDeactivated = true
		}
	}
}

// Box returns a proxy's exact box.
func (x *Index) Box(p Proxy) Box { return x.boxes[p] }

func (x *Index) fatBox(p Proxy) *bvh.Box { return (*bvh.Box)(&x.fat[p]) }

func (x *Index) markChanged(p Proxy) {
	if entry := &x.proxies[p]; !entry.changed {
		entry.changed = true
		x.changed = append(x.changed, p)
	}
}
