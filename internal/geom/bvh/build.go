package bvh

import "github.com/entrain/entrain/vec"

// Item is a box to put in a tree.
type Item struct {
	Box Box
	ID  int32
}

// Build returns a tree with a leaf for each item. It reorders the items.
func Build(items []Item) Tree {
	return BuildGrouped(items, 1, func(group []Item) int32 { return group[0].ID })
}

// BuildGrouped returns a tree whose leaves are groups of up to size items. NewLeaf returns a group's id.
func BuildGrouped(items []Item, size int, newLeaf func(group []Item) int32) Tree {
	if len(items) == 0 {
		return Tree{}
	}
	t := Tree{make([]node, 1, 1+len(items)/(4*size))}
	b := builder{tree: t, leafSize: size, newLeaf: newLeaf}
	b.fill(0, newSpan(items))
	return b.tree
}

// builder makes nodes from the top down, by the surface area heuristic.
type builder struct {
	tree     Tree
	free     []int32 // nodes to use again
	leafSize int
	newLeaf  func(group []Item) int32 // if nil, a leaf has its item's id
	places   []place                  // by id; kept if newLeaf is nil
}

// span is some items and their bounds.
type span struct {
	items  []Item
	bounds Box
	depth  int // how many splits led to it
}

func newSpan(items []Item) span {
	s := span{items: items, bounds: emptyBox}
	for i := range items {
		s.bounds.include(&items[i].Box)
	}
	return s
}

func (b *builder) newNode(parent place) int32 {
	if last := len(b.free) - 1; last >= 0 {
		index := b.free[last]
		b.free = b.free[:last]
		b.tree.nodes[index] = node{parent: parent}
		return index
	}
	b.tree.nodes = append(b.tree.nodes, node{parent: parent})
	return int32(len(b.tree.nodes) - 1)
}

// fill builds a subtree under a node that has no children.
func (b *builder) fill(index int32, all span) {
	var room [Width]span
	children := b.divide(room[:0], all)
	n := &b.tree.nodes[index]
	n.used = 1<<len(children) - 1
	n.leaves = int32(len(all.items))
	n.builtLeaves = n.leaves
	for lane := range children {
		s, at := &children[lane], placeOf(index, lane)
		var child int32
		switch {
		case len(s.items) > b.leafSize:
			child = b.newNode(at)
			b.fill(child, *s)
		case b.newLeaf != nil:
			child = ^b.newLeaf(s.items)
		default:
			child = ^s.items[0].ID
			b.places[^child] = at
		}
		n = &b.tree.nodes[index] // the nodes may have moved
		n.children[lane] = child
		n.setBox(lane, &s.bounds)
	}
}

// divide appends the spans of a node's children. It splits the one with the greatest area, until the node is full.
func (b *builder) divide(children []span, all span) []span {
	if b.leafSize == 1 && len(all.items) <= Width {
		for i := range all.items {
			children = append(children, span{items: all.items[i : i+1], bounds: all.items[i].Box})
		}
		return children
	}
	children = append(children, all)
	for len(children) < Width {
		largest, most := -1, float32(0)
		for i := range children {
			s := &children[i]
			if area := s.bounds.area(); len(s.items) > b.leafSize && (largest < 0 || area > most) {
				largest, most = i, area
			}
		}
		if largest < 0 {
			break
		}
		low, high := b.split(&children[largest])
		children[largest] = low
		children = append(children, high)
	}
	return children
}

const (
	binCount = 16
	// Past this many splits a span is halved by count, which bounds the depth whatever the boxes are.
	maxAreaSplits = 48
)

// binning sorts items by their centres along one axis.
type binning struct {
	axis         vec.Vec3
	start, scale float32
}

func (g *binning) binOf(box *Box) int {
	return int(vec.Clamp(float32((box.Min.Add(box.Max).Dot(g.axis)-g.start)*g.scale), 0, binCount-1))
}

// newBinning takes the axis along which the centres spread most.
func newBinning(items []Item) binning {
	spread := emptyBox
	for i := range items {
		doubled := items[i].Box.Min.Add(items[i].Box.Max)
		spread = Box{spread.Min.Min(doubled), spread.Max.Max(doubled)}
	}
	size, axis := spread.Max.Sub(spread.Min), vec.Vec3{X: 1}
	if size.Z > size.X {
		axis = vec.Vec3{Z: 1}
	}
	if size.Y > size.Dot(axis) {
		axis = vec.Vec3{Y: 1}
	}
	return binning{axis, spread.Min.Dot(axis), float32(binCount / size.Dot(axis))}
}

// split divides a span in two, where the areas weighted by the numbers of leaves are least.
func (b *builder) split(s *span) (low, high span) {
	items, g := s.items, newBinning(s.items)
	var bins [binCount]Box
	var counts [binCount]int
	for i := range items {
		box := &items[i].Box
		k := g.binOf(box)
		if counts[k] == 0 {
			bins[k] = *box
		} else {
			bins[k].include(box)
		}
		counts[k]++
	}
	var above [binCount]Box // of each bin and those after it
	rest := emptyBox
	for k := binCount - 1; k > 0; k-- {
		if counts[k] > 0 {
			rest.include(&bins[k])
		}
		above[k] = rest
	}
	leaves := func(count int) float32 { return float32((count + b.leafSize - 1) / b.leafSize) }
	below, count := emptyBox, 0
	firstHigh, least := 0, float32(3e38)
	for k := 0; k < binCount-1 && count+counts[k] < len(items); k++ {
		if counts[k] == 0 {
			continue
		}
		below.include(&bins[k])
		count += counts[k]
		if cost := float32(below.area()*leaves(count)) + float32(above[k+1].area()*leaves(len(items)-count)); cost < least {
			firstHigh, least = k+1, cost
			low = span{items[:count], below, s.depth + 1}
			high = span{items[count:], above[k+1], s.depth + 1}
		}
	}
	if firstHigh == 0 || s.depth >= maxAreaSplits {
		low, high = newSpan(items[:len(items)/2]), newSpan(items[len(items)/2:])
		low.depth, high.depth = s.depth+1, s.depth+1
		return low, high
	}
	end := 0
	for i := range items {
		if g.binOf(&items[i].Box) < firstHigh {
			items[end], items[i] = items[i], items[end]
			end++
		}
	}
	return low, high
}
