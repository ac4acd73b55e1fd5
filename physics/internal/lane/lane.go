// Package lane holds what SIMD kernels share with the code that calls them. See docs/kernels.md.
package lane

// Count is how many lanes a group has, on every target.
const Count = 8

// Group is the work of one pass through a kernel. An item tells one lane what to
// work on. Lanes past Count repeat the last, so a target may run them or skip
// them. The generated assembly relies on this layout.
type Group[Item any] struct {
	Items [Count]Item
	Count int32
}

// Pad fills the lanes past Count.
func (g *Group[Item]) Pad() {
	for i := g.Count; i < Count; i++ {
		g.Items[i] = g.Items[i-1]
	}
}

// QueueSize is small enough that the items' data stays in the L1 cache.
const QueueSize = 8 * Count

// Queue gathers items for a kernel whose lanes need no order.
type Queue[Item any] struct {
	groups [QueueSize / Count]Group[Item]
	length uint32
}

// Len returns how many items are queued. It must not pass QueueSize.
func (q *Queue[Item]) Len() int { return int(q.length) }

// Add returns a new item, to be filled in.
func (q *Queue[Item]) Add() *Item {
	q.length++
	return q.At(int(q.length - 1))
}

// At returns an item, also after Take.
func (q *Queue[Item]) At(i int) *Item { return &q.groups[uint(i)/Count].Items[uint(i)%Count] }

// Take empties the queue, and returns its groups.
func (q *Queue[Item]) Take() []Group[Item] {
	groups := q.groups[:(q.length+Count-1)/Count]
	for i := range groups {
		groups[i].Count = min(int32(q.length)-int32(i)*Count, Count)
		groups[i].Pad()
	}
	q.length = 0
	return groups
}

// Pick is the kernels' only conditional.
func Pick(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}
