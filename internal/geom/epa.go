package geom

import (
	"math"
	"slices"
)

const maxEPAPoints = 96

// epa is the expanding polytope algorithm. It grows a polytope inside the Minkowski difference B - A
// toward the point of that set's surface that is nearest the origin.
type epa struct {
	points  []supportPoint
	facets  []facet
	horizon [][2]uint8
}

type facet struct {
	normal   dvec // outward
	distance float64
	corners  [3]uint8
}

// penetration returns the penetration depth and normal of two cores, given a simplex that contains the origin.
func (e *epa) penetration(a, b *convex, start *simplex) gap {
	e.points = append(e.points[:0], start.points[:start.count]...)
	if normal, flat := e.completeTetrahedron(a, b); flat {
		return gap{normal: normal, onA: start.witness()}
	}
	p := e.points
	if p[1].at.sub(p[0].at).cross(p[2].at.sub(p[0].at)).dot(p[3].at.sub(p[0].at)) > 0 {
		p[1], p[2] = p[2], p[1]
	}
	e.facets = append(e.facets[:0], e.facet(0, 1, 2), e.facet(0, 3, 1), e.facet(1, 3, 2), e.facet(2, 3, 0))

	best := gap{separation: math.Inf(-1)}
	for {
		nearest := &e.facets[0]
		for i := range e.facets {
			if e.facets[i].distance < nearest.distance {
				nearest = &e.facets[i]
			}
		}
		normal := nearest.normal.neg()
		point := minkowskiSupport(a, b, normal)
		if width := point.at.dot(normal); width > best.separation {
			best.normal, best.separation = normal, width
		}
		if -best.separation-nearest.distance < gapTolerance || len(e.points) == maxEPAPoints || !e.add(point) {
			break
		}
	}
	best.onA = e.witness(best.normal.scale(best.separation))
	return best
}

// completeTetrahedron adds points until there are four that span a volume. If B - A has
// none, as for two crossing segments, it returns a normal to that set.
func (e *epa) completeTetrahedron(a, b *convex) (normal dvec, flat bool) {
	for len(e.points) < 4 {
		first := e.points[0].at
		tries := [3]dvec{{y: 1}, {x: 1}, {z: 1}}
		switch len(e.points) {
		case 2:
			line := e.points[1].at.sub(first).unit()
			tries[0] = line.perpendicular()
			tries[1] = line.cross(tries[0])
		case 3:
			tries[0] = triangleNormal(&[3]dvec{first, e.points[1].at, e.points[2].at})
		}
		var best supportPoint
		var reach float64
		for _, d := range tries[:4-len(e.points)] {
			for _, n := range [2]dvec{d, d.neg()} {
				if p := minkowskiSupport(a, b, n); first.sub(p.at).dot(n) > reach {
					best, reach = p, first.sub(p.at).dot(n)
				}
			}
		}
		if reach < minDistance {
			return tries[0], true
		}
		e.points = append(e.points, best)
	}
	return dvec{}, false
}

func (e *epa) facet(i, j, k uint8) facet {
	normal := triangleNormal(&[3]dvec{e.points[i].at, e.points[j].at, e.points[k].at})
	f := facet{normal, normal.dot(e.points[i].at), [3]uint8{i, j, k}}
	if normal == (dvec{}) { // a facet with no area is never the nearest
		f.distance = math.MaxFloat64
	}
	return f
}

// add replaces the facets that see a point with a fan to it. It reports false,
// and leaves the facets, if rounding has broken the polytope.
func (e *epa) add(point supportPoint) bool {
	sees := func(f *facet) bool { return f.normal.dot(point.at)-f.distance > 1e-11 }
	e.horizon = e.horizon[:0]
	seen := 0
	for i := range e.facets {
		f := &e.facets[i]
		if !sees(f) {
			continue
		}
		seen++
		for c, from := range f.corners {
			to := f.corners[(c+1)%3]
			if reverse := slices.Index(e.horizon, [2]uint8{to, from}); reverse >= 0 {
				last := len(e.horizon) - 1
				e.horizon[reverse] = e.horizon[last]
				e.horizon = e.horizon[:last]
			} else {
				e.horizon = append(e.horizon, [2]uint8{from, to})
			}
		}
	}
	if len(e.horizon) < 3 || len(e.horizon) > seen+2 { // the visible facets do not form one connected region
		return false
	}
	kept := e.facets[:0]
	for i := range e.facets {
		if !sees(&e.facets[i]) {
			kept = append(kept, e.facets[i])
		}
	}
	e.points = append(e.points, point)
	for _, edge := range e.horizon {
		kept = append(kept, e.facet(edge[0], edge[1], uint8(len(e.points)-1)))
	}
	e.facets = kept
	return true
}

// witness returns the point of A that belongs to the polytope's point nearest to target.
func (e *epa) witness(target dvec) (onA dvec) {
	least := math.Inf(1)
	for i := range e.facets {
		f := &e.facets[i]
		if height := f.normal.dot(target) - f.distance; i > 0 && float64(height*height) >= least {
			continue
		}
		a, b, c := &e.points[f.corners[0]], &e.points[f.corners[1]], &e.points[f.corners[2]]
		if q, w := nearestOnTriangle(a.at.sub(target), b.at.sub(target), c.at.sub(target)); q.dot(q) < least {
			least = q.dot(q)
			onA = a.onA.scale(w[0]).addScaled(b.onA, w[1]).addScaled(c.onA, w[2])
		}
	}
	return onA
}
