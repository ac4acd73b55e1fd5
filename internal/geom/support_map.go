package geom

import "math"

// supportMap finds a hull's support vertex without scanning them all. It is a cube map of directions, each
// of whose cells lists the vertices that may be farthest along a direction in it.
type supportMap struct {
	side     int // cells along an edge of the cube
	cells    []supportCell
	overflow []uint8 // the vertices that do not fit in their cells
	bias     float64 // makes the reach of any vertex positive
}

type supportCell struct {
	first      [4]uint8 // a shorter list repeats its last
	start, end uint32   // in overflow
}

func newSupportMap(vertices []dvec) supportMap {
	m := supportMap{side: min(2+len(vertices)/4, 12)}
	for _, v := range vertices {
		m.bias = max(m.bias, float64(2*v.len()))
	}
	m.cells = make([]supportCell, 0, 6*m.side*m.side)
	grid := make([]cellCorner, (m.side+1)*(m.side+1))
	reaches := make([]float64, len(grid)*len(vertices))
	var list []uint8
	for face := range 6 {
		for i := range grid {
			grid[i].measure(vertices, m.gridDirection(face, i/(m.side+1), i%(m.side+1)), reaches[i*len(vertices):][:len(vertices)])
		}
		for i := range m.side * m.side {
			at := i + i/m.side
			list = appendCandidates(list[:0], [4]*cellCorner{&grid[at], &grid[at+1], &grid[at+m.side+1], &grid[at+m.side+2]})
			m.addCell(list)
		}
	}
	return m
}

// gridDirection returns the direction of a corner of the cells on a face of the cube.
func (m *supportMap) gridDirection(face, row, column int) dvec {
	u := float64(float64(2*row)/float64(m.side)) - 1
	v := float64(float64(2*column)/float64(m.side)) - 1
	major := float64(1 - face&1*2)
	return [3]dvec{{major, u, v}, {v, major, u}, {u, v, major}}[face/2]
}

// cellCorner holds how far each vertex reaches along one direction.
type cellCorner struct {
	reaches  []float64
	farthest int
}

func (g *cellCorner) measure(vertices []dvec, d dvec, reaches []float64) {
	*g = cellCorner{reaches: reaches}
	for i, v := range vertices {
		reaches[i] = v.dot(d)
		if reaches[i] > reaches[g.farthest] {
			g.farthest = i
		}
	}
}

// appendCandidates leaves out each vertex that another passes at all four corners of a cell, and so throughout it.
func appendCandidates(list []uint8, corners [4]*cellCorner) []uint8 {
	a, b, c, d := corners[0].reaches, corners[1].reaches, corners[2].reaches, corners[3].reaches
	for v := range a {
		passed := false
		for i := 0; i < len(corners) && !passed; i++ {
			w := corners[i].farthest
			passed = a[w] > a[v] && b[w] > b[v] && c[w] > c[v] && d[w] > d[v]
		}
		if !passed {
			list = append(list, uint8(v))
		}
	}
	return list
}

func (m *supportMap) addCell(list []uint8) {
	cell := supportCell{start: uint32(len(m.overflow))}
	for i := range cell.first {
		cell.first[i] = list[min(i, len(list)-1)]
	}
	m.overflow = append(m.overflow, list[min(len(cell.first), len(list)):]...)
	cell.end = uint32(len(m.overflow))
	m.cells = append(m.cells, cell)
}

// find returns the index of the vertex farthest along the unit vector d; the first, among equals.
func (m *supportMap) find(vertices []dvec, d dvec) int {
	if lenSq := d.dot(d); !(lenSq > 1e-100 && lenSq < 4) {
		return 0
	}
	// The largest component is found by rank and read by index, since branches on it would be mispredicted.
	parts := [5]float64{d.x, d.y, d.z, d.x, d.y}
	axis := rankedIndex(max(rank(math.Abs(d.x), 0), rank(math.Abs(d.y), 1), rank(math.Abs(d.z), 2)))
	major := parts[axis]
	face := 2*axis + int(math.Float64bits(major)>>63)
	half := float64(0.5 * float64(m.side))
	scale := float64(half / math.Abs(major))
	row := min(int(float64(parts[axis+1]*scale)+half), m.side-1)
	column := min(int(float64(parts[axis+2]*scale)+half), m.side-1)
	cell := &m.cells[(face*m.side+row)*m.side+column]

	reach := func(i uint8) uint64 { return rank(vertices[i].dot(d)+m.bias, uint16(i)) }
	best := max(reach(cell.first[0]), reach(cell.first[1]), reach(cell.first[2]), reach(cell.first[3]))
	for i := cell.start; i < cell.end; i++ {
		best = max(best, reach(m.overflow[i]))
	}
	return rankedIndex(best)
}
