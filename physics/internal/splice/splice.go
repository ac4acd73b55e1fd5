// Package splice replaces several runs of a slice in place, moving each of the
// other items at most once, and not at all where the runs keep their lengths.
package splice

import "slices"

// Cut replaces Remove items, from At on, with Insert others.
type Cut struct{ At, Remove, Insert int }

// Apply makes cuts that are in order and do not overlap. It takes the new items from inserted, in order.
func Apply[T any](items []T, cuts []Cut, inserted []T) []T {
	length, growth := len(items), 0
	for _, c := range cuts {
		growth += c.Insert - c.Remove
	}
	items = slices.Grow(items, max(growth, 0))[:length+max(growth, 0)]
	moveRunAfter := func(i, by int) {
		start, end := cuts[i].At+cuts[i].Remove, length
		if i+1 < len(cuts) {
			end = cuts[i+1].At
		}
		copy(items[start+by:], items[start:end])
	}

	// Runs that move down go first to last, and those that move up last to first, so that none lands on another.
	shift := 0
	for i, c := range cuts {
		shift += c.Insert - c.Remove
		if shift < 0 {
			moveRunAfter(i, shift)
		}
	}
	for i, c := range slices.Backward(cuts) {
		if shift > 0 {
			moveRunAfter(i, shift)
		}
		shift -= c.Insert - c.Remove
	}
	for _, c := range cuts {
		inserted = inserted[copy(items[c.At+shift:], inserted[:c.Insert]):]
		shift += c.Insert - c.Remove
	}
	return items[:length+growth]
}
