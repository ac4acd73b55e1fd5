package geom

import (
	"cmp"
	"math"
	"slices"

	"github.com/entrain/entrain/internal/geom/unionfind"
)

// topology is a mesh's triangles after welding, with their edges.
type topology struct {
	vertices  []dvec
	triangles [][3]uint32
	folded    []bool     // for each triangle, whether welding has turned it, so that its normal means nothing
	edges     []halfEdge // sorted, so those between the same two vertices are together
	across    [][3]int32 // for each edge of each triangle, the next triangle round that edge, or -1
}

// halfEdge is the edge of a triangle from one corner to the next.
type halfEdge struct {
	low, high uint32 // its vertices
	triangle  int32
	corner    uint8
}

// newTopology welds vertices that differ only by rounding, simplifies a large mesh by welding
// more, and winds neighbours alike.
func newTopology(m *mesh, bounds AABB) *topology {
	t := &topology{vertices: make([]dvec, len(m.vertices))}
	for i, v := range m.vertices {
		t.vertices[i] = widen(v)
	}
	const fine, coarse = 1 << 16, 160 // grid cells along the longest side
	size := longestSide(bounds)
	t.weld(m.triangles, widen(bounds.Min), float64(size/fine))
	all := t.triangles
	for cells := coarse; len(t.triangles) > maxDecomposedTriangles; cells = cells * 2 / 3 {
		t.weld(all, widen(bounds.Min), float64(size/max(float64(cells), 0.5)))
	}
	t.findEdges()
	if t.orient() {
		t.findEdges()
	}
	return t
}

// weld makes the vertices in each cell of a grid one, and keeps those of some triangles that still have three.
func (t *topology) weld(triangles [][3]uint32, low dvec, spacing float64) {
	const offset = 0.381966 // keeps round coordinates away from the borders of cells
	inCell := map[uint64]uint32{}
	same := make([]uint32, len(t.vertices))
	for i, v := range t.vertices {
		g := v.sub(low).scale(float64(1 / spacing))
		key := uint64(int64(g.x+offset))<<40 | uint64(int64(g.y+offset))<<20 | uint64(int64(g.z+offset))
		first, known := inCell[key]
		if !known {
			first = uint32(i)
			inCell[key] = first
		}
		same[i] = first
	}
	normal := func(ids [3]uint32) dvec {
		return triangleNormal(&[3]dvec{t.vertices[ids[0]], t.vertices[ids[1]], t.vertices[ids[2]]})
	}
	t.triangles, t.folded = nil, nil
	for _, ids := range triangles {
		a, b, c := same[ids[0]], same[ids[1]], same[ids[2]]
		if a != b && b != c && c != a {
			t.triangles = append(t.triangles, [3]uint32{a, b, c})
			t.folded = append(t.folded, normal(ids).dot(normal([3]uint32{a, b, c})) < 0.9)
		}
	}
}

func (t *topology) corners(triangle int32) [3]dvec {
	ids := &t.triangles[triangle]
	return [3]dvec{t.vertices[ids[0]], t.vertices[ids[1]], t.vertices[ids[2]]}
}

func (t *topology) findEdges() {
	t.edges = t.edges[:0]
	for i, ids := range t.triangles {
		for k := range uint8(3) {
			a, b := ids[k], ids[(k+1)%3]
			t.edges = append(t.edges, halfEdge{min(a, b), max(a, b), int32(i), k})
		}
	}
	slices.SortFunc(t.edges, func(e, f halfEdge) int {
		return cmp.Or(cmp.Compare(e.low, f.low), cmp.Compare(e.high, f.high), cmp.Compare(e.triangle, f.triangle))
	})
	t.across = make([][3]int32, len(t.triangles))
	for fan := range t.eachEdge {
		for i, e := range fan {
			t.across[e.triangle][e.corner] = -1
			if next := fan[(i+1)%len(fan)]; t.opposite(next) != t.opposite(e) { // not itself, nor its back face
				t.across[e.triangle][e.corner] = next.triangle
			}
		}
	}
}

