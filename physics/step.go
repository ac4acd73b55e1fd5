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
	if w.journal != nil && w.tracer == nil {
		w.journal.step()
		return
	}
	w.solver.Pool.BeginStep()
	w.contactEvents, w.sensorEvents = w.contactEvents[:0], w.sensorEvents[:0]
	w.sweepCosts = w.sweepCosts[:0]

	// Collision.
	w.features.avatars.beforeStep(w)
	w.wakeAndFindOverlaps()
	w.prepareSolverBodies()
	w.collide()

	// Forces and constraints.
	w.applyFields()
	for _, f := range w.features.all() {
		f.beforeSolve(w)
	}
	w.applyLiquids()

	// Solving and integration.
	anyReadyToSleep := true
	if w.engine != nil {
		w.advanceByEngine()
	} else {
		w.dampRockingRims()
		w.mergeSeamContacts()
		w.solver.Step(&w.problem)
		w.splitSeamContacts()
		w.finishSwings()
		w.countExtraWork()
		anyReadyToSleep = w.moveBodies()
		w.finishContacts()
		w.keepConveyedAwake()
	}
	for _, f := range w.features.all() {
		f.afterSolve(w)
	}

	w.finishTrace()
	if anyReadyToSleep {
		w.sleepIslands()
	}
	w.spawns.advance(w.tick, w.spawns)
	w.tick++
	w.slotsValid = false
	w.solver.Pool.EndStep()
}

// prepareSolverBodies gives the solver the awake bodies, in the same order.
func (w *World) prepareSolverBodies() {
	p := &w.problem
	p.TimeStep, p.Gravity = w.settings.timeStep, w.settings.gravity
	p.Bodies = slices.Grow(p.Bodies[:0], len(w.awake))[:len(w.awake)]
	w.avatarsAndVehicles = w.avatarsAndVehicles[:0]
	for _, part := range w.runOnAwake((*World).prepareBodiesTask) {
		for _, i := range part.results {
			w.avatarsAndVehicles = append(w.avatarsAndVehicles, int(i))
		}
	}
}

// prepareBodiesTask's results are the indices of the avatars and vehicles.
func (w *World) prepareBodiesTask(share workers.Part) {
	indices := w.workerStates[share.Index].results[:0]
	for i, end := share.Span(len(w.awake)); i < end; i++ {
		b, s := &w.awake[i], &w.problem.Bodies[i]
		d := b.def
		s.Rotation, s.Velocity, s.AngularVelocity = b.pose.Rotation, b.velocity, b.angularVelocity
		s.Force, s.Torque = b.force, b.torque
		s.InverseMass = d.inverseMass
		s.InverseInertia = d.inverseInertia
		s.InnerRadius = d.innerRadius
		s.GravityScale = d.gravityScale
		s.LinearDamping, s.AngularDamping = d.LinearDamping, d.AngularDamping
		s.Locked, s.Kinematic, s.Gyroscopic = d.Locked, d.Motion == Kinematic, !d.NoGyroscopic
		if !isZero(b.force) || !isZero(b.torque) {
			limitAcceleration(s)
		}
		if len(d.Forces) > 0 && !s.Kinematic {
			w.applyLastingForces(b, s)
		}
		if d.avatar != nil || d.vehicle != nil {
			indices = append(indices, int32(i))
		}
	}
	w.workerStates[share.Index].results = indices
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
func (w *World) moveBodies() (anyReadyToSleep bool) {
	if anyResults(w.runOnAwake((*World).moveBodiesTask)) {
		w.stopFastBodies()
		w.stopPileUps()
	}
	w.resolvePressure()
	return anyResults(w.runOnAwake((*World).sleepTimersTask))
}

// moveBodiesTask's results are the indices of the fast bodies.
func (w *World) moveBodiesTask(share workers.Part) {
	fast := w.workerStates[share.Index].results[:0]
	for i, end := share.Span(len(w.awake)); i < end; i++ {
		b, solved, s := &w.awake[i], &w.problem.Bodies[i], &w.slots[w.awakeProxies[i]]
		b.force, b.torque, b.stepped = vec.Vec3{}, vec.Vec3{}, s.motion == Dynamic
		if b.stepped || b.moving() {
			b.applySolverResult(solved, s)
		}
		if s.markIfFast(b, solved.Travel, w.settings.timeStep) {
			fast = append(fast, int32(i))
		}
	}
	w.workerStates[share.Index].results = fast
}

func (b *body) applySolverResult(solved *solver.Body, s *slot) {
	b.velocity, b.angularVelocity = solved.Velocity, solved.AngularVelocity
	if !within(b.velocity, limits.MaxSpeed) || !within(b.angularVelocity, limits.MaxAngularSpeed) {
		b.velocity = limitVector(b.velocity, limits.MaxSpeed)
		b.angularVelocity = limitVector(b.angularVelocity, limits.MaxAngularSpeed)
	}
	if !within(solved.Travel, math.MaxFloat32) || !isUnit(solved.Rotation) {
		solved.Travel, solved.Rotation = vec.Vec3{}, b.pose.Rotation
	}
	// Summing the small terms first keeps a body far from the origin from drifting.
	shift := solved.Travel
	if !isZero(b.def.center) {
		shift = shift.Add(s.basis.Apply(b.def.center).Sub(solved.Rotation.Mat3().Apply(b.def.center)))
	}
	b.translate(shift)
	b.pose.Rotation = solved.Rotation
}

// sleepTimersTask stops bodies at the world's edge and updates their sleep timers. Its result is the
// first that is ready to sleep.
func (w *World) sleepTimersTask(share workers.Part) {
	ready := w.workerStates[share.Index].results[:0]
	limit := w.settings.sleepTicks()
	for i, end := share.Span(len(w.awake)); i < end; i++ {
		b, travel := &w.awake[i], w.problem.Bodies[i].Travel
		if !within(b.pose.Position, limits.MaxCoordinate) {
			b.pose.Position = clampComponents(b.pose.Position, limits.MaxCoordinate)
			b.remainder = vec.Vec3{}
			b.velocity, b.angularVelocity, travel = vec.Vec3{}, vec.Vec3{}, vec.Vec3{}
		}
		w.updateSleepTimer(b, travel)
		w.delaySleepIfAccelerating(i, limit)
		if b.stillTicks >= limit && len(ready) == 0 {
			ready = append(ready, int32(i))
		}
	}
	w.workerStates[share.Index].results = ready
}
