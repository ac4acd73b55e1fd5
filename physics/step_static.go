package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// The solver compromises between constraints that it cannot all meet, so a press can push a body into
// static geometry. After solving, such a body is projected back onto its static contacts alone. It
// ends a step no deeper than maxStaticDepth, or than it began. Its centre therefore never reaches a
// surface, and no contact with a thin mesh can turn round.

// projectionPasses is how often a projection goes over a body's static contacts, at most.
const projectionPasses = 16

// maxStaticDepth is how deep a body may be pushed into static geometry, in metres.
func (d *definition) maxStaticDepth() float32 { return vec.Min(float32(d.innerRadius*0.25), 0.01) }

// contactSide is a solver contact as one of its bodies meets it.
type contactSide struct {
	*solver.Contact
	isB bool
}

func sideOf(c *solver.Contact, body int32) contactSide { return contactSide{c, c.B == body} }

// normal points toward the body.
func (c contactSide) normal() vec.Vec3 {
	if c.isB {
		return c.Normal
	}
	return c.Normal.Neg()
}

func (c contactSide) anchor(point int32) vec.Vec3 {
	if c.isB {
		return c.Points[point].AnchorB
	}
	return c.Points[point].AnchorA
}

func (c contactSide) other() int32 {
	if c.isB {
		return c.A
	}
	return c.B
}

func leastSeparation(c *solver.Contact) float32 {
	least := c.Points[0].Separation
	for i := int32(1); i < c.Count; i++ {
		least = vec.Min(least, c.Points[i].Separation)
	}
	return least
}

func (d *poseDelta) at(arm vec.Vec3) vec.Vec3 { return d.move.Add(d.turn.Cross(arm)) }

// stepMotion returns how the body at a solver index has moved and turned about its centre of mass in this step.
func (w *World) stepMotion(index int32) poseDelta {
	if index == solver.Static {
		return poseDelta{}
	}
	b, s := &w.awake[index], w.awakeSlot(index)
	center := b.pose.Rotation.Rotate(b.def.center).Add(b.remainder)
	q := b.pose.Rotation.Mul(s.pose.Rotation.Inverse())
	angleScale := float32(4 / (1 + vec.Abs(q.W)))
	if q.W < 0 {
		angleScale = -angleScale
	}
	return poseDelta{b.pose.Position.Sub(s.pose.Position).Add(center.Sub(s.center)), vec.XYZ(q.X, q.Y, q.Z).Scale(angleScale)}
}

func (w *World) awakeSlot(index int32) *slot { return &w.slots[w.awakeProxies[index]] }

// endSeparation returns a contact's least separation once its bodies have moved, to first order.
func (w *World) endSeparation(c *solver.Contact) float32 {
	a, b := w.stepMotion(c.A), w.stepMotion(c.B)
	least := float32(limits.MaxCoordinate)
	for i := range c.Count {
		p := &c.Points[i]
		least = vec.Min(least, p.Separation+b.at(p.AnchorB).Sub(a.at(p.AnchorA)).Dot(c.Normal))
	}
	return least
}

// resolvePressure follows solving and sweeping. It keeps bodies out of static geometry, and finds those that are crushed.
func (w *World) resolvePressure() {
	w.pressed = w.pressed[:0]
	for _, r := range w.runStage(w.runs, (*World).findPressedTask) {
		w.pressed = append(w.pressed, r.results...)
	}
	if len(w.pressed) == 0 && len(w.features.crushes.holds) == 0 {
		return
	}
	slices.Sort(w.pressed)
	w.pressed = slices.Compact(w.pressed)
	w.contactGraph.build(w)
	for _, index := range w.pressed {
		if w.projectOutOfStatic(index) || w.isCrushedOnStatic(index) {
			w.removeStaticOverlap(&w.awake[index], w.awakeSlot(index))
		}
	}
	w.features.crushes.update(w)
}

// findPressedTask's results are the dynamic bodies that a static or kinematic one presses hard or deep.
func (w *World) findPressedTask(share workers.Part) {
	r := w.runs[share.Index]
	results, next := r.results[:0], r.firstManifold
	for i := r.firstPair; i < r.firstPair+len(r.active); i++ {
		first := next
		next += int(w.contacts.pairs[i].manifolds)
		if first == next || w.slots[w.activePairs[i].first].motion == Dynamic {
			continue
		}
		s := &w.slots[w.activePairs[i].second]
		for k := first; k < next; k++ {
			if w.isPressed(s, &w.problem.Contacts[k]) {
				results = append(results, s.index)
				break
			}
		}
	}
	r.results = results
}

