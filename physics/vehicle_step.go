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
)

// tyre is where a wheel meets the ground.
type tyre struct {
	ground        *slot // nil in the air
	point, normal vec.Vec3
	compression   float32 // metres above the bottom of its travel

	suspension, forward, sideways tyreRow
}

// tyreRow is one direction in which a tyre pushes.
type tyreRow struct {
	direction, lever vec.Vec3
	linear, angular  vec.Vec3 // what a unit of impulse does to the vehicle
	inverseMass      float32  // and to the speed along direction
	groundSpeed      float32  // the ground's speed along direction
	impulse          float32
}

// castWheel casts a wheel's ray. It needs the awake bodies placed.
func (w *World) castWheel(self *slot, wheel int) tyre {
	c := self.def.vehicle
	top, span := c.ray(wheel, self.pose)
	ray := probe{pose: vec.At(top), translation: span}
	var t tyre
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], ray.bounds(), span)
	for _, p := range w.nearby {
		other := &w.slots[p]
		if !w.blocksProbe(other, self) {
			continue
		}
		hit, found := w.cast(&ray, other, self.def.Filter)
		compression := float32((1 - hit.Fraction) * (c.Travel + c.Wheels[wheel].Radius))
		if found && compression > t.compression && hit.Normal.Dot(self.basis.Y) > minSupportNormalY {
			t = tyre{ground: other, point: top.AddScaled(span, hit.Fraction), normal: hit.Normal, compression: compression}
		}
	}
	return t
}

// vehicleSolver is a vehicle as its tyres see it.
type vehicleSolver struct {
	*slot
	velocity, spin    vec.Vec3 // at the end of the step
	suspensionImpulse float32  // the impulse of all its springs
}

func (v *vehicleSolver) angularResponse(angularImpulse vec.Vec3) vec.Vec3 {
	local := v.basis.ApplyTransposed(v.def.applyLocks(angularImpulse, AngularX))
	return v.def.applyLocks(v.basis.Apply(v.def.inverseInertia.Apply(local)), AngularX)
}

func (v *vehicleSolver) row(direction, point, ground vec.Vec3) tyreRow {
	r := tyreRow{direction: direction, lever: v.arm(point).Cross(direction), groundSpeed: ground.Dot(direction)}
	r.linear, r.angular = v.def.applyLocks(direction.Scale(v.def.inverseMass), LinearX), v.angularResponse(r.lever)
	r.inverseMass = vec.Max(r.linear.Dot(direction)+r.angular.Dot(r.lever), v.def.inverseMass)
	return r
}

func (v *vehicleSolver) speed(r *tyreRow) float32 {
	return v.velocity.Dot(r.direction) + v.spin.Dot(r.lever) - r.groundSpeed
}

// impulseForSpeed returns the row's whole impulse that would give it a speed.
func (v *vehicleSolver) impulseForSpeed(r *tyreRow, speed float32) float32 {
	return r.impulse + float32((speed-v.speed(r))/r.inverseMass)
}

func (v *vehicleSolver) setImpulse(r *tyreRow, impulse float32) {
	change := impulse - r.impulse
	v.velocity, v.spin, r.impulse = v.velocity.AddScaled(r.linear, change), v.spin.AddScaled(r.angular, change), impulse
}

// applyWheelForces gives the solver the forces of an awake vehicle's wheels. It returns how fast they turn, in m/s: speed, if all are in the air.
func (w *World) applyWheelForces(index int, d *vehicleState, speed float32) float32 {
	body, dt := &w.problem.Bodies[index], w.settings.timeStep
	v := vehicleSolver{slot: &w.slots[w.awakeProxies[index]], velocity: body.Velocity, spin: body.AngularVelocity}
	c := v.def.vehicle
	var tyres [limits.MaxWheels]tyre
	for i := range c.Wheels {
		t := &tyres[i]
		*t = w.castWheel(v.slot, i)
		if t.ground == nil {
			continue
		}
		ground, ahead := w.velocityAt(t.ground, t.point), perpendicularPart(v.basis.Apply(c.heading(i, d.steer)), t.normal).Unit()
		t.suspension, t.forward, t.sideways = v.row(t.normal, t.point, ground), v.row(ahead, t.point, ground), v.row(t.normal.Cross(ahead), t.point, ground)
		speed = v.speed(&t.forward)
	}
	v.applyExternalForces(body, w.settings.gravity, dt)
	for pass := range tyrePasses {
		for i := range c.Wheels {
			if pass%2 == 1 { // so that neither side is favoured
				i = len(c.Wheels) - 1 - i
			}
			if t := &tyres[i]; t.ground != nil {
				v.solveSuspension(t, dt)
				v.solveFriction(t, &c.Wheels[i], d, dt)
			}
		}
	}
	for i := range c.Wheels {
		t := &tyres[i]
		if t.ground == nil {
			continue
		}
		impulse := t.normal.Scale(t.suspension.impulse).AddScaled(t.forward.direction, t.forward.impulse).AddScaled(t.sideways.direction, t.sideways.impulse)
		force := impulse.Scale(float32(1 / dt))
		w.addSolverForce(v.slot, force, t.point)
		if t.ground.isAwakeDynamic() {
			share, _ := t.ground.reaction(t.point, float32(v.def.mass/float32(len(c.Wheels))))
			w.addSolverForce(t.ground, force.Scale(-share), t.point)
		}
	}
	return speed
}

