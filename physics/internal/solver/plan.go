package solver

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/entrain/entrain/physics/internal/workers"
)

// Planning sorts the bodies and constraints into batches. Workers first reduce
// each to an outline. The batches follow from the outlines alone, so they are
// kept for as long as those stay the same.

// surveyGrain is the fewest items that are worth handing to a worker.
const surveyGrain = 128

// Constraints of one colour share no dynamic body. Those that find no colour
// overflow, and get a group each.
const (
	colours  = 31
	overflow = colours
)

// outline is all that planning needs of a body or a constraint.
type outline struct {
	link
	class uint32
}

// The bits of a contact's class, above its count of points.
const (
	rolls = 8 << iota
	bounces
)

type plan struct {
	outlines []outline
	stale    atomic.Bool
	taken    []uint32 // by slot, a bit for each colour
	used     uint32   // likewise
}

func (p *plan) expect(items int) {
	if items != len(p.outlines) {
		p.outlines = resize(p.outlines, items)
		p.stale.Store(true)
	}
}

func (p *plan) note(i int, at link, class uint32) {
	o := &p.outlines[i]
	if o.a == at.a && o.b == at.b && o.outA == at.outA && o.outB == at.outB && o.class == class && o.item == int32(i) {
		return
	}
	o.a, o.b, o.outA, o.outB, o.item, o.class = at.a, at.b, at.outA, at.outB, int32(i), class
	if !p.stale.Load() {
		p.stale.Store(true)
	}
}

// restart reports whether the batches must be made again, and if so frees every colour.
func (p *plan) restart(s *step) bool {
	if !p.stale.Load() {
		return false
	}
	p.stale.Store(false)
	p.taken, p.used = resize(p.taken, len(s.bodies)), 0
	clear(p.taken)
	return true
}

// colour is greedy, so it depends only on the earlier constraints of the same
// bodies, and on nothing outside the island. Constraints on what cannot move take
// the last colours, so that they have the last word.
func (p *plan) colour(s *step, at *link) uint8 {
	const all = 1<<colours - 1
	colour := overflow
	switch moving := min(at.outA, at.outB); {
	case s.isSink(moving):
	case s.isSink(max(at.outA, at.outB)):
		if free := all &^ p.taken[moving]; free != 0 {
			colour = bits.Len32(free) - 1
		}
		p.taken[moving] |= 1 << colour
	default:
		colour = bits.TrailingZeros32(^(p.taken[at.a] | p.taken[at.b]) | 1<<overflow)
		p.taken[at.a] |= 1 << colour
		p.taken[at.b] |= 1 << colour
	}
	p.used |= 1 << colour
	return uint8(colour)
}

func (v *Solver) plan() {
	s := &v.step
	v.bodyPlan.expect(len(s.bodies))
	v.contactPlan.expect(len(s.contacts))
	v.jointPlan.expect(len(s.joints))
	v.stage.Run(v.Pool, v.Pool.Parts(len(s.bodies), surveyGrain), v, (*Solver).surveyBodies)
	v.stage.Run(v.Pool, v.Pool.Parts(len(s.contacts)+len(s.joints), surveyGrain), v, (*Solver).surveyConstraints)
	v.planRegions()
	if v.contactPlan.restart(s) {
		v.planContacts()
	}
	rejoined := v.jointPlan.restart(s)
	if rejoined {
		v.planJoints()
	}
	if v.bodyPlan.restart(s) || rejoined {
		v.planBodies()
	}
}

func (v *Solver) planRegions() {
	plans := [...]*plan{&v.bodyPlan, &v.contactPlan, &v.jointPlan}
	if v.regions.count > 0 && !slices.ContainsFunc(plans[:], func(p *plan) bool { return p.stale.Load() }) {
		return
	}
	size := v.regionSize * v.Pool.Parts(len(v.step.bodies), 1) // each worker brings a cache
	if v.regions.divide(len(v.step.bodies), v.contactPlan.outlines, v.jointPlan.outlines, size) {
		for _, p := range plans {
			p.stale.Store(true)
		}
	}
}

