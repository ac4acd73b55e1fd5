package solver

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/geom/unionfind"
	"github.com/entrain/entrain/vec"
)

// An island whose constraints would give way too far takes more than Substeps substeps, which lets them
// be stiffer. Such an island is called refined. The choice follows from the step's problem alone, so it
// adds no state.

// substepCounts are the counts that an island chooses from. They are few, so that islands share SIMD
// lanes. A level is an index into them.
var substepCounts = [...]int{Substeps, 6, 8, 12, 16, 24, 32, 48, 64, 96, MaxSubsteps}

// effort is a level together with an index into passCounts. An island that is not refined has effort 0.
type effort uint8

const effortCount = len(substepCounts) * len(passCounts)

func makeEffort(level, passIndex uint8) effort {
	return effort(passIndex*uint8(len(substepCounts)) + level)
}

func (e effort) level() uint8     { return uint8(e) % uint8(len(substepCounts)) }
func (e effort) passIndex() uint8 { return uint8(e) / uint8(len(substepCounts)) }
func (e effort) substeps() int    { return substepCounts[e.level()] }
func (e effort) passes() int      { return passCounts[e.passIndex()] }

// work returns the cost of a step, in substeps that have one solving and one relaxing pass.
func (e effort) work() int { return e.substeps() * (1 + e.passes()) / 2 }

// covering returns the least effort with the substeps and the passes of both.
func (e effort) covering(other effort) effort {
	return makeEffort(max(e.level(), other.level()), max(e.passIndex(), other.passIndex()))
}

// within lowers an effort to a limit on its work: first its passes, and then its substeps.
func (e effort) within(limit int) effort {
	for e.passIndex() > 0 && e.work() > limit {
		e = makeEffort(e.level(), e.passIndex()-1)
	}
	for e.level() > 0 && e.work() > limit {
		e = makeEffort(e.level()-1, 0)
	}
	return e
}

// weight is a body's share in the blame for its island's extra work, if it asks for e.
func (e effort) weight() int { return int(e.level() + e.passIndex()) }

// refinement holds each island's choice of substeps and passes.
type refinement struct {
	workLimit int // if not 0, it replaces maxIslandWork

	active  bool     // some island is refined; the slices below are valid only then
	needs   []effort // by body, what it asks for
	efforts []effort // by body, its island's

	forest  unionfind.Forest // of the dynamic bodies
	islands []refinedIsland  // by root

	// A refined island moves a copy of each kinematic body that it touches, at its own pace. The copies
	// follow the problem's bodies.
	originals []int32              // by copy
	copies    [][effortCount]int32 // by body and effort, the index of a copy, or 0
}

type refinedIsland struct {
	items  int // bodies and constraints
	needs  int // the sum of the weights of its bodies' needs
	effort effort
}

// require asks for a body's island to have a level.
func (r *refinement) require(p *Problem, body int32, level uint8) {
	r.requireEffort(p, body, makeEffort(level, 0))
}

func (r *refinement) requireEffort(p *Problem, body int32, e effort) {
	if e == 0 || !p.isDynamic(body) {
		return
	}
	if !r.active {
		r.active = true
		r.needs = resize(r.needs, len(p.Bodies))
		clear(r.needs)
	}
	r.needs[body] = r.needs[body].covering(e)
}

func (p *Problem) isDynamic(body int32) bool { return body != Static && !p.Bodies[body].Kinematic }

// eachConstraint visits the bodies of each contact and joint.
func (p *Problem) eachConstraint(visit func(a, b *int32)) {
	for i := range p.Contacts {
		visit(&p.Contacts[i].A, &p.Contacts[i].B)
	}
	for i := range p.Joints {
		visit(&p.Joints[i].A, &p.Joints[i].B)
	}
}

// begin chooses each island's effort, and converts the refined islands to their own substeps.
func (r *refinement) begin(p *Problem, as *articulations) {
	r.findIslands(p)
	for i := range as.all {
		if a := &as.all[i]; a.direct {
			r.islands[r.forest[as.links[a.firstLink].slot]].items += directJointWork * int(a.endJoint-a.firstJoint)
		}
	}
	r.efforts = resize(r.efforts, len(p.Bodies))
	for i, root := range r.forest {
		island := &r.islands[root]
		island.effort = island.effort.within(cmp.Or(r.workLimit, maxIslandWork) / island.items)
		r.efforts[i] = island.effort
	}
	r.copyKinematicBodies(p)
	r.scaleImpulses(p, func(count float32) float32 { return float32(Substeps / count) })
}

// finish undoes what begin did to the problem.
func (r *refinement) finish(p *Problem) {
	r.scaleImpulses(p, func(count float32) float32 { return float32(count / Substeps) })
	for i := range p.Joints {
		j := &p.Joints[i]
		if level := r.levelOf(j.A, j.B); level > 0 {
			// A joint has divided its sum over the substeps by Substeps.
			toMean := float32(Substeps / float32(substepCounts[level]))
			j.Force = j.Force.Scale(toMean)
			j.Torque = j.Torque.Scale(toMean)
		}
	}
	r.removeCopies(p)
}

