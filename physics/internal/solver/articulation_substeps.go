package solver

import "github.com/entrain/entrain/vec"

// requireTightJoints asks for more substeps where an articulation's bodies move so fast, one against another,
// that its joints would open, or where its contacts bear a heavy load.
//
// A contact stops a body a substep before the joints stop the others, so they open by about a substep's
// travel. A directly solved chain that whips, or a limb that flails, opens by the square of a link's turn in a substep.
func (v *Solver) requireTightJoints() {
	p, as := v.problem, &v.articulations
	if len(as.all) == 0 {
		return
	}
	as.findImpacts(p)
	for i := range as.all {
		a := &as.all[i]
		whips := a.direct && !a.isWelded()
		flails := !a.direct && !a.anchored
		swing := as.swingAngle(p, a)
		if !a.touched && swing == 0 && (a.isSingle() || !whips && !flails) {
			continue
		}
		spread := as.speedSpread(p, a)
		var substeps float32
		if a.touched {
			travel := float32(maxTouchingTravel)
			if whips {
				travel = vec.Clamp(float32(maxTouchingShare*a.length), minTouchingTravel, travel)
			}
			substeps = float32(max(a.impactSpeed, spread, as.warmStartSpeed(p, a)) * p.TimeStep / travel)
		}
		if whips {
			speed := vec.Max(spread, as.turningSpeed(p, a)) + float32(p.Gravity.Len()*p.TimeStep)
			substeps = vec.Max(substeps, float32(speed*p.TimeStep*reciprocal(float32(maxWhipTravel*as.meanSpan(p, a)))))
		}
		if flails {
			substeps = vec.Max(substeps, float32(as.turningSpeed(p, a)*p.TimeStep/maxFlailTravel))
		}
		substeps = vec.Max(substeps, float32(swing/maxSwingAngle))
		var level uint8
		for level < a.maxLevel() && substeps > float32(substepCounts[level]) {
			level++
		}
		if a.contactStiffness > 0 {
			level = max(level, v.loads.stiffnesses.levelFor(a.contactStiffness))
		}
		v.refinement.require(p, as.links[a.firstLink].slot, level)
	}
}

// swingAngle returns how far a single body swings round its anchor in a step, or 0 if ordinary substeps can follow it.
// Each substep moves it along a tangent, which stretches the joint and loses speed.
func (as *articulations) swingAngle(p *Problem, a *articulation) float32 {
	if !a.anchored || !a.isSingle() {
		return 0
	}
	angle := float32(clampFinite(p.Bodies[as.links[a.firstLink].slot].AngularVelocity).Len() * p.TimeStep)
	if angle <= Substeps*maxSwingAngle || float32(as.speedSpread(p, a)*p.TimeStep) < touchDistance {
		return 0
	}
	return angle
}

func (a *articulation) isSingle() bool { return a.endLink-a.firstLink == 1 }

// isWelded reports whether all the joints lock all turning.
func (a *articulation) isWelded() bool { return a.welds == a.endJoint-a.firstJoint }

func (a *articulation) maxLevel() uint8 {
	if a.direct {
		return maxDirectLevel
	}
	return maxIteratedLevel
}

// findImpacts sets each articulation's touched, impactSpeed and contactStiffness.
func (as *articulations) findImpacts(p *Problem) {
	for i := range as.all {
		as.all[i].touched = false
		as.all[i].impactSpeed = 0
		as.all[i].contactStiffness = 0
	}
	for i := range p.Contacts {
		c := &p.Contacts[i]
		a, b := as.of(c.A), as.of(c.B)
		// A change of substeps jolts an iterated chain that hangs stretched, more than its own links do.
		if a == b && (a == nil || a.anchored && !a.direct) {
			continue
		}
		speed, touches := p.impactSpeed(c, vec.Max(a.suddenSpeed(), b.suddenSpeed()))
		if touches {
			a.noteImpact(p, c, c.A, speed)
			b.noteImpact(p, c, c.B, speed)
			as.noteLoad(p, a, int32(i), c.A)
			as.noteLoad(p, b, int32(i), c.B)
		}
	}
}

// noteImpact takes a contact that closes at a speed on a body. The body's articulation may be nil.
func (a *articulation) noteImpact(p *Problem, c *Contact, body int32, speed float32) {
	if a == nil {
		return
	}
	if a.isSingle() {
		a.noteSingleImpact(p, c, body, speed)
		return
	}
	a.touched = true
	if !a.direct {
		// An iterated joint is a spring tuned to its lighter body, so a heavy one behind it opens it further.
		ratio := float32(a.heaviest * p.Bodies[body].InverseMass / evenImpactRatio)
		a.impactSpeed = max(a.impactSpeed, float32(speed*vec.Sqrt(max(ratio, 1))))
		return
	}
	// A contact moves only the link, so a load that the joints pass on to it acts as an impact in every substep.
	var impulse float32
	for i := range c.Count {
		impulse += c.Points[i].Impulse
	}
	a.impactSpeed = max(a.impactSpeed, speed, float32(impulse*p.Bodies[body].InverseMass))
}

