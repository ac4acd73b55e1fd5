package soft

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// probeShare is how far the places between points keep from a rigid body, as a
// share of the radius. So a gentle curve needs only the points' own contacts.
const probeShare = 0.5

// probe is a place on a side or a face, and how it lies to a rigid body.
type probe struct {
	geom.Surface
	at      vec.Vec3
	weights Vector
}

// dips reports whether the distance to the rigid body falls from both ends of a side toward its middle.
func dips(p, q *sighting) bool {
	side := q.from.Sub(p.from)
	return p.Normal.Dot(side) < 0 && q.Normal.Dot(side) > 0
}

// probeMiddles is enough for a round body that is wider than the sides are long.
// A contact that sought the nearest place would trail a side that rocks on it, and so keep it rocking.
func (s *Solver) probeMiddles(b *Body, neighbour Neighbour) {
	shape, span := s.rigids[neighbour.Rigid].Shape, float32(b.Model.span)
	if float32(span*span) < float32(float32(8*(1-probeShare)*b.Radius)*shape.InnerRadius()) {
		return // No side can sag that far.
	}
	for _, ends := range b.Model.sides {
		if p, q := &s.sightings[ends[0]], &s.sightings[ends[1]]; p.found && q.found && dips(p, q) {
			if on, found := geom.Nearest(shape, p.from.Lerp(q.from, 0.5), vec.Max(p.reach, q.reach), &s.geometry); found {
				s.addContact(b, neighbour, [3]uint32{ends[0], ends[1], ends[1]}, Vector{0.5, 0.5, 0}, &on)
			}
		}
	}
}

// probeSide finds the place between two points that is nearest to the rigid
// body. The distance to a convex shape lies above its tangents, so it looks where those cross.
func (s *Solver) probeSide(b *Body, neighbour Neighbour, ends [2]uint32) {
	const steps = 4
	p, q := &s.sightings[ends[0]], &s.sightings[ends[1]]
	if !p.found || !q.found || !dips(p, q) {
		return
	}
	type tangent struct{ share, distance, slope float32 }
	side, reach := q.from.Sub(p.from), vec.Max(p.reach, q.reach)
	low, high := tangent{0, p.Distance, p.Normal.Dot(side)}, tangent{1, q.Distance, q.Normal.Dot(side)}
	nearest := vec.Min(p.Distance, q.Distance)
	best := probe{Surface: geom.Surface{Distance: vec.Min(nearest, reach)}}
	for step := range steps {
		width := high.share - low.share
		along := vec.Clamp(float32((high.distance-float32(high.slope*width)-low.distance)/(low.slope-high.slope)), 0, width)
		if least := low.distance + float32(low.slope*along); least > reach || step == 0 && least > nearest-float32(b.Radius*(1-probeShare)) {
			break
		}
		share := low.share + along
		at := p.from.AddScaled(side, share)
		on, found := geom.Nearest(s.rigids[neighbour.Rigid].Shape, at, reach+float32(b.Model.span), &s.geometry)
		if !found {
			break
		}
		if on.Distance < best.Distance {
			best = probe{on, at, Vector{X: 1 - float64(share), Y: float64(share)}}
		}
		if here := (tangent{share, on.Distance, on.Normal.Dot(side)}); here.slope < 0 {
			low = here
		} else {
			high = here
		}
	}
	along := side.Unit()
	s.addProbe(b, neighbour, [3]uint32{ends[0], ends[1], ends[1]}, &best, best.Normal.AddScaled(along, -best.Normal.Dot(along)).Unit())
}

// probeFace finds where a corner or a small body comes up under the middle of a triangle.
func (s *Solver) probeFace(b *Body, neighbour Neighbour, face [3]uint32) {
	const steps = 4
	p, q, r := &s.sightings[face[0]], &s.sightings[face[1]], &s.sightings[face[2]]
	if !p.found || !q.found || !r.found || !surround(p, q, r) {
		return
	}
	shape, span := s.rigids[neighbour.Rigid].Shape, float32(b.Model.span)
	nearest, reach := vec.Min(p.Distance, vec.Min(q.Distance, r.Distance)), vec.Max(p.reach, vec.Max(q.reach, r.reach))
	core, _ := shape.Radii()
	corners, weights := matrix{Widen(p.from), Widen(q.from), Widen(r.from)}, Vector{1.0 / 3, 1.0 / 3, 1.0 / 3}
	best := probe{Surface: geom.Surface{Distance: vec.Min(nearest-float32(b.Radius*(1-probeShare)), reach)}}
	for range steps {
		at := corners.apply(weights).Narrow()
		on, found := geom.Nearest(shape, at, reach+span, &s.geometry)
		if !found {
			break
		}
		if on.Distance < best.Distance {
			best = probe{on, at, weights}
		}
		weights, found = project(&corners, Widen(at.AddScaled(on.Normal, -vec.Abs(on.Distance+core))))
		if !found {
			return // The nearest place is on a side.
		}
	}
	normal := q.from.Sub(p.from).Cross(r.from.Sub(p.from)).Unit()
	if normal.Dot(best.Normal) < 0 {
		normal = normal.Neg()
	}
	s.addProbe(b, neighbour, face, &best, normal)
}

// surround reports whether the distance dips along at least two sides of a triangle.
func surround(p, q, r *sighting) bool {
	if dips(p, q) {
		return dips(q, r) || dips(r, p)
	}
	return dips(q, r) && dips(r, p)
}

// project returns the barycentric weights of the place on a triangle that is over a point, if there is one.
func project(t *matrix, point Vector) (Vector, bool) {
	u, v, w := t.y.sub(t.x), t.z.sub(t.x), point.sub(t.x)
	normal := u.cross(v)
	areaSq := normal.dot(normal) + tiny
	y, z := float64(w.cross(v).dot(normal)/areaSq), float64(u.cross(w).dot(normal)/areaSq)
	return Vector{1 - y - z, y, z}, y > 0 && z > 0 && y+z < 1
}

// addProbe adds a contact if a place was found. The normal is square to the side
// or the face, since a push along it would keep a cloth shuffling for ever.
func (s *Solver) addProbe(b *Body, neighbour Neighbour, points [3]uint32, p *probe, normal vec.Vec3) {
	if p.weights != (Vector{}) && normal.Dot(p.Normal) > 0.3 {
		p.Point, p.Normal = p.at.AddScaled(normal, -p.Distance), normal
		s.addContact(b, neighbour, points, p.weights, &p.Surface)
	}
}