func (t *topology) opposite(e halfEdge) uint32 { return t.triangles[e.triangle][(e.corner+2)%3] }

// ascends reports whether an edge runs from its lower vertex to its higher.
func (t *topology) ascends(e halfEdge) bool { return t.triangles[e.triangle][e.corner] == e.low }

// eachEdge yields the half edges between each two vertices.
func (t *topology) eachEdge(yield func([]halfEdge) bool) {
	for rest := t.edges; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].low == rest[0].low && rest[n].high == rest[0].high {
			n++
		}
		if !yield(rest[:n]) {
			return
		}
		rest = rest[n:]
	}
}

// orient flips the triangles that are wound against most of their surface, and reports whether there were any.
func (t *topology) orient() (changed bool) {
	// Item 2i is triangle i as it is, and item 2i+1 is that triangle flipped. Those that agree are in one set.
	var sets unionfind.Forest
	sets.Reset(2 * len(t.triangles))
	for fan := range t.eachEdge {
		if len(fan) != 2 {
			continue
		}
		a, b := 2*fan[0].triangle, 2*fan[1].triangle
		if t.ascends(fan[0]) == t.ascends(fan[1]) {
			b++
		}
		sets.Union(a, b)
		sets.Union(a^1, b^1)
	}
	sets.Flatten()
	votes := make([]int, len(sets))
	for i := range t.triangles {
		votes[sets[2*i]]++
	}
	for i := range t.triangles {
		kept, flipped := sets[2*i], sets[2*i+1]
		if cmp.Or(cmp.Compare(votes[flipped], votes[kept]), cmp.Compare(kept, flipped)) > 0 {
			slices.Reverse(t.triangles[i][:])
			changed = true
		}
	}
	return changed
}

// connect returns, for each vertex, the lowest that triangles connect it to.
func (t *topology) connect() (roots unionfind.Forest) {
	roots.Reset(len(t.vertices))
	for _, ids := range t.triangles {
		roots.Union(int32(ids[0]), int32(ids[1]))
		roots.Union(int32(ids[0]), int32(ids[2]))
	}
	roots.Flatten()
	return roots
}

// holeAreas returns the area of the holes in each component, by its root. A crack, as at a T-junction, has none.
func (t *topology) holeAreas(roots unionfind.Forest) []float64 {
	type border struct {
		halfEdge
		excess float64 // of the half edges that ascend over those that descend
	}
	var borders []border
	var loops unionfind.Forest
	loops.Reset(len(t.vertices))
	for fan := range t.eachEdge {
		excess := 0.0
		for _, e := range fan {
			if t.ascends(e) {
				excess++
			} else {
				excess--
			}
		}
		if excess != 0 {
			borders = append(borders, border{fan[0], excess})
			loops.Union(int32(fan[0].low), int32(fan[0].high))
		}
	}
	// The signed areas of a loop that doubles back, as round a slit tube, can cancel. Weighted by position they do not.
	sums := make([][4]dvec, len(t.vertices))
	reach := make([]float64, len(t.vertices))
	for _, b := range borders {
		loop := loops.Find(int32(b.low))
		from, to := t.vertices[b.low].sub(t.vertices[loop]), t.vertices[b.high].sub(t.vertices[loop])
		area := from.cross(to).scale(float64(0.5 * b.excess))
		centroid := from.add(to).scale(1.0 / 3)
		for i, weight := range [...]float64{1, centroid.x, centroid.y, centroid.z} {
			sums[loop][i] = sums[loop][i].addScaled(area, weight)
		}
		reach[loop] = math.Max(reach[loop], math.Max(from.len(), to.len()))
	}
	areas := make([]float64, len(t.vertices))
	for loop, s := range sums {
		if reach[loop] > 0 {
			areas[roots[loop]] += max(s[0].len(), float64(max(s[1].len(), s[2].len(), s[3].len())/reach[loop]))
		}
	}
	return areas
}
