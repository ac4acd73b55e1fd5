package solver

import "github.com/entrain/entrain/vec"

// frictionArm returns the joint's friction torque per unit of load, in metres. Only a joint between two
// dynamic bodies, with no drive, has any: if it limits turning, as a ragdoll's do, or is in an articulation
// with a loop, as a bridge's are. Those would otherwise sway for ever, as pendulums and wheels should.
func (g *generalJoint) frictionArm(s *step, inLoop bool) float32 {
	if s.isSink(g.item.outA) || s.isSink(g.item.outB) {
		return 0
	}
	limited := false
	for i := range g.rules {
		rule := &g.joint.Settings.Rules[i]
		if rule.Drive {
			return 0
		}
		limited = limited || !rule.isLinear()
	}
	if !limited && !inLoop {
		return 0
	}
	// A wheel turns about its centre, and so has none.
	size := vec.Min(s.bodies[g.item.a].InnerRadius, s.bodies[g.item.b].InnerRadius)
	arm := vec.Sqrt(vec.Min(g.joint.AnchorA.LenSq(), g.joint.AnchorB.LenSq()))
	return float32(jointFriction * vec.Min(size, arm))
}

// applyFriction slows the bodies' relative turning. It has no warm start.
func (g *generalJoint) applyFriction(s *step) {
	a, b := &s.velocities[g.item.outA], &s.velocities[g.item.outB]
	turning := b.angular.Sub(a.angular)
	invInertia := g.a.angular.add(g.b.angular).apply(turning).Dot(turning)
	stopping := turning.Scale(float32(-turning.LenSq() * reciprocal(invInertia)))
	impulse := clampLen(stopping, float32(g.friction*g.joint.Cache.Linear.Len()))
	deltaA, deltaB := g.a.angular.apply(impulse), g.b.angular.apply(impulse)
	a.angular = a.angular.Sub(deltaA)
	b.angular = b.angular.Add(deltaB)
	g.warmDeltaA.angular = g.warmDeltaA.angular.Add(deltaA)
	g.warmDeltaB.angular = g.warmDeltaB.angular.Sub(deltaB)
	g.joint.Torque = g.joint.Torque.AddScaled(finiteOrZeroVec(impulse), float32(s.invH/Substeps))
}
