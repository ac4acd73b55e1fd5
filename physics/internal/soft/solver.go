package soft

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Changing any of these changes every simulation.
const (
	// Margin is the speculative contact distance beyond a point's predicted travel, in metres.
	Margin = 0.04

	substepRate = 600 // the least number of substeps in a second
	pushSpeed   = 1   // m/s, at which a point is pushed out of an initial overlap
	pinSpeed    = 5   // m/s, at which a point moves to a pin that is not yet satisfied
)

// Point is the state of one point of a body. It has no padding.
type Point struct{ Position, Velocity Vector }

// Body is a soft body in one step.
type Body struct {
	Model  *Model
	Points []Point // Step updates these

	Mass       float32
	Radius     float32 // of each point
	Damping    float32 // s: the ratio of each spring's damping to its stiffness
	Drag       float32 // 1/s
	Pins       []Pin   // at most one for a point
	Neighbours []Neighbour
	Liquids    []Liquid

	// Step sets Travel to the farthest that any point moved.
	Travel float32

	particles      []particle
	contacts       []contact
	staticContacts []staticContact
}

// Problem is one step's work. Only the order within an island matters.
type Problem struct {
	TickRate int
	Gravity  vec.Vec3
	Bound    float32 // no coordinate of a point gets beyond this
	Bodies   []Body
	Rigids   []Rigid
}

// particle is a point during a step.
type particle struct {
	position Vector
	invMass  float64
	previous Vector // the position at the start of the substep
	pinned   bool
}

// Solver holds working memory, so that a steady step allocates nothing. The zero value is ready to use.
type Solver struct {
	dt, h, invH, invHSq float64 // h is the length of a substep
	rigids              []Rigid

	particles       []particle
	contacts        []contact
	staticContacts  []staticContact
	nearest         []nearestPoint
	volumeGradients []Vector
	rows            []ropeRow
	geometry        geom.Scratch
}

// Step advances the soft bodies, and works out their effect on the rigid ones.
func (s *Solver) Step(p *Problem) {
	substeps := (substepRate + p.TickRate - 1) / p.TickRate
	s.invH = float64(substeps * p.TickRate)
	s.dt = float64(1 / float64(p.TickRate))
	s.h = float64(1 / s.invH)
	s.invHSq = float64(s.invH * s.invH)
	s.begin(p)
	gravityStep := Widen(p.Gravity).scale(float64(s.h * s.h))
	for substep := range substeps {
		for i := range s.rigids {
			s.rigids[i].beginSubstep(s, float64(float64(substep+1)/float64(substeps)))
		}
		for i := range p.Bodies {
			s.substep(&p.Bodies[i], gravityStep)
		}
		for i := range s.rigids {
			s.rigids[i].endSubstep(s)
		}
	}
	for i := range p.Bodies {
		s.finish(&p.Bodies[i], float64(p.Bound))
	}
	for i := range s.rigids {
		s.rigids[i].finish(s)
	}
}

func (s *Solver) begin(p *Problem) {
	s.rigids = p.Rigids
	s.contacts = s.contacts[:0]
	s.staticContacts = s.staticContacts[:0]
	for i := range s.rigids {
		s.rigids[i].begin()
	}
	total := 0
	for i := range p.Bodies {
		total += len(p.Bodies[i].Points)
	}
	s.particles = resize(s.particles, total)
	free := s.particles
	for i := range p.Bodies {
		b := &p.Bodies[i]
		b.particles, free = free[:len(b.Points)], free[len(b.Points):]
		invMass := b.pointInvMass()
		for k := range b.Points {
			point := &b.Points[k]
			b.particles[k] = particle{position: point.Position, invMass: invMass, previous: point.Position.addScaled(point.Velocity, -s.h)}
		}
		if b.Model.tetrahedra == nil {
			perturb(b.particles)
		}
		s.preparePins(b)
		firstContact, firstStatic := len(s.contacts), len(s.staticContacts)
		for _, neighbour := range b.Neighbours {
			s.findContacts(b, neighbour)
		}
		b.contacts, b.staticContacts = s.contacts[firstContact:], s.staticContacts[firstStatic:]
	}
}

// pointInvMass returns the inverse mass of each point.
func (b *Body) pointInvMass() float64 { return float64(float64(len(b.Points)) / float64(b.Mass)) }

func (s *Solver) substep(b *Body, gravityStep Vector) {
	s.integrate(b, gravityStep)
	for i := range b.Liquids {
		s.applyLiquid(b, &b.Liquids[i], gravityStep)
	}
	s.beginPins(b)
	if b.Damping > 0 {
		s.solveDampedSprings(b)
	} else {
		s.solveSprings(b)
	}
	switch {
	case b.Model.tetrahedra != nil:
		s.solveTetrahedra(b)
		s.solveVolume(b)
	case b.Model.Segments != nil:
		s.solveRope(b)
	}
	s.endPins(b)
	for i := range b.contacts {
		s.solveContact(b, &b.contacts[i])
	}
	s.solveStaticContacts(b)
}

// integrate predicts each particle's position by Verlet integration, without constraints.
func (s *Solver) integrate(b *Body, gravityStep Vector) {
	keep := float64(1 / (1 + float64(s.h*float64(b.Drag))))
	limit := float64(limits.MaxSoftSpeed * s.h)
	limitSq := float64(limit * limit)
	for i := range b.particles {
		n := &b.particles[i]
		move := n.position.sub(n.previous)
		if !(move.dot(move) <= limitSq) {
			move = move.clampLen(limit)
			n.position = n.previous.add(move)
		}
		n.previous = n.position
		n.position = n.position.addScaled(move, keep).add(gravityStep)
	}
}

// tiny keeps two points in one place from dividing by zero.
const tiny = 1e-30

func (s *Solver) finish(b *Body, bound float64) {
	var travelSq float64
	for i := range b.particles {
		n, point := &b.particles[i], &b.Points[i]
		move := n.position.sub(n.previous).clampLen(float64(limits.MaxSoftSpeed * s.h))
		at := n.previous.add(move)
		if inside := (Vector{clamp(at.X, -bound, bound), clamp(at.Y, -bound, bound), clamp(at.Z, -bound, bound)}); inside != at {
			at, move = inside, Vector{}
		}
		travel := at.sub(point.Position)
		travelSq = max64(travelSq, travel.dot(travel))
		point.Position = at
		point.Velocity = move.scale(s.invH)
	}
	b.Travel = float32(math.Sqrt(travelSq))
}

// Bounds returns a box that holds some points, now and after a time at their present velocities.
func Bounds(points []Point, seconds float32) geom.AABB {
	lo, hi := points[0].Position, points[0].Position
	for i := range points {
		p := points[i].Position
		q := p.addScaled(points[i].Velocity, float64(seconds))
		lo, hi = lo.min(p).min(q), hi.max(p).max(q)
	}
	return geom.AABB{Min: lo.Narrow(), Max: hi.Narrow()}
}

// resize returns a slice of n elements, whose contents are left over from earlier steps.
func resize[T any](old []T, n int) []T {
	if n <= cap(old) {
		return old[:n]
	}
	return make([]T, n, n+n/2)
}
