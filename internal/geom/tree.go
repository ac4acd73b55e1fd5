package geom

// tree is a static bounding volume hierarchy over triangles or parts.
type tree struct {
	nodes []node // depth first: an inner node's first child follows it
	items []uint32
}

type node struct {
	bounds AABB
	next   uint32 // an inner node's second child, or a leaf's first item
	count  uint32 // a leaf's items; 0 for an inner node
}

const (
	// Past this depth nodes split by count, so 2^24 items cannot overflow a walk's stack.
	spatialDepth = 38
	treeDepth    = 64
)

type treeItem struct {
	bounds AABB
	index  uint32
}

func newTree(items []treeItem, leafSize int) tree {
	t := tree{items: make([]uint32, 0, len(items))}
	t.split(items, leafSize, 0)
	return t
}

// split adds a subtree, dividing the items at the middle of their centres' longest extent.
func (t *tree) split(items []treeItem, leafSize, depth int) AABB {
	self := len(t.nodes)
	t.nodes = append(t.nodes, node{})
	if len(items) <= leafSize {
		leaf := node{items[0].bounds, uint32(len(t.items)), uint32(len(items))}
		for _, item := range items {
			leaf.bounds = leaf.bounds.Union(item.bounds)
			t.items = append(t.items, item.index)
		}
		t.nodes[self] = leaf
		return leaf.bounds
	}
	centers := AABB{items[0].bounds.Center(), items[0].bounds.Center()}
	for i := range items {
		c := items[i].bounds.Center()
		centers.Min, centers.Max = centers.Min.Min(c), centers.Max.Max(c)
	}
	axis, _, _ := maxComponent(centers.Half())
	middle, low := toLast(centers.Center(), axis).Z, 0
	for i := range items {
		if toLast(items[i].bounds.Center(), axis).Z < middle {
			items[low], items[i] = items[i], items[low]
			low++
		}
	}
	if low == 0 || low == len(items) || depth >= spatialDepth {
		low = len(items) / 2
	}
	bounds := t.split(items[:low], leafSize, depth+1)
	second := uint32(len(t.nodes))
	bounds = bounds.Union(t.split(items[low:], leafSize, depth+1))
	t.nodes[self] = node{bounds: bounds, next: second}
	return bounds
}

// overlap visits the items of each leaf that meets a box, until visit returns false.
func (t *tree) overlap(box AABB, visit func(item int) bool) {
	var stack [treeDepth]uint32
	for top := 1; top > 0; {
		top--
		for i := stack[top]; t.nodes[i].bounds.Overlaps(box); i++ {
			n := &t.nodes[i]
			if n.count == 0 {
				stack[top] = n.next
				top++
				continue
			}
			for _, item := range t.items[n.next : n.next+n.count] {
				if !visit(int(item)) {
					return
				}
			}
			break
		}
	}
}

// sweep visits the items of each leaf that a path meets by the time limit,
// nearer ones first. Visit returns the new limit.
func (t *tree) sweep(path *sweptBox, limit float64, visit func(item int) float64) {
	type pending struct {
		node  uint32
		entry float64
	}
	stack := [treeDepth + 1]pending{{0, path.entry(&t.nodes[0].bounds)}}
	for top := 1; top > 0; {
		top--
		i := stack[top].node
		switch n := &t.nodes[i]; {
		case stack[top].entry > limit:
		case n.count > 0:
			for _, item := range t.items[n.next : n.next+n.count] {
				limit = visit(int(item))
			}
		default:
			near := pending{i + 1, path.entry(&t.nodes[i+1].bounds)}
			far := pending{n.next, path.entry(&t.nodes[n.next].bounds)}
			if far.entry < near.entry {
				near, far = far, near
			}
			stack[top], stack[top+1] = far, near
			top += 2
		}
	}
}
