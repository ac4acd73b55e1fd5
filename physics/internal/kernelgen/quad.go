package main

import "slices"

// Elements move four fields at a time where they can. Sizes are in bytes.
const (
	fieldSize = 4
	quadSize  = 4 * fieldSize
)

// quad is four adjacent fields of an element.
type quad struct {
	element *element
	offset  int64
}

// fieldSets holds a node for each field of an element that a kernel loads, or for each that it stores. The rest are nil.
type fieldSets map[*element][]*node

func (s fieldSets) add(p *location, n *node) {
	if s[p.element] == nil {
		s[p.element] = make([]*node, p.element.size/fieldSize)
	}
	s[p.element][p.offset/fieldSize] = n
}

// quadToLoad returns the quad that holds a location, among the fewest that hold all the loaded fields.
func (s fieldSets) quadToLoad(p *location) quad {
	start := int64(-quadSize)
	for field, n := range s[p.element][:p.offset/fieldSize+1] {
		if offset := int64(field) * fieldSize; n != nil && offset >= start+quadSize {
			start = offset
		}
	}
	return quad{p.element, min(start, p.element.size-quadSize)}
}

// quadToStore finds the last quad that holds a field, and has only stored fields and padding. It may
// overlap another. It returns the quad's first field, and what to write to each.
func quadToStore(e *element, fields []*node, field int) (start int, values [4]*node, found bool) {
	for start = min(field, len(fields)-len(values)); start >= 0 && start+len(values) > field; start-- {
		for i := range values {
			values[i] = fields[start+i]
			if e.padding[int64(start+i)*fieldSize] {
				values[i] = fields[field]
			}
		}
		if !slices.Contains(values[:], nil) {
			return start, values, true
		}
	}
	return 0, values, false
}
