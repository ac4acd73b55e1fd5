package solver

import "github.com/entrain/entrain/internal/geom/unionfind"

// regionItems is how many bodies and constraints fill a region. Their rows take about a megabyte.
const regionItems = 2000

// regions divide a large problem into sets of whole islands. Each takes its whole
// step before the next begins, in the same rows, so its passes find them in the cache.
// All islands of a region take the same numbers of substeps and passes.
// Here a kinematic body joins the islands that touch it, since they read it as it moves.
type regions struct {
	count   int
	efforts []effort // by region
	of      []int32  // by slot, if count is over 1

	islands unionfind.Forest // by slot
	items   []int32          // by slot
}

// ofBody returns the region of a slot.
func (r *regions) ofBody(slot int32) int32 {
	if r.count == 1 {
		return 0
	}
	return r.of[slot]
}

// ofConstraint relies on Static having the last slot.
func (r *regions) ofConstraint(item *kernelItem) int32 { return r.ofBody(min(item.a, item.b)) }

// divide assigns the islands in order to regions of one effort and about size items, and reports whether
// any body may have changed its region. Unless refined is set, all bodies have effort 0.
func (r *regions) divide(bodies, contacts, joints []planKey, size int, refined bool) (changed bool) {
	before, left := r.count, len(bodies)+len(contacts)+len(joints)
	if left < 2*size && !refined {
		r.count = 1
		r.efforts = append(r.efforts[:0], 0)
		return before != 1
	}
	r.findIslands(len(bodies), contacts, joints)
	changed = len(r.of) != len(bodies)+1
	r.of = resize(r.of, len(bodies)+1)
	r.efforts = r.efforts[:0]
	var open [effortCount]struct{ region, filled int32 } // by effort
	for i := range bodies {
		root := r.islands[i]
		region := r.of[root]
		if int(root) == i {
			e := effort(bodies[i].class >> effortShift)
			into := &open[e]
			if into.filled == 0 || int(into.filled) >= size && left >= size/2 {
				into.region = int32(len(r.efforts))
				into.filled = 0
				r.efforts = append(r.efforts, e)
			}
			region = into.region
			into.filled += r.items[i]
			left -= int(r.items[i])
		}
		changed = changed || r.of[i] != region
		r.of[i] = region
	}
	r.count = len(r.efforts)
	return changed || r.count != before
}

// findIslands gives every slot its island's root, and each root its island's count of items.
func (r *regions) findIslands(bodies int, contacts, joints []planKey) {
	r.islands.Reset(bodies + 1)
	r.items = resize(r.items, bodies+1)
	for i := range r.items {
		r.items[i] = 1
	}
	for _, keys := range [...][]planKey{contacts, joints} {
		for i := range keys {
			o := &keys[i]
			first, second := min(o.a, o.b), max(o.a, o.b)
			r.items[first]++
			if int(second) < bodies {
				r.islands.Union(first, second)
			}
		}
	}
	r.islands.Flatten()
	for i, root := range r.islands {
		if int(root) != i {
			r.items[root] += r.items[i]
		}
	}
}

// byRegion is a list for each region.
type byRegion[T any] [][]T

func (b *byRegion[T]) reset(regions int) {
	for len(*b) < regions {
		*b = append(*b, nil)
	}
	for i := range *b {
		(*b)[i] = (*b)[i][:0]
	}
}

func (b byRegion[T]) add(region int32, item T) { b[region] = append(b[region], item) }
