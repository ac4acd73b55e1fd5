package solver

import "github.com/entrain/entrain/vec"

// step is what the kernels share.
type step struct {
	h, invH                                        float32 // a substep's length, and its inverse
	substeps                                       float32
	maxAngularSpeed                                float32 // rad/s
	gravity                                        vec.Vec3
	contactSoftness, staticSoftness, jointSoftness softness

	bodies         []Body
	contacts       []Contact
	joints         []Joint
	jointLocks     []spatial      // by joint
	jointFrictions []frictionArms // by joint
	masks          []motionMask
	maskIndex      []uint8 // by body, the index of its motionMask

	// By slot. A body's slot is its index. After the bodies comes a slot that stays zero, for Static.
	// Velocities then has sinks: unread slots that take the writes to static and kinematic bodies.
	starts     []bodyStart
	velocities []velocity
	deltas     []deltaPose
}

// velocity is a body's linear and angular velocity, or a change in them.
type velocity struct {
	linear, angular vec.Vec3
	_, _            float32
}

// deltaPose is how a body has moved since the step began.
type deltaPose struct {
	rotation    vec.Quat
	translation vec.Vec3
	angle       vec.Vec3 // the integral of its angular velocity
	_, _        float32
}

// bodyStart is a body's velocity at the start of the step, and its inverse mass.
type bodyStart struct {
	linear, angular vec.Vec3
	inverse         inverseMass
	scale           float32 // of its tolerances: 1, or less for a small dynamic body
}

// inverseMass holds a body's inverse mass along each world axis, and its inverse inertia.
type inverseMass struct {
	linear  vec.Vec3
	angular symmetric
}

func (m *velocity) add(change *velocity) {
	m.linear, m.angular = m.linear.Add(change.linear), m.angular.Add(change.angular)
}

// addImpulse applies an impulse through the centre of mass, and an angular one.
func (m *velocity) addImpulse(r *inverseMass, linear, angular vec.Vec3) {
	m.linear = m.linear.Add(r.linear.Mul(linear))
	m.angular = m.angular.Add(r.angular.apply(angular))
}

// subImpulse applies the opposite of addImpulse.
func (m *velocity) subImpulse(r *inverseMass, linear, angular vec.Vec3) {
	m.linear = m.linear.Sub(r.linear.Mul(linear))
	m.angular = m.angular.Sub(r.angular.apply(angular))
}

// at returns the velocity of the point at an offset from the centre of mass.
func (m *velocity) at(arm vec.Vec3) vec.Vec3 { return m.linear.Add(m.angular.Cross(arm)) }

// toleranceScale returns the factor on the lengths that a contact takes as negligible. As for bodies that
// fall under one gravity, speeds scale by its square root.
func (s *step) toleranceScale(item *kernelItem) float32 {
	return vec.Min(s.starts[item.a].scale, s.starts[item.b].scale)
}

func (s *step) staticSlot() int32     { return int32(len(s.bodies)) }
func (s *step) isSink(out int32) bool { return out > s.staticSlot() }

// slotsFor returns the slots that a constraint between two bodies reads and writes. A static or
// kinematic body is written to the sink that belongs to the other body, so that no two workers write
// to one slot.
func (s *step) slotsFor(a, b int32) slots {
	static := s.staticSlot()
	at := slots{a, b, a, b}
	if a == Static {
		at.a = static
	}
	if b == Static {
		at.b = static
	}
	if a == Static || s.maskIndex[a]&kinematicBit != 0 {
		at.outA = static + 1 + at.b
	}
	if b == Static || s.maskIndex[b]&kinematicBit != 0 {
		at.outB = static + 1 + at.a
	}
	return at
}

func (s *step) itemFor(a, b int32) kernelItem {
	at := s.slotsFor(a, b)
	return kernelItem{a: at.a, b: at.b, outA: at.outA, outB: at.outB}
}

// slots is a kernelItem without its index. With only four fields, it is kept in registers.
type slots struct{ a, b, outA, outB int32 }

// setLevel sets all that follows from the number of substeps.
func (s *step) setLevel(level uint8, timeStep float32) {
	count := float32(substepCounts[level])
	s.substeps = count
	s.h = float32(timeStep / count)
	s.invH = float32(1 / s.h)
	s.maxAngularSpeed = float32(maxRotation * s.invH)
	hertz := contactHertzAt(level, s.invH)
	s.contactSoftness = makeSoftness(hertz, contactDamping, s.h)
	s.staticSoftness = makeSoftness(float32(staticFactor*hertz), contactDamping/staticFactor, s.h)
	s.jointSoftness = makeSoftness(vec.Min(float32(jointHertz*count/Substeps), float32(jointRateRatio*s.invH)), jointDamping, s.h)
}

// begin points the step at a problem.
func (s *step) begin(p *Problem) {
	s.setLevel(0, p.TimeStep)
	s.gravity = p.Gravity
	s.bodies = p.Bodies
	s.contacts = p.Contacts
	s.joints = p.Joints
	s.masks = motionMasks

	count, static := len(p.Bodies)+1, s.staticSlot()
	s.starts = resize(s.starts, count)
	s.velocities = resize(s.velocities, 2*count)
	s.deltas = resize(s.deltas, count)
	s.starts[static] = bodyStart{scale: 1}
	s.deltas[static] = deltaPose{rotation: vec.Identity()}
	s.velocities[static] = velocity{}
	s.maskIndex = resize(s.maskIndex, len(p.Bodies))
}

// resize returns a slice of n elements, whose contents are left over from earlier steps.
func resize[T any](old []T, n int) []T {
	if n <= cap(old) {
		return old[:n]
	}
	return make([]T, n, n+n/2)
}
