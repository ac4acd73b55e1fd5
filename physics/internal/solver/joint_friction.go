package solver

import "github.com/entrain/entrain/vec"

// Pendulums and wheels must keep their energy, but ragdolls and bridges must come to rest. So a joint has
// slight friction if it limits turning, if its articulation has a loop, or if that is loose and lies on something.
// A limited joint of one that lies on something has more, or a limb that hangs from a heap would swing for half a minute.
// The friction acts once, before the first substep.

// frictionArms holds the friction torque that a joint may have per unit of load, in metres.
type frictionArms struct {
	now             float32 // one of the next two
	apart, touching float32 // by whether its articulation has a contact; the second is never the less
	_               float32
}

// frictionArm is 0 for a joint with a drive or an anchor, and for a wheel, which turns about its centre.
func (p *Problem) frictionArm(joint int32) float32 {
	j, arms := &p.Joints[joint], p.JointArms[joint]
	if !p.isDynamic(j.A) || !p.isDynamic(j.B) || j.Settings.Locked&angularAxes == angularAxes {
		return 0
	}
	for i := range j.Settings.Rules {
		if j.Settings.Rules[i].Drive {
			return 0
		}
	}
	return float32(jointFriction * min(p.Bodies[j.A].InnerRadius, p.Bodies[j.B].InnerRadius, arms[0], arms[1]))
}

// measureFriction sets the arms of an articulation's joints, and reports whether any has gained or lost its friction.
func (as *articulations) measureFriction(p *Problem, a *articulation) (changed bool) {
	a.mayLie = !a.anchored && a.endLink-a.firstLink >= minLooseLinks
	for _, index := range as.joints[a.firstJoint:a.endJoint] {
		arm, limited := p.frictionArm(index), p.Joints[index].Settings.limitsTurning()
		had := as.hasFriction(index)
		f := &as.frictions[index]
		f.apart = pick(a.closed || limited, arm, 0)
		f.touching = pick(a.mayLie, float32(arm*pick(limited, limbFrictionRatio, 1)), f.apart)
		f.now = f.apart
		changed = changed || had != as.hasFriction(index)
	}
	return changed
}

func (as *articulations) hasFriction(joint int32) bool { return as.frictions[joint].touching > 0 }

// chooseFriction needs the result of findImpacts.
func (as *articulations) chooseFriction() {
	for i := range as.all {
		a := &as.all[i]
		if !a.mayLie {
			continue
		}
		for _, index := range as.joints[a.firstJoint:a.endJoint] {
			f := &as.frictions[index]
			f.now = pick(a.touched, f.touching, f.apart)
		}
	}
}

// frictionRow is the angular impulse of a joint's friction on B.
type frictionRow struct{ impulse vec.Vec3 }

// applyJointFriction slows B's turning relative to A, as the step begins.
//
//kernel:lanes
func applyJointFriction(s *step, item *kernelItem, f *frictionRow) {
	a, b := &s.starts[item.a], &s.starts[item.b]
	load := float32(s.substeps * clampFinite(s.joints[item.index].Cache.Linear).Len())
	turning := b.angular.Sub(a.angular)
	speed := turning.Len()
	axis := turning.Scale(reciprocal(speed))
	responseA, responseB := a.inverse.angular.apply(axis), b.inverse.angular.apply(axis)
	toStop := float32(speed * reciprocal(responseA.Add(responseB).Dot(axis)))
	size := vec.Min(toStop, float32(s.jointFrictions[item.index].now*load))
	f.impulse = finiteOrZeroVec(axis.Scale(-size))
	a.angular, b.angular = a.angular.Add(finiteOrZeroVec(responseA.Scale(size))), b.angular.Sub(finiteOrZeroVec(responseB.Scale(size)))
}

// reportJointFriction adds the friction to a finished joint's reaction.
//
//kernel:lanes
func reportJointFriction(s *step, item *kernelItem, f *frictionRow) {
	to := &s.joints[item.index]
	to.Torque = to.Torque.AddScaled(f.impulse, float32(s.invH/Substeps))
}
