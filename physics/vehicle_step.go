package physics

import (
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A vehicle's springs and tyres are solved together, for the velocity at the end
// of the step, so no stiffness or grip makes them unstable and brakes hold
// without creep. The solver gets the outcome as a force.

const (
	tyrePasses = 10
	bumpShare  = 0.2 // of a wheel's excess compression, what one step undoes
	bumpSpeed  = 2   // m/s; the fastest that it does so
	// minLoadCosine is the slant past which an edge pushes no harder, since the tyre's grip then bears the rest.
	minLoadCosine = 0.9
)

// tyre is a wheel's contact, and the rows that solve it.
type tyre struct {
	wheelContact
	share float32 // of the tyre's force, what dynamic ground takes

	suspension, forward, sideways tyreRow
}

// tyreRow is a constraint row: one direction in which a tyre pushes.
type tyreRow struct {
	direction, lever vec.Vec3
	linear, angular  vec.Vec3 // what a unit of impulse does to the vehicle
	inverseMass      float32  // and to the speed along direction: the inverse of the effective mass
	groundSpeed      float32  // the ground's speed along direction
	impulse          float32
}

// vehicleSolver holds a vehicle's velocity while its tyres are solved.
type vehicleSolver struct {
	*slot
	velocity, angularVelocity vec.Vec3 // at the end of the step
	suspensionImpulse         float32  // the impulse of all its springs
}

func (v *vehicleSolver) angularResponse(angularImpulse vec.Vec3) vec.Vec3 {
	local := v.basis.ApplyTransposed(v.def.applyLocks(angularImpulse, AngularX))
	return v.def.applyLocks(v.basis.Apply(v.def.inverseInertia.Apply(local)), AngularX)
}

func (v *vehicleSolver) row(direction, point, ground vec.Vec3) tyreRow {
	r := tyreRow{direction: direction, lever: v.arm(point).Cross(direction), groundSpeed: ground.Dot(direction)}
	r.linear = v.def.applyLocks(direction.Scale(v.def.inverseMass), LinearX)
	r.angular = v.angularResponse(r.lever)
	r.inverseMass = vec.Max(r.linear.Dot(direction)+r.angular.Dot(r.lever), v.def.inverseMass)
	return r
}

func (v *vehicleSolver) speed(r *tyreRow) float32 {
	return v.velocity.Dot(r.direction) + v.angularVelocity.Dot(r.lever) - r.groundSpeed
}

// impulseForSpeed returns the row's whole impulse that would give it a speed.
func (v *vehicleSolver) impulseForSpeed(r *tyreRow, speed float32) float32 {
	return r.impulse + float32((speed-v.speed(r))/r.inverseMass)
}

func (v *vehicleSolver) setImpulse(r *tyreRow, impulse float32) {
	change := impulse - r.impulse
	v.velocity = v.velocity.AddScaled(r.linear, change)
	v.angularVelocity = v.angularVelocity.AddScaled(r.angular, change)
	r.impulse = impulse
}

// applyWheelForces gives the solver the forces of an awake vehicle's wheels. It returns how fast they turn, in m/s: speed, if all are in the air.
func (w *World) applyWheelForces(index int, state *vehicleState, speed float32) float32 {
	body, dt := &w.problem.Bodies[index], w.settings.timeStep
	v := vehicleSolver{slot: &w.slots[w.awakeProxies[index]], velocity: body.Velocity, angularVelocity: body.AngularVelocity}
	params := v.def.vehicle
	var tyres [limits.MaxWheels]tyre
	for i := range params.Wheels {
		t := &tyres[i]
		heading := params.heading(i, state.steer)
		path := v.suspension(i, heading)
		t.wheelContact = w.castWheel(v.slot, i, path)
		if t.ground == nil {
			continue
		}
		belt := t.ground.surfaceVelocity(t.normal)
		if !isZero(belt) {
			w.awake[index].stillTicks = 0 // a conveyor keeps it awake, however slow
		}
		ground := w.velocityAt(t.ground, t.point).Add(belt)
		travel := v.travel.Add(v.turn.Cross(v.arm(t.point))).AddScaled(ground, -dt)
		w.cradle(&t.wheelContact, v.slot, i, path, travel)
		if t.ground.isAwakeDynamic() {
			// What a light body does not take of the load goes into the ground under it, and so is not slanted.
			t.share, _ = t.ground.reaction(t.point, float32(v.def.mass/float32(len(params.Wheels))))
			if !t.onFace {
				t.normal = v.basis.Y.Lerp(t.normal, t.share).Unit()
			}
		}
		if !t.onFace {
			hub := path.Top.AddScaled(path.Up, t.compression-params.Travel)
			height := params.Wheels[i].Radius - hub.Sub(t.point).Dot(path.Up)
			t.limitClimb(path.Up, travel, height)
		}
		forward := perpendicularPart(v.basis.Apply(heading), t.normal).Unit()
		t.suspension = v.row(t.normal, t.point, ground)
		t.forward = v.row(forward, t.point, ground)
		t.sideways = v.row(t.normal.Cross(forward), t.point, ground)
		speed = v.speed(&t.forward)
	}
	v.applyExternalForces(body, w.settings.gravity, dt)
	for pass := range tyrePasses {
		for i := range params.Wheels {
			if pass%2 == 1 { // so that neither side is favoured
				i = len(params.Wheels) - 1 - i
			}
			if t := &tyres[i]; t.ground != nil {
				v.solveSuspension(t, dt)
				v.solveFriction(t, &params.Wheels[i], state, dt)
			}
		}
	}
	for i := range params.Wheels {
		t := &tyres[i]
		if t.ground == nil {
			continue
		}
		impulse := t.normal.Scale(t.suspension.impulse).AddScaled(t.forward.direction, t.forward.impulse).AddScaled(t.sideways.direction, t.sideways.impulse)
		force := impulse.Scale(float32(1 / dt))
		w.addSolverForce(v.slot, force, t.point)
		if t.ground.isAwakeDynamic() {
			w.addSolverForce(t.ground, force.Scale(-t.share), t.point)
		}
	}
	return speed
}

// applyExternalForces adds what gravity and other forces will do in the step.
func (v *vehicleSolver) applyExternalForces(body *solver.Body, gravity vec.Vec3, dt float32) {
	acceleration := gravity.Scale(body.GravityScale).AddScaled(body.Force, body.InverseMass)
	v.velocity = limitVector(v.velocity.AddScaled(v.def.applyLocks(acceleration, LinearX), dt), limits.MaxSpeed)
	v.angularVelocity = limitVector(v.angularVelocity.AddScaled(v.angularResponse(body.Torque), dt), limits.MaxAngularSpeed)
}

// solveSuspension solves a wheel's spring and damper, and the stop at the top of its travel.
func (v *vehicleSolver) solveSuspension(t *tyre, dt float32) {
	params, r := v.def.vehicle, &t.suspension
	omega := float32(2 * vec.Pi * params.Frequency)
	mass := float32(v.def.mass / float32(len(params.Wheels)))
	stiffness := float32(float32(omega*omega) * dt)
	damping := float32(float32(2*params.DampingRatio) * omega)
	load := t.compression
	if !t.onFace { // an edge pushes at a slant, so it must push harder to bear the spring
		load = float32(load / vec.Max(t.normal.Dot(v.basis.Y), minLoadCosine))
	}
	// Per unit of mass, the impulse is stiffness·load - gain·speed.
	gain := float32((stiffness + damping) * dt)
	unaided := v.speed(r) - float32(r.inverseMass*r.impulse)
	impulse := float32((float32(stiffness*load) - float32(gain*unaided)) / (float32(1/mass) + float32(gain*r.inverseMass)))
	excess := float32((t.compression - params.Travel) / dt)
	if excess > 0 {
		excess = vec.Min(float32(excess*bumpShare), bumpSpeed)
	}
	impulse = vec.Max(vec.Max(impulse, v.impulseForSpeed(r, excess)), 0)
	v.suspensionImpulse += impulse - r.impulse
	v.setImpulse(r, impulse)
}

// solveFriction solves a tyre's drive, brake and sideways hold, which share its friction.
func (v *vehicleSolver) solveFriction(t *tyre, wheel *WheelDef, state *vehicleState, dt float32) {
	params := v.def.vehicle
	momentum := float32(v.def.mass * dt) // per m/s²
	slowing := float32(state.Brake * params.Braking)
	if state.Throttle == 0 {
		slowing = vec.Max(slowing, params.Coasting)
	}
	// Brakes share the work by load, so that the lighter wheels do not lock first.
	most := float32(float32(slowing*momentum) * vec.Clamp(float32(t.suspension.impulse/v.suspensionImpulse), 0, 1))
	var drive float32
	if wheel.Drives && state.Throttle != 0 {
		power := float32(float32(float32(state.Throttle*params.Acceleration)*momentum) / float32(params.driven))
		top := params.MaxSpeed
		if state.Throttle < 0 {
			top = -top
		}
		drive = vec.Clamp(v.impulseForSpeed(&t.forward, top), vec.Min(power, 0), vec.Max(power, 0))
	}
	forward := vec.Clamp(v.impulseForSpeed(&t.forward, 0), drive-most, drive+most)
	limit := float32(params.Grip * t.suspension.impulse)
	forward = vec.Clamp(forward, -limit, limit)
	sideways := vec.Clamp(v.impulseForSpeed(&t.sideways, 0), -limit, limit)
	if limit > 0 {
		used := vec.Vec3{X: float32(forward / limit), Y: float32(sideways / limit)}.Len()
		if used > 1 {
			forward, sideways = float32(forward/used), float32(sideways/used)
		}
	}
	v.setImpulse(&t.forward, forward)
	v.setImpulse(&t.sideways, sideways)
}
