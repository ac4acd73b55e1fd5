package geom

// skeleton is a convex shape as the ascent sees it: the vertices and edges of a polytope, in the shape's frame.
// That of a capsule or a cylinder is its axis.
type skeleton struct {
	vertices   []dvec
	neighbours [][]uint8
	vertex     uint8 // the support vertex
	isBox      bool  // two edges at a vertex span a rectangle, not a triangle
	storage    [8]dvec
}

// These are never changed.
var (
	pointNeighbours   = [][]uint8{nil}
	segmentNeighbours = [][]uint8{{1}, {0}}
	boxNeighbours     = [][]uint8{{1, 2, 4}, {0, 3, 5}, {3, 0, 6}, {2, 1, 7}, {5, 6, 0}, {4, 7, 1}, {7, 4, 2}, {6, 5, 3}}
)

// tapers reports whether c is a cone or a tapered capsule, which has no skeleton.
func (c *convex) tapers() bool { return c.shape.radius != c.shape.topRadius }

func (k *skeleton) set(s *Shape) {
	k.isBox = false
	switch s.kind {
	case Hull:
		k.vertices, k.neighbours = s.polytope.wide, s.polytope.neighbours
	case Box:
		for i, v := range s.polytope.vertices {
			k.storage[i] = widen(v)
		}
		k.vertices, k.neighbours, k.isBox = k.storage[:], boxNeighbours, true
	case Sphere:
		k.storage[0] = dvec{}
		k.vertices, k.neighbours = k.storage[:1], pointNeighbours
	default:
		k.storage[0], k.storage[1] = dvec{y: float64(-s.half.Y)}, dvec{y: float64(s.half.Y)}
		k.vertices, k.neighbours = k.storage[:2], segmentNeighbours
	}
}

// findSupport sets and returns the support vertex along a unit vector in the shape's frame.
func (k *skeleton) findSupport(s *Shape, d dvec) dvec {
	switch {
	case s.polytope != nil:
		k.vertex = uint8(s.polytope.supportVertex(d))
	case s.kind != Sphere && d.y > 0:
		k.vertex = 1
	default:
		k.vertex = 0
	}
	return k.vertices[k.vertex]
}

// supports reports whether the support vertex is still one, along a unit vector in the shape's frame.
func (k *skeleton) supports(d dvec) bool {
	vertices := k.vertices
	level := vertices[k.vertex].dot(d) + gapTolerance
	for _, i := range k.neighbours[k.vertex] {
		if vertices[i].dot(d) > level {
			return false
		}
	}
	return true
}

// firstEdge returns the neighbour that first draws level with the support vertex as a step is added to the
// direction d, and the fraction of the step at which it does. It returns -1 and limit if none does before that.
func (k *skeleton) firstEdge(d, step dvec, skip int, limit float64) (to int, fraction float64) {
	// tieBreak, in metres, makes the fastest-rising neighbour win among those that are already level.
	const tieBreak = 1e-11
	vertices := k.vertices
	from := vertices[k.vertex]
	to = -1
	for _, i := range k.neighbours[k.vertex] {
		edge := vertices[i].sub(from)
		below, rise := tieBreak-edge.dot(d), edge.dot(step)
		if below < float64(limit*rise) && rise > tieBreak && int(i) != skip {
			if below < tieBreak {
				below = tieBreak
			}
			to, limit = int(i), float64(below/rise)
		}
	}
	return to, limit
}
