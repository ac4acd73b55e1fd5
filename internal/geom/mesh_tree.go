package geom

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

//go:generate go run ../../physics/internal/kernelgen

// The leaves of a mesh's tree are blocks of triangles. Kernels rule out most of a block's triangles in float32,
// with room for rounding, and what is left is tested exactly. So no result depends on the grouping.

// triangleBlock holds a triangle in each lane.
type triangleBlock struct {
	corners [3]bvh.Vectors
	normal  bvh.Vectors
	spread  [bvh.Width]float32 // as in triangleEdges
	index   [bvh.Width]int32
}

// buildTree makes the tree over some triangles, given the normals of all.
func (m *mesh) buildTree(items []bvh.Item, normals []vec.Vec3) {
	m.blocks = make([]triangleBlock, 0, 1+len(items)/(bvh.Width-1))
	m.tree = bvh.BuildGrouped(items, bvh.Width, func(group []bvh.Item) int32 {
		var block triangleBlock
		for i, item := range group {
			for k, v := range m.triangles[item.ID] {
				block.corners[k].Set(i, m.vertices[v])
			}
			block.normal.Set(i, normals[item.ID])
			block.spread[i] = m.edges[item.ID].spread
			block.index[i] = item.ID
		}
		m.blocks = append(m.blocks, block)
		return int32((len(m.blocks)-1)*bvh.Width + len(group) - 1)
	})
}

// block returns a leaf's block, and a bit for each lane that has a triangle.
func (m *mesh) block(leaf int32) (block *triangleBlock, lanes uint32) {
	return &m.blocks[uint32(leaf)/bvh.Width], 2<<(uint32(leaf)%bvh.Width) - 1
}

// meshTriangle holds a triangle's index, above its place among the blocks, and so sorts by index.
// A search has just read the block, so the corners are quicker to fetch from there than through the index.
type meshTriangle uint64

func (t *triangleBlock) triangle(leaf int32, lane int) meshTriangle {
	return meshTriangle(t.index[lane])<<32 | meshTriangle(uint32(leaf)&^(bvh.Width-1)|uint32(lane))
}

func (t meshTriangle) index() int { return int(t >> 32) }

func (m *mesh) placeOf(t meshTriangle) (block *triangleBlock, lane int) {
	return &m.blocks[uint32(t)/bvh.Width], int(uint32(t) % bvh.Width)
}

func (m *mesh) loadCorners(corners *[3]dvec, t meshTriangle) {
	block, lane := m.placeOf(t)
	corners[0] = widen(block.corners[0].At(lane))
	corners[1] = widen(block.corners[1].At(lane))
	corners[2] = widen(block.corners[2].At(lane))
}

// spreadOf returns the spread of a triangle's edges.
func (m *mesh) spreadOf(t meshTriangle) float32 {
	block, lane := m.placeOf(t)
	return block.spread[lane]
}

func firstLane(lanes uint32) int { return bits.TrailingZeros32(lanes) % bvh.Width }

func (t *triangleBlock) bounds(i int) (low, high vec.Vec3) {
	a, b, c := t.corners[0].At(i), t.corners[1].At(i), t.corners[2].At(i)
	return a.Min(b).Min(c), a.Max(b).Max(c)
}

// outward returns the direction out of a triangle across the edge between two corners.
func (t *triangleBlock) outward(i, from, to int) vec.Vec3 {
	across := t.corners[to].At(i).Sub(t.corners[from].At(i)).Cross(t.normal.At(i))
	return across.Scale(float32(1 / across.Len()))
}

// overlap visits the triangles whose bounds meet a box, in no particular order, until visit returns false.
func (m *mesh) overlap(box AABB, visit func(meshTriangle) bool) {
	query := bvh.Box(box)
	m.tree.Overlap(&query, func(leaf int32) bool {
		block, lanes := m.block(leaf)
		for hits := lanes &^ boxMissesTriangleLanes(&query, block, lanes); hits != 0; hits &= hits - 1 {
			if !visit(block.triangle(leaf, firstLane(hits))) {
				return false
			}
		}
		return true
	})
}

