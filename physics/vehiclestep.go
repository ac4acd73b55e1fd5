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
	on            *slot // nil in the air
	point, normal vec.Vec3
	compression   float32 // metres above the bottom of its travel

	load, ahead, aside tyreRow
}

// tyreRow is one direction in which a tyre pushes.
type tyreRow struct {
	direction, lever vec.Vec3
	linear, angular  vec.Vec3 // what a unit of impulse does to the vehicle
	yield            float32  // and to the speed along direction
	ground           float32  // the ground's speed along direction
	impulse          float32
}

// findTyre casts a wheel's ray. It needs the awake bodies placed.
func (w *World) findTyre(self *slot, wheel int) tyre {
	c := self.def.chassis
	top, span := c.ray(wheel, self.pose)
	ray := probe{pose: vec.At(top), translation: span}
	var t tyre
	w.nearby = w.index.AppendReached(w.nearby[:0], ray.bounds(), span)
	for _, p := range w.nearby {
		other := &w.slots[p]
		if !w.bears(other, self) {
			continue
		}
		hit, found := w.cast(&ray, other, self.def.Filter)
		compression := float32((1 - hit.Fraction) * (c.Travel + c.Wheels[wheel].Radius))
		if found && compression > t.compression && hit.Normal.Dot(self.basis.Y) > sheer {
			t = tyre{on: other, point: top.AddScaled(span, hit.Fraction), normal: hit.Normal, compression: compression}
		}
	}
	return t
}

// rolling is a vehicle as its tyres see it.
type rolling struct {
	*slot
	velocity, spin vec.Vec3 // at the end of the step
	load           float32  // the impulse of all its springs
}

func (v *rolling) turnedBy(angularImpulse vec.Vec3) vec.Vec3 {
	local := v.basis.ApplyTransposed(v.def.unlocked(angularImpulse, AngularX))
	return v.def.unlocked(v.basis.Apply(v.def.inverseInertia.Apply(local)), AngularX)
}

func (v *rolling) row(direction, point, ground vec.Vec3) tyreRow {
	r := tyreRow{direction: direction, lever: v.arm(point).Cross(direction), ground: ground.Dot(direction)}
	r.linear, r.angular = v.def.unlocked(direction.Scale(v.def.inverseMass), LinearX), v.turnedBy(r.lever)
	r.yield = vec.Max(r.linear.Dot(direction)+r.angular.Dot(r.lever), v.def.inverseMass)
	return r
}

func (v *rolling) speed(r *tyreRow) float32 {
	return v.velocity.Dot(r.direction) + v.spin.Dot(r.lever) - r.ground
}

// toReach returns the row's whole impulse that would give it a speed.
func (v *rolling) toReach(r *tyreRow, speed float32) float32 {
	return r.impulse + float32((speed-v.speed(r))/r.yield)
}

func (v *rolling) set(r *tyreRow, impulse float32) {
	change := impulse - r.impulse
	v.velocity, v.spin, r.impulse = v.velocity.AddScaled(r.linear, change), v.spin.AddScaled(r.angular, change), impulse
}

// roll gives the solver the forces of an awake vehicle's wheels. It returns how fast they turn, in m/s: speed, if all are in the air.
func (w *World) roll(index int, d *driver, speed float32) float32 {
	body, dt := &w.problem.Bodies[index], w.settings.timeStep
	v := rolling{slot: &w.slots[w.seats[index]], velocity: body.Velocity, spin: body.AngularVelocity}
	c := v.def.chassis
	var tyres [limits.MaxWheels]tyre
	for i := range c.Wheels {
		t := &tyres[i]
		*t = w.findTyre(v.slot, i)
		if t.on == nil {
			continue
		}
		ground, ahead := w.velocityAt(t.on, t.point), across(v.basis.Apply(c.heading(i, d.steer)), t.normal).Unit()
		t.load, t.ahead, t.aside = v.row(t.normal, t.point, ground), v.row(ahead, t.point, ground), v.row(t.normal.Cross(ahead), t.point, ground)
		speed = v.speed(&t.ahead)
	}
	v.anticipate(body, w.settings.gravity, dt)
	for pass := range tyrePasses {
		for i := range c.Wheels {
			if pass%2 == 1 { // so that neither side is favoured
				i = len(c.Wheels) - 1 - i
			}
			if t := &tyres[i]; t.on != nil {
				v.suspend(t, dt)
				v.grip(t, &c.Wheels[i], d, dt)
			}
		}
	}
	for i := range c.Wheels {
		t := &tyres[i]
		if t.on == nil {
			continue
		}
		impulse := t.normal.Scale(t.load.impulse).AddScaled(t.ahead.direction, t.ahead.impulse).AddScaled(t.aside.direction, t.aside.impulse)
		force := impulse.Scale(float32(1 / dt))
		w.pushAt(v.slot, force, t.point)
		if t.on.yields() {
			share, _ := t.on.reaction(t.point, float32(v.def.mass/float32(len(c.Wheels))))
			w.pushAt(t.on, force.Scale(-share), t.point)
		}
	}
	return speed
}

