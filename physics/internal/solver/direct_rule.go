package solver

import "github.com/entrain/entrain/vec"

// cosine returns the cosine of the angle between the axes of two rules that are both linear or both angular.
func (g *scalarJoint) cosine(first, second int) float32 {
	p, q := g.rules[first].leverB, g.rules[second].leverB
	if g.joint.Settings.Rules[first].isLinear() {
		p, q = g.rules[first].linear, g.rules[second].linear
	}
	return float32(p.Dot(q) * reciprocal(vec.Sqrt(p.LenSq()*q.LenSq())))
}

// rateToCone returns the rate, on one side of a drive's axis, that reaches a limit on several axes in a
// substep. It is huge if there is none, or if the limit's own row faces that way and so sees the drive coming.
func (g *scalarJoint) rateToCone(s *step, drive int, side float32) float32 {
	rules := g.joint.Settings.Rules
	rate := float32(huge)
	for i := range rules {
		if !rules[i].isRigidLimit() || rules[i].Axes.count() == 1 || rules[i].Axes&rules[drive].Axes == 0 {
			continue
		}
		cos := float32(side * g.cosine(drive, i))
		rate = vec.Min(rate, rateToRim(s.invH, cos, g.rules[i].value, rules[i].Max))
	}
	return rate
}

// alignment returns the cosine of the angle between the axes of a drive and a rigid limit. It is 0 for other
// rules, and if the two are too far apart to count as one axis.
func (g *scalarJoint) alignment(drive, limit int) float32 {
	rules := g.joint.Settings.Rules
	if !rules[drive].Drive || !rules[limit].isRigidLimit() || rules[drive].Axes&rules[limit].Axes == 0 {
		return 0
	}
	cos := g.cosine(drive, limit)
	return pick(vec.Abs(cos) > minAlignment, cos, 0)
}

// springScale returns a spring's impulse per unit of what its formula gives.
func (g *scalarJoint) springScale(s *step, index int) float32 {
	if !g.joint.Settings.Rules[index].PerMass {
		return s.h
	}
	return float32(s.h * reciprocal(g.freeInverseMass(&g.rules[index].jacobian)))
}

// freeInverseMass returns the inverse effective mass along a jacobian, with the locked axes held. It is the last
// pivot of an L·D·Lᵀ factorization of their rows and that one.
func (g *scalarJoint) freeInverseMass(last *jacobian) (pivot float32) {
	var lower [7][6]float32
	var invPivots [7]float32
	for i := range g.locks.count + 1 {
		j := last
		if i < g.locks.count {
			j = &g.locks.rows[i].jacobian
		}
		var a, b velocity
		g.applyImpulse(&a, &b, j)
		floor := float32(leastInverseMass * (g.a.bound(j.linear, j.leverA) + g.b.bound(j.linear, j.leverB)))
		pivot = j.rate(&a, &b) + floor
		var column [6]float32
		for n := range i {
			column[n] = g.locks.rows[n].rate(&a, &b)
			for m := range n {
				column[n] -= float32(lower[n][m] * column[m])
			}
			lower[i][n] = float32(column[n] * invPivots[n])
			pivot -= float32(lower[i][n] * column[n])
		}
		pivot = vec.Max(pivot, floor)
		invPivots[i] = reciprocal(pivot)
	}
	return pivot
}

// bound returns an upper bound on a body's inverse effective mass along a jacobian.
func (m *inverseMass) bound(linear, lever vec.Vec3) float32 {
	return float32((m.linear.X+m.linear.Y+m.linear.Z)*linear.LenSq()) + float32(m.angular.trace()*lever.LenSq())
}