// boxMissesTriangle reports whether a box shares no point with a triangle's bounds.
//
//kernel:wide
func boxMissesTriangle(box *queryBox, t *triangleBlock, i int) bool {
	low, high := t.bounds(i)
	return box.Gap(low, high) > 0
}

// queryBox names a bvh.Box in generated code, which imports nothing.
type queryBox = bvh.Box

// sweep visits the triangles that a path may meet, nearer ones mostly first. Visit may lower the path's Limit.
func (m *mesh) sweep(path *sweptBox, visit func(meshTriangle)) {
	var times entryTimes
	m.tree.Sweep(&path.Path, func(leaf int32) {
		block, lanes := m.block(leaf)
		for hits := lanes &^ pathMissesTriangleLanes(path, block, &times, lanes); hits != 0; {
			nearest := firstLane(hits)
			for rest := hits & (hits - 1); rest != 0; rest &= rest - 1 {
				if i := firstLane(rest); times.entry[i] < times.entry[nearest] {
					nearest = i
				}
			}
			if times.entry[nearest] > path.Limit {
				return
			}
			visit(block.triangle(leaf, nearest))
			hits &^= 1 << nearest
		}
	})
}

type entryTimes struct{ entry [bvh.Width]float32 }

// pathMissesTriangle reports whether a path is sure to miss a triangle, and gives a time before which it does.
// It clips the path to the triangle's bounds and plane, and then tests what is left against each edge.
//
//kernel:wide
func pathMissesTriangle(p *sweptBox, t *triangleBlock, out *entryTimes, i int) bool {
	low, high := t.bounds(i)
	enter, leave := p.Clip(low, high)
	rounding := p.rounding + float32(2*relativeRounding*sumOfAbs(high.Sub(low)))

	normal := t.normal.At(i)
	height := p.center.Sub(t.corners[0].At(i)).Dot(normal)
	reach := vec.Min(p.radius, normal.Abs().Dot(p.half)) + rounding
	perHeight := float32(1 / (p.translation.Dot(normal) + 1e-30))
	above, below := float32((reach-height)*perHeight), float32((-reach-height)*perHeight)
	enter = vec.Max(vec.Min(above, below), enter)
	leave = vec.Min(vec.Max(above, below), leave)
	out.entry[i] = enter

	first, last := p.center.AddScaled(p.translation, enter), p.center.AddScaled(p.translation, leave)
	outside := vec.Max(t.leastOutside(i, 0, 1, first, last), vec.Max(t.leastOutside(i, 1, 2, first, last), t.leastOutside(i, 2, 0, first, last)))
	return vec.Max(outside-p.radius-rounding, enter-leave) > 0
}

// leastOutside returns how far the nearer of two points is outside an edge.
func (t *triangleBlock) leastOutside(i, from, to int, p, q vec.Vec3) float32 {
	outward := t.outward(i, from, to)
	corner := t.corners[from].At(i)
	return vec.Min(p.Sub(corner).Dot(outward), q.Sub(corner).Dot(outward))
}

// contactQuery is a box, at any angle, and a sphere that each hold the core of a convex shape.
type contactQuery struct {
	bounds bvh.Box // of the whole shape and the margin
	center vec.Vec3
	axes   [3]vec.Vec3 // each as long as half a side
	middle vec.Vec3    // of the sphere, from the box's centre
	radius float32
	reach  float32 // from the core to a surface that it has a contact with
	slop   float32
	lifts  float32 // 1 for a height field, which lifts what has sunk under it; else 0
}

