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

// refinement holds each island's choice of substeps.
type refinement struct {
	workLimit int // if not 0, it replaces maxIslandWork

	active bool    // some island is refined; the slices below are valid only then
	needs  []uint8 // by body, the level that it asks for
	levels []uint8 // by body, its island's level

	forest  unionfind.Forest // of the dynamic bodies
	islands []refinedIsland  // by root

	// A refined island moves a copy of each kinematic body that it touches, at its own pace. The copies
	// follow the problem's bodies.
	originals []int32                     // by copy
	copies    [][len(substepCounts)]int32 // by body and level, the index of a copy, or 0
}

type refinedIsland struct {
	items int // bodies and constraints
	needs int // the sum of its bodies' needs
	level uint8
}

// require asks for a body's island to have a level.
func (r *refinement) require(p *Problem, body int32, level uint8) {
	if level == 0 || !p.isDynamic(body) {
		return
	}
	if !r.active {
		r.active = true
		r.needs = resize(r.needs, len(p.Bodies))
		clear(r.needs)
	}
	r.needs[body] = max(r.needs[body], level)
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

// begin chooses each island's level, and converts the refined islands to their own substeps.
func (r *refinement) begin(p *Problem, as *articulations) {
	r.findIslands(p)
	for i := range as.all {
		if a := &as.all[i]; a.direct {
			r.islands[r.forest[as.links[a.firstLink].slot]].items += directJointWork * int(a.endJoint-a.firstJoint)
		}
	}
	r.levels = resize(r.levels, len(p.Bodies))
	for i, root := range r.forest {
		island := &r.islands[root]
		for island.level > 0 && island.items*substepCounts[island.level] > cmp.Or(r.workLimit, maxIslandWork) {
			island.level--
		}
		r.levels[i] = island.level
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
		r.islands[i] = refinedIsland{items: 1, needs: int(need), level: need}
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
			whole.level = max(whole.level, part.level)
		}
	}
}

// levelOf returns the level of a constraint between two bodies.
func (r *refinement) levelOf(a, b int32) (level uint8) {
	if a != Static {
		level = r.levels[a]
	}
	if b != Static {
		level = max(level, r.levels[b])
	}
	return level
}

func (r *refinement) copyKinematicBodies(p *Problem) {
	r.originals = r.originals[:0]
	r.copies = resize(r.copies, len(p.Bodies))
	p.eachConstraint(func(a, b *int32) {
		level := r.levelOf(*a, *b)
		for _, body := range [2]*int32{a, b} {
			if *body == Static || r.levels[*body] == level {
				continue
			}
			index := &r.copies[*body][level]
			if *index == 0 {
				*index = int32(len(p.Bodies))
				p.Bodies = append(p.Bodies, p.Bodies[*body])
				r.levels = append(r.levels, level)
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
		if need == 0 || island.level == 0 {
			continue
		}
		extra := float32(island.items * (substepCounts[island.level] - Substeps) * int(need))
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
