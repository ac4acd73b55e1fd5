package broadphase

// tree is a dynamic AABB tree. It inserts one leaf at a time, and rotates nodes on the way up to keep
// their area small.
type tree struct {
	nodes []node // node 0 stands for none
	free  []int32
	root  int32

	moved     []int32 // leaves that their ancestors may not contain, until flush
	reinserts []int32 // the moved leaves that flush will reinsert
	moves     int
}

type node struct {
	box    Box
	child  [2]int32 // a leaf has no first child, and its proxy for a second
	parent int32
	leaves int32
	stale  bool // needs a refit; set only during flush
}

func (n *node) isLeaf() bool { return n.child[0] == 0 }

func (t *tree) allocate(n node) int32 {
	if last := len(t.free) - 1; last >= 0 {
		i := t.free[last]
		t.free, t.nodes[i] = t.free[:last], n
		return i
	}
	if len(t.nodes) == 0 {
		t.nodes = append(t.nodes, node{})
	}
	t.nodes = append(t.nodes, n)
	return int32(len(t.nodes) - 1)
}

func (t *tree) insert(box *Box, p Proxy) int32 {
	t.flush()
	leaf := t.allocate(node{box: *box, child: [2]int32{0, int32(p)}, leaves: 1})
	if t.root == 0 {
		t.root = leaf
	} else {
		t.attach(leaf, t.root)
	}
	return leaf
}

// One in movesPerReinsert short moves reinserts its leaf, so that the tree stays balanced.
const movesPerReinsert = 13

// move gives a leaf a new box. Neighbours tend to move together, so after a short move the leaf keeps
// its parent, and flush refits the ancestors of all such leaves at once.
func (t *tree) move(leaf int32, box *Box) {
	if !t.nodes[leaf].box.Overlaps(box) {
		t.flush()
		t.nodes[leaf].box = *box
		t.reinsert(leaf)
		return
	}
	if len(t.moved) > len(t.nodes) {
		t.flush()
	}
	t.nodes[leaf].box = *box
	t.moved = append(t.moved, leaf)
	t.moves++
	if t.moves%movesPerReinsert == 0 && leaf != t.root {
		t.reinserts = append(t.reinserts, leaf)
	}
}

// flush refits and reinserts after moves. It must come between a move and any other use of the tree.
func (t *tree) flush() {
	if len(t.moved) == 0 {
		return
	}
	for _, leaf := range t.moved {
		for i := t.nodes[leaf].parent; i != 0 && !t.nodes[i].stale; i = t.nodes[i].parent {
			t.nodes[i].stale = true
		}
	}
	if t.nodes[t.root].stale {
		t.refitStale(t.root)
	}
	for _, leaf := range t.reinserts {
		t.detach(leaf, t.root)
		t.attach(leaf, t.root)
	}
	t.moved, t.reinserts = t.moved[:0], t.reinserts[:0]
}

func (t *tree) refitStale(i int32) {
	t.nodes[i].stale = false
	for _, c := range t.nodes[i].child {
		if t.nodes[c].stale {
			t.refitStale(c)
		}
	}
	t.refit(i)
}

// reinsert moves a leaf under the lowest ancestor that already contains its box.
func (t *tree) reinsert(leaf int32) {
	box := &t.nodes[leaf].box
	top := t.nodes[leaf].parent
	for top != 0 && top != t.root && !t.nodes[top].box.Contains(box) {
		top = t.nodes[top].parent
	}
	if top == 0 {
		return
	}
	above := t.nodes[top].parent
	if top == t.nodes[leaf].parent {
		t.refit(top)
	} else {
		t.detach(leaf, top)
		t.attach(leaf, top)
	}
	for ; above != 0; above = t.nodes[above].parent {
		before := t.nodes[above].box
		t.refit(above)
		if t.nodes[above].box == before {
			return
		}
	}
}

// attach inserts a leaf under or beside top, and refits the nodes up to there.
func (t *tree) attach(leaf, top int32) {
	sibling := t.chooseSibling(&t.nodes[leaf].box, top)
	end := t.nodes[top].parent
	above := t.nodes[sibling].parent
	parent := t.allocate(node{child: [2]int32{sibling, leaf}})
	t.replace(above, sibling, parent)
	t.nodes[sibling].parent, t.nodes[leaf].parent = parent, parent
	for i := parent; i != end; i = t.nodes[i].parent {
		t.rotate(i)
		t.refit(i)
	}
}

// chooseSibling descends from i for as long as that may add less area than stopping.
func (t *tree) chooseSibling(box *Box, i int32) int32 {
	area := box.area()
	best, bestCost := i, t.nodes[i].box.unionArea(box)
	inherited := bestCost - t.nodes[i].box.area()
	for !t.nodes[i].isLeaf() {
		var growth, bound [2]float32
		children := t.nodes[i].child
		for side, c := range children {
			n := &t.nodes[c]
			joinedArea := n.box.unionArea(box)
			if cost := inherited + joinedArea; cost <= bestCost {
				best, bestCost = c, cost
			}
			growth[side] = joinedArea - n.box.area()
			bound[side] = inherited + growth[side] + area
			if n.isLeaf() {
				bound[side] = inherited + joinedArea
			}
		}
		side := 0
		if bound[1] < bound[0] || bound[1] == bound[0] && t.nodes[children[1]].leaves < t.nodes[children[0]].leaves {
			side = 1
		}
		if bound[side] > bestCost {
			break
		}
		i = children[side]
		inherited += growth[side]
	}
	return best
}

func (t *tree) remove(leaf int32) {
	t.flush()
	t.free = append(t.free, leaf)
	if leaf == t.root {
		t.root = 0
	} else {
		t.detach(leaf, t.root)
	}
}

// detach unlinks a leaf, and refits the nodes up to top.
func (t *tree) detach(leaf, top int32) {
	parent, end := t.nodes[leaf].parent, t.nodes[top].parent
	children, above := t.nodes[parent].child, t.nodes[parent].parent
	t.replace(above, parent, children[0]^children[1]^leaf)
	t.free = append(t.free, parent)
	for i := above; i != end; i = t.nodes[i].parent {
		t.refit(i)
	}
}

// replace puts node to where node from was, under parent.
func (t *tree) replace(parent, from, to int32) {
	t.nodes[to].parent = parent
	switch children := &t.nodes[parent].child; {
	case parent == 0:
		t.root = to
	case children[0] == from:
		children[0] = to
	default:
		children[1] = to
	}
}

func (t *tree) refit(i int32) {
	n := &t.nodes[i]
	a, b := &t.nodes[n.child[0]], &t.nodes[n.child[1]]
	n.box.setUnion(&a.box, &b.box)
	n.leaves = a.leaves + b.leaves
}

// rotate swaps a child of i with a grandchild, if that saves area or balances the tree at no cost.
func (t *tree) rotate(i int32) {
	var bestSaving float32
	var down, up int32
	children := t.nodes[i].child
	for side, c := range children {
		n, uncle := &t.nodes[c], children[1-side]
		if n.isLeaf() {
			continue
		}
		area := n.box.area()
		for k, stays := range n.child {
			saving := area - t.nodes[stays].box.unionArea(&t.nodes[uncle].box)
			rises := n.child[1-k]
			if saving > bestSaving || saving == bestSaving && t.nodes[rises].leaves > t.nodes[uncle].leaves {
				bestSaving, down, up = saving, uncle, rises
			}
		}
	}
	if down != 0 {
		middle := t.nodes[up].parent
		t.replace(middle, up, down)
		t.replace(i, down, up)
		t.refit(middle)
	}
}
