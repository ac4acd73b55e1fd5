package broadphase

import "github.com/entrain/entrain/vec"

// tree is a bounding volume hierarchy that takes one leaf at a time, and
// rotates nodes on the way up to keep their area small.
type tree struct {
	nodes []node // node 0 stands for none
	free  []int32
	root  int32
	stack []int32
}

type node struct {
	box    Box
	child  [2]int32 // a leaf has no first child, and its proxy for a second
	parent int32
	leaves int32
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
	leaf := t.allocate(node{box: *box, child: [2]int32{0, int32(p)}, leaves: 1})
	if t.root == 0 {
		t.root = leaf
	} else {
		t.attach(leaf, t.root)
	}
	return leaf
}

// move gives a leaf a new box. Most moves are short, so it looks for the leaf's
// new place only under the lowest ancestor that holds the box already.
func (t *tree) move(leaf int32, box *Box) {
	t.nodes[leaf].box = *box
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
		if t.refit(above); t.nodes[above].box == before {
			return
		}
	}
}

// attach hangs a leaf under or beside top, and mends the nodes up to there.
func (t *tree) attach(leaf, top int32) {
	sibling, end := t.chooseSibling(&t.nodes[leaf].box, top), t.nodes[top].parent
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
	joined := t.nodes[i].box.union(box)
	best, bestCost := i, joined.area()
	inherited := bestCost - t.nodes[i].box.area()
	for !t.nodes[i].isLeaf() {
		var growth, bound [2]float32
		children := t.nodes[i].child
		for side, c := range children {
			n := &t.nodes[c]
			joined = n.box.union(box)
			joinedArea := joined.area()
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
		i, inherited = children[side], inherited+growth[side]
	}
	return best
}

func (t *tree) remove(leaf int32) {
	if t.free = append(t.free, leaf); leaf == t.root {
		t.root = 0
	} else {
		t.detach(leaf, t.root)
	}
}

// detach unhooks a leaf, and mends the nodes up to top.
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
	n.box, n.leaves = a.box.union(&b.box), a.leaves+b.leaves
}

// rotate swaps a child of i with a grandchild, if that saves area or evens the tree for free.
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
			joined := t.nodes[stays].box.union(&t.nodes[uncle].box)
			saving, rises := area-joined.area(), n.child[1-k]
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

// appendReached appends the proxies whose leaves box touches during a move.
func (t *tree) appendReached(dst []Proxy, box *Box, move vec.Vec3) []Proxy {
	swept, still := *box, move == vec.Vec3{}
	swept.Sweep(move)
	if t.root == 0 {
		return dst
	}
	stack := t.stack[:0]
	stack = append(stack, t.root)
	for len(stack) > 0 {
		n := &t.nodes[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		switch {
		case !n.box.Overlaps(&swept), !still && !n.box.Reached(box, move):
		case n.isLeaf():
			dst = append(dst, Proxy(n.child[1]))
		default:
			stack = append(stack, n.child[0], n.child[1])
		}
	}
	t.stack = stack
	return dst
}