// isPressed takes a contact whose B is the body, and whose A is static or kinematic.
func (w *World) isPressed(s *slot, c *solver.Contact) bool {
	if s.stoppedByStatic || w.isCrushing(c, s.index) {
		return true
	}
	if c.A != solver.Static {
		return c.Impulse > 0 && w.endSeparation(c) < -s.def.holdDepth()
	}
	depth := s.def.maxStaticDepth()
	mayBeDeep := s.fast || leastSeparation(c)+w.problem.Bodies[s.index].Travel.Dot(c.Normal)-s.turnTravel < -depth
	return mayBeDeep && w.endSeparation(c) < -depth
}

// isCrushedOnStatic reports whether a static body bears a crushing load from the awake body at an index.
func (w *World) isCrushedOnStatic(index int32) bool {
	return slices.ContainsFunc(w.contactGraph.of(index), func(i int32) bool {
		c := &w.problem.Contacts[i]
		return c.A == solver.Static && w.isCrushing(c, index)
	})
}

// staticPoint is one point of a body's contact with static geometry, as a constraint on that body alone.
type staticPoint struct {
	jacobian poseDelta // separation gained per unit of the body's motion
	response poseDelta // the motion that gains a unit of separation for the least energy
	room     float32   // how far the point may approach in the step, in metres
}

func (p *staticPoint) gain(d *poseDelta) float32 {
	return p.jacobian.move.Dot(d.move) + p.jacobian.turn.Dot(d.turn)
}

func (p *staticPoint) push(d *poseDelta, amount float32) {
	d.move = d.move.AddScaled(p.response.move, amount)
	d.turn = d.turn.AddScaled(p.response.turn, amount)
}

// listStaticPoints fills w.staticPoints for the awake body at an index.
func (w *World) listStaticPoints(index int32) {
	s := w.awakeSlot(index)
	d := s.def
	w.staticPoints = w.staticPoints[:0]
	for _, i := range w.contactGraph.of(index) {
		c := sideOf(&w.problem.Contacts[i], index)
		if c.other() != solver.Static || int(i) >= len(w.contacts.manifolds) {
			continue
		}
		for k := range c.Count {
			p := staticPoint{jacobian: poseDelta{c.normal(), c.anchor(k).Cross(c.normal())}}
			torque := s.basis.ApplyTransposed(d.applyLocks(p.jacobian.turn, AngularX))
			response := poseDelta{
				d.applyLocks(c.normal(), LinearX).Scale(d.inverseMass),
				d.applyLocks(s.basis.Apply(d.inverseInertia.Apply(torque)), AngularX),
			}
			// A body that is locked along the normal, or nearly so, cannot be moved out.
			if inverseMass := p.gain(&response); inverseMass > float32(0.01*d.inverseMass) {
				p.response = poseDelta{response.move.Scale(float32(1 / inverseMass)), response.turn.Scale(float32(1 / inverseMass))}
				p.room = vec.Max(c.Points[k].Separation+d.maxStaticDepth(), 0)
				w.staticPoints = append(w.staticPoints, p)
			}
		}
	}
}

// projectOutOfStatic corrects the pose of the awake body at an index, and stops the points that went too deep.
// It reports whether any did.
func (w *World) projectOutOfStatic(index int32) bool {
	w.listStaticPoints(index)
	b, solved := &w.awake[index], &w.problem.Bodies[index]
	before := w.stepMotion(index)
	motion, velocity := before, poseDelta{b.velocity, b.angularVelocity}
	// The first passes overshoot, so that they end with no error left to add up over many steps.
	// Between two walls there may be no room for that.
	overshoot := float32(0.1 * b.def.maxStaticDepth())
	for pass := range projectionPasses {
		if pass == projectionPasses/2 {
			overshoot = 0
		}
		moved := false
		for i := range w.staticPoints {
			p := &w.staticPoints[i]
			if excess := -p.gain(&motion) - p.room; excess > 0 {
				p.push(&motion, excess+overshoot)
				p.push(&velocity, vec.Max(-p.gain(&velocity), 0))
				moved = true
			}
		}
		if !moved {
			break
		}
	}
	shift, turn := motion.move.Sub(before.move), motion.turn.Sub(before.turn)
	if motion == before || !within(shift, limits.MaxSpeed) || !within(turn, limits.MaxAngularSpeed) {
		return false
	}
	center := b.pose.Rotation.Rotate(b.def.center)
	if !isZero(turn) {
		half := turn.Scale(0.5)
		b.pose.Rotation = vec.Quat{X: half.X, Y: half.Y, Z: half.Z, W: 1}.Mul(b.pose.Rotation).Unit()
	}
	b.translate(shift.Add(center.Sub(b.pose.Rotation.Rotate(b.def.center))))
	b.velocity = limitVector(velocity.move, limits.MaxSpeed)
	b.angularVelocity = limitVector(velocity.turn, limits.MaxAngularSpeed)
	solved.Travel = motion.move
	return true
}
