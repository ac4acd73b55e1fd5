package bvh

// Dynamic is a tree whose leaves come, move and go. A change only refits the nodes above it. A subtree is built
// again once it has had several changes for each leaf, or has doubled, so the cost of a change is logarithmic on average.
// Ids must be small, since they index a slice. The zero Dynamic is empty.
type Dynamic struct {
	builder
	pending []Item // inserted since the last flush
	items   []Item // of the subtree that is being built
	changed bool
}

const (
	// pendingBit marks a place that is an index into pending.
	pendingBit place = 1 << 31
	// changesPerLeaf is how many changes a subtree takes, for each of its leaves, before it is built again.
	changesPerLeaf = 16
)

// Insert adds a leaf.
func (d *Dynamic) Insert(id int32, box *Box) {
	for int(id) >= len(d.places) {
		d.places = append(d.places, 0)
	}
	d.places[id] = pendingBit | place(len(d.pending))
	d.pending = append(d.pending, Item{*box, id})
	d.changed = true
}

// Remove removes a leaf.
func (d *Dynamic) Remove(id int32) {
	at := d.places[id]
	if at&pendingBit != 0 {
		last := d.pending[len(d.pending)-1]
		d.pending[at&^pendingBit] = last
		d.places[last.ID] = at
		d.pending = d.pending[:len(d.pending)-1]
		return
	}
	d.tree.nodes[at.node()].used &^= 1 << at.lane()
	d.noteChange(at.node(), -1)
}

// Move gives a leaf a new box. Neighbours tend to move together, so after a short move the leaf keeps its place.
func (d *Dynamic) Move(id int32, box *Box) {
	at := d.places[id]
	if at&pendingBit != 0 {
		d.pending[at&^pendingBit].Box = *box
		return
	}
	n := &d.tree.nodes[at.node()]
	if box.Gap(n.low.At(at.lane()), n.high.At(at.lane())) > 0 {
		d.Remove(id)
		d.Insert(id, box)
		return
	}
	n.setBox(at.lane(), box)
	d.noteChange(at.node(), 0)
}

// noteChange counts a change among a node's leaves, there and in its ancestors, and marks those for refitting.
func (d *Dynamic) noteChange(index, addedLeaves int32) {
	d.changed = true
	for n := &d.tree.nodes[index]; ; {
		n.changes++
		n.leaves += addedLeaves
		if index == 0 {
			return
		}
		at := n.parent
		index = at.node()
		n = &d.tree.nodes[index]
		n.stale |= 1 << at.lane()
	}
}

// Tree applies the changes, and returns a tree that holds until the next. With no changes it only reads.
func (d *Dynamic) Tree() *Tree {
	if d.changed {
		d.flush()
	}
	return &d.tree
}

func (d *Dynamic) flush() {
	if len(d.tree.nodes) == 0 {
		d.leafSize = 1
		d.newNode(0)
	}
	if len(d.pending) > int(d.tree.nodes[0].leaves) {
		d.rebuild(0, d.pending)
	} else {
		for i := range d.pending {
			d.insert(d.pending[i : i+1])
		}
		d.refit(0)
	}
	d.pending = d.pending[:0]
	d.changed = false
}

// refit brings a subtree's boxes up to date, and drops its empty nodes.
func (d *Dynamic) refit(index int32) {
	n := &d.tree.nodes[index]
	if n.leaves > Width && n.changes/changesPerLeaf > n.leaves {
		d.rebuild(index, nil)
		return
	}
	stale := n.stale
	n.stale = 0
	for ; stale != 0; stale &= stale - 1 {
		lane := firstLane(stale)
		child := d.tree.nodes[index].children[lane]
		d.refit(child)
		n = &d.tree.nodes[index] // the nodes may have moved
		c := &d.tree.nodes[child]
		if c.used == 0 {
			n.used &^= 1 << lane
			d.free = append(d.free, child)
			continue
		}
		bounds := emptyBox
		for used := c.used; used != 0; used &= used - 1 {
			box := c.box(firstLane(used))
			bounds.include(&box)
		}
		n.setBox(lane, &bounds)
	}
}

// insert takes one item down to where it adds least area.
func (d *Dynamic) insert(one []Item) {
	item, index := &one[0], int32(0)
	for {
		n := &d.tree.nodes[index]
		if n.leaves >= 2*max(n.builtLeaves, Width) {
			d.rebuild(index, one)
			d.noteChange(index, 1)
			d.tree.nodes[index].leaves-- // rebuild had counted it
			return
		}
		lane, isCheap := n.cheapestLane(&item.Box)
		if vacant := ^n.used & (1<<Width - 1); vacant != 0 && !isCheap {
			d.setLeaf(placeOf(index, firstLane(vacant)), item)
			d.noteChange(index, 1)
			return
		}
		box := n.box(lane)
		if n.children[lane] < 0 {
			d.pushDown(placeOf(index, lane))
			n = &d.tree.nodes[index] // the nodes may have moved
		}
		box.include(&item.Box) // so that the next item of this flush sees it
		n.setBox(lane, &box)
		index = n.children[lane]
	}
}

// cheapestLane returns the child to put a box with, and whether that is a node which takes it for less than a lane of its own would cost.
func (n *node) cheapestLane(box *Box) (best int, isCheap bool) {
	var costs insertionCosts
	costly := growsMuchLanes(box, n, &costs, n.used)
	least := float32(0)
	for used := n.used; used != 0; used &= used - 1 {
		lane := firstLane(used)
		// Among the children that need not grow, the smallest wins.
		cost := costs.growth[lane] + float32(0.01*costs.union[lane])
		if n.children[lane] < 0 {
			cost = costs.union[lane] // that of a new node
		}
		if used == n.used || cost < least {
			best, least = lane, cost
		}
	}
	return best, n.used != 0 && n.children[best] >= 0 && costly&(1<<best) == 0
}

func (d *Dynamic) setLeaf(at place, item *Item) {
	n := &d.tree.nodes[at.node()]
	n.used |= 1 << at.lane()
	n.children[at.lane()] = ^item.ID
	n.setBox(at.lane(), &item.Box)
	d.places[item.ID] = at
}

// pushDown replaces a leaf with a node that holds only that leaf.
func (d *Dynamic) pushDown(at place) {
	child := d.newNode(at)
	n := &d.tree.nodes[at.node()]
	d.setLeaf(placeOf(child, 0), &Item{n.box(at.lane()), ^n.children[at.lane()]})
	d.tree.nodes[child].leaves = 1
	n.children[at.lane()] = child
}

// rebuild builds a subtree again, with some more items. Its root keeps its index.
func (d *Dynamic) rebuild(index int32, more []Item) {
	d.items = append(d.items[:0], more...)
	d.dismantle(index)
	d.tree.nodes[index] = node{parent: d.tree.nodes[index].parent}
	d.fill(index, newSpan(d.items))
}

// dismantle appends the leaves under a node to d.items, and frees the nodes under it.
func (d *Dynamic) dismantle(index int32) {
	n := &d.tree.nodes[index]
	for used := n.used; used != 0; used &= used - 1 {
		lane := firstLane(used)
		if child := n.children[lane]; child < 0 {
			d.items = append(d.items, Item{n.box(lane), ^child})
		} else {
			d.dismantle(child)
			d.free = append(d.free, child)
		}
	}
}