// noteSingleImpact is noteImpact for one link on an anchor, such as a door. Only a heavier body opens its joint.
func (a *articulation) noteSingleImpact(p *Problem, c *Contact, body int32, speed float32) {
	other := c.A + c.B - body
	if !p.isDynamic(other) {
		return
	}
	ratio := float32(massOf(&p.Bodies[other]) * p.Bodies[body].InverseMass)
	if ratio > 1 {
		a.touched = true
		a.impactSpeed = vec.Max(a.impactSpeed, float32(speed*vec.Sqrt(ratio)))
	}
}

// suddenSpeed returns the speed that a motor may give a single link within the step. The articulation may be nil.
func (a *articulation) suddenSpeed() float32 {
	if a == nil || !a.isSingle() {
		return 0
	}
	return a.motorSpeed
}

// of returns a body's articulation, or nil.
func (as *articulations) of(body int32) *articulation {
	if body == Static || as.linkOf[body] == none {
		return nil
	}
	return &as.all[as.links[as.linkOf[body]].articulation]
}

// impactSpeed returns the greatest closing speed among the points of a contact that would touch within the step.
// It takes that to be at least a speed.
func (p *Problem) impactSpeed(c *Contact, least float32) (most float32, touches bool) {
	for i := range c.Count {
		point := &c.Points[i]
		speed := max(p.velocityAt(c.A, point.AnchorA).Sub(p.velocityAt(c.B, point.AnchorB)).Dot(c.Normal), least)
		// Other impacts in the step may speed this one up.
		if point.Separation < float32(2*speed*p.TimeStep)+touchDistance {
			most = max(most, speed)
			touches = true
		}
	}
	return most, touches
}

func (p *Problem) velocityAt(body int32, arm vec.Vec3) vec.Vec3 {
	if body == Static {
		return vec.Vec3{}
	}
	b := &p.Bodies[body]
	return b.Velocity.Add(b.AngularVelocity.Cross(arm))
}

// speedSpread returns about the greatest relative speed among an articulation's bodies and its first anchor.
func (as *articulations) speedSpread(p *Problem, a *articulation) float32 {
	root := &as.links[a.firstLink]
	lowest := p.Bodies[root.slot].Velocity
	if a.anchored {
		j := &p.Joints[root.joint]
		lowest = p.velocityAt(j.A+j.B-root.slot, vec.Vec3{})
	}
	highest := lowest
	for i := a.firstLink; i < a.endLink; i++ {
		// The built-in min and max have no branches, which the noise in resting bodies would defeat.
		v := &p.Bodies[as.links[i].slot].Velocity
		lowest = vec.XYZ(min(lowest.X, v.X), min(lowest.Y, v.Y), min(lowest.Z, v.Z))
		highest = vec.XYZ(max(highest.X, v.X), max(highest.Y, v.Y), max(highest.Z, v.Z))
	}
	return clampFinite(highest.Sub(lowest)).Len()
}

// turningSpeed returns the greatest speed of one end of a link about the other. A link that flips over
// between its neighbours moves no centre of mass.
func (as *articulations) turningSpeed(p *Problem, a *articulation) float32 {
	var mostSq float32
	for _, index := range as.joints[a.firstJoint:a.endJoint] {
		j, bodies := &p.Joints[index], &as.keys[index].bodies
		if bodies[0] != none {
			mostSq = max(mostSq, p.Bodies[bodies[0]].AngularVelocity.Cross(j.AnchorA).LenSq())
		}
		if bodies[1] != none {
			mostSq = max(mostSq, p.Bodies[bodies[1]].AngularVelocity.Cross(j.AnchorB).LenSq())
		}
	}
	return float32(2 * vec.Min(vec.Sqrt(mostSq), huge))
}

// warmStartSpeed returns the most relative speed that an iterated joint's cached impulse gives. It is high
// just after an impact, whose force must not be repeated for a long substep.
func (as *articulations) warmStartSpeed(p *Problem, a *articulation) (most float32) {
	if a.direct {
		return 0
	}
	for _, index := range as.joints[a.firstJoint:a.endJoint] {
		impulse := vec.Min(p.Joints[index].Cache.Linear.Len(), huge)
		for _, body := range &as.keys[index].bodies {
			if body != none {
				most = max(most, float32(impulse*p.Bodies[body].InverseMass))
			}
		}
	}
	return most
}

func (as *articulations) meanSpan(p *Problem, a *articulation) float32 {
	sum := a.length
	for _, joint := range as.joints[a.firstJoint:a.endJoint] {
		sum += p.Joints[joint].Gap.Len()
	}
	return float32(sum / float32(a.endJoint-a.firstJoint))
}
