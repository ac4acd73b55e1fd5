package solver

import "github.com/entrain/entrain/vec"

// Pendulums and wheels must keep their energy, but ragdolls and bridges must come to rest. So a joint has
// slight friction if it limits turning, if its articulation has a loop, or if that is loose and lies on something.
// A limited joint of one that lies on something has more, or a limb that hangs from a heap would swing for half a minute.
// The friction acts once, before the step.

// frictionTorque is the mean torque of a joint's friction on B.
type frictionTorque struct {
	joint  int32
	torque vec.Vec3
}

// frictionArm returns the friction torque that a joint may have per unit of load, in metres. It is 0 for
// one with a drive or an anchor, and for a wheel, which turns about its centre.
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

// applyFriction needs the result of findImpacts.
func (as *articulations) applyFriction(p *Problem) {
	as.frictions = as.frictions[:0]
	for i := range as.all {
		a := &as.all[i]
		lying := a.touched && !a.anchored && a.endLink-a.firstLink >= minLooseLinks
		inAll := a.closed || lying
		if !inAll && !a.limited {
			continue
		}
		for _, index := range as.joints[a.firstJoint:a.endJoint] {
			j, arm := &p.Joints[index], as.frictionArms[index]
			limited := j.Settings.limitsTurning()
			if lying && limited {
				arm = float32(arm * limbFrictionRatio)
			}
			if arm > 0 && (inAll || limited) {
				most := float32(arm * Substeps * clampFinite(j.Cache.Linear).Len())
				impulse := slowTurning(&p.Bodies[j.A], &p.Bodies[j.B], most)
				as.frictions = append(as.frictions, frictionTorque{index, impulse.Scale(reciprocal(p.TimeStep))})
			}
		}
	}
}

// slowTurning applies an angular impulse, of at most a size, against B's turning relative to A, and returns it.
func slowTurning(a, b *Body, most float32) vec.Vec3 {
	turning := clampFinite(b.AngularVelocity.Sub(a.AngularVelocity))
	speed := turning.Len()
	axis := turning.Scale(reciprocal(speed))
	responseA := a.Rotation.Rotate(a.InverseInertia.Apply(a.Rotation.Unrotate(axis)))
	responseB := b.Rotation.Rotate(b.InverseInertia.Apply(b.Rotation.Unrotate(axis)))
	size := vec.Min(float32(speed*reciprocal(responseA.Add(responseB).Dot(axis))), most)
	a.AngularVelocity = a.AngularVelocity.Add(finiteOrZeroVec(responseA.Scale(size)))
	b.AngularVelocity = b.AngularVelocity.Sub(finiteOrZeroVec(responseB.Scale(size)))
	return finiteOrZeroVec(axis.Scale(-size))
}

// reportFriction adds the friction to the joints' reactions.
func (as *articulations) reportFriction(p *Problem) {
	for _, f := range as.frictions {
		p.Joints[f.joint].Torque = p.Joints[f.joint].Torque.Add(f.torque)
	}
}