func newContactQuery(a, b *Shape, pose vec.Pose, margin, slop float32) contactQuery {
	center, half, radius, ok := b.RoundedBox()
	if !ok {
		center, half = b.bounds.Center(), b.bounds.Half()
	}
	m := pose.Rotation.Mat3()
	q := contactQuery{
		center: pose.Position.Add(m.Apply(center)), reach: radius + margin,
		axes: [3]vec.Vec3{m.X.Scale(half.X), m.Y.Scale(half.Y), m.Z.Scale(half.Z)},
	}
	q.middle = m.Apply(b.mass.Center.Sub(center))
	q.radius = b.outerRadius - radius
	q.slop = slop + float32(relativeRounding*sumOfAbs(q.center.Abs().Add(half)))
	if ok {
		q.bounds = bvh.Box(centeredBox(q.center, rotatedHalf(&m, half)).Grow(q.reach))
	} else {
		q.bounds = bvh.Box(b.Bounds(pose).Grow(margin))
	}
	if a.kind == HeightField {
		q.lifts = 1
	}
	return q
}

// appendNear appends, in order, the triangles that may have a contact with a shape.
func (m *mesh) appendNear(triangles []meshTriangle, q *contactQuery) []meshTriangle {
	m.tree.Overlap(&q.bounds, func(leaf int32) bool {
		block, lanes := m.block(leaf)
		for hits := lanes &^ hasNoContactLanes(q, block, lanes); hits != 0; hits &= hits - 1 {
			triangles = append(triangles, block.triangle(leaf, firstLane(hits)))
		}
		return true
	})
	slices.Sort(triangles)
	return triangles
}

// hasNoContact reports whether a shape is sure to have no contact with a triangle. A contact's normal leans from
// the triangle's by at most its spread, so the core must reach into a flat prism that is only a little wider than the triangle.
//
//kernel:wide
func hasNoContact(q *contactQuery, t *triangleBlock, i int) bool {
	low, high := t.bounds(i)
	normal := t.normal.At(i)
	height := q.center.Sub(t.corners[0].At(i)).Dot(normal)
	slop := q.slop + float32(2*relativeRounding*sumOfAbs(high.Sub(low)))
	up := normal.Scale(float32(height / (vec.Abs(height) + 1e-30)))
	prism := widenedPrism{
		up:     up,
		height: q.reach + slop,
		width:  float32(q.reach*t.spread[i]) + slop + float32(q.lifts*vec.Max(-height, 0)),
	}
	gap := vec.Max(q.bounds.Gap(low, high), vec.Abs(height)-q.extent(up, 1)-prism.height)
	gap = vec.Max(q.gapAtEdge(t, i, 0, 1, &prism), gap)
	gap = vec.Max(q.gapAtEdge(t, i, 1, 2, &prism), gap)
	return vec.Max(q.gapAtEdge(t, i, 2, 0, &prism), gap) > 0
}

// widenedPrism is the space that reaches a height from a triangle's plane, and a width past its edges.
type widenedPrism struct {
	up            vec.Vec3 // toward the shape
	height, width float32
}

// gapAtEdge is positive if the prism's side, or a bevel between that and its top, separates it from the box.
func (q *contactQuery) gapAtEdge(t *triangleBlock, i, from, to int, prism *widenedPrism) float32 {
	const bevelLength = 1.4143
	outward := t.outward(i, from, to)
	offset, bevel := q.center.Sub(t.corners[from].At(i)), outward.Add(prism.up)
	return vec.Max(offset.Dot(outward)-q.extent(outward, 1), offset.Dot(bevel)-q.extent(bevel, bevelLength)-prism.height) - prism.width
}

// extent returns how far the core can reach from the centre against a direction, times that direction's length, which is at most the one given.
func (q *contactQuery) extent(d vec.Vec3, length float32) float32 {
	ofBox := vec.Abs(q.axes[0].Dot(d)) + vec.Abs(q.axes[1].Dot(d)) + vec.Abs(q.axes[2].Dot(d))
	return vec.Min(float32(q.radius*length)-q.middle.Dot(d), ofBox)
}
