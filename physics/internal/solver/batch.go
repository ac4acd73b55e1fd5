package solver

import (
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/physics/internal/workers"
)

// kernelItem tells one lane of a kernel what to work on.
type kernelItem struct {
	a, b       int32 // the slots to read
	outA, outB int32 // the slots to write
	index      int32 // of the body or constraint
}

// group holds no dynamic body twice.
type group = lane.Group[kernelItem]

// kernel runs every lane of some groups. A row is one lane's working data for a body or a constraint.
// Only the kernels of one target know how a group's rows are laid out.
type kernel[Row any] func(s *step, groups []group, rows [][lane.Count]Row)

// A region has a bin for each colour.
const binsPerRegion = overflow + 1

func binOf(region int32, colour uint8) int32 { return region*binsPerRegion + int32(colour) }

// layout packs items into groups, in order of bin.
type layout struct {
	pending []binnedItem
	lanes   []uint32 // by bin, while packing
	starts  []int32  // the first group, by bin
	groups  []group
}

type binnedItem struct {
	kernelItem
	bin   int32
	class int32 // items of different classes share no group
}

func (l *layout) add(item *kernelItem, bin int32) { l.addOfClass(item, bin, 0) }

// addOfClass needs the items in order of class.
func (l *layout) addOfClass(item *kernelItem, bin, class int32) {
	// Setting the fields in place is much faster than copying a struct that was just built.
	l.pending = append(l.pending, binnedItem{})
	w := &l.pending[len(l.pending)-1]
	w.kernelItem, w.bin, w.class = *item, bin, class
}

// width is how many lanes an item takes.
func (w *binnedItem) width() uint32 {
	if uint32(w.bin)%binsPerRegion == overflow {
		return lane.Count
	}
	return 1
}

// pack replaces the groups with those of the items added since the last call, and returns the most that a region has.
func (l *layout) pack(regions int) (most int32) {
	if len(l.pending) == 0 {
		l.groups = l.groups[:0]
		return 0
	}
	l.lanes = resize(l.lanes, regions*binsPerRegion)
	l.starts = resize(l.starts, regions*binsPerRegion+1)
	next := l.lanes
	clear(next)
	for i := range l.pending {
		if i > 0 && l.pending[i].class != l.pending[i-1].class {
			closeGroups(next)
		}
		next[l.pending[i].bin] += l.pending[i].width()
	}
	for bin, size := range next {
		next[bin] = uint32(l.starts[bin]) * lane.Count
		l.starts[bin+1] = l.starts[bin] + int32((size+lane.Count-1)/lane.Count)
	}
	l.groups = resize(l.groups, int(l.starts[len(next)]))
	for i := range l.pending {
		w := &l.pending[i]
		if i > 0 && w.class != l.pending[i-1].class {
			closeGroups(next)
		}
		g := &l.groups[next[w.bin]/lane.Count]
		place := next[w.bin] % lane.Count
		g.Items[place] = w.kernelItem
		g.Count = int32(place) + 1
		next[w.bin] += w.width()
	}
	for i := range l.groups {
		l.groups[i].Pad()
	}
	l.pending = l.pending[:0]
	for bin := 0; bin < len(next); bin += binsPerRegion {
		most = max(most, l.starts[bin+binsPerRegion]-l.starts[bin])
	}
	return most
}

// closeGroups moves each bin's next lane to the start of a group.
func closeGroups(next []uint32) {
	for bin := range next {
		next[bin] = (next[bin] + lane.Count - 1) / lane.Count * lane.Count
	}
}

func (l *layout) ofRegion(region int) []group {
	if len(l.groups) == 0 {
		return nil
	}
	return l.groups[l.starts[region*binsPerRegion]:l.starts[(region+1)*binsPerRegion]]
}

// batch is all the work that has one type of row.
type batch[Row any] struct {
	layout
	rows [][lane.Count]Row // of one region at a time
}

func (b *batch[Row]) pack(regions int) { b.rows = resize(b.rows, int(b.layout.pack(regions))) }

// run does a worker's part of one colour, and reports whether the colour has any work. A worker gets
// the same range of every colour, so its bodies are mostly in its cache already. One worker runs all
// of the overflow.
func (b *batch[Row]) run(w *worker, colour int, k kernel[Row], p workers.Part) bool {
	if len(b.groups) == 0 {
		return false
	}
	starts := b.starts[w.region*binsPerRegion:]
	groups := b.groups[starts[colour]:starts[colour+1]]
	if len(groups) == 0 {
		return false
	}
	if colour == overflow {
		p.Count = 1
		if p.Index > 0 {
			return true
		}
	}
	if from, to := p.Span(len(groups)); from < to {
		k(&w.step, groups[from:to], b.rows[starts[colour]-starts[0]:][from:to])
	}
	return true
}

// runOverflowBackward runs the overflow's items from last to first, on one worker.
func (b *batch[Row]) runOverflowBackward(w *worker, k kernel[Row]) {
	if len(b.groups) == 0 || w.Index > 0 {
		return
	}
	starts := b.starts[w.region*binsPerRegion:]
	for i := starts[overflow+1] - 1; i >= starts[overflow]; i-- {
		k(&w.step, b.groups[i:i+1], b.rows[i-starts[0]:][:1])
	}
}
