package solver

import "github.com/entrain/entrain/vec"

// An impact on a body that is backed by another bouncy contact passes on as a sequence of collisions
// between two bodies, as along Newton's cradle. Solving those contacts together would share the blow
// among all the bodies instead. So each collision is resolved just before the substep in which it falls,
// and the solver never sees it. Impacts are rare, so this is scalar code.

// impactChains is the working memory for the region that is being stepped.
type impactChains struct {
	step     *step
	timeStep float32
	jointed  []uint32 // by slot, not zero if the body has a joint
	// beforeStep is set while the bodies' velocities are still in step.starts.
	beforeStep bool

	contacts []chainContact // the region's bouncy contacts
	bodies   []chainBody    // by slot; valid for the dynamic bodies of those contacts
	watched  []int32        // the contacts that a blow may reach; empty if the region has no chain
	struck   []int32        // the slots whose change is not zero
	queue    impactQueue

	work []bodyWork // of all regions in this step
}

// bodyWork is how many collisions a step resolved at one contact of a body.
type bodyWork struct{ body, collisions int32 }

type chainContact struct {
	*Contact
	item kernelItem
	next [2]int32 // the next contact of body A, and of body B, or -1

	watched, queued bool
	bounces         int32   // in this substep
	collisions      int32   // in this step
	impulse         float32 // of those
}

type chainBody struct {
	first  int32 // of its contacts, or -1
	struck bool
	change velocity // by collisions, since the last warm start
}

// begin finds the impacts that start a chain, and resolves the collisions of the first substep.
func (k *impactChains) begin(v *Solver, bouncy []int32) {
	s := &v.step
	k.step = s
	k.timeStep = v.problem.TimeStep
	k.jointed = v.bodyPlan.taken
	k.contacts = k.contacts[:0]
	k.watched = k.watched[:0]
	k.struck = k.struck[:0]
	for i, index := range bouncy {
		if !s.startsWithImpact(&s.contacts[index]) {
			continue
		}
		if len(k.contacts) == 0 {
			k.link(bouncy)
		}
		if c := &k.contacts[i]; k.isBacked(c) || k.throwsFar(c) {
			k.watch(int32(i))
		}
	}
	k.beforeStep = true
	k.resolve()
	k.beforeStep = false
}

// link lists each dynamic body's bouncy contacts.
func (k *impactChains) link(bouncy []int32) {
	s := k.step
	k.bodies = resize(k.bodies, len(s.bodies)+1)
	for _, index := range bouncy {
		c := &s.contacts[index]
		item := s.itemFor(c.A, c.B)
		k.contacts = append(k.contacts, chainContact{Contact: c, item: item, next: [2]int32{-1, -1}})
		k.bodies[item.a] = chainBody{first: -1}
		k.bodies[item.b] = chainBody{first: -1}
	}
	for i := range k.contacts {
		c := &k.contacts[i]
		for side, slot := range c.outSlots() {
			if !s.isSink(slot) {
				c.next[side] = k.bodies[slot].first
				k.bodies[slot].first = int32(i)
			}
		}
	}
}

func (c *chainContact) outSlots() [2]int32 { return [2]int32{c.item.outA, c.item.outB} }

// nextOf returns the next contact of one of its bodies.
func (c *chainContact) nextOf(slot int32) int32 {
	if slot == c.item.a {
		return c.next[0]
	}
	return c.next[1]
}

// pushOn returns the direction in which the contact pushes one of its bodies.
func (c *chainContact) pushOn(slot int32) vec.Vec3 {
	if slot == c.item.a {
		return c.Normal.Neg()
	}
	return c.Normal
}

// isBacked reports whether a contact pushes one of its bodies against another bouncy contact.
func (k *impactChains) isBacked(c *chainContact) bool {
	for _, slot := range c.outSlots() {
		if k.step.isSink(slot) {
			continue
		}
		for i := k.bodies[slot].first; i >= 0; i = k.contacts[i].nextOf(slot) {
			if k.contacts[i].pushOn(slot).Dot(c.pushOn(slot)) < -minBackingCosine {
				return true
			}
		}
	}
	return false
}

// throwsFar reports whether two free bodies, if they went on together for the rest of the step, could
// take one of them through a third body, with which it has no contact yet.
func (k *impactChains) throwsFar(c *chainContact) bool {
	if !k.isFree(c.item.outA) || !k.isFree(c.item.outB) {
		return false
	}
	a, b := &k.step.bodies[c.item.a], &k.step.bodies[c.item.b]
	closing := float32(a.Velocity.Sub(b.Velocity).Dot(c.Normal) * k.timeStep)
	travelPerInverseMass := float32(closing * reciprocal(a.InverseMass+b.InverseMass))
	return float32(travelPerInverseMass*a.InverseMass) > a.safeTravel() || float32(travelPerInverseMass*b.InverseMass) > b.safeTravel()
}

// safeTravel is how far a body may go into another unawares, and still be pushed out the way it came.
func (b *Body) safeTravel() float32 { return float32(b.InnerRadius * 0.5) }

// isFree reports whether a body is dynamic and has no joint.
func (k *impactChains) isFree(out int32) bool { return !k.step.isSink(out) && k.jointed[out] == 0 }

