package solver

import "container/heap"

// impactQueue is a heap, ordered by time and then by contact. Its push and pop put no element in an
// interface, so they allocate nothing.
type impactQueue []queuedImpact

type queuedImpact struct {
	time    float32
	contact int32
}

func (q *impactQueue) Len() int      { return len(*q) }
func (q *impactQueue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *impactQueue) Push(x any)    { *q = append(*q, x.(queuedImpact)) }

func (q *impactQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *impactQueue) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.time < b.time || a.time == b.time && a.contact < b.contact
}

func (q *impactQueue) push(impact queuedImpact) {
	*q = append(*q, impact)
	heap.Fix(q, len(*q)-1)
}

func (q *impactQueue) pop() int32 {
	first := (*q)[0].contact
	heap.Pop(q)
	return first
}
