package bvh

import (
	"math"
	"math/bits"
)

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
	var room [stackSize]pendingChild
	var times Times
	stack := room[:0]
	for next := pendingChild(0); ; {
		var hits uint32
		if child := next.child(); child < 0 {
			visit(^child)
		} else {
			n := &t.nodes[child]
			hits = n.used &^ pathMissesLanes(path, n, &times, n.used)
			// The nearest goes next. Sorting the rest would cost more in branches than it saves.
			next = n.pending(firstLane(hits), &times)
			for rest := hits & (hits - 1); rest != 0; rest &= rest - 1 {
				other := n.pending(firstLane(rest), &times)
				stack = append(stack, max(next, other))
				next = min(next, other)
			}
		}
		for found := hits != 0; !found; found = next.entry() <= path.Limit {
			if len(stack) == 0 {
				return
			}
			next = stack[len(stack)-1]
			stack = stack[:len(stack)-1]
		}
	}
}

// pendingChild holds the time at which a path enters a child, above the child itself, and so sorts by that time.
type pendingChild uint64

func (n *node) pending(lane int, times *Times) pendingChild {
	return pendingChild(math.Float32bits(times.Entry[lane]))<<32 | pendingChild(uint32(n.children[lane]))
}

func (p pendingChild) child() int32 { return int32(p) }

func (p pendingChild) entry() float32 { return math.Float32frombits(uint32(p >> 32)) }

// firstLane returns the lowest lane of a set, or 0 if it is empty.
func firstLane(lanes uint32) int { return bits.TrailingZeros32(lanes) % Width }
