package physics

import "slices"

// resize returns a slice of n items that starts with those it had.
func resize[T any](items []T, n int) []T { return slices.Grow(items, n-len(items))[:n] }

// pushBack lengthens a slice by one item and returns it. The item is not zeroed.
func pushBack[T any](items *[]T) *T {
	n := len(*items)
	if n < cap(*items) {
		*items = (*items)[:n+1]
	} else {
		*items = append(*items, *new(T))
	}
	return &(*items)[n]
}

// mergeSorted sorts extra, and merges it into a sorted slice.
func mergeSorted[T any](sorted, extra []T, compare func(a, b T) int) []T {
	slices.SortFunc(extra, compare)
	end := len(sorted)
	sorted = append(sorted, extra...)
	for k, item := range slices.Backward(extra) {
		at, _ := slices.BinarySearchFunc(sorted[:end], item, compare)
		copy(sorted[at+k+1:], sorted[at:end])
		sorted[at+k], end = item, at
	}
	return sorted
}

// partition moves the items that pass a test to the front, and counts them.
func partition[T any](items []T, passes func(*T) bool) (n int) {
	for i := range items {
		if passes(&items[i]) {
			items[n], items[i] = items[i], items[n]
			n++
		}
	}
	return n
}
