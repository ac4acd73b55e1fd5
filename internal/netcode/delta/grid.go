package delta

import (
	"slices"

	"github.com/entrain/entrain/vec"
)

// grid finds the items near a point. It sorts them into upright columns, row by row.
type grid struct {
	built bool
	keys  []uint64 // row, column and item, ascending
	large []int32  // the items too large for the columns
}

const (
	columnWidth = 4 // m; also the largest radius of an item in a column
	columnBits  = 20
	itemBits    = 24
)

// column puts all that is beyond the grid in its outermost columns.
func column(x float32) uint64 {
	const half = 1 << (columnBits - 1)
	return uint64(min(max(nearest(float64(float32(x/columnWidth))), -half), half-1) + half)
}

func gridKey(row, column uint64) uint64 { return (row<<columnBits | column) << itemBits }

func (g *grid) build(places []place) {
	g.built = true
	g.keys = g.keys[:0]
	g.large = g.large[:0]
	for i := range places {
		if at := &places[i]; at.radius > columnWidth {
			g.large = append(g.large, int32(i))
		} else {
			g.keys = append(g.keys, gridKey(column(at.center.X), column(at.center.Z))|uint64(i))
		}
	}
	slices.Sort(g.keys)
}

// appendNear appends every item that may come within reach of center.
func (g *grid) appendNear(items []int32, places []place, center vec.Vec3, reach float32) []int32 {
	if !g.built {
		g.build(places)
	}
	reach += columnWidth
	first, last, lastRow := column(center.Z-reach), column(center.Z+reach), column(center.X+reach)
	keys := g.keys
	for row := column(center.X - reach); row <= lastRow; {
		start, _ := slices.BinarySearch(keys, gridKey(row, first))
		for keys = keys[start:]; len(keys) > 0 && keys[0] < gridKey(row, last)+1<<itemBits; keys = keys[1:] {
			items = append(items, int32(keys[0]%(1<<itemBits)))
		}
		if len(keys) == 0 {
			break
		}
		row = max(row+1, keys[0]>>(columnBits+itemBits))
	}
	return append(items, g.large...)
}
