package solver

import "github.com/entrain/entrain/vec"

// contactConstraint is the part of a contact's row that its points share.
type contactConstraint struct {
	normal           vec.Vec3
	linearA, linearB vec.Vec3 // velocity per unit of impulse along the normal
	linearInvMass    float32  // separating speed per unit of impulse, without rotation
	biasRate         float32  // separating speed per metre of overlap
	massScale        float32
	totalImpulse     float32 // normal impulse over the substeps so far
	friction         friction
	uniform          uniformImpulse
}

// angularJacobian is the angular part of a constraint along the normal.
type angularJacobian struct {
	leverA, leverB     vec.Vec3 // arm × normal
	angularA, angularB vec.Vec3 // angular velocity per unit of impulse
}

type constraintPoint struct {
	angularJacobian
	normalMass     float32
	compliance     float32 // in overlap, the speed given up per unit of impulse
	impulse        float32
	separation     float32 // now
	baseSeparation float32 // separation as the step began
	radius         float32 // from the centre of friction
}

// uniformImpulse is an equal impulse at every point. Solving it first keeps the sequential impulses
// from tipping a body, so that a crate that lands flat stays where it lands.
type uniformImpulse struct {
	angularJacobian
	rigidMass, softMass float32
	count               float32
	hasFourth           float32 // 0 if the fourth point is padding, and else 1
}

// unlessPadding returns x, or 0 if point i is padding.
func (e *uniformImpulse) unlessPadding(i int, x float32) float32 {
	if i == MaxPoints-1 {
		return float32(x * e.hasFourth)
	}
	return x
}

