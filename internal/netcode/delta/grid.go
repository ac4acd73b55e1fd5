package delta

import "github.com/entrain/entrain/vec"

// Grid finds the spheres near a point. It keeps them in upright columns, with a level of wider columns for each
// range of radii. The zero Grid is empty.
type Grid struct {
	levels  [gridLevels]map[cell][]int32
	entries []gridEntry // by slot
	free    []int32
}

type cell struct{ x, z int32 }

type gridEntry struct {
	cell
	level int32
	index int32 // in its cell
}

const (
	smallRadius = 4 // m; the largest in the first level. Each level after it takes four times as much.
	gridLevels  = 8 // the last takes any radius, and is always searched whole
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
		g.levels[e.level] = map[cell][]int32{}
	}
	cells := g.levels[e.level]
	e.index = int32(len(cells[e.cell]))
	cells[e.cell] = append(cells[e.cell], slot)
	g.entries[slot] = e
}

func (g *Grid) unlink(slot int32) {
	e := g.entries[slot]
	cells := g.levels[e.level]
	slots := cells[e.cell]
	last := len(slots) - 1
	slots[e.index] = slots[last]
	g.entries[slots[last]].index = e.index
	if last == 0 {
		delete(cells, e.cell)
	} else {
		cells[e.cell] = slots[:last]
	}
}

// AppendNear appends the slot of every sphere that may come within reach of center, in no fixed order.
func (g *Grid) AppendNear(dst []int32, center vec.Vec3, reach float32) []int32 {
	for level := range int32(gridLevels) {
		cells := g.levels[level]
		if len(cells) == 0 {
			continue
		}
		far := reach + levelRadius(level)
		low, high := cellAt(center.X-far, center.Z-far, level), cellAt(center.X+far, center.Z+far, level)
		whole := level == gridLevels-1
		if whole || (int64(high.x)-int64(low.x)+1)*(int64(high.z)-int64(low.z)+1) > int64(len(cells)) {
			for c, slots := range cells {
				if whole || low.x <= c.x && c.x <= high.x && low.z <= c.z && c.z <= high.z {
					dst = append(dst, slots...)
				}
			}
			continue
		}
		for x := low.x; x <= high.x; x++ {
			for z := low.z; z <= high.z; z++ {
				dst = append(dst, cells[cell{x, z}]...)
			}
		}
	}
	return dst
}
