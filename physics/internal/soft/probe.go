package soft

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// probeRadiusRatio is the collision radius of edges and faces, as a fraction of the particles' radius.
// It is under 1 so that a gentle curve needs only the particles' own contacts.
const probeRadiusRatio = 0.5

// probe is a point on an edge or a face, with the closest point to it on a rigid body.
type probe struct {
	geom.Surface
	at      vec.Vec3
	weights Vector
}

// hasMinimumBetween reports whether the distance to the rigid body falls from both ends of an edge
// toward its middle.
func hasMinimumBetween(p, q *nearestPoint) bool {
	edge := q.point.Sub(p.point)
	return p.Normal.Dot(edge) < 0 && q.Normal.Dot(edge) > 0
}

// probeMidpoints tests only the midpoint of each edge, which is enough for a round body that is wider
// than the edges are long. A contact at the closest point would lag behind an edge that rocks on the
// body, and so keep it rocking.
func (s *Solver) probeMidpoints(b *Body, neighbour Neighbour) {
	shape := s.rigids[neighbour.Rigid].Shape
	maxEdge := float32(b.Model.maxEdge)
	if float32(maxEdge*maxEdge) < float32(float32(8*(1-probeRadiusRatio)*b.Radius)*shape.InnerRadius()) {
		return // No edge can sag that far.
	}
	for _, ends := range b.Model.edges {
		if p, q := &s.nearest[ends[0]], &s.nearest[ends[1]]; p.found && q.found && hasMinimumBetween(p, q) {
			if on, found := geom.Nearest(shape, p.point.Lerp(q.point, 0.5), vec.Max(p.maxDistance, q.maxDistance), &s.geometry); found {
				s.addContact(b, neighbour, [3]uint32{ends[0], ends[1], ends[1]}, Vector{0.5, 0.5, 0}, &on)
			}
		}
	}
}

// probeEdge finds the point of an edge that is closest to the rigid body. The distance to a convex
// shape lies above its tangents, so it samples where those cross.
func (s *Solver) probeEdge(b *Body, neighbour Neighbour, ends [2]uint32) {
	const steps = 4
	p, q := &s.nearest[ends[0]], &s.nearest[ends[1]]
	if !p.found || !q.found || !hasMinimumBetween(p, q) {
		return
	}
	type tangent struct{ fraction, distance, slope float32 }
	edge := q.point.Sub(p.point)
	reach := vec.Max(p.maxDistance, q.maxDistance)
	low := tangent{0, p.Distance, p.Normal.Dot(edge)}
	high := tangent{1, q.Distance, q.Normal.Dot(edge)}
	nearest := vec.Min(p.Distance, q.Distance)
	best := probe{Surface: geom.Surface{Distance: vec.Min(nearest, reach)}}
	for step := range steps {
		width := high.fraction - low.fraction
		along := vec.Clamp(float32((high.distance-float32(high.slope*width)-low.distance)/(low.slope-high.slope)), 0, width)
		if least := low.distance + float32(low.slope*along); least > reach || step == 0 && least > nearest-float32(b.Radius*(1-probeRadiusRatio)) {
			break
		}
		fraction := low.fraction + along
		at := p.point.AddScaled(edge, fraction)
		on, found := geom.Nearest(s.rigids[neighbour.Rigid].Shape, at, reach+float32(b.Model.maxEdge), &s.geometry)
		if !found {
			break
		}
		if on.Distance < best.Distance {
			best = probe{on, at, Vector{X: 1 - float64(fraction), Y: float64(fraction)}}
		}
		if here := (tangent{fraction, on.Distance, on.Normal.Dot(edge)}); here.slope < 0 {
			low = here
		} else {
			high = here
		}
	}
	along := edge.Unit()
	s.addProbe(b, neighbour, [3]uint32{ends[0], ends[1], ends[1]}, &best, best.Normal.AddScaled(along, -best.Normal.Dot(along)).Unit())
}

// probeFace finds where a corner or a small body comes up under the middle of a triangle.
func (s *Solver) probeFace(b *Body, neighbour Neighbour, face [3]uint32) {
	const steps = 4
	p, q, r := &s.nearest[face[0]], &s.nearest[face[1]], &s.nearest[face[2]]
	if !p.found || !q.found || !r.found || !hasMinimumInside(p, q, r) {
		return
	}
	shape := s.rigids[neighbour.Rigid].Shape
	maxEdge := float32(b.Model.maxEdge)
	nearest := vec.Min(p.Distance, vec.Min(q.Distance, r.Distance))
	reach := vec.Max(p.maxDistance, vec.Max(q.maxDistance, r.maxDistance))
	core, _ := shape.Radii()
	corners := matrix{Widen(p.point), Widen(q.point), Widen(r.point)}
	weights := Vector{1.0 / 3, 1.0 / 3, 1.0 / 3}
	best := probe{Surface: geom.Surface{Distance: vec.Min(nearest-float32(b.Radius*(1-probeRadiusRatio)), reach)}}
	for range steps {
		at := corners.apply(weights).Narrow()
		on, found := geom.Nearest(shape, at, reach+maxEdge, &s.geometry)
		if !found {
			break
		}
		if on.Distance < best.Distance {
			best = probe{on, at, weights}
		}
		weights, found = project(&corners, Widen(at.AddScaled(on.Normal, -vec.Abs(on.Distance+core))))
		if !found {
			return // The closest point is on an edge.
		}
	}
	normal := q.point.Sub(p.point).Cross(r.point.Sub(p.point)).Unit()
	if normal.Dot(best.Normal) < 0 {
		normal = normal.Neg()
	}
	s.addProbe(b, neighbour, face, &best, normal)
}

// hasMinimumInside reports whether the distance has a minimum along at least two edges of a triangle.
func hasMinimumInside(p, q, r *nearestPoint) bool {
	if hasMinimumBetween(p, q) {
		return hasMinimumBetween(q, r) || hasMinimumBetween(r, p)
	}
	return hasMinimumBetween(q, r) && hasMinimumBetween(r, p)
}

// project returns the barycentric weights of a point's projection onto a triangle, and whether it is inside.
func project(t *matrix, point Vector) (Vector, bool) {
	u, v, w := t.y.sub(t.x), t.z.sub(t.x), point.sub(t.x)
	normal := u.cross(v)
	areaSq := normal.dot(normal) + tiny
	y, z := float64(w.cross(v).dot(normal)/areaSq), float64(u.cross(w).dot(normal)/areaSq)
	return Vector{1 - y - z, y, z}, y > 0 && z > 0 && y+z < 1
}

// addProbe adds a contact if the probe found a point. The normal is perpendicular to the edge or face,
// since a push along it would keep a cloth from coming to rest.
func (s *Solver) addProbe(b *Body, neighbour Neighbour, points [3]uint32, p *probe, normal vec.Vec3) {
	if p.weights != (Vector{}) && normal.Dot(p.Normal) > 0.3 {
		p.Point = p.at.AddScaled(normal, -p.Distance)
		p.Normal = normal
		s.addContact(b, neighbour, points, p.weights, &p.Surface)
	}
}
