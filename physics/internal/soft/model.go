package soft

import (
	"math"
	"math/bits"
	"slices"

	"github.com/entrain/entrain/vec"
)

// shearRatio is a cloth's stiffness along its diagonals, as a fraction of that along its threads.
const shearRatio = 0.01

// Lattice describes a body at rest: a line, a sheet or a block of points.
type Lattice struct {
	Origin vec.Vec3
	Edges  [3]vec.Vec3
	Counts [3]int // of the points along each edge; 1 for the edges that a line or a sheet lacks
	Round  bool   // shrinks a block to the ellipsoid that fits in it

	Stiffness float32 // N for a line, N/m for a sheet, Pa for a block
	Bending   float32 // of a line or a sheet, as a fraction of Stiffness
}

// Model is what never changes about a body.
type Model struct {
	Rest      []vec.Vec3 // where the points start
	Segments  []uint32   // a line's pairs of points
	Triangles []uint32   // a sheet, or a block's surface, anticlockwise from outside
	Extent    float64    // the length, area or volume at rest

	springs    []spring // ordered so that neighbours in the list share no point
	segment    spring   // the rest length and compliance of every segment of a line
	tetrahedra []tetrahedron
	surface    []uint32    // the points that collide
	edges      [][2]uint32 // between surface points
	faces      [][3]uint32
	maxEdge    float64 // the length of the longest of those
	layers     float64 // the mean count of points along the lattice's edges
	meanSize   float64 // the mean length of the lattice's edges
}

// spring is a distance constraint between two points.
type spring struct {
	a, b             uint32
	rest, compliance float64 // m, m/N
}

// tetrahedron is a volume constraint on four points. It also resists inversion.
type tetrahedron struct {
	corners          [4]uint32
	rest, compliance float64 // of six times the volume
}

// NewModel builds a lattice whose edges are neither zero nor parallel.
func NewModel(l Lattice) *Model {
	m := &Model{}
	for i := range l.Counts[0] * l.Counts[1] * l.Counts[2] {
		m.Rest = append(m.Rest, l.position(l.coordinates(i)).Narrow())
	}
	switch {
	case l.Counts[1] == 1:
		m.buildLine(&l)
	case l.Counts[2] == 1:
		m.buildSheet(&l)
	default:
		m.buildBlock(&l)
	}
	m.measure(&l)
	m.colourSprings()
	m.listSurface(&l)
	return m
}

func (l *Lattice) coordinates(i int) [3]int {
	return [3]int{i % l.Counts[0], i / l.Counts[0] % l.Counts[1], i / (l.Counts[0] * l.Counts[1])}
}

func (l *Lattice) index(c [3]int) uint32 { return uint32(c[0] + l.Counts[0]*(c[1]+l.Counts[1]*c[2])) }

// offset returns a point's position relative to Origin, so it is precise wherever Origin is.
func (l *Lattice) offset(c [3]int) (at Vector) {
	var u [3]float64 // from -1 to 1
	for axis := range u {
		u[axis] = float64(float64(2*c[axis])/float64(max(l.Counts[axis]-1, 1))) - 1
	}
	for axis, along := range u {
		if l.Round {
			p, q := float64(u[(axis+1)%3]*u[(axis+1)%3]), float64(u[(axis+2)%3]*u[(axis+2)%3])
			along = float64(along * math.Sqrt(1-float64((p+q)*0.5)+float64(float64(p*q)/3)))
		}
		at = at.addScaled(Widen(l.Edges[axis]), float64((along+1)*0.5))
	}
	return at
}

func (l *Lattice) position(c [3]int) Vector { return Widen(l.Origin).add(l.offset(c)) }

func (l *Lattice) at(i uint32) Vector { return l.offset(l.coordinates(int(i))) }

func (l *Lattice) distance(a, b uint32) float64 { return l.at(a).sub(l.at(b)).len() }

