package solver

import "math/bits"

const lanes = 8

// link tells one lane of a kernel what to work on.
type link struct {
	a, b       int32 // the slots to read
	outA, outB int32 // the slots to write
	item       int32 // the index of the body or constraint
}

// group is the work of one pass through a kernel. No dynamic body is in it twice.
// Lanes past count repeat the last, so a target may run them or skip them.
// The generated assembly relies on this layout.
type group struct {
	links [lanes]link
	count int32
}

// Constraints of one colour share no dynamic body. Those that find no colour
// overflow, and get a group each.
const (
	colours  = 31
	overflow = colours
)

// palette colours constraints greedily. A colour depends only on the earlier
// constraints of the same bodies, and so on nothing outside the island.
type palette struct {
	taken []uint32 // by slot, a bit for each colour
	used  uint32
}

func (p *palette) reset(s *step) {
	p.taken, p.used = resize(p.taken, len(s.motions)), 0
	clear(p.taken)
}

// choose returns a colour. Constraints on what cannot move take the last
// colours, so that they have the last word.
func (p *palette) choose(a, b side) uint8 {
	const all = 1<<colours - 1
	free, sink := all&^(p.taken[a.out]|p.taken[b.out]), int32(len(p.taken)-1)
	colour := bits.TrailingZeros32(free | 1<<overflow)
	if free != 0 && (a.out == sink || b.out == sink) {
		colour = bits.Len32(free) - 1
	}
	bit := uint32(1) << colour
	p.taken[a.out] |= bit
	p.taken[b.out] |= bit
	p.taken[sink] = 0
	p.used |= bit
	return uint8(colour)
}

// kernel runs every lane of some groups. Only kernels of one target know how a
// group's rows are laid out.
type kernel[Row any] func(s *step, groups []group, rows [][lanes]Row)

// batch is all the work that has one type of row, in order of colour.
type batch[Row any] struct {
	waiting []colouredLink
	sizes   [overflow + 1]int32 // links, by colour
	starts  [overflow + 2]int32 // the first group, by colour
	groups  []group
	rows    [][lanes]Row
}

type colouredLink struct {
	link
	colour uint8
}

func (b *batch[Row]) add(first, second side, item int, colour uint8) {
	// Setting the fields in place is much faster than copying a struct that was just built.
	b.waiting = append(b.waiting, colouredLink{})
	w := &b.waiting[len(b.waiting)-1]
	w.a, w.outA, w.b, w.outB, w.item, w.colour = first.in, first.out, second.in, second.out, int32(item), colour
	b.sizes[colour]++
}

// pack replaces the groups with those of the links added since the last call.
func (b *batch[Row]) pack() {
	if len(b.waiting) == 0 && len(b.groups) == 0 {
		return
	}
	b.sizes[overflow] *= lanes
	var next [overflow + 1]uint32 // counted in lanes
	for colour, size := range b.sizes {
		next[colour] = uint32(b.starts[colour]) * lanes
		b.starts[colour+1] = b.starts[colour] + (size+lanes-1)/lanes
	}
	total := int(b.starts[overflow+1])
	b.groups, b.rows = resize(b.groups, total), resize(b.rows, total)
	for i := range b.waiting {
		w := &b.waiting[i]
		g, lane := &b.groups[next[w.colour]/lanes], next[w.colour]%lanes
		g.links[lane], g.count = w.link, int32(lane)+1
		next[w.colour]++
		if w.colour == overflow {
			next[overflow] += lanes - 1
		}
	}
	for i := range b.groups {
		g := &b.groups[i]
		for lane := g.count; lane < lanes; lane++ {
			g.links[lane] = g.links[lane-1]
		}
	}
	b.waiting = b.waiting[:0]
	clear(b.sizes[:])
}

func (b *batch[Row]) run(s *step, k kernel[Row]) {
	if len(b.groups) > 0 {
		k(s, b.groups, b.rows)
	}
}

func (b *batch[Row]) runColour(s *step, colour int, k kernel[Row]) {
	if from, to := b.starts[colour], b.starts[colour+1]; from < to {
		k(s, b.groups[from:to], b.rows[from:to])
	}
}
