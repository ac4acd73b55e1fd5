package bvh

import "math/bits"

// Tree holds leaves, each a box with an id that is not negative. The zero Tree is empty. Searches only read it.
type Tree struct {
	nodes []node // the root is first
}

// stackSize is enough for nearly all searches. A longer stack moves to the heap.
const stackSize = 64

// AppendOverlapping appends the ids of the leaves that share a point with a box.
func AppendOverlapping[ID ~int32](dst []ID, t *Tree, box *Box) []ID {
	t.Overlap(box, func(id int32) bool {
		dst = append(dst, ID(id))
		return true
	})
	return dst
}

// Overlap visits the leaves that share a point with a box, until visit returns false.
func (t *Tree) Overlap(box *Box, visit func(id int32) bool) {
	if len(t.nodes) == 0 {
		return
	}
	var room [stackSize]int32
	for stack := room[:1]; len(stack) > 0; {
		n := &t.nodes[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		for hits := n.used &^ boxMissesLanes(box, n, n.used); hits != 0; hits &= hits - 1 {
			child := n.children[firstLane(hits)]
			if child >= 0 {
				stack = append(stack, child)
			} else if !visit(^child) {
				return
			}
		}
	}
}

// Sweep visits the leaves that a path meets, nearer ones mostly first. Visit may lower the path's Limit.
func (t *Tree) Sweep(path *Path, visit func(id int32)) {
	if len(t.nodes) == 0 {
		return
	}
	type pending struct {
		child int32
		entry float32
	}
	var room [stackSize]pending
	var times Times
	for stack := room[:1]; len(stack) > 0; {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if next.entry > path.Limit {
			continue
		}
		if next.child < 0 {
			visit(^next.child)
			continue
		}
		n, first := &t.nodes[next.child], len(stack)
		for hits := n.used &^ pathMissesLanes(path, n, &times, n.used); hits != 0; hits &= hits - 1 {
			lane := firstLane(hits)
			hit, at := pending{n.children[lane], times.Entry[lane]}, len(stack)
			stack = append(stack, hit)
			for ; at > first && stack[at-1].entry < hit.entry; at-- {
				stack[at] = stack[at-1]
			}
			stack[at] = hit
		}
	}
}

// firstLane returns the lowest lane of a set that is not empty.
func firstLane(lanes uint32) int { return bits.TrailingZeros32(lanes) % Width }
