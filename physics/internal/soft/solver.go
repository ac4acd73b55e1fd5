package soft

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Changing any of these changes every simulation.
const (
	// Margin is how far beyond where a point is heading it looks for rigid bodies, in metres.
	Margin = 0.04

	substepRate = 600 // the least number of substeps in a second
	pushSpeed   = 1   // m/s, at which a point leaves a body that it starts a step in
	reelSpeed   = 5   // m/s, at which a point goes to a pin that it starts a step away from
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
	Pools      []Pool

	// Step sets Travel to the farthest that any point moved.
	Travel float32

	nodes    []node
	contacts []contact
	rests    []rest
}

// Problem is one step's work. Only the order within an island matters.
type Problem struct {
	TickRate int
	Gravity  vec.Vec3
	Bound    float32 // no coordinate of a point gets beyond this
	Bodies   []Body
	Rigids   []Rigid
}

// node is a point during a step.
type node struct {
	at   Vector
	give float64 // the inverse mass
	from Vector  // where it began the substep
	held bool    // by a pin
}

// Solver holds working memory, so that a steady step allocates nothing. The zero value is ready to use.
type Solver struct {
	dt, h, perH, perHSq float64 // h is the length of a substep
	rigids              []Rigid

	nodes     []node
	contacts  []contact
	rests     []rest
	sightings []sighting
	outward   []Vector
	rows      []chainRow
	geometry  geom.Scratch
}

// Step advances the soft bodies, and works out their effect on the rigid ones.
func (s *Solver) Step(p *Problem) {
	substeps := (substepRate + p.TickRate - 1) / p.TickRate
	s.perH = float64(substeps * p.TickRate)
	s.dt, s.h, s.perHSq = float64(1/float64(p.TickRate)), float64(1/s.perH), float64(s.perH*s.perH)
	s.begin(p)
	fall := Widen(p.Gravity).scale(float64(s.h * s.h))
	for substep := range substeps {
		for i := range s.rigids {
			s.rigids[i].advance(s, float64(float64(substep+1)/float64(substeps)))
		}
		for i := range p.Bodies {
			s.substep(&p.Bodies[i], fall)
		}
		for i := range s.rigids {
			s.rigids[i].settle(s)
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
	s.rigids, s.contacts, s.rests = p.Rigids, s.contacts[:0], s.rests[:0]
	for i := range s.rigids {
		s.rigids[i].begin()
	}
	total := 0
	for i := range p.Bodies {
		total += len(p.Bodies[i].Points)
	}
	s.nodes = resize(s.nodes, total)
	free := s.nodes
	for i := range p.Bodies {
		b := &p.Bodies[i]
		b.nodes, free = free[:len(b.Points)], free[len(b.Points):]
		give := b.give()
		for k := range b.Points {
			point := &b.Points[k]
			b.nodes[k] = node{at: point.Position, give: give, from: point.Position.addScaled(point.Velocity, -s.h)}
		}
		if b.Model.cells == nil {
			ruffle(b.nodes)
		}
		s.preparePins(b)
		firstContact, firstRest := len(s.contacts), len(s.rests)
		for _, neighbour := range b.Neighbours {
			s.findContacts(b, neighbour)
		}
		b.contacts, b.rests = s.contacts[firstContact:], s.rests[firstRest:]
	}
}

// give returns the inverse mass of each point.
func (b *Body) give() float64 { return float64(float64(len(b.Points)) / float64(b.Mass)) }

func (s *Solver) substep(b *Body, fall Vector) {
	s.coast(b, fall)
	for i := range b.Pools {
		s.soak(b, &b.Pools[i], fall)
	}
	s.grip(b)
	if b.Damping > 0 {
		s.solveDampedLinks(b)
	} else {
		s.solveLinks(b)
	}
	switch {
	case b.Model.cells != nil:
		s.solveCells(b)
		s.keepVolume(b)
	case b.Model.Segments != nil:
		s.solveChain(b)
	}
	s.release(b)
	for i := range b.contacts {
		s.solveContact(b, &b.contacts[i])
	}
	s.solveRests(b)
}

// coast moves each point as if nothing held it.
func (s *Solver) coast(b *Body, fall Vector) {
	keep, limit := float64(1/(1+float64(s.h*float64(b.Drag)))), float64(limits.MaxSoftSpeed*s.h)
	limitSq := float64(limit * limit)
	for i := range b.nodes {
		n := &b.nodes[i]
		move := n.at.sub(n.from)
		if !(move.dot(move) <= limitSq) {
			move = move.limited(limit)
			n.at = n.from.add(move)
		}
		n.from, n.at = n.at, n.at.addScaled(move, keep).add(fall)
	}
}

// tiny keeps two points in one place from dividing by zero.
const tiny = 1e-30

// solveLinks takes (l² - r²)/(l² + r²) for (l - r)/l. They agree near the length at rest, and it needs no root.
func (s *Solver) solveLinks(b *Body) {
	nodes, links, perHSq := b.nodes, b.Model.links, s.perHSq
	for i := range links {
		k := &links[i]
		p, q := &nodes[k.a], &nodes[k.b]
		apart := q.at.sub(p.at)
		lengthSq, restSq := apart.dot(apart), float64(k.rest*k.rest)
		pull := apart.scale(float64((lengthSq - restSq) / float64((lengthSq+restSq)*(p.give+q.give+float64(k.compliance*perHSq)))))
		p.at = p.at.addScaled(pull, p.give)
		q.at = q.at.addScaled(pull, -q.give)
	}
}

func (s *Solver) solveDampedLinks(b *Body) {
	nodes, links, damping := b.nodes, b.Model.links, float64(float64(b.Damping)*s.perH)
	for i := range links {
		k := &links[i]
		p, q := &nodes[k.a], &nodes[k.b]
		apart, before := q.at.sub(p.at), q.from.sub(p.from)
		length := math.Sqrt(apart.dot(apart) + tiny)
		stretch := length - k.rest + float64(damping*(length-before.len()))
		give := float64((1+damping)*(p.give+q.give)) + float64(k.compliance*s.perHSq)
		pull := float64(stretch / float64(length*give))
		p.at = p.at.addScaled(apart, float64(pull*p.give))
		q.at = q.at.addScaled(apart, -float64(pull*q.give))
	}
}

func (s *Solver) finish(b *Body, bound float64) {
	var travelSq float64
	for i := range b.nodes {
		n, point := &b.nodes[i], &b.Points[i]
		move := n.at.sub(n.from).limited(float64(limits.MaxSoftSpeed * s.h))
		at := n.from.add(move)
		if inside := (Vector{clamp(at.X, -bound, bound), clamp(at.Y, -bound, bound), clamp(at.Z, -bound, bound)}); inside != at {
			at, move = inside, Vector{}
		}
		travel := at.sub(point.Position)
		travelSq = greater(travelSq, travel.dot(travel))
		point.Position, point.Velocity = at, move.scale(s.perH)
	}
	b.Travel = float32(math.Sqrt(travelSq))
}

// Bounds returns a box that holds some points, now and after they have coasted for a time.
func Bounds(points []Point, seconds float32) geom.AABB {
	lo, hi := points[0].Position, points[0].Position
	for i := range points {
		p := points[i].Position
		q := p.addScaled(points[i].Velocity, float64(seconds))
		lo, hi = lo.least(p).least(q), hi.most(p).most(q)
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
