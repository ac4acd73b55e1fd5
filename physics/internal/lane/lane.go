// Package lane holds what kernels share with the code that calls them. See docs/kernels.md.
package lane

// Count is how many lanes a group has, on every target.
const Count = 8

// Group is the work of one pass through a kernel. A link tells one lane what to
// work on. Lanes past Count repeat the last, so a target may run them or skip
// them. The generated assembly relies on this layout.
type Group[Link any] struct {
	Links [Count]Link
	Count int32
}

// Pad fills the lanes past Count.
func (g *Group[Link]) Pad() {
	for i := g.Count; i < Count; i++ {
		g.Links[i] = g.Links[i-1]
	}
}

// QueueSize is few enough links that what they work on stays in the nearest cache.
const QueueSize = 8 * Count

// Queue gathers links for a kernel whose lanes need no order.
type Queue[Link any] struct {
	groups [QueueSize / Count]Group[Link]
	length uint32
}

// Len returns how many links wait. It must not pass QueueSize.
func (q *Queue[Link]) Len() int { return int(q.length) }

// Add returns a new link, to be filled in.
func (q *Queue[Link]) Add() *Link {
	q.length++
	return q.At(int(q.length - 1))
}

// At returns a link, also after Take.
func (q *Queue[Link]) At(i int) *Link { return &q.groups[uint(i)/Count].Links[uint(i)%Count] }

// Take empties the queue, and returns its groups.
func (q *Queue[Link]) Take() []Group[Link] {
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
