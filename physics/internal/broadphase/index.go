// Package broadphase finds overlapping bounding boxes, with a dynamic AABB tree.
//
// The tree holds fat (enlarged) boxes, so that a body which has moved little costs one comparison.
// Results are filtered by the exact boxes and sorted by id, so they do not depend on the tree's
// history, and an Index is not part of a snapshot.
package broadphase

import (
	"cmp"
	"slices"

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
	proxies []proxy
	free    []Proxy
	trees   [2]tree // by Layer
	active  int     // the number of active proxies

	// fatPairs holds, in order, the pairs with an active member whose fat boxes overlap. It is out of date
	// only for the proxies in changed.
	fatPairs []Pair
	changed  []Proxy

	search  search
	finders []pairFinder
	merged  []keyedPair
	spare   []Pair
	stage   workers.Stage[Index]
}

type proxy struct {
	id              uint64
	leaf            int32 // 0 once removed
	layer           Layer
	active, changed bool
}

// Add adds an inactive box.
func (x *Index) Add(id uint64, box Box, layer Layer) Proxy {
	var p Proxy
	if last := len(x.free) - 1; last >= 0 {
		p, x.free = x.free[last], x.free[:last]
	} else {
		p = Proxy(len(x.proxies))
		x.proxies, x.boxes = append(x.proxies, proxy{}), append(x.boxes, Box{})
	}
	entry := &x.proxies[p]
	*entry = proxy{id: id, layer: layer, changed: entry.changed}
	x.boxes[p] = box
	box.Grow(fatMargin)
	entry.leaf = x.trees[entry.layer].insert(&box, p)
	if x.active > 0 { // otherwise it has no pairs; this saves a query for each sleeping body in a world's first step
		x.markChanged(p)
	}
	return p
}

// Remove removes a box.
func (x *Index) Remove(p Proxy) {
	x.SetActive(p, false)
	entry := &x.proxies[p]
	x.trees[entry.layer].remove(entry.leaf)
	entry.leaf = 0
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
	entry := &x.proxies[p]
	return !x.trees[entry.layer].nodes[entry.leaf].box.Contains(box)
}

// Enlarge gives a proxy a new fat box.
func (x *Index) Enlarge(p Proxy, displacement vec.Vec3) {
	entry, fat := &x.proxies[p], x.boxes[p]
	fat.Grow(fatMargin)
	fat.Sweep(displacement.Scale(predictedSteps).ClampLen(maxPrediction))
	x.trees[entry.layer].move(entry.leaf, &fat)
	x.markChanged(p)
}

// SetLayer moves a proxy to a layer.
func (x *Index) SetLayer(p Proxy, layer Layer) {
	if entry := &x.proxies[p]; entry.layer != layer {
		fat := x.trees[entry.layer].nodes[entry.leaf].box
		x.trees[entry.layer].remove(entry.leaf)
		entry.layer = layer
		entry.leaf = x.trees[layer].insert(&fat, p)
	}
}

// SetActive marks a proxy as active or not. Only pairs with an active member are reported.
func (x *Index) SetActive(p Proxy, active bool) {
	if entry := &x.proxies[p]; entry.active != active {
		entry.active = active
		if active {
			x.active++
		} else {
			x.active--
		}
		x.markChanged(p)
	}
}

// Box returns a proxy's exact box.
func (x *Index) Box(p Proxy) Box { return x.boxes[p] }

func (x *Index) markChanged(p Proxy) {
	if entry := &x.proxies[p]; !entry.changed {
		entry.changed = true
		x.changed = append(x.changed, p)
	}
}

// AppendSwept appends, in id order, the proxies that box touches during a move.
func (x *Index) AppendSwept(dst []Proxy, box Box, move vec.Vec3) []Proxy {
	hits := x.search.appendSwept(dst, &x.trees[Moving], &box, move)
	return x.refine(x.search.appendSwept(hits, &x.trees[NonMoving], &box, move), len(dst), box, move)
}

// AppendNonMoving is [Index.AppendSwept] for the NonMoving layer alone, with no move.
func (x *Index) AppendNonMoving(dst []Proxy, box Box) []Proxy {
	return x.refine(x.search.appendSwept(dst, &x.trees[NonMoving], &box, vec.Vec3{}), len(dst), box, vec.Vec3{})
}

// refine filters dst[start:] by the exact boxes, and sorts it.
func (x *Index) refine(dst []Proxy, start int, box Box, move vec.Vec3) []Proxy {
	swept := box
	swept.Sweep(move)
	hits := slices.DeleteFunc(dst[start:], func(p Proxy) bool {
		return !x.boxes[p].Overlaps(&swept) || !x.boxes[p].OverlapsSwept(&box, move)
	})
	slices.SortFunc(hits, func(p, q Proxy) int { return cmp.Compare(x.proxies[p].id, x.proxies[q].id) })
	return dst[:start+len(hits)]
}
