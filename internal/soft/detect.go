package soft

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Neighbour is a rigid body that a soft one may touch in this step.
type Neighbour struct {
	Rigid    int
	Friction []float32 // for each part of its shape; negative if that part does not collide
}

// sighting is the nearest place on a rigid body to a point. All is in the shape's frame.
type sighting struct {
	geom.Surface
	from  vec.Vec3
	reach float32 // how far off the surface may be, and still be met in this step
	found bool
}

// findContacts lists the points of b that may touch a rigid body, and the places
// between them where it bulges or juts.
func (s *Solver) findContacts(b *Body, neighbour Neighbour) {
	r, span := &s.rigids[neighbour.Rigid], float32(b.Model.span)
	s.sightings = resize(s.sightings, len(b.nodes))
	turn := r.To.Rotation.Mul(r.From.Rotation.Inverse())
	angle := float64(2 * float64(vec.XYZ(turn.X, turn.Y, turn.Z).Len()))
	bounds, seen := r.Shape.LocalBounds(), false
	for _, i := range b.Model.surface {
		n, sight := &b.nodes[i], &s.sightings[i]
		if sight.found = false; n.held {
			continue
		}
		travel := b.Points[i].Velocity.scale(s.dt).len() + r.travel.len() + float64(angle*n.at.sub(r.center).len())
		sight.from, sight.reach = r.local(n.at), b.Radius+Margin+float32(travel)
		if !bounds.Grow(sight.reach + span).Overlaps(geom.AABB{Min: sight.from, Max: sight.from}) {
			continue
		}
		sight.Surface, sight.found = geom.Nearest(r.Shape, sight.from, sight.reach+span, &s.geometry)
		if seen = seen || sight.found; sight.found && sight.Distance < sight.reach {
			s.addContact(b, neighbour, [3]uint32{i, i, i}, Vector{X: 1}, &sight.Surface)
		}
	}
	if seen {
		for _, face := range b.Model.faces {
			s.probeFace(b, neighbour, face)
		}
	}
}

// probeFace walks downhill over a face, to the place that is nearest to the rigid body.
func (s *Solver) probeFace(b *Body, neighbour Neighbour, face [3]uint32) {
	const (
		flat  = 0.995 // the cosine between normals above which nothing lies between the corners
		steps = 3
	)
	p, q, r := &s.sightings[face[0]], &s.sightings[face[1]], &s.sightings[face[2]]
	if !p.found || !q.found || !r.found || p.Normal.Dot(q.Normal) > flat && p.Normal.Dot(r.Normal) > flat {
		return
	}
	shape, span := s.rigids[neighbour.Rigid].Shape, float32(b.Model.span)
	reach := vec.Max(p.reach, vec.Max(q.reach, r.reach))
	corners := matrix{Widen(p.from), Widen(q.from), Widen(r.from)}
	core, _ := shape.Radii()
	limit := vec.Min(reach, vec.Min(p.Distance, vec.Min(q.Distance, r.Distance))-float32(span*0.01))
	best, weights := geom.Surface{Distance: limit}, Vector{1.0 / 3, 1.0 / 3, 1.0 / 3}
	var bestWeights Vector
	for range steps {
		at := corners.apply(weights)
		on, found := geom.Nearest(shape, at.Narrow(), reach+span, &s.geometry)
		if !found || on.Distance > limit+span {
			break
		}
		if on.Distance < best.Distance {
			best, bestWeights = on, weights
		}
		weights = nearestWeights(&corners, at.addScaled(Widen(on.Normal), -float64(vec.Max(on.Distance+core, float32(span*0.2)))))
	}
	if best.Distance < limit {
		s.addContact(b, neighbour, face, bestWeights, &best)
	}
}

// nearestWeights returns the barycentric weights of the place on a triangle, or
// a segment, that is nearest to a point.
func nearestWeights(t *matrix, point Vector) Vector {
	u, v, w := t.y.sub(t.x), t.z.sub(t.x), point.sub(t.x)
	normal := u.cross(v)
	if areaSq := normal.dot(normal); areaSq > tiny {
		y, z := float64(w.cross(v).dot(normal)/areaSq), float64(u.cross(w).dot(normal)/areaSq)
		if y >= 0 && z >= 0 && y+z <= 1 {
			return Vector{1 - y - z, y, z}
		}
	}
	share := func(from, to Vector) float64 {
		side := to.sub(from)
		return clamp(float64(point.sub(from).dot(side)/(side.dot(side)+tiny)), 0, 1)
	}
	a, b, c := share(t.x, t.y), share(t.y, t.z), share(t.z, t.x)
	best, least := Vector{X: 1}, math.MaxFloat64
	for _, weights := range [...]Vector{{1 - a, a, 0}, {0, 1 - b, b}, {c, 0, 1 - c}} {
		if off := t.apply(weights).sub(point); off.dot(off) < least {
			best, least = weights, off.dot(off)
		}
	}
	return best
}

func (s *Solver) addContact(b *Body, neighbour Neighbour, points [3]uint32, weights Vector, on *geom.Surface) {
	friction := neighbour.Friction[on.Part]
	if friction < 0 {
		return
	}
	if points[1] == points[2] {
		weights = Vector{weights.X, weights.Y + weights.Z, 0}
	}
	s.contacts = append(s.contacts, contact{
		rigid: &s.rigids[neighbour.Rigid], points: points, weights: weights, part: on.Part,
		give: float64(b.nodes[points[0]].give * weights.dot(weights)), friction: float64(friction),
		clearance: float64(vec.Min(on.Distance, b.Radius)),
	})
	s.contacts[len(s.contacts)-1].attach(on)
}
