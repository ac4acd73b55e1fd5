package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// maxWheelSize limits a wheel's radius, travel and distance from the body's origin, in metres.
const maxWheelSize = 100

// VehicleDef gives a body wheels, each a tyre that is lowered along the body's own Y; see
// [World.DriveVehicle]. Forward is the body's +Z. It acts only while the body is
// dynamic. Only Wheels is required, and the rest suits any mass.
type VehicleDef struct {
	Wheels []WheelDef

	Travel       float32 // how far a wheel can drop, in metres; 0: 0.3
	Frequency    float32 // of the body on its springs, in Hz; 0: 1.5
	DampingRatio float32 // 0: 0.7

	MaxSpeed     float32 // m/s, past which the throttle does nothing, either way; 0: 25
	Acceleration float32 // m/s², at full throttle; 0: 6
	Braking      float32 // m/s², at full brake; 0: 10
	Coasting     float32 // m/s² of slowing with no throttle, which also holds it on a gentle slope; 0: 1
	Grip         float32 // a tyre's greatest force along the ground, per unit of load; 0: 1.2

	MaxSteer   float32 // radians; 0: 0.6
	SteerSpeed float32 // rad/s; 0: 3
}

// WheelDef describes one wheel of a vehicle.
type WheelDef struct {
	Position vec.Vec3 // of the hub at the top of its travel, in the body's frame
	Radius   float32
	Steers   bool
	Drives   bool
}

func (v *VehicleDef) numbers() []numberField {
	return []numberField{
		{"travel", &v.Travel, 0.3, maxWheelSize},
		{"frequency", &v.Frequency, 1.5, 100},
		{"damping ratio", &v.DampingRatio, 0.7, 100},
		{"max speed", &v.MaxSpeed, 25, limits.MaxDriveSpeed},
		{"acceleration", &v.Acceleration, 6, limits.MaxDriveAcceleration},
		{"braking", &v.Braking, 10, limits.MaxDriveAcceleration},
		{"coasting", &v.Coasting, 1, limits.MaxDriveAcceleration},
		{"grip", &v.Grip, 1.2, 100},
		{"max steer", &v.MaxSteer, 0.6, 1.5},
		{"steer speed", &v.SteerSpeed, 3, limits.MaxAngularSpeed},
	}
}

func (v *VehicleDef) check() error {
	if len(v.Wheels) == 0 || len(v.Wheels) > limits.MaxWheels {
		return fmt.Errorf("the vehicle has %d wheels; it needs 1 to %d", len(v.Wheels), limits.MaxWheels)
	}
	for i, wheel := range v.Wheels {
		err := cmp.Or(checkVector("position", wheel.Position, maxWheelSize), checkRange("radius", wheel.Radius, 1e-3, maxWheelSize))
		if err != nil {
			return fmt.Errorf("wheel %d: %w", i+1, err)
		}
	}
	return checkNumbers("vehicle", v.numbers())
}

func (v *VehicleDef) clone() *VehicleDef {
	params := clone(v)
	if params != nil {
		params.Wheels = slices.Clone(v.Wheels)
	}
	return params
}

func (v *VehicleDef) write(w *bitpack.Writer) {
	writeNumbers(w, v.numbers())
	w.Count(len(v.Wheels))
	for _, wheel := range v.Wheels {
		quantize.WriteVector(w, wheel.Position)
		w.Float32(wheel.Radius)
		w.Bool(wheel.Steers)
		w.Bool(wheel.Drives)
	}
}

func readVehicle(r *bitpack.Reader) *VehicleDef {
	v := &VehicleDef{}
	readNumbers(r, v.numbers())
	for range r.Count("wheels", limits.MaxWheels, 32) {
		v.Wheels = append(v.Wheels, WheelDef{quantize.ReadVector(r), r.Float32(), r.Bool(), r.Bool()})
	}
	return v
}

// vehicleParams is a VehicleDef with its defaults filled in, and values derived from it.
type vehicleParams struct {
	VehicleDef
	tyres     []geom.Tyre // by wheel
	driven    int         // how many wheels drive
	pivot     float32     // the Z about which it turns: that of the wheels that do not steer
	wheelbase float32     // from there to the farthest wheel that does
}

func newVehicleParams(def *VehicleDef) *vehicleParams {
	params := &vehicleParams{VehicleDef: *def, wheelbase: 1e-3}
	fillDefaults(params.numbers())
	var fixed float32
	for _, wheel := range params.Wheels {
		params.tyres = append(params.tyres, geom.NewTyre(wheel.Radius))
		if wheel.Drives {
			params.driven++
		}
		if !wheel.Steers {
			params.pivot, fixed = params.pivot+wheel.Position.Z, fixed+1
		}
	}
	params.pivot = float32(params.pivot / vec.Max(fixed, 1))
	for _, wheel := range params.Wheels {
		if wheel.Steers {
			params.wheelbase = vec.Max(params.wheelbase, vec.Abs(wheel.Position.Z-params.pivot))
		}
	}
	return params
}

// heading returns the way that a wheel rolls, in the body's frame, at a steering
// angle. All wheels circle one centre, so that none scrubs.
func (params *vehicleParams) heading(wheel int, steer float32) vec.Vec3 {
	def := &params.Wheels[wheel]
	if !def.Steers || steer == 0 {
		return vec.Vec3{Z: 1}
	}
	sin, cos := vec.SinCos(steer)
	ahead := vec.Max(float32(params.wheelbase*cos)+float32(def.Position.X*sin), 1e-4)
	return vec.Vec3{X: float32((params.pivot - def.Position.Z) * sin), Z: ahead}.Unit()
}
