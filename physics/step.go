package physics

import (
	"math"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// Step advances the world by one tick, and uses up the forces applied since the last.
func (w *World) Step() {
	w.editContacts()
	w.contactEvents, w.sensorEvents = w.contactEvents[:0], w.sensorEvents[:0]
	w.sweepEfforts = w.sweepEfforts[:0]
	w.features.avatars.beforeStep(w)
	w.settleIslands()
	w.loadBodies()
	w.collide()
	w.applyFields()
	for _, f := range w.features.all() {
		f.beforeSolve(w)
	}
	w.applyLiquids()
	drowsy := true
	if w.engine != nil {
		w.advanceByEngine()
	} else {
		w.solver.Step(&w.problem)
		drowsy = w.moveBodies()
		w.finishContacts()
	}
	for _, f := range w.features.all() {
		f.afterSolve(w)
	}
	w.noteTrace()
	if drowsy {
		w.sleep()
	}
	w.spawns.carry(w.tick, w.spawns)
	w.tick++
	w.placed = false
}

// loadBodies gives the solver the awake bodies, in the same order.
func (w *World) loadBodies() {
	p := &w.problem
	p.TimeStep, p.Gravity = w.settings.timeStep, w.settings.gravity
	p.Bodies = slices.Grow(p.Bodies[:0], len(w.awake))[:len(w.awake)]
	w.steered = w.steered[:0]
	for _, part := range w.runOnAwake((*World).loadSome) {
		for _, i := range part.notes {
			w.steered = append(w.steered, int(i))
		}
	}
}

// loadSome notes the avatars and vehicles.
func (w *World) loadSome(share workers.Part) {
	steered := w.parts[share.Index].notes[:0]
	for i, end := share.Span(len(w.awake)); i < end; i++ {
		b, s := &w.awake[i], &w.problem.Bodies[i]
		d := b.def
		s.Rotation, s.Velocity, s.AngularVelocity = b.pose.Rotation, b.velocity, b.spin
		s.Force, s.Torque = b.force, b.torque
		s.InverseMass, s.InverseInertia, s.GravityScale = d.inverseMass, d.inverseInertia, d.gravityScale
		s.LinearDamping, s.AngularDamping = d.LinearDamping, d.AngularDamping
		s.Locked, s.Kinematic, s.Gyroscopic = d.Locked, d.Motion == Kinematic, !d.NoGyroscopic
		if !isZero(b.force) || !isZero(b.torque) {
			tame(s)
		}
		if len(d.Forces) > 0 && !s.Kinematic {
			w.applyLastingForces(b, s)
		}
		if d.gait != nil || d.chassis != nil {
			steered = append(steered, int32(i))
		}
	}
	w.parts[share.Index].notes = steered
}

// tame scales down a force or a torque that is far past reaching top speed in
// one step, before it can overflow.
func tame(s *solver.Body) {
	const maxAcceleration = 1e8
	s.Force = capped(s.Force, float32(maxAcceleration/s.InverseMass))
	s.Torque = capped(s.Torque, float32(maxAcceleration/(s.InverseInertia.X.X+s.InverseInertia.Y.Y+s.InverseInertia.Z.Z)))
}

// solverIndex returns a body's index in the solver's problem, or solver.Static
// if it rests or is missing. It holds from [feature.beforeSolve] to [feature.afterSolve].
func (w *World) solverIndex(id BodyID) int32 {
	if i, found := w.findAwake(id); found {
		return int32(i)
	}
	return solver.Static
}

func (s *slot) solverIndex() int32 {
	if s.island != nil {
		return solver.Static
	}
	return s.index
}

// moveBodies takes the solver's results, and reports whether any body is ready to sleep.
func (w *World) moveBodies() (drowsy bool) {
	if anyNotes(w.runOnAwake((*World).moveSome)) {
		w.stopFastBodies()
	}
	return anyNotes(w.runOnAwake((*World).settleSome))
}

// moveSome notes the fast bodies.
func (w *World) moveSome(share workers.Part) {
	fast := w.parts[share.Index].notes[:0]
	for i, end := share.Span(len(w.awake)); i < end; i++ {
		b, solved, s := &w.awake[i], &w.problem.Bodies[i], &w.slots[w.seats[i]]
		b.force, b.torque, b.stepped = vec.Vec3{}, vec.Vec3{}, s.motion == Dynamic
		if b.stepped || b.moving() {
			b.follow(solved, s)
		}
		if s.noteSpeed(b, solved.Travel, w.settings.timeStep) {
			fast = append(fast, int32(i))
		}
	}
	w.parts[share.Index].notes = fast
}

func (b *body) follow(solved *solver.Body, s *slot) {
	b.velocity, b.spin = solved.Velocity, solved.AngularVelocity
	if !within(b.velocity, limits.MaxSpeed) || !within(b.spin, limits.MaxAngularSpeed) {
		b.velocity, b.spin = capped(b.velocity, limits.MaxSpeed), capped(b.spin, limits.MaxAngularSpeed)
	}
	if !within(solved.Travel, math.MaxFloat32) || !isUnit(solved.Rotation) {
		solved.Travel, solved.Rotation = vec.Vec3{}, b.pose.Rotation
	}
	// Summing the small terms first keeps a body far from the origin from drifting.
	shift := solved.Travel
	if !isZero(b.def.center) {
		shift = shift.Add(s.center.Sub(solved.Rotation.Mat3().Apply(b.def.center)))
	}
	b.pose.Position, b.pose.Rotation = b.pose.Position.Add(shift), solved.Rotation
}

// settleSome notes the first body that is ready to sleep.
func (w *World) settleSome(share workers.Part) {
	ready, limit := w.parts[share.Index].notes[:0], w.settings.sleepTicks()
	for i, end := share.Span(len(w.awake)); i < end; i++ {
		b, travel := &w.awake[i], w.problem.Bodies[i].Travel
		if !within(b.pose.Position, limits.MaxCoordinate) {
			b.pose.Position = confine(b.pose.Position, limits.MaxCoordinate)
			b.velocity, b.spin, travel = vec.Vec3{}, vec.Vec3{}, vec.Vec3{}
		}
		w.noteStillness(b, travel)
		if b.stillTicks >= limit && len(ready) == 0 {
			ready = append(ready, int32(i))
		}
	}
	w.parts[share.Index].notes = ready
}
