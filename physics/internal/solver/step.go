package solver

import "github.com/entrain/entrain/vec"

// step is what the kernels share.
type step struct {
	h, perH                   float32 // a substep's length, and its inverse
	maxSpin                   float32 // rad/s
	gravity                   vec.Vec3
	contact, anchored, joined softness

	bodies   []Body
	contacts []Contact
	joints   []Joint
	freedoms []freedom
	traits   []uint8 // by body, the index of its freedom

	// By slot. A body's slot is its index. After the bodies comes a slot that stays
	// zero, for Static. Motions go on with sinks, for writes to whatever cannot be pushed.
	masses  []mass
	motions []motion
	shifts  []shift
}

// motion is a velocity, or a change of one.
type motion struct {
	linear, angular vec.Vec3
	_, _            float32
}

// shift is how a body has moved since the step began.
type shift struct {
	turn   vec.Quat
	travel vec.Vec3
	angle  vec.Vec3 // the integral of its angular velocity
	_, _   float32
}

// mass is how a body answers an impulse, and how it moved as the step began.
type mass struct {
	linear, angular vec.Vec3
	inverse         response
	_               float32
}

// response holds a body's inverse mass along each world axis, and its inverse inertia.
type response struct {
	linear  vec.Vec3
	angular symmetric
}

func (m *motion) add(change *motion) {
	m.linear, m.angular = m.linear.Add(change.linear), m.angular.Add(change.angular)
}

// push applies an impulse through the centre of mass, and an angular one.
func (m *motion) push(r *response, linear, angular vec.Vec3) {
	m.linear = m.linear.Add(r.linear.Mul(linear))
	m.angular = m.angular.Add(r.angular.apply(angular))
}

// pull applies the opposite of push.
func (m *motion) pull(r *response, linear, angular vec.Vec3) {
	m.linear = m.linear.Sub(r.linear.Mul(linear))
	m.angular = m.angular.Sub(r.angular.apply(angular))
}

// at returns the velocity of the point at an offset from the centre of mass.
func (m *motion) at(arm vec.Vec3) vec.Vec3 { return m.linear.Add(m.angular.Cross(arm)) }

func (s *step) staticSlot() int32     { return int32(len(s.bodies)) }
func (s *step) isSink(out int32) bool { return out > s.staticSlot() }

// link returns where a constraint between two bodies reads and writes them. What
// cannot be pushed gets a sink of the other body's, so that workers share none.
func (s *step) link(a, b int32) link {
	at := link{a: a, b: b, outA: a, outB: b}
	if a == Static {
		at.a = s.staticSlot()
	}
	if b == Static {
		at.b = s.staticSlot()
	}
	if a == Static || s.traits[a]&kinematicBit != 0 {
		at.outA = s.staticSlot() + 1 + at.b
	}
	if b == Static || s.traits[b]&kinematicBit != 0 {
		at.outB = s.staticSlot() + 1 + at.a
	}
	return at
}

// begin points the step at a problem.
func (s *step) begin(p *Problem) {
	s.h = float32(p.TimeStep / Substeps)
	s.perH = float32(1 / s.h)
	s.maxSpin = float32(maxTurn * s.perH)
	hertz := vec.Min(contactHertz, float32(contactShare*s.perH))
	s.contact = spring(hertz, contactDamping, s.h)
	s.anchored = spring(float32(anchoredFactor*hertz), contactDamping/anchoredFactor, s.h)
	s.joined = spring(vec.Min(jointHertz, float32(jointShare*s.perH)), jointDamping, s.h)
	s.gravity, s.bodies, s.contacts, s.joints, s.freedoms = p.Gravity, p.Bodies, p.Contacts, p.Joints, freedoms

	count, static := len(p.Bodies)+1, s.staticSlot()
	s.masses, s.motions, s.shifts = resize(s.masses, count), resize(s.motions, 2*count), resize(s.shifts, count)
	s.masses[static], s.shifts[static], s.motions[static] = mass{}, shift{turn: vec.Identity()}, motion{}
	s.traits = resize(s.traits, len(p.Bodies))
}

// resize returns a slice of n elements, whose contents are left over from earlier steps.
func resize[T any](old []T, n int) []T {
	if n <= cap(old) {
		return old[:n]
	}
	return make([]T, n, n+n/2)
}
