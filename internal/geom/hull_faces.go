package geom

import (
	"cmp"
	"math"
	"slices"
)

// hullPolygon is a face made of the triangles that lie in one plane.
type hullPolygon struct {
	normal  dvec
	corners []int
}

// polygons merges coplanar triangles. It starts from the largest, whose planes are the most accurate.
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
			ring = slices.Delete(ring, i, i+1)
			i = -1
		}
	}
	return ring
}