// holdBack takes back travel that a collision gave a free body, beyond the path for which its contacts
// were found. The body keeps its velocity, and does not go back into what struck it.
func (k *impactChains) holdBack(c *chainContact) {
	s := k.step
	for _, slot := range c.outSlots() {
		if !k.isFree(slot) {
			continue
		}
		b, push := &s.bodies[slot], c.pushOn(slot)
		foreseen := vec.Max(float32(b.Velocity.Dot(push)*k.timeStep), 0) + b.safeTravel()
		excess := s.deltas[slot].translation.Dot(push) - foreseen
		for i := range c.Count {
			excess = vec.Min(excess, s.gapAt(c.Contact, &c.Points[i], &c.item))
		}
		if excess > 0 {
			k.move(slot, push.Scale(-excess))
		}
	}
}

func (k *impactChains) watch(i int32) {
	if c := &k.contacts[i]; !c.watched {
		c.watched = true
		k.watched = append(k.watched, i)
	}
}

// resolve makes the collisions of the next substep, the most imminent first.
func (k *impactChains) resolve() {
	for _, i := range k.watched {
		k.contacts[i].bounces = 0
		k.enqueue(i)
	}
	for len(k.queue) > 0 {
		c := &k.contacts[k.queue.pop()]
		c.queued = false
		if !k.collide(c) {
			continue
		}
		for _, slot := range c.outSlots() {
			if k.step.isSink(slot) {
				continue
			}
			for i := k.bodies[slot].first; i >= 0; i = k.contacts[i].nextOf(slot) {
				k.watch(i)
				k.enqueue(i)
			}
		}
	}
}

func (k *impactChains) enqueue(i int32) {
	c := &k.contacts[i]
	if c.queued || c.bounces == maxBounces {
		return
	}
	if next := k.nextCollision(c); next.found {
		c.queued = true
		k.queue.push(queuedImpact{next.time, i})
	}
}

// collision is what a contact is about to do.
type collision struct {
	found   bool
	time    float32            // until its first point closes, in seconds
	gap     float32            // at that point
	targets [MaxPoints]float32 // each point's separating speed afterward, or 0
}

func (k *impactChains) nextCollision(c *chainContact) (next collision) {
	s := k.step
	a, b := k.velocity(c.item.a), k.velocity(c.item.b)
	least := float32(passedImpactRatio * s.bounceThreshold(&c.item))
	for i := range c.Count {
		p := &c.Points[i]
		closing := -c.separatingSpeed(p, &a, &b)
		gap := vec.Max(s.gapAt(c.Contact, p, &c.item), 0)
		if !(closing > least && gap < float32(closing*s.h)) {
			continue
		}
		next.targets[i] = limitRebound(float32(c.Restitution * closing))
		if time := float32(gap / closing); !next.found || time < next.time {
			next.found = true
			next.time = time
			next.gap = gap
		}
	}
	return next
}

// collide bounces a contact's two bodies off each other, and reports whether they were about to meet.
func (k *impactChains) collide(c *chainContact) bool {
	next := k.nextCollision(c)
	if !next.found {
		return false
	}
	a, b := k.velocity(c.item.a), k.velocity(c.item.b)
	// The collision comes up to a substep early, so the bodies first close the gap, each by its share of the approach.
	approachA := vec.Max(a.linear.Dot(c.Normal), 0)
	approachB := vec.Max(-b.linear.Dot(c.Normal), 0)
	time := vec.Min(next.time, float32(next.gap*reciprocal(approachA+approachB)))
	k.move(c.item.outA, c.Normal.Scale(float32(approachA*time)))
	k.move(c.item.outB, c.Normal.Scale(float32(-approachB*time)))

	c.impulse += k.step.bounce(c.Contact, &c.item, &next.targets, &a, &b)
	c.bounces++
	c.collisions++
	k.setVelocity(c.item.outA, &a)
	k.setVelocity(c.item.outB, &b)
	return true
}

func (k *impactChains) move(out int32, travel vec.Vec3) {
	if s := k.step; !s.isSink(out) {
		free := s.masks[s.maskIndex[out]].linear
		s.deltas[out].translation = s.deltas[out].translation.Add(travel.Mul(free))
	}
}

func (k *impactChains) velocity(slot int32) velocity {
	if k.beforeStep {
		return k.step.starts[slot].velocity()
	}
	return k.step.velocities[slot]
}

func (k *impactChains) setVelocity(out int32, v *velocity) {
	s := k.step
	switch {
	case s.isSink(out):
	case k.beforeStep:
		s.starts[out].linear = clampFinite(v.linear)
		s.starts[out].angular = clampFinite(v.angular)
	default:
		b, now := &k.bodies[out], &s.velocities[out]
		if !b.struck {
			b.struck = true
			k.struck = append(k.struck, out)
		}
		b.change.add(&velocity{linear: v.linear.Sub(now.linear), angular: v.angular.Sub(now.angular)})
		*now = *v
	}
}

// correctWarmStart corrects beginSubstep, which repeated the last collisions along with the constraints' impulses.
func (k *impactChains) correctWarmStart() {
	for _, slot := range k.struck {
		b := &k.bodies[slot]
		k.step.velocities[slot].add(&velocity{linear: b.change.linear.Neg(), angular: b.change.angular.Neg()})
		*b = chainBody{first: b.first}
	}
	k.struck = k.struck[:0]
}

// finish adds the collisions to their contacts' impulses, and makes the other contacts bounce.
func (k *impactChains) finish(s *step, bouncy []int32) {
	for i, index := range bouncy {
		c := &s.contacts[index]
		if len(k.watched) > 0 && k.contacts[i].impulse > 0 {
			chained := &k.contacts[i]
			c.Impulse = finiteOrZero(c.Impulse + chained.impulse)
			k.holdBack(chained)
			k.work = append(k.work, bodyWork{min(chained.item.outA, chained.item.outB), chained.collisions})
		} else if c.Impulse > 0 {
			s.applyRestitution(c)
		}
	}
}
