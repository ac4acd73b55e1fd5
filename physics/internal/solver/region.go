package solver

// regionItems is how many bodies and constraints fill a region. Their rows take about a megabyte.
const regionItems = 2000

// regions divide a large problem into sets of whole islands. Each takes its whole
// step before the next begins, in the same rows, so its passes find them in the cache.
// Here a kinematic body joins the islands that touch it, since they read it as it moves.
type regions struct {
	count int
	of    []int32 // by slot, if count is over 1

	parents []int32 // by slot: a forest in which each island's root is its first body
	items   []int32 // by slot
}

// ofBody returns the region of a slot.
func (r *regions) ofBody(slot int32) int32 {
	if r.count == 1 {
		return 0
	}
	return r.of[slot]
}

// ofConstraint relies on Static having the last slot.
func (r *regions) ofConstraint(at *link) int32 { return r.ofBody(min(at.a, at.b)) }

// divide deals the islands out in order, to regions of at least size items, and reports whether any body may have changed its region.
func (r *regions) divide(bodies int, contacts, joints []outline, size int) (changed bool) {
	before, left := r.count, bodies+len(contacts)+len(joints)
	r.count = 1
	if left < 2*size {
		return before != 1
	}
	r.findIslands(bodies, contacts, joints)
	changed = len(r.of) != bodies+1
	r.of = resize(r.of, bodies+1)
	filled := 0
	for i, parent := range r.parents {
		region := r.of[parent]
		if int(parent) == i {
			if filled >= size && left >= size/2 {
				r.count, filled = r.count+1, 0
			}
			region, filled, left = int32(r.count-1), filled+int(r.items[i]), left-int(r.items[i])
		}
		changed = changed || r.of[i] != region
		r.of[i] = region
	}
	return changed || r.count != before
}

// findIslands leaves every slot's parent before it, and each island's count of items at its root.
func (r *regions) findIslands(bodies int, contacts, joints []outline) {
	r.parents, r.items = resize(r.parents, bodies+1), resize(r.items, bodies+1)
	for i := range r.parents {
		r.parents[i], r.items[i] = int32(i), 1
	}
	for _, outlines := range [...][]outline{contacts, joints} {
		for i := range outlines {
			o := &outlines[i]
			root := r.root(min(o.a, o.b))
			if other := max(o.a, o.b); int(other) < bodies {
				root = r.unite(root, r.root(other))
			}
			r.items[root]++
		}
	}
}

func (r *regions) unite(a, b int32) (root int32) {
	a, b = min(a, b), max(a, b)
	if a != b {
		r.parents[b] = a
		r.items[a] += r.items[b]
	}
	return a
}

func (r *regions) root(i int32) int32 {
	for p := r.parents; p[i] != i; i = p[i] {
		p[i] = p[p[i]]
	}
	return i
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