func (v *Solver) surveyBodies(p workers.Part) {
	s := &v.step
	from, to := p.Span(len(s.bodies))
	clear(s.motions[from:to])
	for i := from; i < to; i++ {
		b, traits := &s.bodies[i], uint8(kinematicBit)
		if !b.Kinematic {
			traits = uint8(b.Locked) % kinematicBit
		}
		if s.traits[i] != traits { // or else other workers would lose their copies
			s.traits[i] = traits
		}
		v.bodyPlan.note(i, link{a: int32(traits)}, flag(b.tumbles(), 1))
	}
}

func (v *Solver) surveyConstraints(p workers.Part) {
	s := &v.step
	for i, to := p.Span(len(s.contacts)); i < to; i++ {
		c := &s.contacts[i]
		v.contactPlan.note(i, s.link(c.A, c.B), uint32(c.Count)|flag(c.RollingResistance > 0, rolls)|flag(c.Restitution > 0, bounces))
	}
	for i, to := p.Span(len(s.joints)); i < to; i++ {
		j := &s.joints[i]
		v.jointPlan.note(i, s.link(j.A, j.B), flag(!j.Settings.IsPointConstraint(), 1+uint32(len(j.Settings.Rules))))
	}
}

func flag(set bool, value uint32) uint32 {
	if set {
		return value
	}
	return 0
}

func (v *Solver) planBodies() {
	s, joined := &v.step, v.bodyPlan.taken
	clear(joined)
	for i := range v.jointPlan.outlines {
		for _, out := range [2]int32{v.jointPlan.outlines[i].outA, v.jointPlan.outlines[i].outB} {
			if !s.isSink(out) {
				joined[out] = joinedBit
			}
		}
	}
	for i, o := range v.bodyPlan.outlines {
		bin := binOf(v.regions.ofBody(int32(i)), 0)
		o.a |= int32(joined[i])
		if o.class != 0 {
			v.tumblers.add(&o.link, bin)
		} else {
			v.steady.add(&o.link, bin)
		}
	}
	v.steady.pack(v.regions.count)
	v.tumblers.pack(v.regions.count)
}

func (v *Solver) planContacts() {
	v.bouncy.reset(v.regions.count)
	byCount := [rolls]*layout{1: &v.contacts1.layout, 2: &v.contacts2.layout, 3: &v.contacts4.layout, 4: &v.contacts4.layout}
	for i := range v.contactPlan.outlines {
		o := &v.contactPlan.outlines[i]
		region := v.regions.ofConstraint(&o.link)
		bin := binOf(region, v.contactPlan.colour(&v.step, &o.link))
		byCount[o.class%rolls].add(&o.link, bin)
		if o.class&rolls != 0 {
			v.rollers.add(&o.link, bin)
		}
		if o.class&bounces != 0 {
			v.bouncy.add(region, int32(i))
		}
	}
	v.contacts1.pack(v.regions.count)
	v.contacts2.pack(v.regions.count)
	v.contacts4.pack(v.regions.count)
	v.rollers.pack(v.regions.count)
}

func (v *Solver) planJoints() {
	v.linkages.reset(v.regions.count)
	rules := 0
	for _, o := range v.jointPlan.outlines {
		rules += int(o.class)
	}
	v.rules = resize(v.rules, rules)
	free := v.rules
	for i := range v.jointPlan.outlines {
		o := &v.jointPlan.outlines[i]
		if region := v.regions.ofConstraint(&o.link); o.class == 0 {
			v.pins.add(&o.link, binOf(region, v.jointPlan.colour(&v.step, &o.link)))
		} else {
			v.linkages.add(region, linkage{at: o.link, rules: free[:o.class-1]})
			free = free[o.class-1:]
		}
	}
	v.pins.pack(v.regions.count)
}