// prepare fills the row, and adds the effect of the cached impulses to the bodies' velocities.
func (c *contactConstraint) prepare(s *step, item *kernelItem, points []constraintPoint) {
	from := &s.contacts[item.index]
	massA, massB := &s.starts[item.a].inverse, &s.starts[item.b].inverse
	c.normal, c.totalImpulse = from.Normal, 0
	c.linearA, c.linearB = massA.linear.Mul(c.normal), massB.linear.Mul(c.normal)
	invMassA, invMassB := c.linearA.Dot(c.normal), c.linearB.Dot(c.normal)
	c.linearInvMass = invMassA + invMassB
	isSoft := vec.Min(invMassA, invMassB)+from.soft > 0
	c.massScale = pick(isSoft, s.contactSoftness.massScale, s.staticSoftness.massScale)
	c.biasRate = float32(pick(isSoft, s.contactSoftness.biasRate, s.staticSoftness.biasRate) / c.massScale)
	soft := float32(pick(isSoft, s.contactSoftness.impulseScale, s.staticSoftness.impulseScale) / c.massScale)
	if len(points) > 1 {
		c.uniform.count = float32(from.Count)
		c.uniform.hasFourth = pick(c.uniform.count > MaxPoints-1, 1, 0)
	}

	a, b := s.velocities[item.a], s.velocities[item.b]
	var normalImpulse float32
	for i := range points {
		p, input := &points[i], &from.Points[i]
		p.leverA, p.leverB = input.AnchorA.Cross(c.normal), input.AnchorB.Cross(c.normal)
		p.angularA, p.angularB = massA.angular.apply(p.leverA), massB.angular.apply(p.leverB)
		invMass := c.uniform.unlessPadding(i, c.linearInvMass+p.invMass())
		p.normalMass = reciprocal(invMass)
		p.compliance = float32(soft * invMass)
		p.impulse = c.uniform.unlessPadding(i, input.Impulse)
		p.baseSeparation = input.Separation
		p.separation = input.Separation
		p.apply(&a, &b, p.impulse)
		normalImpulse += p.impulse
	}
	c.apply(&a, &b, normalImpulse)

	armA, armB := from.Points[0].AnchorA, from.Points[0].AnchorB
	if len(points) > 1 {
		c.uniform.prepare(points, c.linearInvMass)
		armA, armB = c.centre(from, points, float32(touchDistance*s.toleranceScale(item)))
		for i := range points {
			// Only a dynamic body is sure to have meaningful anchors.
			input := &from.Points[i]
			points[i].radius = pickVec(invMassB > 0, input.AnchorB.Sub(armB), input.AnchorA.Sub(armA)).Len()
		}
	} else {
		reachSq := vec.Min(pick(invMassA > 0, armA.LenSq(), huge), pick(invMassB > 0, armB.LenSq(), huge))
		points[0].radius = float32(twistRadiusRatio * vec.Sqrt(reachSq))
	}
	c.friction.prepareTwist(s, item, &a, &b)
	c.friction.prepare(s, item, armA, armB, &a, &b)
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

func (e *uniformImpulse) prepare(points []constraintPoint, linearInvMass float32) {
	var sum angularJacobian
	var compliance float32
	for i := range points {
		p, weight := &points[i], e.unlessPadding(i, 1)
		sum = angularJacobian{
			sum.leverA.AddScaled(p.leverA, weight), sum.leverB.AddScaled(p.leverB, weight),
			sum.angularA.AddScaled(p.angularA, weight), sum.angularB.AddScaled(p.angularB, weight),
		}
		compliance += p.compliance
	}
	invMass := float32(float32(e.count*e.count)*linearInvMass) + sum.invMass()
	e.angularJacobian = sum
	e.rigidMass = reciprocal(invMass)
	e.softMass = reciprocal(invMass + compliance)
}

// centre returns the middle of the points that touch, or of all if none does.
func (c *contactConstraint) centre(from *Contact, points []constraintPoint, touchGap float32) (armA, armB vec.Vec3) {
	invGap := float32(1 / touchGap)
	var weights float32
	for i := range points {
		input := &from.Points[i]
		weight := c.uniform.unlessPadding(i, vec.Clamp(2-float32(input.Separation*invGap), 1e-4, 1))
		armA, armB = armA.AddScaled(input.AnchorA, weight), armB.AddScaled(input.AnchorB, weight)
		weights += weight
	}
	return armA.Scale(float32(1 / weights)), armB.Scale(float32(1 / weights))
}

// apply adds the linear part of an impulse along the normal.
func (c *contactConstraint) apply(a, b *velocity, impulse float32) {
	a.linear = a.linear.Sub(c.linearA.Scale(impulse))
	b.linear = b.linear.AddScaled(c.linearB, impulse)
}

// apply adds the angular part.
func (l *angularJacobian) apply(a, b *velocity, impulse float32) {
	a.angular = a.angular.Sub(l.angularA.Scale(impulse))
	b.angular = b.angular.AddScaled(l.angularB, impulse)
}

func (l *angularJacobian) invMass() float32 {
	return l.leverA.Dot(l.angularA) + l.leverB.Dot(l.angularB)
}

func (l *angularJacobian) speed(a, b *velocity) float32 {
	return l.leverB.Dot(b.angular) - l.leverA.Dot(a.angular)
}

// bias returns a point's velocity bias and effective mass. A speculative point may just close its gap.
// With useBias, an overlap pushes the bodies apart; without, it is only kept from deepening.
func (c *contactConstraint) bias(s *step, p *constraintPoint, useBias bool) (speed, mass float32) {
	if !useBias {
		return float32(vec.Max(p.separation, 0) * s.invH), p.normalMass
	}
	apart := p.separation > 0
	push := vec.Max(float32(p.separation*c.biasRate), -maxPushSpeed) + float32(p.compliance*p.impulse)
	return pick(apart, float32(p.separation*s.invH), push), pick(apart, p.normalMass, float32(p.normalMass*c.massScale))
}

// solveNormal solves the non-penetration constraints: first all points together, and then each in turn.
func (c *contactConstraint) solveNormal(s *step, points []constraintPoint, a, b *velocity, useBias bool) {
	normalSpeed := b.linear.Sub(a.linear).Dot(c.normal)
	var sum float32
	if len(points) > 1 {
		sum = c.solveUniform(s, points, a, b, normalSpeed, useBias)
		normalSpeed += float32(sum * c.linearInvMass)
	}
	for i := range points {
		p := &points[i]
		bias, mass := c.bias(s, p, useBias)
		impulse := vec.Max(p.impulse-float32(mass*(normalSpeed+bias+p.speed(a, b))), 0)
		change := impulse - p.impulse
		p.impulse = impulse
		p.apply(a, b, change)
		normalSpeed += float32(change * c.linearInvMass)
		sum += change
	}
	c.apply(a, b, sum)
}

// solveUniform solves the uniform impulse, applies its angular part, and returns its sum over the points.
func (c *contactConstraint) solveUniform(s *step, points []constraintPoint, a, b *velocity, normalSpeed float32, useBias bool) float32 {
	e := &c.uniform
	var biasSum float32
	least := points[0].impulse
	for i := range points {
		bias, _ := c.bias(s, &points[i], useBias)
		biasSum += e.unlessPadding(i, bias)
		if i == MaxPoints-1 {
			least = vec.Min(least, pick(e.hasFourth > 0, points[i].impulse, least))
		} else if i > 0 {
			least = vec.Min(least, points[i].impulse)
		}
	}
	mass := e.rigidMass
	if useBias {
		mass = e.softMass
	}
	release := vec.Min(float32(mass*(biasSum+float32(e.count*normalSpeed)+e.speed(a, b))), least)
	for i := range points {
		points[i].impulse -= e.unlessPadding(i, release)
	}
	e.apply(a, b, -release)
	return float32(-release * e.count)
}

func (c *contactConstraint) solve(s *step, item *kernelItem, points []constraintPoint) {
	a, b := s.velocities[item.a], s.velocities[item.b]
	c.solveNormal(s, points, &a, &b, true)
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

func (c *contactConstraint) relax(s *step, item *kernelItem, points []constraintPoint) {
	deltaA, deltaB := &s.deltas[item.a], &s.deltas[item.b]
	parted := deltaB.translation.Sub(deltaA.translation).Dot(c.normal)
	for i := range points {
		p := &points[i]
		p.separation = p.baseSeparation + (parted + (p.leverB.Dot(deltaB.angle) - p.leverA.Dot(deltaA.angle)))
	}
	a, b := s.velocities[item.a], s.velocities[item.b]
	c.solveNormal(s, points, &a, &b, false)

	var normalImpulse, leverage float32
	for i := range points {
		normalImpulse += points[i].impulse
		leverage += float32(points[i].impulse * points[i].radius)
	}
	c.totalImpulse += normalImpulse
	c.friction.solveTwist(c.normal, leverage, &a, &b)
	c.friction.solveSliding(normalImpulse, &a, &b)
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

func (c *contactConstraint) finish(s *step, item *kernelItem, points []constraintPoint) {
	to, f := &s.contacts[item.index], &c.friction
	for i := range points {
		to.Points[i].Impulse = finiteOrZero(points[i].impulse)
	}
	to.Cache.Friction = f.u.direction.Scale(finiteOrZero(f.u.impulse)).AddScaled(f.v.direction, finiteOrZero(f.v.impulse))
	to.Cache.Twist, to.Impulse = finiteOrZero(f.twist.impulse), finiteOrZero(c.totalImpulse)
}
