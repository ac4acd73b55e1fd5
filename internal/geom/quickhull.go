package geom

import (
	"errors"
	"math"
	"slices"

	"github.com/entrain/entrain/vec"
)

// The hull is built from points snapped to a grid of this many cells along the
// cloud's longest side. There the test of a point against a plane is exact in
// int64, so no cloud can make the surface fold or tear.
const hullGrid = 1 << 19

var errFlatHull = errors.New("the points are flat: they lie in one plane, or on one line, and enclose no volume")

type gridPoint struct{ x, y, z int64 }

func (a gridPoint) sub(b gridPoint) gridPoint { return gridPoint{a.x - b.x, a.y - b.y, a.z - b.z} }

func (a gridPoint) dot(b gridPoint) int64 { return a.x*b.x + a.y*b.y + a.z*b.z }

func (a gridPoint) cross(b gridPoint) gridPoint {
	return gridPoint{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func (a gridPoint) toFloat() dvec { return dvec{float64(a.x), float64(a.y), float64(a.z)} }

// quickhull grows a triangulated hull by always adding the point farthest outside it.
type quickhull struct {
	points    []gridPoint
	tolerance float64 // in cells: a point nearer than this to a plane is on it
	triangles []*hullTriangle
}

type hullTriangle struct {
	corners  [3]int
	normal   gridPoint // outward
	area     float64   // the length of normal
	outside  []int     // the conflict list: the points outside this triangle that are assigned to it
	farthest int       // of those
	height   float64   // of the farthest; 0 if there is none
}

// buildHull returns the hull of finite points, with at most MaxHullVertices vertices.
func buildHull(points []vec.Vec3) (*quickhull, error) {
	bounds := boundsOf(points)
	low := widen(bounds.Min)
	size := widen(bounds.Max).sub(widen(bounds.Min))
	longest := max(size.x, size.y, size.z)
	if longest < MinSize {
		return nil, errFlatHull
	}
	cells := float64(hullGrid / longest)
	_, largest, _ := maxComponent(bounds.Min.Abs().Max(bounds.Max.Abs()))
	const snapping, rounding = 8, 3e-7 // cells, and a fraction of the largest coordinate
	q := &quickhull{tolerance: max(snapping, float64(float64(rounding*float64(largest))*cells))}
	for _, p := range points {
		g := widen(p).sub(low).scale(cells)
		q.points = append(q.points, gridPoint{int64(math.Round(g.x)), int64(math.Round(g.y)), int64(math.Round(g.z))})
	}
	if !q.start(max(float64(4*q.tolerance), float64(MinSize/2*cells))) {
		return nil, errFlatHull
	}
	for added := 4; added < MaxHullVertices; added++ {
		highest := q.triangles[0]
		for _, t := range q.triangles {
			if t.height > highest.height {
				highest = t
			}
		}
		if highest.height == 0 {
			break
		}
		q.add(highest.farthest)
	}
	return q, nil
}

// start makes a large tetrahedron. It reports false if that is no higher than thickness.
func (q *quickhull) start(thickness float64) bool {
	farthest := func(measure func(gridPoint) float64) (best int) {
		most := 0.0
		for i, p := range q.points {
			if m := measure(p); m > most {
				best, most = i, m
			}
		}
		return best
	}
	a := farthest(func(p gridPoint) float64 { return p.sub(q.points[0]).toFloat().len() })
	origin := q.points[a]
	b := farthest(func(p gridPoint) float64 { return p.sub(origin).toFloat().len() })
	c := farthest(func(p gridPoint) float64 { return p.sub(origin).cross(q.points[b].sub(origin)).toFloat().len() })
	base := q.triangle(a, b, c)
	d := farthest(func(p gridPoint) float64 { return math.Abs(float64(q.above(base, p))) })
	volume := float64(q.above(base, q.points[d]))
	if math.Abs(volume) <= float64(thickness*base.area) {
		return false
	}
	if volume > 0 {
		b, c = c, b
	}
	q.triangles = []*hullTriangle{q.triangle(a, b, c), q.triangle(a, d, b), q.triangle(b, d, c), q.triangle(c, d, a)}
	for i := range q.points {
		q.assign(i, q.triangles)
	}
	return true
}

func (q *quickhull) triangle(a, b, c int) *hullTriangle {
	normal := q.points[b].sub(q.points[a]).cross(q.points[c].sub(q.points[a]))
	return &hullTriangle{corners: [3]int{a, b, c}, normal: normal, area: normal.toFloat().len()}
}

// above returns a point's height over a triangle times the triangle's area, exactly.
func (q *quickhull) above(t *hullTriangle, p gridPoint) int64 {
	return p.sub(q.points[t.corners[0]]).dot(t.normal)
}

// assign gives a point to the triangle that it is highest over, if any.
func (q *quickhull) assign(point int, triangles []*hullTriangle) {
	var best *hullTriangle
	most := q.tolerance
	for _, t := range triangles {
		if volume := float64(q.above(t, q.points[point])); volume > float64(most*t.area) {
			best, most = t, float64(volume/t.area)
		}
	}
	if best == nil {
		return
	}
	best.outside = append(best.outside, point)
	if most > best.height {
		best.farthest, best.height = point, most
	}
}

// add replaces the triangles that see a point with a fan to it.
func (q *quickhull) add(apex int) {
	var edges [][2]int
	var orphans []int
	q.triangles = slices.DeleteFunc(q.triangles, func(t *hullTriangle) bool {
		if q.above(t, q.points[apex]) <= 0 {
			return false
		}
		c := t.corners
		edges = append(edges, [2]int{c[0], c[1]}, [2]int{c[1], c[2]}, [2]int{c[2], c[0]})
		orphans = append(orphans, t.outside...)
		return true
	})
	kept := len(q.triangles)
	for _, e := range edges {
		if !slices.Contains(edges, [2]int{e[1], e[0]}) {
			q.triangles = append(q.triangles, q.triangle(e[0], e[1], apex))
		}
	}
	for _, point := range orphans {
		q.assign(point, q.triangles[kept:])
	}
}