func (r *refinement) findIslands(p *Problem) {
	r.forest.Reset(len(p.Bodies))
	r.islands = resize(r.islands, len(p.Bodies))
	for i, need := range r.needs {
		r.islands[i] = refinedIsland{items: 1, needs: need.weight(), effort: need}
	}
	p.eachConstraint(func(a, b *int32) {
		switch dynamicA, dynamicB := p.isDynamic(*a), p.isDynamic(*b); {
		case dynamicA && dynamicB:
			r.forest.Union(*a, *b)
			r.islands[*a].items++
		case dynamicA:
			r.islands[*a].items++
		case dynamicB:
			r.islands[*b].items++
		}
	})
	r.forest.Flatten()
	for i, root := range r.forest {
		if whole, part := &r.islands[root], &r.islands[i]; whole != part {
			whole.items += part.items
			whole.needs += part.needs
			whole.effort = whole.effort.covering(part.effort)
		}
	}
}

// effortOf returns the effort of a constraint between two bodies.
func (r *refinement) effortOf(a, b int32) (e effort) {
	if a != Static {
		e = r.efforts[a]
	}
	if b != Static {
		e = max(e, r.efforts[b])
	}
	return e
}

func (r *refinement) levelOf(a, b int32) uint8 { return r.effortOf(a, b).level() }

func (r *refinement) copyKinematicBodies(p *Problem) {
	r.originals = r.originals[:0]
	r.copies = resize(r.copies, len(p.Bodies))
	p.eachConstraint(func(a, b *int32) {
		e := r.effortOf(*a, *b)
		for _, body := range [2]*int32{a, b} {
			if *body == Static || r.efforts[*body] == e {
				continue
			}
			index := &r.copies[*body][e]
			if *index == 0 {
				*index = int32(len(p.Bodies))
				p.Bodies = append(p.Bodies, p.Bodies[*body])
				r.efforts = append(r.efforts, e)
				r.originals = append(r.originals, *body)
			}
			*body = *index
		}
	})
}

// removeCopies leaves r.copies all zero.
func (r *refinement) removeCopies(p *Problem) {
	if len(r.originals) == 0 {
		return
	}
	first := int32(len(p.Bodies) - len(r.originals))
	p.eachConstraint(func(a, b *int32) {
		for _, body := range [2]*int32{a, b} {
			if *body >= first {
				*body = r.originals[*body-first]
			}
		}
	})
	for _, body := range r.originals {
		clear(r.copies[body][:])
	}
	p.Bodies = p.Bodies[:first]
}

// scaleImpulses multiplies the cached impulses of refined islands by a function of their count of substeps.
func (r *refinement) scaleImpulses(p *Problem, factorFor func(count float32) float32) {
	var factors [len(substepCounts)]float32
	for level, count := range substepCounts {
		factors[level] = factorFor(float32(count))
	}
	for i := range p.Contacts {
		c := &p.Contacts[i]
		if level := r.levelOf(c.A, c.B); level > 0 {
			c.scaleImpulses(factors[level])
		}
	}
	for i := range p.Joints {
		j := &p.Joints[i]
		if level := r.levelOf(j.A, j.B); level > 0 {
			j.Cache.scale(factors[level])
		}
	}
}

func (c *Contact) scaleImpulses(factor float32) {
	for i := range c.Count {
		c.Points[i].Impulse = float32(c.Points[i].Impulse * factor)
	}
	c.Cache = Cache{c.Cache.Friction.Scale(factor), float32(c.Cache.Twist * factor), c.Cache.Rolling.Scale(factor)}
}

func (c *JointCache) scale(factor float32) {
	c.Linear = c.Linear.Scale(factor)
	c.Angular = c.Angular.Scale(factor)
	for i := range c.Rules {
		c.Rules[i] = float32(c.Rules[i] * factor)
	}
}

// ExtraWork yields the bodies that made the last step do more than ordinary work, by passing a blow on or
// by refining their islands, with their shares of it. The unit is one ordinary step of one body or constraint.
func (v *Solver) ExtraWork(yield func(body int32, work float32) bool) {
	for _, w := range v.chains.work {
		if !yield(w.body, float32(w.collisions)) {
			return
		}
	}
	r := &v.refinement
	if !r.active {
		return
	}
	for i, need := range r.needs {
		island := &r.islands[r.forest[i]]
		if need == 0 || island.effort == 0 {
			continue
		}
		extra := float32(island.items * (island.effort.work() - Substeps) * need.weight())
		if !yield(int32(i), float32(extra/float32(Substeps*island.needs))) {
			return
		}
	}
}

// contactHertzAt returns the frequency of the contacts between dynamic bodies, given a substep's inverse length.
func contactHertzAt(level uint8, invH float32) float32 {
	hertz := float32(contactRateRatio * invH)
	if level == 0 {
		return vec.Min(contactHertz, hertz)
	}
	return hertz
}

// stiffnesses holds each level's contact stiffness per unit of mass, in 1/s².
type stiffnesses [len(substepCounts)]float32

func (s *stiffnesses) set(timeStep float32) {
	for level, count := range substepCounts {
		omega := float32(2 * vec.Pi * contactHertzAt(uint8(level), float32(float32(count)/timeStep)))
		s[level] = float32(omega * omega)
	}
}

// levelFor returns the least level that has a stiffness, or else the highest.
func (s *stiffnesses) levelFor(stiffness float32) uint8 {
	if stiffness <= s[0] {
		return 0
	}
	return uint8(min(uint(slices.IndexFunc(s[:], func(x float32) bool { return x >= stiffness })), uint(len(s)-1)))
}