// applyExternalForces adds what gravity and other forces will do in the step.
func (v *vehicleSolver) applyExternalForces(body *solver.Body, gravity vec.Vec3, dt float32) {
	acceleration := gravity.Scale(body.GravityScale).AddScaled(body.Force, body.InverseMass)
	v.velocity = limitVector(v.velocity.AddScaled(v.def.applyLocks(acceleration, LinearX), dt), limits.MaxSpeed)
	v.spin = limitVector(v.spin.AddScaled(v.angularResponse(body.Torque), dt), limits.MaxAngularSpeed)
}

// solveSuspension solves a wheel's spring and damper, and the stop at the top of its travel.
func (v *vehicleSolver) solveSuspension(t *tyre, dt float32) {
	c, r := v.def.vehicle, &t.suspension
	omega, mass := float32(2*vec.Pi*c.Frequency), float32(v.def.mass/float32(len(c.Wheels)))
	stiffness, damping := float32(float32(omega*omega)*dt), float32(float32(2*c.DampingRatio)*omega)
	// Per unit of mass, the impulse is stiffness·compression - gain·speed.
	gain := float32((stiffness + damping) * dt)
	unaided := v.speed(r) - float32(r.inverseMass*r.impulse)
	impulse := float32((float32(stiffness*t.compression) - float32(gain*unaided)) / (float32(1/mass) + float32(gain*r.inverseMass)))
	excess := float32((t.compression - c.Travel) / dt)
	if excess > 0 {
		excess = vec.Min(float32(excess*bumpShare), bumpSpeed)
	}
	impulse = vec.Max(vec.Max(impulse, v.impulseForSpeed(r, excess)), 0)
	v.suspensionImpulse += impulse - r.impulse
	v.setImpulse(r, impulse)
}

// solveFriction solves a tyre's drive, brake and sideways hold, which share its friction.
func (v *vehicleSolver) solveFriction(t *tyre, wheel *WheelDef, d *vehicleState, dt float32) {
	c := v.def.vehicle
	momentum := float32(v.def.mass * dt) // per m/s²
	slowing := float32(d.Brake * c.Braking)
	if d.Throttle == 0 {
		slowing = vec.Max(slowing, c.Coasting)
	}
	// Brakes share the work by load, so that the lighter wheels do not lock first.
	most := float32(float32(slowing*momentum) * vec.Clamp(float32(t.suspension.impulse/v.suspensionImpulse), 0, 1))
	var drive float32
	if wheel.Drives && d.Throttle != 0 {
		power := float32(float32(float32(d.Throttle*c.Acceleration)*momentum) / float32(c.driven))
		top := c.MaxSpeed
		if d.Throttle < 0 {
			top = -top
		}
		drive = vec.Clamp(v.impulseForSpeed(&t.forward, top), vec.Min(power, 0), vec.Max(power, 0))
	}
	ahead := vec.Clamp(v.impulseForSpeed(&t.forward, 0), drive-most, drive+most)
	limit := float32(c.Grip * t.suspension.impulse)
	ahead = vec.Clamp(ahead, -limit, limit)
	aside := vec.Clamp(v.impulseForSpeed(&t.sideways, 0), -limit, limit)
	if limit > 0 {
		used := vec.Vec3{X: float32(ahead / limit), Y: float32(aside / limit)}.Len()
		if used > 1 {
			ahead, aside = float32(ahead/used), float32(aside/used)
		}
	}
	v.setImpulse(&t.forward, ahead)
	v.setImpulse(&t.sideways, aside)
}
