package delta

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Grid finds the spheres near a point. It keeps them in upright columns, with a level of wider columns for each
// range of radii. The zero Grid is empty.
type Grid struct {
	levels  [gridLevels]map[cell]*block // by the block's coordinates
	entries []gridEntry                 // by slot
	free    []int32
}

type cell struct{ x, z int32 }

// block is a square of cells, so that a search takes few look-ups.
type block struct {
	cells [blockSide * blockSide][]int32
	count int // of spheres
}

func (c cell) block() cell { return cell{c.x >> blockBits, c.z >> blockBits} }

func (b *block) at(c cell) *[]int32 {
	return &b.cells[(c.x&(blockSide-1))*blockSide+(c.z&(blockSide-1))]
}

// appendWithin appends the spheres in those of its cells that lie between two corners. Place is the block's own.
func (b *block) appendWithin(dst []int32, place, low, high cell) []int32 {
	firstX, firstZ := int64(place.x)<<blockBits, int64(place.z)<<blockBits
	for x := max(firstX, int64(low.x)); x <= min(firstX+blockSide-1, int64(high.x)); x++ {
		for z := max(firstZ, int64(low.z)); z <= min(firstZ+blockSide-1, int64(high.z)); z++ {
			dst = append(dst, *b.at(cell{int32(x), int32(z)})...)
		}
	}
	return dst
}

type gridEntry struct {
	cell
	level int32
	index int32 // in its cell
}

const (
	smallRadius = 4 // m; the largest in the first level. Each level after it takes four times as much.
	gridLevels  = 8 // the last takes any radius, and is always searched whole
	blockBits   = 2
	blockSide   = 1 << blockBits // cells
)

func levelRadius(level int32) float32 { return float32(int32(smallRadius) << (2 * level)) }

func cellAt(x, z float32, level int32) cell {
	width := float64(4 * levelRadius(level))
	return cell{nearest(float64(float64(x) / width)), nearest(float64(float64(z) / width))}
}

func entryFor(center vec.Vec3, radius float32) gridEntry {
	var level int32
	for level < gridLevels-1 && radius > levelRadius(level) {
		level++
	}
	return gridEntry{cell: cellAt(center.X, center.Z, level), level: level}
}

// Add adds a sphere, and returns its slot: one that Remove has freed, or else the next number from 0.
func (g *Grid) Add(center vec.Vec3, radius float32) (slot int32) {
	if last := len(g.free) - 1; last >= 0 {
		slot = g.free[last]
		g.free = g.free[:last]
	} else {
		slot = int32(len(g.entries))
		g.entries = append(g.entries, gridEntry{})
	}
	g.link(slot, entryFor(center, radius))
	return slot
}

// Move changes a sphere.
func (g *Grid) Move(slot int32, center vec.Vec3, radius float32) {
	if old, e := g.entries[slot], entryFor(center, radius); e.cell != old.cell || e.level != old.level {
		g.unlink(slot)
		g.link(slot, e)
	}
}

// Remove removes a sphere.
func (g *Grid) Remove(slot int32) {
	g.unlink(slot)
	g.free = append(g.free, slot)
}

func (g *Grid) link(slot int32, e gridEntry) {
	if g.levels[e.level] == nil {
		g.levels[e.level] = map[cell]*block{}
	}
	blocks := g.levels[e.level]
	b := blocks[e.block()]
	if b == nil {
		b = new(block)
		blocks[e.block()] = b
	}
	slots := b.at(e.cell)
	e.index = int32(len(*slots))
	*slots = append(*slots, slot)
	b.count++
	g.entries[slot] = e
}

func (g *Grid) unlink(slot int32) {
	e := g.entries[slot]
	b := g.levels[e.level][e.block()]
	slots := *b.at(e.cell)
	last := len(slots) - 1
	slots[e.index] = slots[last]
	g.entries[slots[last]].index = e.index
	*b.at(e.cell) = slots[:last]
	b.count--
	if b.count == 0 {
		delete(g.levels[e.level], e.block())
	}
}

// AppendNear appends the slot of every sphere that may come within reach of center, in no fixed order.
func (g *Grid) AppendNear(dst []int32, center vec.Vec3, reach float32) []int32 {
	for level := range int32(gridLevels) {
		blocks := g.levels[level]
		if len(blocks) == 0 {
			continue
		}
		far := reach + levelRadius(level)
		low, high := cellAt(center.X-far, center.Z-far, level), cellAt(center.X+far, center.Z+far, level)
		if level == gridLevels-1 {
			low = cell{math.MinInt32, math.MinInt32}
			high = cell{math.MaxInt32, math.MaxInt32}
		}
		first, last := low.block(), high.block()
		if (int64(last.x)-int64(first.x)+1)*(int64(last.z)-int64(first.z)+1) > int64(len(blocks)) {
			for place, b := range blocks {
				dst = b.appendWithin(dst, place, low, high)
			}
			continue
		}
		for x := first.x; x <= last.x; x++ {
			for z := first.z; z <= last.z; z++ {
				if b := blocks[cell{x, z}]; b != nil {
					dst = b.appendWithin(dst, cell{x, z}, low, high)
				}
			}
		}
	}
	return dst
}
