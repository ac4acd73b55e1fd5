package geom

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/entrain/entrain/vec"
)

// Limits on hulls.
const (
	MaxHullPoints   = 1 << 20 // in the cloud
	MaxHullVertices = 256     // kept; those that add the least are left out
)

// NewHull returns the convex hull of a cloud of points.
func NewHull(cloud []vec.Vec3) *Shape {
	if len(cloud) < 4 || len(cloud) > MaxHullPoints {
		return invalidShape(Hull, fmt.Errorf("it has %d points, but needs from 4 to %d", len(cloud), MaxHullPoints))
	}
	if err := checkPoints("point", cloud); err != nil {
		return invalidShape(Hull, err)
	}
	points := make([]vec.Vec3, len(cloud))
	for i, p := range cloud {
		points[i] = p.Add(vec.Vec3{}) // turns -0 into 0, so that equal points have equal bits
	}
	slices.SortFunc(points, comparePoints)
	points = slices.Compact(points)

	// Build again from the corners until all of them are kept. Then the hull of a
	// hull's vertices is that hull to the bit, and the vertices are its encoding.
	for {
		q, err := buildHull(points)
		if err != nil {
			return invalidShape(Hull, err)
		}
		polygons := q.polygons()
		var corners []int
		for _, p := range polygons {
			corners = append(corners, p.corners...)
		}
		slices.Sort(corners)
		corners = slices.Compact(corners)
		if len(corners) == len(points) {
			return hullShape(points, polygons, q.triangles)
		}
		if len(corners) < 4 {
			return invalidShape(Hull, errFlatHull)
		}
		kept := make([]vec.Vec3, len(corners))
		for i, c := range corners {
			kept[i] = points[c]
		}
		points = kept
	}
}

func comparePoints(a, b vec.Vec3) int {
	switch {
	case a.X != b.X:
		return cmp.Compare(a.X, b.X)
	case a.Y != b.Y:
		return cmp.Compare(a.Y, b.Y)
	}
	return cmp.Compare(a.Z, b.Z)
}

func hullShape(vertices []vec.Vec3, polygons []hullPolygon, hullTriangles []*hullTriangle) *Shape {
	faces := make([]face, len(polygons))
	for i, p := range polygons {
		faces[i].normal = p.normal
		for _, c := range p.corners {
			faces[i].corners = append(faces[i].corners, uint8(c))
		}
	}
	triangles := make([][3]uint8, len(hullTriangles))
	for i, t := range hullTriangles {
		triangles[i] = [3]uint8{uint8(t.corners[0]), uint8(t.corners[1]), uint8(t.corners[2])}
	}
	p := &polytope{vertices, newFaceSet(len(vertices), faces, triangles)}
	s := &Shape{kind: Hull, polytope: p, bounds: boundsOf(vertices), mass: p.mass()}
	_, height := p.highestFace(widen(s.mass.Center))
	s.innerRadius = vec.Max(float32(-height), MinSize/10)
	for _, v := range vertices {
		s.outerRadius = vec.Max(s.outerRadius, v.Sub(s.mass.Center).Len())
	}
	return s.withHash()
}

// hullPolygon is a face made of the triangles that lie in one plane.
type hullPolygon struct {
	normal  dvec
	corners []int
}

// polygons merges coplanar triangles. The largest give their planes first,
// because theirs are the best known.
func (q *quickhull) polygons() (polygons []hullPolygon) {
	var vertices []int
	for _, t := range q.triangles {
		vertices = append(vertices, t.corners[:]...)
	}
	slices.Sort(vertices)
	vertices = slices.Compact(vertices)
	left := slices.Clone(q.triangles)
	slices.SortStableFunc(left, func(a, b *hullTriangle) int { return cmp.Compare(b.area, a.area) })
	for len(left) > 0 {
		seed := left[0]
		off := func(v int) bool { return float64(-q.above(seed, q.points[v])) > float64(q.tolerance*seed.area) }
		left = slices.DeleteFunc(left, func(t *hullTriangle) bool { return !slices.ContainsFunc(t.corners[:], off) })
		normal := seed.normal.toFloat().unit()
		if corners := q.outline(slices.DeleteFunc(slices.Clone(vertices), off), normal); len(corners) >= 3 {
			polygons = append(polygons, hullPolygon{normal, corners})
		}
	}
	return polygons
}

// outline returns the corners of the convex polygon around coplanar points,
// anticlockwise about normal.
func (q *quickhull) outline(points []int, normal dvec) []int {
	across := normal.perpendicular()
	along := normal.cross(across)
	slices.SortStableFunc(points, func(a, b int) int {
		d := q.points[a].sub(q.points[b]).toFloat()
		return cmp.Or(cmp.Compare(d.dot(across), 0), cmp.Compare(d.dot(along), 0))
	})
	// bulge returns how far b stands out from the line between its neighbours, in cells.
	bulge := func(a, b, c int) float64 {
		chord := q.points[c].sub(q.points[a])
		return float64(q.points[b].sub(q.points[a]).cross(chord).toFloat().dot(normal) / math.Max(chord.toFloat().len(), 1))
	}
	var ring []int
	for range 2 { // the lower chain, then the upper
		base := len(ring)
		for _, p := range points {
			for len(ring) >= base+2 && bulge(ring[len(ring)-2], ring[len(ring)-1], p) <= 0 {
				ring = ring[:len(ring)-1]
			}
			ring = append(ring, p)
		}
		ring = ring[:len(ring)-1]
		slices.Reverse(points)
	}
	for i := 0; i < len(ring) && len(ring) >= 3; i++ {
		if n := len(ring); bulge(ring[(i+n-1)%n], ring[i], ring[(i+1)%n]) <= q.tolerance {
			ring, i = slices.Delete(ring, i, i+1), -1
		}
	}
	return ring
}