// anticipate adds what gravity and other forces will do in the step.
func (v *rolling) anticipate(body *solver.Body, gravity vec.Vec3, dt float32) {
	acceleration := gravity.Scale(body.GravityScale).AddScaled(body.Force, body.InverseMass)
	v.velocity = capped(v.velocity.AddScaled(v.def.unlocked(acceleration, LinearX), dt), limits.MaxSpeed)
	v.spin = capped(v.spin.AddScaled(v.turnedBy(body.Torque), dt), limits.MaxAngularSpeed)
}

// suspend solves a wheel's spring and damper, and the stop at the top of its travel.
func (v *rolling) suspend(t *tyre, dt float32) {
	c, r := v.def.chassis, &t.load
	omega, mass := float32(2*vec.Pi*c.Frequency), float32(v.def.mass/float32(len(c.Wheels)))
	stiffness, damping := float32(float32(omega*omega)*dt), float32(float32(2*c.DampingRatio)*omega)
	// Per unit of mass, the impulse is stiffness·compression - gain·speed.
	gain := float32((stiffness + damping) * dt)
	unaided := v.speed(r) - float32(r.yield*r.impulse)
	impulse := float32((float32(stiffness*t.compression) - float32(gain*unaided)) / (float32(1/mass) + float32(gain*r.yield)))
	excess := float32((t.compression - c.Travel) / dt)
	if excess > 0 {
		excess = vec.Min(float32(excess*bumpShare), bumpSpeed)
	}
	impulse = vec.Max(vec.Max(impulse, v.toReach(r, excess)), 0)
	v.load += impulse - r.impulse
	v.set(r, impulse)
}

// grip solves a tyre's drive, brake and sideways hold, which share its friction.
func (v *rolling) grip(t *tyre, wheel *WheelDef, d *driver, dt float32) {
	c := v.def.chassis
	momentum := float32(v.def.mass * dt) // per m/s²
	slowing := float32(d.Brake * c.Braking)
	if d.Throttle == 0 {
		slowing = vec.Max(slowing, c.Coasting)
	}
	// Brakes share the work by load, so that the lighter wheels do not lock first.
	most := float32(float32(slowing*momentum) * vec.Clamp(float32(t.load.impulse/v.load), 0, 1))
	var drive float32
	if wheel.Drives && d.Throttle != 0 {
		power := float32(float32(float32(d.Throttle*c.Acceleration)*momentum) / float32(c.driven))
		top := c.MaxSpeed
		if d.Throttle < 0 {
			top = -top
		}
		drive = vec.Clamp(v.toReach(&t.ahead, top), vec.Min(power, 0), vec.Max(power, 0))
	}
	ahead := vec.Clamp(v.toReach(&t.ahead, 0), drive-most, drive+most)
	limit := float32(c.Grip * t.load.impulse)
	ahead = vec.Clamp(ahead, -limit, limit)
	aside := vec.Clamp(v.toReach(&t.aside, 0), -limit, limit)
	if limit > 0 {
		used := vec.Vec3{X: float32(ahead / limit), Y: float32(aside / limit)}.Len()
		if used > 1 {
			ahead, aside = float32(ahead/used), float32(aside/used)
		}
	}
	v.set(&t.ahead, ahead)
	v.set(&t.aside, aside)
}
