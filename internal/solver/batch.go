package solver

import (
	"github.com/entrain/entrain/internal/lane"
	"github.com/entrain/entrain/internal/team"
)

// link tells one lane of a kernel what to work on.
type link struct {
	a, b       int32 // the slots to read
	outA, outB int32 // the slots to write
	item       int32 // the index of the body or constraint
}

// group holds no dynamic body twice.
type group = lane.Group[link]

// kernel runs every lane of some groups. Only kernels of one target know how a
// group's rows are laid out.
type kernel[Row any] func(s *step, groups []group, rows [][lane.Count]Row)

// layout is links, cut into groups in order of colour.
type layout struct {
	waiting []colouredLink
	sizes   [overflow + 1]int32 // links, by colour
	starts  [overflow + 2]int32 // the first group, by colour
	groups  []group
}

type colouredLink struct {
	link
	colour uint8
}

func (l *layout) add(at *link, colour uint8) {
	// Setting the fields in place is much faster than copying a struct that was just built.
	l.waiting = append(l.waiting, colouredLink{})
	w := &l.waiting[len(l.waiting)-1]
	w.link, w.colour = *at, colour
	l.sizes[colour]++
}

// pack replaces the groups with those of the links added since the last call.
func (l *layout) pack() {
	if len(l.waiting) == 0 && len(l.groups) == 0 {
		return
	}
	l.sizes[overflow] *= lane.Count
	var next [overflow + 1]uint32 // counted in lanes
	for colour, size := range l.sizes {
		next[colour] = uint32(l.starts[colour]) * lane.Count
		l.starts[colour+1] = l.starts[colour] + (size+lane.Count-1)/lane.Count
	}
	l.groups = resize(l.groups, int(l.starts[overflow+1]))
	for i := range l.waiting {
		w := &l.waiting[i]
		g, place := &l.groups[next[w.colour]/lane.Count], next[w.colour]%lane.Count
		g.Links[place], g.Count = w.link, int32(place)+1
		next[w.colour]++
		if w.colour == overflow {
			next[overflow] += lane.Count - 1
		}
	}
	for i := range l.groups {
		l.groups[i].Pad()
	}
	l.waiting = l.waiting[:0]
	clear(l.sizes[:])
}

// batch is all the work that has one type of row.
type batch[Row any] struct {
	layout
	rows [][lane.Count]Row
}

func (b *batch[Row]) pack() {
	b.layout.pack()
	b.rows = resize(b.rows, len(b.groups))
}

// run does a part's share of one colour, and reports whether the colour has any
// work. A share is the same stretch of every colour, so its bodies are mostly in
// the worker's cache already. The overflow cannot be shared.
func (b *batch[Row]) run(s *step, colour int, k kernel[Row], p team.Part) bool {
	start, count := int(b.starts[colour]), int(b.starts[colour+1]-b.starts[colour])
	if count == 0 {
		return false
	}
	if colour == overflow {
		if p.Count = 1; p.Index > 0 {
			return true
		}
	}
	if from, to := p.Span(count); from < to {
		k(s, b.groups[start+from:start+to], b.rows[start+from:start+to])
	}
	return true
}
