package physics

import (
	"cmp"
	"errors"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

// VehicleIntent is what a driver does during one step.
type VehicleIntent struct {
	Throttle float32 // from -1, which is full reverse, to 1
	Steer    float32 // from -1 to 1, which is full right
	Brake    float32 // from 0 to 1
}

// Wheel is a wheel as it is now, for drawing.
type Wheel struct {
	Pose   vec.Pose // of the hub, in the vehicle's frame. The axle is its X
	Radius float32
	Ground BodyID // 0 in the air
}

// DriveVehicle sets a vehicle's intent for the next step, and wakes it if it has
// throttle or steering. Like a force, it is used up by the step: left alone, a vehicle coasts.
func (w *World) DriveVehicle(id BodyID, intent VehicleIntent) error {
	b, resting := w.lookup(id)
	switch {
	case b == nil:
		return errNoBody(id)
	case b.def.vehicle == nil:
		return bodyError(id, errors.New("it is not a vehicle"))
	}
	if err := intent.check(); err != nil || b.def.Motion != Dynamic {
		return bodyError(id, err)
	}
	if intent.Throttle != 0 || intent.Steer != 0 {
		w.wake(id)
	} else if resting != nil && intent.Brake == 0 && w.features.vehicles.find(id) == nil {
		return nil
	}
	w.features.vehicles.findOrAdd(id).VehicleIntent = intent
	return nil
}

func (i *VehicleIntent) check() error {
	return cmp.Or(checkRange("throttle", i.Throttle, -1, 1), checkRange("steer", i.Steer, -1, 1), checkRange("brake", i.Brake, 0, 1))
}

// AppendWheels appends a vehicle's wheels, in the order of its definition. Any other body has none.
// It casts each wheel's ray afresh, so one ray of your own is a cheaper way to find the ground.
func (w *World) AppendWheels(dst []Wheel, id BodyID) []Wheel {
	b, _ := w.lookup(id)
	if b == nil || b.def.vehicle == nil {
		return dst
	}
	w.updateAwakeSlots()
	c, d := b.def.vehicle, orDefault(w.features.vehicles.find(id), vehicleState{})
	for i, def := range c.Wheels {
		t, heading := w.castWheel(&w.slots[w.proxies[id]], i), c.heading(i, d.steer)
		wheel := Wheel{Radius: def.Radius}
		wheel.Pose.Position = def.Position.Sub(vec.Vec3{Y: vec.Max(c.Travel-t.compression, 0)})
		wheel.Pose.Rotation = vec.Between(vec.Vec3{Z: 1}, heading).Mul(vec.AxisAngle(vec.Vec3{X: 1}, float32(d.rolled/def.Radius)))
		if t.ground != nil {
			wheel.Ground = t.ground.id
		}
		dst = append(dst, wheel)
	}
	return dst
}

// odometerSpan is where a vehicle's count of metres rolled wraps, before it loses precision.
const odometerSpan = 1024

// vehicleState is what a vehicle carries from step to step.
type vehicleState struct {
	VehicleIntent         // for the next step
	steer         float32 // radians to the right
	rolled        float32 // metres
}

func (d *vehicleState) numbers() [5]*float32 {
	return [...]*float32{&d.Throttle, &d.Steer, &d.Brake, &d.steer, &d.rolled}
}

func (d *vehicleState) write(out *bitpack.Writer) {
	for _, x := range d.numbers() {
		quantize.WriteFloat(out, *x)
	}
}

func (d *vehicleState) read(in *bitpack.Reader) error {
	for _, x := range d.numbers() {
		*x = quantize.ReadFloat(in)
	}
	return cmp.Or(d.check(), checkRange("steering angle", d.steer, -2, 2), checkRange("distance rolled", d.rolled, -odometerSpan, odometerSpan))
}

// vehicleSet is the feature that holds what a world's vehicles remember. Their
// bounds take in their rays, which is how they link islands.
type vehicleSet struct {
	noHooks
	bodyTable[vehicleState, *vehicleState]
}

func (vs *vehicleSet) copyFrom(from *features) { vs.assign(&from.vehicles.bodyTable) }

func (vs *vehicleSet) hash(d *digest) { vs.addTo(d, "vehicles") }

func (vs *vehicleSet) beforeRemove(_ *World, id BodyID) { vs.remove(id) }

func (vs *vehicleSet) beforeSolve(w *World) {
	for _, i := range w.avatarsAndVehicles {
		b := &w.awake[i]
		c := b.def.vehicle
		if c == nil {
			continue
		}
		d, dt := vs.findOrAdd(b.id), w.settings.timeStep
		speed, aim := b.pose.Rotation.Unrotate(b.velocity).Z, float32(d.Steer*c.MaxSteer)
		if b.def.Motion == Dynamic {
			most := float32(c.SteerSpeed * dt)
			d.steer = vec.Clamp(aim, d.steer-most, d.steer+most)
			speed = w.applyWheelForces(i, d, speed)
		} else if vec.Abs(speed) > 0.5 {
			// Something else moves it, so its wheels only have to look right.
			turning := float32(-b.pose.Rotation.Unrotate(b.angularVelocity).Y / speed)
			d.steer = vec.Clamp(vec.Atan2(float32(turning*c.wheelbase), 1), -c.MaxSteer, c.MaxSteer)
		}
		d.rolled += float32(speed * dt)
		if !(vec.Abs(d.rolled) <= odometerSpan) {
			d.rolled = 0
		}
	}
	for i := range vs.records {
		vs.records[i].VehicleIntent = VehicleIntent{}
	}
}
