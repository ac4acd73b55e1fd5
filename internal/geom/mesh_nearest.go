package geom

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// nearestTriangles finds the triangles that are nearer to a segment than all that share their nearest point.
type nearestTriangles struct {
	near    []nearTriangle
	buckets []int32 // by a vertex's hash: the first link to a corner there, or 0
	minima  []meshTriangle
}

type nearTriangle struct {
	triangle       meshTriangle
	paddedDistance float32 // as in segmentGaps
	feature        uint32  // likewise
	vertices       [3]uint32
	next           [3]int32 // for each corner, the next link in its bucket. A link is 4 × the triangle's place + the corner + 1.
}

func (t *nearTriangle) precedes(other *nearTriangle) bool {
	return t.paddedDistance < other.paddedDistance || t.paddedDistance == other.paddedDistance && t.triangle < other.triangle
}

// measure lists the triangles within reach.
func (p *nearestTriangles) measure(m *mesh, q segmentQuery) {
	p.near = p.near[:0]
	var gaps segmentGaps
	m.tree.Overlap(&q.bounds, func(leaf int32) bool {
		block, lanes := m.block(leaf)
		for hits := lanes &^ isOutOfReachLanes(&q, block, &gaps, lanes); hits != 0; hits &= hits - 1 {
			lane := firstLane(hits)
			p.near = append(p.near, nearTriangle{})
			t := &p.near[len(p.near)-1]
			t.triangle = block.triangle(leaf, lane)
			t.paddedDistance = gaps.paddedDistance[lane]
			t.feature = uint32(int32(gaps.feature[lane]))
			t.vertices = m.triangles[block.index[lane]]
		}
		return true
	})
}

// localMinima returns, in order, those that no neighbour is nearer than.
func (p *nearestTriangles) localMinima() []meshTriangle {
	size := 4 << bits.Len(uint(len(p.near)))
	p.buckets = slices.Grow(p.buckets[:0], size)[:size]
	clear(p.buckets)
	for i := range p.near {
		t := &p.near[i]
		for k, v := range &t.vertices {
			head := p.bucketOf(v)
			t.next[k] = *head
			*head = int32(4*i + k + 1)
		}
	}
	p.minima = p.minima[:0]
	for i := range p.near {
		if t := &p.near[i]; t.feature == wholeFace || !p.hasNearerNeighbour(t) {
			p.minima = append(p.minima, t.triangle)
		}
	}
	slices.Sort(p.minima)
	return p.minima
}

func (p *nearestTriangles) bucketOf(vertex uint32) *int32 {
	return &p.buckets[scramble(vertex)&uint32(len(p.buckets)-1)]
}

// hasNearerNeighbour reports whether a nearer triangle shares the edge or corner at which t is nearest.
func (p *nearestTriangles) hasNearerNeighbour(t *nearTriangle) bool {
	from, to := t.vertices[bits.TrailingZeros32(t.feature)], t.vertices[bits.Len32(t.feature)-1]
	for link := *p.bucketOf(from); link != 0; {
		other, corner := &p.near[link/4], link%4-1
		if other.precedes(t) && other.vertices[corner] == from && slices.Contains(other.vertices[:], to) {
			return true
		}
		link = other.next[corner]
	}
	return false
}

// segmentQuery is the core of a capsule, or of a sphere.
type segmentQuery struct {
	bounds          bvh.Box // of all that is within reach
	start, along    vec.Vec3
	lengthSq        float32
	inverseLengthSq float32 // 0 for a sphere
	reach           float32 // m, with room for rounding
}

func newSegmentQuery(center, half vec.Vec3, reach float32) segmentQuery {
	reach += float32(relativeRounding * (sumOfAbs(center) + sumOfAbs(half) + reach))
	q := segmentQuery{bounds: bvh.Box(centeredBox(center, half.Abs()).Grow(reach)), start: center.Sub(half), along: half.Add(half), reach: reach}
	q.lengthSq = q.along.LenSq()
	if q.lengthSq > 1e-20 {
		q.inverseLengthSq = float32(1 / q.lengthSq)
	}
	return q
}

// segmentGaps says where each triangle of a block is nearest to a segment.
type segmentGaps struct {
	// paddedDistance is the distance, plus more than its error for an edge or a corner. So a face wins against an edge that is flush with it.
	paddedDistance [bvh.Width]float32
	feature        [bvh.Width]float32 // a bit for each corner of the nearest face, edge or corner
}

const wholeFace = 7

// isOutOfReach is segmentToTriangle in float32. It reports whether a triangle is sure to be out of reach.
//
//kernel:wide
func isOutOfReach(q *segmentQuery, t *triangleBlock, out *segmentGaps, i int) bool {
	low, high := t.bounds(i)
	rounding := float32(relativeRounding * (sumOfAbs(high.Sub(low)) + q.reach))
	boundsGap := q.bounds.Gap(low, high)
	a, b, c := t.corners[0].At(i).Sub(q.start), t.corners[1].At(i).Sub(q.start), t.corners[2].At(i).Sub(q.start)
	normal := t.normal.At(i)
	level, rise := a.Dot(normal), q.along.Dot(normal)
	lowest := q.along.Scale(vec.Clamp(float32(level/rise), 0, 1))
	height := vec.Abs(lowest.Dot(normal) - level)
	outside := vec.Max(pastEdge(lowest, a, b, normal), vec.Max(pastEdge(lowest, b, c, normal), pastEdge(lowest, c, a, normal)))

	nearest := q.gapToEdge(a, b, 1, 2).nearer(q.gapToEdge(b, c, 2, 4)).nearer(q.gapToEdge(c, a, 4, 1))
	paddedDistance := pick(outside > 0, vec.Sqrt(nearest.distanceSq)+rounding, height)
	out.paddedDistance[i] = paddedDistance
	out.feature[i] = pick(outside > 0, nearest.feature, wholeFace)
	return vec.Max(boundsGap, paddedDistance-q.reach-float32(2*rounding)) > 0
}

// pastEdge is positive if a point is outside the edge between two corners of a triangle.
func pastEdge(point, from, to, normal vec.Vec3) float32 {
	return point.Sub(from).Dot(to.Sub(from).Cross(normal))
}

type edgeGap struct{ distanceSq, feature float32 }

func (g edgeGap) nearer(other edgeGap) edgeGap {
	return edgeGap{vec.Min(other.distanceSq, g.distanceSq), pick(other.distanceSq < g.distanceSq, other.feature, g.feature)}
}

// gapToEdge takes an edge's ends, as seen from the segment's start, and their bits in a feature.
func (q *segmentQuery) gapToEdge(from, to vec.Vec3, fromBit, toBit float32) edgeGap {
	edge := to.Sub(from)
	uv, vv := q.along.Dot(edge), edge.LenSq()
	alongU, alongV := from.Dot(q.along), from.Dot(edge)
	determinant := float32(q.lengthSq*vv) - float32(uv*uv)
	s := vec.Clamp(float32((float32(alongU*vv)-float32(alongV*uv))/determinant), 0, 1) // any will do if they are parallel
	t := vec.Clamp(float32((float32(s*uv)-alongV)/vv), 0, 1)
	s = vec.Clamp(float32((float32(t*uv)+alongU)*q.inverseLengthSq), 0, 1)
	return edgeGap{from.AddScaled(edge, t).AddScaled(q.along, -s).LenSq(), pick(t < 1, fromBit, 0) + pick(t > 0, toBit, 0)}
}

// pick is the kernels' conditional.
func pick(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}
