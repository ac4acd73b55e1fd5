// Package unionfind groups numbered items into disjoint sets, such as bodies into islands.
package unionfind

import "slices"

// Forest holds each item's parent. The root of a set is its lowest item, so the
// result does not depend on the order of the unions, and no parent is above its child.
type Forest []int32

// Reset puts each of n items in a set of its own. It reuses the forest's memory.
func (f *Forest) Reset(n int) {
	parents := slices.Grow((*f)[:0], n)[:n]
	for i := range parents {
		parents[i] = int32(i)
	}
	*f = parents
}

// Find returns the root of an item's set.
func (f Forest) Find(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]] // path halving
		i = f[i]
	}
	return i
}

// Union merges the sets of two items.
func (f Forest) Union(a, b int32) {
	a, b = f.Find(a), f.Find(b)
	f[max(a, b)] = min(a, b)
}

// Flatten makes f[i] the root of item i, for every item.
func (f Forest) Flatten() {
	for i, parent := range f {
		f[i] = f[parent]
	}
}
