package solver

import "github.com/entrain/entrain/vec"

// pointJoint is the row of a ball joint, which only holds two points together. Unlike a contact, it
// updates its arms as the bodies turn.
type pointJoint struct {
	a, b                   inverseMass
	startA, startB         vec.Vec3 // the arms as the step began
	startGap               vec.Vec3
	armA, armB, gap        vec.Vec3
	mass                   symmetric
	impulse, total         vec.Vec3 // of this substep, and of all so far
	warmDeltaA, warmDeltaB vec.Vec3 // the correction to the next warm start's angular velocity, for the new arms
}

//kernel:lanes
func preparePointJoint(s *step, item *kernelItem, p *pointJoint) {
	from := &s.joints[item.index]
	p.a, p.b = s.starts[item.a].inverse, s.starts[item.b].inverse
	p.startA = from.AnchorA
	p.startB = from.AnchorB
	p.startGap = from.Gap
	p.impulse = from.Cache.Linear
	p.total = vec.Vec3{}
	p.setArms(from.AnchorA, from.AnchorB, from.Gap)
	p.apply(s, item, p.impulse)
}

func (p *pointJoint) setArms(armA, armB, gap vec.Vec3) {
	p.armA, p.armB, p.gap = armA, armB, gap
	invMass := p.a.angular.atArm(armA).add(p.b.angular.atArm(armB))
	linear := p.a.linear.Add(p.b.linear)
	invMass.xx += linear.X
	invMass.yy += linear.Y
	invMass.zz += linear.Z
	p.mass = invMass.inverse(1e-5)
}

func (p *pointJoint) apply(s *step, item *kernelItem, impulse vec.Vec3) {
	a, b := s.velocities[item.a], s.velocities[item.b]
	a.subImpulse(&p.a, impulse, p.armA.Cross(impulse))
	b.addImpulse(&p.b, impulse, p.armB.Cross(impulse))
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

func (p *pointJoint) relativeVelocity(s *step, item *kernelItem) vec.Vec3 {
	return s.velocities[item.b].at(p.armB).Sub(s.velocities[item.a].at(p.armA))
}

// warmStartPointJoint corrects beginSubstep, which repeated the impulse at the old arms.
//
//kernel:lanes
func warmStartPointJoint(s *step, item *kernelItem, p *pointJoint) {
	a, b := s.velocities[item.a], s.velocities[item.b]
	a.angular, b.angular = a.angular.Sub(p.warmDeltaA), b.angular.Add(p.warmDeltaB)
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

//kernel:lanes
func solvePointJoint(s *step, item *kernelItem, p *pointJoint) {
	speed := p.relativeVelocity(s, item).Scale(s.jointSoftness.massScale).AddScaled(p.gap, s.jointSoftness.biasRate)
	change := p.mass.apply(speed).AddScaled(p.impulse, s.jointSoftness.impulseScale).Neg()
	p.impulse = p.impulse.Add(change)
	p.apply(s, item, change)
}

//kernel:lanes
func relaxPointJoint(s *step, item *kernelItem, p *pointJoint) {
	deltaA, deltaB := &s.deltas[item.a], &s.deltas[item.b]
	armA, armB := deltaA.rotation.Rotate(p.startA), deltaB.rotation.Rotate(p.startB)
	inverseA, inverseB := s.starts[item.a].inverse.angular, s.starts[item.b].inverse.angular
	p.warmDeltaA = inverseA.apply(armA.Cross(p.impulse)).Sub(p.a.angular.apply(p.armA.Cross(p.impulse)))
	p.warmDeltaB = inverseB.apply(armB.Cross(p.impulse)).Sub(p.b.angular.apply(p.armB.Cross(p.impulse)))
	p.a.angular, p.b.angular = inverseA, inverseB
	p.setArms(armA, armB, p.startGap.Add(deltaB.translation.Sub(deltaA.translation)).Add(armB.Sub(p.startB).Sub(armA.Sub(p.startA))))
	change := p.mass.apply(p.relativeVelocity(s, item)).Neg()
	p.impulse = p.impulse.Add(change)
	p.total = p.total.Add(p.impulse)
	p.apply(s, item, change)
}

//kernel:lanes
func finishPointJoint(s *step, item *kernelItem, p *pointJoint) {
	to := &s.joints[item.index]
	to.Cache.Linear = finiteOrZeroVec(p.impulse)
	to.Force = finiteOrZeroVec(p.total).Scale(float32(s.invH / Substeps))
	to.Torque = vec.Vec3{}
}
