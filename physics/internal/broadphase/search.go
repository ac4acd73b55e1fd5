package broadphase

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// search is working memory for querying flushed trees. Each goroutine needs its own.
type search struct {
	queue []int32
	hits  []Proxy // as long as queue
}

// overlapping returns the proxies whose leaves a box overlaps. It goes breadth
// first and takes no branch on a node, so the processor works on several at once.
func (s *search) overlapping(t *tree, box *Box) []Proxy {
	if t.root == 0 {
		return nil
	}
	s.reserve(0)
	nodes, queue, hits := t.nodes, s.queue, s.hits
	low, high := box.Min, box.Max
	queue[0] = t.root
	found := 0
	for i, end := 0, 1; i < end; i++ {
		if end+2 > len(queue) {
			s.reserve(end)
			queue, hits = s.queue, s.hits
		}
		n := &nodes[queue[i]]
		b := &n.box
		hit := int(^(math.Float32bits(high.X-b.Min.X) | math.Float32bits(b.Max.X-low.X) |
			math.Float32bits(high.Y-b.Min.Y) | math.Float32bits(b.Max.Y-low.Y) |
			math.Float32bits(high.Z-b.Min.Z) | math.Float32bits(b.Max.Z-low.Z)) >> 31)
		inner := int(uint32(-n.child[0]) >> 31)
		queue[end], queue[end+1], hits[found] = n.child[0], n.child[1], Proxy(n.child[1])
		end += 2 * (hit & inner)
		found += hit &^ inner
	}
	return hits[:found]
}

// reserve makes room for two nodes after the first n.
func (s *search) reserve(n int) {
	if n+2 > len(s.queue) {
		s.queue = append(s.queue, make([]int32, n+256)...)
		s.hits = append(s.hits, make([]Proxy, n+256)...)
	}
}

// appendSwept appends the proxies whose leaves box touches during a move.
func (s *search) appendSwept(dst []Proxy, t *tree, box *Box, move vec.Vec3) []Proxy {
	t.flush()
	if t.root == 0 || move == (vec.Vec3{}) {
		return append(dst, s.overlapping(t, box)...)
	}
	swept := *box
	swept.Sweep(move)
	s.reserve(0)
	s.queue[0] = t.root
	for top := 0; top >= 0; top-- {
		switch n := &t.nodes[s.queue[top]]; {
		case !n.box.Overlaps(&swept) || !n.box.OverlapsSwept(box, move):
		case n.isLeaf():
			dst = append(dst, Proxy(n.child[1]))
		default:
			s.reserve(top)
			s.queue[top], s.queue[top+1] = n.child[0], n.child[1]
			top += 2
		}
	}
	return dst
}
