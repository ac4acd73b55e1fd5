package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// collideMesh handles a mesh or a height field, and a convex shape. With onPath, that moves along s.path.
func (s *Scratch) collideMesh(a, b *Shape, pose vec.Pose, margin float32, onPath bool) {
	slop := slopOf(b, b)
	s.a.shape, s.a.radius = nil, 0
	s.b.place(b, pose)
	s.clip.reset(margin, slop)
	s.meshContacts.runs = s.meshContacts.runs[:0]
	needsOnePoint := b.kind == Sphere || b.kind == Capsule && s.upright
	if !needsOnePoint || !s.addNearestPoints(a, pose, margin, onPath) {
		s.addClippedPoints(a, pose, margin, onPath)
	}
	s.mergeMeshContacts(slop)
}

// addClippedPoints adds a run for each triangle that has contacts with s.b.
func (s *Scratch) addClippedPoints(a *Shape, pose vec.Pose, margin float32, onPath bool) {
	query := newContactQuery(a, s.b.shape, pose, margin, float32(s.clip.slop))
	s.meshContacts.triangles = a.mesh.appendNear(s.meshContacts.triangles[:0], &query)
	var cache planeCache
	for _, triangle := range s.meshContacts.triangles {
		first := len(s.clip.points)
		normal := s.collideTriangle(a, triangle, &cache)
		if len(s.clip.points) > first {
			s.addRun(a, triangle, first, normal, &cache, onPath)
		}
	}
}

// addNearestPoints adds a run of one point wherever a mesh is locally nearest to the sphere or capsule s.b.
// It adds none, and reports false, if B is too deep in the mesh for those to show the way out.
func (s *Scratch) addNearestPoints(a *Shape, pose vec.Pose, margin float32, onPath bool) bool {
	b, p := &s.b, &s.nearestTriangles
	p.measure(a.mesh, newSegmentQuery(pose.Position, b.y.narrow().Scale(b.shape.half.Y), b.shape.radius+margin))
	s.Cost += uint32(2 + len(p.near)/4)
	var cache planeCache
	for _, triangle := range p.localMinima() {
		a.mesh.loadCorners(&s.a.triangle, triangle)
		g, isNear := s.gapToTriangle(s.clip.margin)
		if !isNear {
			continue
		}
		if g.separation < float64(-0.5*b.radius) || a.kind == HeightField && g.normal.y < 0 {
			s.clip.points = s.clip.points[:0]
			s.meshContacts.runs = s.meshContacts.runs[:0]
			return false
		}
		block, lane := a.mesh.placeOf(triangle)
		cache.normal = widen(block.normal.At(lane))
		if block.spread[lane] == 0 { // rounding in the kernel may have picked the triangle beside the nearest
			g.normal = cache.normal.scale(math.Copysign(1, cache.normal.dot(g.normal)))
		}
		first := len(s.clip.points)
		s.clip.emit(g.onA, g.normal.neg(), g.separation, ownerB)
		s.addRun(a, triangle, first, g.normal, &cache, onPath)
	}
	return true
}

// addRun takes the contacts of a triangle, which are the clipper's from the index first.
func (s *Scratch) addRun(a *Shape, triangle meshTriangle, first int, normal dvec, cache *planeCache, onPath bool) {
	run := pointRun{first: first}
	if onPath {
		normal, run.lead, run.face = s.followTriangle(a, triangle, first, normal, cache)
	}
	points := s.clip.points[first:]
	if len(points) == 0 {
		return
	}
	// B's own vertices keep their ids from one triangle to the next.
	for i := range points {
		if id := points[i].ID; id != witnessID && id&(crossingBit|ownerB) != ownerB {
			points[i].ID = scramble(scramble(id)+uint32(triangle.index())) | crossingBit
		}
	}
	run.normal = normal.narrow()
	s.meshContacts.add(&run, points)
}
