// Package broadphase finds the boxes that overlap.
//
// An Index remembers loose boxes, so that a body which has moved little costs
// one comparison. Its answers are filtered by the exact boxes and sorted by id,
// so they do not depend on its history, and it needs no place in a snapshot.
package broadphase

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

const (
	looseMargin = 0.08 // metres around a moving box
	looseSteps  = 4    // steps of travel that a loose box anticipates
	looseReach  = 4    // metres: the most travel that it anticipates
)

// Proxy is a box's handle: a small number, reused after Remove.
type Proxy int32

// Layer sorts boxes into those that mostly move and those that mostly do not.
type Layer uint8

// The layers.
const (
	Movable Layer = iota
	Scenery
)

// Pair is two proxies, with the lower id first.
type Pair struct{ A, B Proxy }

// Index holds boxes, of which some are active. The zero Index is empty.
type Index struct {
	boxes   []Box // exact, by proxy
	proxies []proxy
	free    []Proxy
	trees   [2]tree // by Layer

	// loose holds, in order, the pairs with an active member whose loose boxes
	// overlap. It is wrong only about the proxies in changed.
	loose   []Pair
	changed []Proxy

	found, spare []Pair
	hits         []Proxy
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
	box.Grow(looseMargin)
	entry.leaf = x.trees[entry.layer].insert(&box, p)
	x.touch(p)
	return p
}

// Remove removes a box.
func (x *Index) Remove(p Proxy) {
	entry := &x.proxies[p]
	x.trees[entry.layer].remove(entry.leaf)
	entry.leaf, entry.active = 0, false
	x.free = append(x.free, p)
	x.touch(p)
}

// Move gives a proxy a new box, and the travel that is likely in each coming step.
func (x *Index) Move(p Proxy, box *Box, travel vec.Vec3) {
	x.boxes[p] = *box
	entry := &x.proxies[p]
	t := &x.trees[entry.layer]
	if t.nodes[entry.leaf].box.Contains(box) {
		return
	}
	loose := *box
	loose.Grow(looseMargin)
	loose.Sweep(travel.Scale(looseSteps).ClampLen(looseReach))
	t.move(entry.leaf, &loose)
	x.touch(p)
}

// SetLayer moves a proxy to a layer.
func (x *Index) SetLayer(p Proxy, layer Layer) {
	if entry := &x.proxies[p]; entry.layer != layer {
		loose := x.trees[entry.layer].nodes[entry.leaf].box
		x.trees[entry.layer].remove(entry.leaf)
		entry.layer, entry.leaf = layer, x.trees[layer].insert(&loose, p)
	}
}

// SetActive says whether a proxy seeks pairs.
func (x *Index) SetActive(p Proxy, active bool) {
	if entry := &x.proxies[p]; entry.active != active {
		entry.active = active
		x.touch(p)
	}
}

// Box returns a proxy's exact box.
func (x *Index) Box(p Proxy) Box { return x.boxes[p] }

func (x *Index) touch(p Proxy) {
	if entry := &x.proxies[p]; !entry.changed {
		entry.changed = true
		x.changed = append(x.changed, p)
	}
}

// AppendPairs appends the overlapping pairs that have an active member, in id order.
func (x *Index) AppendPairs(dst []Pair) []Pair {
	if len(x.changed) > 0 {
		x.findPairs()
		x.mergePairs()
	}
	n := len(dst)
	dst = slices.Grow(dst, len(x.loose))[:n+len(x.loose)]
	for _, pair := range x.loose {
		if dst[n] = pair; x.boxes[pair.A].Overlaps(&x.boxes[pair.B]) {
			n++
		}
	}
	return dst[:n]
}

// findPairs lists the loose pairs of the changed proxies.
func (x *Index) findPairs() {
	x.found = x.found[:0]
	for _, p := range x.changed {
		entry := &x.proxies[p]
		if entry.leaf == 0 {
			continue
		}
		x.hits = x.appendLoose(x.hits[:0], &x.trees[entry.layer].nodes[entry.leaf].box, vec.Vec3{})
		for _, q := range x.hits {
			switch other := &x.proxies[q]; {
			case !entry.active && !other.active:
			case entry.id < other.id:
				x.found = append(x.found, Pair{p, q})
			case !other.changed: // or else it finds this pair itself
				x.found = append(x.found, Pair{q, p})
			}
		}
	}
	slices.SortFunc(x.found, x.compare)
}

// mergePairs replaces the changed proxies' pairs with those just found.
func (x *Index) mergePairs() {
	merged, found := x.spare[:0], x.found
	for _, pair := range x.loose {
		if x.proxies[pair.A].changed || x.proxies[pair.B].changed {
			continue
		}
		for len(found) > 0 && x.compare(found[0], pair) < 0 {
			merged, found = append(merged, found[0]), found[1:]
		}
		merged = append(merged, pair)
	}
	merged = append(merged, found...)
	x.loose, x.spare = merged, x.loose
	for _, p := range x.changed {
		x.proxies[p].changed = false
	}
	x.changed = x.changed[:0]
}

func (x *Index) compare(p, q Pair) int {
	if p.A != q.A {
		return cmp.Compare(x.proxies[p.A].id, x.proxies[q.A].id)
	}
	return cmp.Compare(x.proxies[p.B].id, x.proxies[q.B].id)
}

func (x *Index) appendLoose(dst []Proxy, box *Box, move vec.Vec3) []Proxy {
	return x.trees[Scenery].appendReached(x.trees[Movable].appendReached(dst, box, move), box, move)
}

// AppendReached appends, in id order, the proxies that box touches during a move.
func (x *Index) AppendReached(dst []Proxy, box Box, move vec.Vec3) []Proxy {
	return x.refine(x.appendLoose(dst, &box, move), len(dst), box, move)
}

// AppendScenery is [Index.AppendReached] for the scenery alone, and no move.
func (x *Index) AppendScenery(dst []Proxy, box Box) []Proxy {
	return x.refine(x.trees[Scenery].appendReached(dst, &box, vec.Vec3{}), len(dst), box, vec.Vec3{})
}

// refine filters dst[start:] by the exact boxes, and sorts it.
func (x *Index) refine(dst []Proxy, start int, box Box, move vec.Vec3) []Proxy {
	swept := box
	swept.Sweep(move)
	hits := slices.DeleteFunc(dst[start:], func(p Proxy) bool {
		return !x.boxes[p].Overlaps(&swept) || !x.boxes[p].Reached(&box, move)
	})
	slices.SortFunc(hits, func(p, q Proxy) int { return cmp.Compare(x.proxies[p].id, x.proxies[q].id) })
	return dst[:start+len(hits)]
}