// addSprings joins each point to the one at an offset of columns and rows, if that exists.
func (m *Model) addSprings(l *Lattice, columns, rows int, stiffness float64) {
	for i := range m.Rest {
		c := l.coordinates(i)
		c[0], c[1] = c[0]+columns, c[1]+rows
		if stiffness > 0 && c[0] >= 0 && c[0] < l.Counts[0] && c[1] < l.Counts[1] {
			a, b := uint32(i), l.index(c)
			m.springs = append(m.springs, spring{a, b, l.distance(a, b), float64(1 / stiffness)})
		}
	}
}

func (m *Model) buildLine(l *Lattice) {
	m.Extent = Widen(l.Edges[0]).len()
	rest := l.distance(0, 1)
	stiffness := float64(float64(l.Stiffness) / rest)
	m.segment = spring{rest: rest, compliance: float64(1 / stiffness)}
	m.addSprings(l, 2, 0, float64(stiffness*float64(l.Bending)))
	for i := range uint32(len(m.Rest) - 1) {
		m.Segments = append(m.Segments, i, i+1)
		m.edges = append(m.edges, [2]uint32{i, i + 1})
	}
}

func (m *Model) buildSheet(l *Lattice) {
	m.Extent = Widen(l.Edges[0]).cross(Widen(l.Edges[1])).len()
	stiffness := float64(l.Stiffness)
	aspect := float64(l.distance(0, uint32(l.Counts[0])) / l.distance(0, 1))
	across, down := float64(stiffness*aspect), float64(stiffness/aspect)
	m.addSprings(l, 1, 0, across)
	m.addSprings(l, 0, 1, down)
	m.addSprings(l, 2, 0, float64(across*float64(l.Bending)))
	m.addSprings(l, 0, 2, float64(down*float64(l.Bending)))
	for i := range m.Rest {
		c := l.coordinates(i)
		if c[0] == 0 || c[1] == 0 {
			continue
		}
		// Each square has one diagonal. They alternate, so that the cloth folds alike both ways.
		here, above := uint32(i), uint32(i-l.Counts[0])
		ring := [...]uint32{above - 1, here - 1, here, above, above - 1}
		q := ring[(c[0]+c[1])%2:]
		m.faces = append(m.faces, [3]uint32{q[0], q[1], q[2]}, [3]uint32{q[0], q[2], q[3]})
		m.springs = append(m.springs, spring{q[0], q[2], l.distance(q[0], q[2]), float64(1 / float64(stiffness*shearRatio))})
	}
}

func (m *Model) measure(l *Lattice) {
	var edges, points int
	for axis, count := range l.Counts {
		if count > 1 {
			m.meanSize += Widen(l.Edges[axis]).len()
			edges++
			points += count
		}
	}
	m.meanSize = float64(m.meanSize / float64(edges))
	m.layers = float64(float64(points) / float64(edges))
}

// colourSprings sorts the springs by greedy graph colouring, so that the processor can overlap consecutive ones.
func (m *Model) colourSprings() {
	var byColour [64][]spring
	taken := make([]uint64, len(m.Rest))
	for _, k := range m.springs {
		colour := bits.TrailingZeros64(^(taken[k.a] | taken[k.b]))
		taken[k.a] |= 1 << colour
		taken[k.b] |= 1 << colour
		byColour[colour] = append(byColour[colour], k)
	}
	m.springs = slices.Concat(byColour[:]...)
}

func (m *Model) listSurface(l *Lattice) {
	for _, f := range m.faces {
		m.Triangles = append(m.Triangles, f[:]...)
		for i, a := range f {
			m.edges = append(m.edges, [2]uint32{min(a, f[(i+1)%3]), max(a, f[(i+1)%3])})
		}
	}
	slices.SortFunc(m.edges, func(a, b [2]uint32) int { return slices.Compare(a[:], b[:]) })
	m.edges = slices.Clone(slices.Compact(m.edges))
	for _, edge := range m.edges {
		m.surface = append(m.surface, edge[:]...)
		m.maxEdge = max64(m.maxEdge, l.distance(edge[0], edge[1]))
	}
	slices.Sort(m.surface)
	m.surface = slices.Clone(slices.Compact(m.surface))
}
