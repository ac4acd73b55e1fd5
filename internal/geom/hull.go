package geom

import (
	"cmp"
	"fmt"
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
	p := hullPolytope(vertices, faces, triangles)
	s := &Shape{kind: Hull, polytope: p, bounds: boundsOf(vertices), mass: p.mass()}
	_, height := p.highestFace(widen(s.mass.Center))
	s.innerRadius = vec.Max(float32(-height), MinSize/10)
	for _, v := range vertices {
		s.outerRadius = vec.Max(s.outerRadius, v.Sub(s.mass.Center).Len())
	}
	return s.withHash()
}
