package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// advanceByEngine takes the place of solving, moving bodies and finishing contacts.
func (w *World) advanceByEngine() {
	h := w.engine
	h.step = EngineStep{
		World: w, TimeStep: w.settings.timeStep, Gravity: w.settings.gravity,
		Bodies: h.step.Bodies[:0], Joints: h.step.Joints[:0], Contacts: h.step.Contacts[:0],
	}
	w.exportBodies(h)
	w.exportJoints(&h.step)
	bodies, joints := h.step.Bodies, h.step.Joints
	h.Advance(&h.step)
	h.step.Bodies, h.step.Joints = bodies, joints
	for i, stepIndex := range h.awakeIndices {
		w.importMotion(&w.awake[i], &bodies[stepIndex])
	}
	w.importJointForces(joints)
	w.importContacts(h.step.Contacts)
	if h.step.DecidesSleep {
		for i, stepIndex := range h.awakeIndices {
			w.importSleep(&w.awake[i], bodies[stepIndex].Asleep)
		}
	}
}

func (w *World) exportBodies(h *hostedEngine) {
	h.awakeIndices = h.awakeIndices[:0]
	for stepIndex, id := range w.ids {
		b, resting := w.lookup(id)
		d, e := b.def, pushBack(&h.step.Bodies)
		*e = EngineBody{
			Pose: b.pose, Velocity: b.velocity, AngularVelocity: b.angularVelocity, ID: id, Revision: d.hash,
			Motion: d.Motion, Shape: (*shape.Shape)(d.geometry), Material: d.material, Filter: d.Filter, Sensor: d.Sensor, Avatar: d.avatar != nil,
			Center: d.center, InverseMass: d.inverseMass, InverseInertia: d.inverseInertia, Locked: d.Locked, Gyroscopic: !d.NoGyroscopic,
			Asleep: resting != nil && d.Motion == Dynamic,
		}
		if resting != nil {
			continue
		}
		if d.Motion == Dynamic {
			w.exportForces(e, b, len(h.awakeIndices))
		}
		h.awakeIndices = append(h.awakeIndices, stepIndex)
	}
}

// exportForces passes on what features have put into the solver's problem. Damping
// is implicit: it scales the velocity and all that the step would add to it.
func (w *World) exportForces(e *EngineBody, b *body, index int) {
	s, dt := &w.problem.Bodies[index], w.settings.timeStep
	linear, angular := float32(1/(1+float32(s.LinearDamping*dt))), float32(1/(1+float32(s.AngularDamping*dt)))
	e.Velocity, e.AngularVelocity = s.Velocity.Scale(linear), s.AngularVelocity.Scale(angular)
	e.Force = s.Force.Scale(linear).AddScaled(w.settings.gravity, float32((float32(b.def.gravityScale*linear)-1)*b.def.mass))
	if b.def.Locked&LinearAxes != 0 {
		weight := w.settings.gravity.Scale(b.def.mass)
		e.Force = b.def.applyLocks(e.Force.Add(weight), LinearX).Sub(weight)
	}
	e.Torque = b.def.applyLocks(s.Torque.Scale(angular), AngularX)
	e.Stirred = b.stillTicks == 0
}

func (w *World) exportJoints(step *EngineStep) {
	indexOf := func(id BodyID) int {
		if i, found := slices.BinarySearch(w.ids, id); found {
			return i
		}
		return -1
	}
	for j := range w.features.joints.byID.Values() {
		*pushBack(&step.Joints) = EngineJoint{ID: j.id, Revision: j.physicsHash, Def: &j.JointDef, A: indexOf(j.A), B: indexOf(j.B)}
	}
}

