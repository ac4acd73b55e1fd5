package solver

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/entrain/entrain/physics/internal/workers"
)

// Planning colours the constraint graph, and sorts the bodies and constraints into batches. Workers
// first reduce each to a planKey. The batches depend only on the keys, so they are reused for as long
// as no key changes.

// keyGrain is the fewest items that are worth handing to a worker.
const keyGrain = 128

// Constraints of one colour share no dynamic body. Those for which no colour is free go in the
// overflow, and get a group each.
const (
	colours  = 31
	overflow = colours
)

// planKey is all that planning needs of a body or a constraint.
type planKey struct {
	kernelItem
	class uint32
}

// A body's class has one flag, below its island's effort.
const isGyroscopic, effortShift = 1, 1

// The bits of a contact's class, above its count of points.
const (
	hasRolling = 8 << iota
	hasRestitution
)

type plan struct {
	keys  []planKey
	stale atomic.Bool
	taken []uint32 // by slot, a bit for each colour that the body is in
	used  uint32   // a bit for each colour in use
}

func (p *plan) setLen(items int) {
	if items != len(p.keys) {
		p.keys = resize(p.keys, items)
		p.stale.Store(true)
	}
}

func (p *plan) setKey(i int, item slots, class uint32) {
	o := &p.keys[i]
	if o.a == item.a && o.b == item.b && o.outA == item.outA && o.outB == item.outB && o.class == class && o.index == int32(i) {
		return
	}
	o.a = item.a
	o.b = item.b
	o.outA = item.outA
	o.outB = item.outB
	o.index = int32(i)
	o.class = class
	if !p.stale.Load() {
		p.stale.Store(true)
	}
}

// resetIfStale reports whether the batches must be made again, and if so frees every colour.
func (p *plan) resetIfStale(s *step) bool {
	if !p.stale.Load() {
		return false
	}
	p.stale.Store(false)
	p.taken = resize(p.taken, len(s.bodies))
	p.used = 0
	clear(p.taken)
	return true
}

// colour is greedy, so it depends only on the earlier constraints of the same bodies, and on nothing
// outside the island. Constraints with a static or kinematic body take the last colours, so that they
// are solved last and take priority.
func (p *plan) colour(s *step, item *kernelItem) uint8 {
	const all = 1<<colours - 1
	colour := overflow
	switch moving := min(item.outA, item.outB); {
	case s.isSink(moving):
	case s.isSink(max(item.outA, item.outB)):
		if free := all &^ p.taken[moving]; free != 0 {
			colour = bits.Len32(free) - 1
		}
		p.taken[moving] |= 1 << colour
	default:
		colour = bits.TrailingZeros32(^(p.taken[item.a] | p.taken[item.b]) | 1<<overflow)
		p.taken[item.a] |= 1 << colour
		p.taken[item.b] |= 1 << colour
	}
	p.used |= 1 << colour
	return uint8(colour)
}

func (v *Solver) plan() {
	s := &v.step
	v.bodyPlan.setLen(len(s.bodies))
	v.contactPlan.setLen(len(s.contacts))
	v.jointPlan.setLen(len(s.joints))
	v.stage.Run(v.Pool, v.Pool.Parts(len(s.bodies), keyGrain), v, (*Solver).updateBodyKeys)
	v.stage.Run(v.Pool, v.Pool.Parts(len(s.contacts)+len(s.joints), keyGrain), v, (*Solver).updateConstraintKeys)
	v.planRegions()
	if v.contactPlan.resetIfStale(s) {
		v.planContacts()
	}
	jointsChanged := v.jointPlan.resetIfStale(s)
	if jointsChanged {
		v.planJoints()
	}
	if v.bodyPlan.resetIfStale(s) || jointsChanged {
		v.planBodies()
	}
}

func (v *Solver) planRegions() {
	plans := [...]*plan{&v.bodyPlan, &v.contactPlan, &v.jointPlan}
	if v.regions.count > 0 && !slices.ContainsFunc(plans[:], func(p *plan) bool { return p.stale.Load() }) {
		return
	}
	size := v.regionSize * v.Pool.Parts(len(v.step.bodies), 1) // each worker has its own cache
	if v.regions.divide(v.bodyPlan.keys, v.contactPlan.keys, v.jointPlan.keys, size, v.refinement.active) {
		for _, p := range plans {
			p.stale.Store(true)
		}
	}
}

func (v *Solver) updateBodyKeys(p workers.Part) {
	s := &v.step
	from, to := p.Span(len(s.bodies))
	clear(s.velocities[from:to])
	for i := from; i < to; i++ {
		b, maskIndex := &s.bodies[i], uint8(kinematicBit)
		if !b.Kinematic {
			maskIndex = uint8(b.Locked) % kinematicBit
		}
		if s.maskIndex[i] != maskIndex { // a needless write would invalidate other workers' cache lines
			s.maskIndex[i] = maskIndex
		}
		class := flag(b.needsGyroscopic(), isGyroscopic)
		if v.refinement.active {
			class |= uint32(v.refinement.efforts[i]) << effortShift
		}
		v.bodyPlan.setKey(i, slots{a: int32(maskIndex)}, class)
	}
}

func (v *Solver) updateConstraintKeys(p workers.Part) {
	s := &v.step
	for i, to := p.Span(len(s.contacts)); i < to; i++ {
		c := &s.contacts[i]
		v.contactPlan.setKey(i, s.slotsFor(c.A, c.B), uint32(c.Count)|flag(c.RollingResistance > 0, hasRolling)|flag(c.Restitution > 0, hasRestitution))
	}
	for i, to := p.Span(len(s.joints)); i < to; i++ {
		j := &s.joints[i]
		v.jointPlan.setKey(i, s.slotsFor(j.A, j.B), 0)
	}
}

func flag(set bool, value uint32) uint32 {
	if set {
		return value
	}
	return 0
}

func (v *Solver) planBodies() {
	s, jointed := &v.step, v.bodyPlan.taken
	clear(jointed)
	for i := range v.jointPlan.keys {
		for _, out := range [2]int32{v.jointPlan.keys[i].outA, v.jointPlan.keys[i].outB} {
			if !s.isSink(out) {
				jointed[out] = jointedBit
			}
		}
	}
	for i, o := range v.bodyPlan.keys {
		bin := binOf(v.regions.ofBody(int32(i)), 0)
		o.a |= int32(jointed[i])
		if o.class&isGyroscopic != 0 {
			v.gyroscopicBodies.add(&o.kernelItem, bin)
		} else {
			v.plainBodies.add(&o.kernelItem, bin)
		}
	}
	v.plainBodies.pack(v.regions.count)
	v.gyroscopicBodies.pack(v.regions.count)
}

func (v *Solver) planContacts() {
	v.restitution.reset(v.regions.count)
	byCount := [hasRolling]*layout{1: &v.contacts1.layout, 2: &v.contacts2.layout, 3: &v.contacts4.layout, 4: &v.contacts4.layout}
	for i := range v.contactPlan.keys {
		o := &v.contactPlan.keys[i]
		region := v.regions.ofConstraint(&o.kernelItem)
		bin := binOf(region, v.contactPlan.colour(&v.step, &o.kernelItem))
		byCount[o.class%hasRolling].add(&o.kernelItem, bin)
		if o.class&hasRolling != 0 {
			v.rolling.add(&o.kernelItem, bin)
		}
		if o.class&hasRestitution != 0 {
			v.restitution.add(region, int32(i))
		}
	}
	v.contacts1.pack(v.regions.count)
	v.contacts2.pack(v.regions.count)
	v.contacts4.pack(v.regions.count)
	v.rolling.pack(v.regions.count)
}
