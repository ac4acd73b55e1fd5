package soft

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Neighbour is a rigid body that a soft one may touch in this step.
type Neighbour struct {
	Rigid    int
	Friction []float32 // for each part of its shape; negative if that part does not collide
}

// nearestPoint is the closest point on a rigid body to a particle, in the shape's frame.
type nearestPoint struct {
	geom.Surface
	point       vec.Vec3
	maxDistance float32 // the farthest that the surface can be and still be touched in this step
	found       bool
}

// findContacts adds contacts for the particles of b that may touch a rigid body, and for the edges and
// faces that the rigid body may push through between them.
func (s *Solver) findContacts(b *Body, neighbour Neighbour) {
	r := &s.rigids[neighbour.Rigid]
	maxEdge := float32(b.Model.maxEdge)
	s.nearest = resize(s.nearest, len(b.particles))
	turn := r.To.Rotation.Mul(r.From.Rotation.Inverse())
	angle := float64(2 * float64(vec.XYZ(turn.X, turn.Y, turn.Z).Len()))
	middle := r.Shape.LocalBounds().Center()
	half := r.Shape.LocalBounds().Half()
	bodyTravel := r.travel.len()
	seen := false
	for _, i := range b.Model.surface {
		n, nearest := &b.particles[i], &s.nearest[i]
		nearest.found = false
		if n.pinned {
			continue
		}
		travel := float64(b.Points[i].Velocity.len()*s.dt) + bodyTravel + float64(angle*n.position.sub(r.center).len())
		nearest.point = r.local(n.position)
		nearest.maxDistance = b.Radius + Margin + float32(travel)
		if out := nearest.point.Sub(middle).Abs().Sub(half); max(out.X, out.Y, out.Z) > nearest.maxDistance+maxEdge {
			continue
		}
		nearest.Surface, nearest.found = geom.Nearest(r.Shape, nearest.point, nearest.maxDistance+maxEdge, &s.geometry)
		seen = seen || nearest.found
		if nearest.found && nearest.Distance < nearest.maxDistance {
			s.addContact(b, neighbour, [3]uint32{i, i, i}, Vector{X: 1}, &nearest.Surface)
		}
	}
	switch kind := r.Shape.Kind(); {
	case !seen || kind == geom.Plane:
	case (kind == geom.Sphere || kind == geom.Capsule) && 2*r.Shape.InnerRadius() > maxEdge:
		s.probeMidpoints(b, neighbour)
	default:
		for _, edge := range b.Model.edges {
			s.probeEdge(b, neighbour, edge)
		}
		for _, face := range b.Model.faces {
			s.probeFace(b, neighbour, face)
		}
	}
}

func (s *Solver) addContact(b *Body, neighbour Neighbour, points [3]uint32, weights Vector, on *geom.Surface) {
	friction := neighbour.Friction[on.Part]
	if friction < 0 {
		return
	}
	r := &s.rigids[neighbour.Rigid]
	if r.Surface.IsOneWay && (on.Distance < 0 || !r.Surface.StopsAlong(on.Normal)) {
		return
	}
	if points[0] == points[1] && !r.moves {
		s.staticContacts = append(s.staticContacts, staticContact{
			rigid: r, point: points[0], part: int32(on.Part), friction: float64(friction), clearance: float64(vec.Min(on.Distance, b.Radius)),
		})
		s.staticContacts[len(s.staticContacts)-1].setPlane(on)
		return
	}
	radius := float64(b.Radius)
	clearanceStep := float64(pushSpeed * s.h)
	if points[0] != points[1] {
		// A probe moves from step to step, and so keeps finding slight overlaps. Resolving those quickly would
		// make the body jitter.
		const easeRate = 10 // 1/s
		radius = float64(radius * probeRadiusRatio)
		clearanceStep = min64(clearanceStep, float64(max64(radius-float64(on.Distance), 0)*float64(easeRate*s.h)))
	}
	s.contacts = append(s.contacts, contact{
		rigid: &s.rigids[neighbour.Rigid], points: points, weights: weights, part: on.Part,
		invMass: float64(b.particles[points[0]].invMass * weights.dot(weights)), friction: float64(friction),
		clearance: min64(float64(on.Distance), radius), radius: radius, clearanceStep: clearanceStep,
	})
	s.contacts[len(s.contacts)-1].setPlane(on)
}