// importMotion moves an awake body. Whatever an engine returns, the state stays within the world's limits.
func (w *World) importMotion(b *body, e *EngineBody) {
	d, dt, before := b.def, w.settings.timeStep, b.center()
	b.force, b.torque = vec.Vec3{}, vec.Vec3{}
	b.stepped = d.Motion == Dynamic || b.moving()
	switch {
	case d.Motion != Dynamic && b.moving():
		center := b.pose.Rotation.Rotate(d.center)
		if !isZero(b.angularVelocity) {
			b.pose.Rotation = vec.AxisAngle(b.angularVelocity.Unit(), float32(b.angularVelocity.Len()*dt)).Mul(b.pose.Rotation).Unit()
		}
		b.translate(center.Sub(b.pose.Rotation.Rotate(d.center)).AddScaled(b.velocity, dt))
	case d.Motion != Dynamic:
	case !e.Pose.Position.Finite() || checkRotation("", e.Pose.Rotation) != nil:
		b.velocity, b.angularVelocity = vec.Vec3{}, vec.Vec3{}
	default:
		b.setPose(vec.Pose{Position: e.Pose.Position, Rotation: normalized(e.Pose.Rotation)})
		b.velocity = d.applyLocks(limitVector(e.Velocity, limits.MaxSpeed), LinearX)
		b.angularVelocity = d.applyLocks(limitVector(e.AngularVelocity, limits.MaxAngularSpeed), AngularX)
	}
	if !within(b.pose.Position, limits.MaxCoordinate) {
		b.pose.Position, b.velocity, b.angularVelocity = clampComponents(b.pose.Position, limits.MaxCoordinate), vec.Vec3{}, vec.Vec3{}
	}
	w.updateSleepTimer(b, b.center().Sub(before))
}

// importSleep sets a body's sleep timer from the engine's decision. It avoids zero, which means just woken; see EngineBody.Stirred.
func (w *World) importSleep(b *body, asleep bool) {
	switch limit := w.settings.sleepTicks(); {
	case b.def.Motion != Dynamic || b.def.NoSleep || w.settings.noSleep:
	case asleep:
		b.stillTicks = limit
	default:
		b.stillTicks = min(1, limit-1)
	}
}

// importJointForces stores the joints' forces where the solver would have.
func (w *World) importJointForces(joints []EngineJoint) {
	js := &w.features.joints
	for i, activeIndex := range js.solved {
		k, _ := slices.BinarySearchFunc(joints, js.active[activeIndex].id, func(j EngineJoint, id JointID) int { return cmp.Compare(j.ID, id) })
		solved := &w.problem.Joints[i]
		solved.Force, solved.Torque = limitVector(joints[k].Force, limits.MaxForce), limitVector(joints[k].Torque, limits.MaxForce)
	}
}

// importContacts reports the pairs that began or stopped touching. The engine says
// when a pair begins. It ends only when the shapes have separated too, since engines
// lose resting contacts for a step now and then.
func (w *World) importContacts(contacts []EngineContact) {
	for i := range contacts {
		if c := &contacts[i]; c.A > c.B {
			c.A, c.B, c.Normal = c.B, c.A, c.Normal.Neg()
		}
	}
	slices.SortStableFunc(contacts, func(c, d EngineContact) int { return pairKey{c.A, c.B}.compare(pairKey{d.A, d.B}) })
	for i := range w.contacts.pairs {
		p, active := &w.contacts.pairs[i], w.activePairs[i]
		for len(contacts) > 0 && (pairKey{contacts[0].A, contacts[0].B}).compare(p.pairKey) < 0 {
			contacts = contacts[1:]
		}
		pressed := len(contacts) > 0 && pairKey{contacts[0].A, contacts[0].B} == p.pairKey
		wasTouching := p.flags&touching != 0
		var begin ContactEvent
		var touches bool
		switch {
		case p.flags&sensing != 0:
			touches = w.sensorOverlaps(active, wasTouching)
		case pressed:
			begin, touches = w.engineBegin(&contacts[0]), true
		case wasTouching || w.slots[active.second].motion != Dynamic:
			begin, touches = w.touchKinematic(active, wasTouching)
		}
		switch {
		case touches == wasTouching:
			continue
		case wasTouching:
			w.reportEnd(p)
		case p.flags&sensing != 0:
			w.reportSensor(p, true)
		default:
			w.contactEvents = append(w.contactEvents, begin)
		}
		p.flags ^= touching
	}
	slices.SortStableFunc(w.contactEvents, func(e, f ContactEvent) int { return pairKey{e.A, e.B}.compare(pairKey{f.A, f.B}) })
	slices.SortStableFunc(w.sensorEvents, func(e, f SensorEvent) int { return pairKey{e.Sensor, e.Body}.compare(pairKey{f.Sensor, f.Body}) })
}

func (w *World) engineBegin(c *EngineContact) ContactEvent {
	a, b := &w.slots[w.proxies[c.A]], &w.slots[w.proxies[c.B]]
	at, normal := limitVector(c.Point, 2*limits.MaxCoordinate), limitVector(c.Normal, 1)
	closing := a.travel.Add(a.turn.Cross(a.arm(at))).Sub(b.travel.Add(b.turn.Cross(b.arm(at))))
	return w.beginEvent(a, b, at, normal, closing)
}
