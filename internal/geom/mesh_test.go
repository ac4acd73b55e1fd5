package geom

import (
	"math"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// bumps returns a mesh or a height field of 12 by 12 cells, which may be nearly flat or jagged.
func (r random) bumps() *Shape {
	pitch := r.between(0.3, 1.5)
	wave, noise := r.between(0, 1), r.between(0, 0.7)
	heights := make([]float32, 13*13)
	for i := range heights {
		heights[i] = pitch * (wave*vec.Sin(float32(i%13)*0.6)*vec.Cos(float32(i/13)*0.5) + noise*noise*r.between(-1, 1))
	}
	field := NewHeightField(heights, 13, pitch, pitch)
	if r.IntN(3) == 0 {
		return field
	}
	return NewMesh(field.Triangles())
}

// poseOn returns a pose at which b is about to touch a mesh from above, or from below if it has two sides.
func (r random) poseOn(a, b *Shape, s *Scratch) vec.Pose {
	way := vec.XYZ(0, -20, 0)
	if a.kind == Mesh && r.IntN(2) == 0 {
		way = way.Neg()
	}
	spot := a.bounds.Max.Mul(vec.XYZ(r.between(-1, 1), 0, r.between(-1, 1)))
	pose := vec.Pose{Position: spot.AddScaled(way, -0.5), Rotation: r.rotation()}
	hit, _ := Cast(a, b, pose, way, nil, s)
	pose.Position = pose.Position.AddScaled(way, hit.Fraction+r.between(-0.004, 0.00005))
	return pose
}

// withTree returns a copy of a mesh whose tree is built from other boxes, which must hold the triangles.
func withTree(s *Shape, edges []triangleEdges, grow func(AABB) AABB) *Shape {
	shape, m := *s, *s.mesh
	shape.mesh, m.edges = &m, edges
	var items []bvh.Item
	var normals []vec.Vec3
	for i := range m.triangles {
		items = append(items, bvh.Item{Box: bvh.Box(grow(m.boundsOf(i))), ID: int32(i)})
		normals = append(normals, triangleNormal(new(m.corners(i))).narrow())
	}
	m.buildTree(items, normals)
	return &shape
}

func TestResultsDoNotDependOnTheTree(t *testing.T) {
	var s Scratch
	for seed := range uint64(40) {
		r := seeded(seed)
		a := r.bumps()
		other := withTree(a, a.mesh.edges, func(box AABB) AABB { return box.Union(centeredBox(r.direction().Scale(9), vec.Vec3{})) })
		for range 10 {
			b := r.convex()
			pose, move := r.poseOn(a, b, &s), r.direction().Scale(3)
			vertex := a.mesh.vertices[r.IntN(len(a.mesh.vertices))] // where triangles tie
			type results struct {
				hits    [4]Hit
				nearest Surface
			}
			run := func(a *Shape) (got results, manifolds []Manifold) {
				got.hits[0], _ = RayCast(a, vertex.Add(vec.XYZ(0, 2, 0)), vec.XYZ(0, -4, 0), nil, &s)
				got.hits[1], _ = Cast(a, b, vec.At(vertex.Add(vec.XYZ(0, 4, 0))), vec.XYZ(0, -8, 0), nil, &s)
				got.hits[2], _ = Cast(a, b, pose, move, nil, &s)
				got.hits[3], _ = TimeOfImpact(a, b, pose, vec.At(pose.Position.Add(move)), 1, 0.05, nil, &s)
				got.nearest, _ = Nearest(a, vertex, 1, &s)
				manifolds = slices.Clone(Collide(a, b, pose, 0.1, &s))
				return got, append(manifolds, CollideUpright(a, b, pose, 0.1, &s)...)
			}
			got, gotManifolds := run(other)
			want, wantManifolds := run(a)
			if got != want || !slices.Equal(gotManifolds, wantManifolds) {
				t.Fatalf("seed %d, %v: got %v and %v, want %v and %v", seed, b.kind, got, gotManifolds, want, wantManifolds)
			}
		}
	}
}

// With every triangle marked as sharp, nothing is ruled out by its neighbours.
func TestEdgeFlagsLoseNoContact(t *testing.T) {
	var s Scratch
	for seed := range uint64(60 * *rounds) {
		r := seeded(seed)
		a := r.bumps()
		sharp := withTree(a, slices.Repeat([]triangleEdges{{spread: sharpSpread}}, len(a.mesh.edges)), func(box AABB) AABB { return box })
		for range 30 {
			b := r.convex()
			pose := r.poseOn(a, b, &s)
			got, want := slices.Clone(Collide(a, b, pose, 0.1, &s)), Collide(sharp, b, pose, 0.1, &s)
			if vec.Abs(deepest(got)-deepest(want)) > 2*slopOf(b, b) {
				t.Fatalf("seed %d, %v: the least separation is %v, want %v", seed, b.kind, deepest(got), deepest(want))
			}
		}
	}
}

func TestGapsAtEdgesMatchGJK(t *testing.T) {
	var s Scratch
	compared := 0
	for seed := range uint64(100 * *rounds) {
		r := seeded(seed)
		a := r.bumps()
		for range 30 {
			b := r.convex()
			pose := r.poseOn(a, b, &s)
			s.a = convex{}
			s.b.place(b, pose)
			s.clip.reset(0.1, slopOf(b, b))
			query := newContactQuery(a, b, pose, 0.1, slopOf(b, b))
			for _, triangle := range a.mesh.appendNear(nil, &query) {
				var cache planeCache
				s.collideTriangle(a, triangle, &cache)
				if cache.side.gap > s.clip.margin {
					continue
				}
				got, found := s.searchEdges(a.mesh, triangle, &cache.side)
				if found != oneEdge {
					continue
				}
				want, _ := gjk(&s.a, &s.b, math.Inf(1), &s)
				near(t, "the separation", float32(got.separation), float32(want.separation), 1e-5)
				near(t, "the gap along the normal", float32(-s.b.extent(got.normal.neg())-got.onA.dot(got.normal)), float32(want.separation), 1e-5)
				compared++
			}
		}
	}
	if compared < 300 {
		t.Errorf("only %d gaps were at edges", compared)
	}
}

func TestClosedFormsMatchGJK(t *testing.T) {
	var s Scratch
	r := seeded(1)
	hits := 0
	for i := range 6000 {
		s.a = convex{}
		for k := range s.a.triangle {
			s.a.triangle[k] = widen(r.direction().Scale(r.between(0.1, 2)))
		}
		b := r.shape([]Kind{Sphere, Capsule}[i%2])
		pose := vec.Pose{Position: r.direction().Scale(r.between(0, 2.5)), Rotation: r.rotation()}
		if i%6 == 1 { // it lies along an edge, and level with the face
			s.a.triangle[1].x, s.a.triangle[1].z = s.a.triangle[0].x, s.a.triangle[0].z
			pose.Rotation = vec.Identity()
		}
		s.b.place(b, pose)
		got, _ := s.gapToTriangle(math.Inf(1))
		want, _ := gjk(&s.a, &s.b, math.Inf(1), &s)
		near(t, "the separation", float32(got.separation), float32(want.separation), 1e-5)
		near(t, "the gap along the normal", float32(-s.b.extent(got.normal.neg())-s.a.extent(got.normal)), float32(want.separation), 1e-5)
		if b.kind != Sphere {
			continue
		}
		w := newSweep(b, 0, pose, vec.At(r.direction()), float32(r.IntN(2))*0.05)
		first, found := s.sweepSphere(&w, 1)
		reference, shouldFind := s.conservativeAdvance(&w, 1)
		target, least := 0.0, math.Inf(1)
		if w.depth > 0 {
			target = min(-w.depth, want.separation-0.5*w.depth)
		}
		for step := 0; step <= 1000 && found != shouldFind; step++ {
			w.place(&s.b, float64(step)/1000)
			g, _ := gjk(&s.a, &s.b, math.Inf(1), &s)
			least = min(least, g.separation)
		}
		if found != shouldFind && (found != (least < target) || math.Abs(least-target) > w.tolerance) { // it does not graze
			t.Fatalf("case %d: it hits: %v, but comes within %v of %v", i, found, least, target)
		}
		if found && shouldFind {
			hits++
			near(t, "the separation at the hit", float32(first.separation), float32(reference.separation), float32(w.tolerance)+1e-6)
			w.place(&s.b, first.time)
			there, _ := gjk(&s.a, &s.b, math.Inf(1), &s)
			near(t, "the separation at that time", float32(there.separation), float32(first.separation), 1e-6)
			if first.time > 0 && first.normal.dot(w.translation) >= 0 {
				t.Fatalf("case %d: it hits as it leaves", i)
			}
		}
	}
	if hits < 1000 {
		t.Errorf("only %d sweeps hit", hits)
	}
}

// A sphere's or an upright capsule's nearest points are those of its clipped contacts.
func TestNearestPointsMatchClipping(t *testing.T) {
	var s Scratch
	for seed := range uint64(60) {
		r := seeded(seed)
		a := r.bumps()
		for i := range 30 {
			b := r.shape([]Kind{Sphere, Capsule}[i%2])
			pose := r.poseOn(a, b, &s)
			got := slices.Clone(CollideUpright(a, b, pose, 0.1, &s))
			s.manifolds, s.meshContacts.runs = nil, nil
			s.clip.reset(0.1, slopOf(b, b))
			s.addClippedPoints(a, pose, 0.1, false)
			s.mergeMeshContacts(slopOf(b, b))
			near(t, "the least separation", deepest(got), deepest(s.manifolds), 2*slopOf(b, b))
			for _, m := range got {
				if !slices.ContainsFunc(s.manifolds, func(n Manifold) bool { return n.Normal.Dot(m.Normal) > 0.999 }) && len(s.manifolds) < exactGroups {
					t.Fatalf("seed %d, %v: the normal %v is not among %v", seed, b.kind, m.Normal, s.manifolds)
				}
			}
			if b.kind == Sphere && len(got) < len(s.manifolds)-1 {
				t.Fatalf("seed %d: got %d manifolds, want %d", seed, len(got), len(s.manifolds))
			}
		}
	}
}

// sameBits checks a wide kernel's generated forms against its source, on some lanes of a block.
func sameBits[Q any, O comparable](t *testing.T, q *Q, block *triangleBlock, count int,
	source func(*Q, *triangleBlock, *O, int) bool, forms ...func(*Q, *triangleBlock, *O, uint32) uint32,
) {
	t.Helper()
	var want O
	var wantMask uint32
	for i := range count {
		if source(q, block, &want, i) {
			wantMask |= 1 << i
		}
	}
	for k, form := range forms {
		var got O
		if mask := form(q, block, &got, 1<<count-1); mask != wantMask || count == bvh.Width && got != want {
			t.Fatalf("%T, form %d: got %b and %v, want %b and %v", q, k, mask, got, wantMask, want)
		}
	}
}

// withOutput gives a kernel an output that it ignores.
func withOutput[Q, L, R any](kernel func(*Q, *triangleBlock, L) R) func(*Q, *triangleBlock, *struct{}, L) R {
	return func(q *Q, block *triangleBlock, _ *struct{}, lanes L) R { return kernel(q, block, lanes) }
}

func TestWideKernelsGiveTheBitsOfTheirSource(t *testing.T) {
	var s Scratch
	r := seeded(2)
	for i := range 30 {
		a, b := r.bumps(), r.convex()
		pose, way := r.poseOn(a, b, &s), r.direction().Scale(5)
		query, path := newContactQuery(a, b, pose, 0.3, 0.001), newSweptBox(b.Bounds(pose), way)
		ray, segment := newRayQuery(pose.Position, way), newSegmentQuery(pose.Position, way.Scale(float32(i%3)/10), 1)
		for leaf := range a.mesh.blocks {
			block, count := &a.mesh.blocks[leaf], 0
			for count < bvh.Width && block.normal.At(count) != (vec.Vec3{}) {
				count++
			}
			sameBits(t, &query.bounds, block, count, withOutput(boxMissesTriangle), withOutput(boxMissesTrianglePortable), withOutput(boxMissesTriangleLanes))
			sameBits(t, &query, block, count, withOutput(hasNoContact), withOutput(hasNoContactPortable), withOutput(hasNoContactLanes))
			sameBits(t, &ray, block, count, withOutput(rayMissesTriangle), withOutput(rayMissesTrianglePortable), withOutput(rayMissesTriangleLanes))
			sameBits(t, &path, block, count, pathMissesTriangle, pathMissesTrianglePortable, pathMissesTriangleLanes)
			sameBits(t, &segment, block, count, isOutOfReach, isOutOfReachPortable, isOutOfReachLanes)
		}
	}
}
