package physics

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// AvatarDef makes a capsule or a sphere walk; see [World.MoveAvatar]. The body
// stays upright along Y, faces along its own +Z, and has no friction or bounce.
// It acts only while it is dynamic. The zero AvatarDef is a person who can run.
type AvatarDef struct {
	MaxSpeed        float32 // m/s, relative to what is underfoot; 0: 6
	MaxAcceleration float32 // m/s²; 0: 30. Times the mass, it is also the hardest push
	// ResponseTime is how long the spring takes to close 63% of the gap between
	// the intended velocity and the actual one, in seconds. 0: 0.08.
	ResponseTime float32
	AirControl   float32 // the share of MaxAcceleration that it has in the air, from 0 to 1

	JumpSpeed  float32 // m/s; 0: 5
	StepHeight float32 // the highest stair, in metres; 0: 0.35
	MaxSlope   float32 // the steepest ground, in radians; 0: 45°
	ClimbSpeed float32 // m/s; 0: 2.5
	SwimSpeed  float32 // m/s, relative to the current; 0: 2.5
	TurnSpeed  float32 // rad/s; 0: 12

	// CrouchHeight is its whole height while it crouches, in metres, and at least its width. 0: 60% of
	// the shape's. Only the head comes down: the origin and the feet stay.
	CrouchHeight float32
	CrouchSpeed  float32 // its top speed then, in m/s; 0: half of MaxSpeed
	Crouching    bool    // it is crouching; [World.MoveAvatar] changes this
}

// numberField describes one float of an AvatarDef or a VehicleDef: its default and its upper limit.
type numberField struct {
	name            string
	value           *float32
	fallback, limit float32
}

func (a *AvatarDef) numbers() []numberField {
	return []numberField{
		{"max speed", &a.MaxSpeed, 6, limits.MaxDriveSpeed},
		{"max acceleration", &a.MaxAcceleration, 30, limits.MaxDriveAcceleration},
		{"response time", &a.ResponseTime, 0.08, 100},
		{"air control", &a.AirControl, 0, 1},
		{"jump speed", &a.JumpSpeed, 5, limits.MaxDriveSpeed},
		{"step height", &a.StepHeight, 0.35, 10},
		{"max slope", &a.MaxSlope, vec.Pi / 4, 1.5},
		{"climb speed", &a.ClimbSpeed, 2.5, limits.MaxDriveSpeed},
		{"swim speed", &a.SwimSpeed, 2.5, limits.MaxDriveSpeed},
		{"turn speed", &a.TurnSpeed, 12, limits.MaxAngularSpeed},
	}
}

// smallestNumber is the least value of a numberField, so that any of them can divide.
const smallestNumber = 1e-6

func checkNumbers(of string, fields []numberField) error {
	for _, f := range fields {
		if *f.value != 0 {
			if err := checkRange(of+" "+f.name, *f.value, smallestNumber, f.limit); err != nil {
				return err
			}
		}
	}
	return nil
}

func fillDefaults(fields []numberField) {
	for _, f := range fields {
		*f.value = cmp.Or(*f.value, f.fallback)
	}
}

func writeNumbers(w *bitpack.Writer, fields []numberField) {
	for _, f := range fields {
		quantize.WriteFloat(w, *f.value)
	}
}

func readNumbers(r *bitpack.Reader, fields []numberField) {
	for _, f := range fields {
		*f.value = quantize.ReadFloat(r)
	}
}

// checkAvatarOrVehicle checks what makes a body an avatar or a vehicle.
func (d *BodyDef) checkAvatarOrVehicle() error {
	switch {
	case d.Avatar == nil && d.Vehicle == nil:
		return nil
	case d.Avatar != nil && d.Vehicle != nil:
		return errors.New("a body cannot be both an avatar and a vehicle")
	case isInfinite(d.Mass):
		return errors.New("an avatar or a vehicle needs a finite mass")
	case d.Vehicle != nil:
		return d.Vehicle.check()
	case d.Shape.Kind() != shape.KindCapsule && d.Shape.Kind() != shape.KindSphere:
		return fmt.Errorf("an avatar's shape must be a capsule or a sphere, not a %v", d.Shape.Kind())
	}
	return cmp.Or(checkNumbers("avatar", d.Avatar.numbers()), d.Avatar.checkCrouch(d.Shape))
}

func writeAvatarOrVehicle(w *bitpack.Writer, d *BodyDef) {
	if !w.Bool(d.Climbable || d.Avatar != nil || d.Vehicle != nil) {
		return
	}
	w.Bool(d.Climbable)
	if w.Bool(d.Avatar != nil) {
		writeNumbers(w, d.Avatar.numbers())
		d.Avatar.writeCrouch(w)
	} else if w.Bool(d.Vehicle != nil) {
		d.Vehicle.write(w)
	}
}

func readAvatarOrVehicle(r *bitpack.Reader, d *BodyDef, format int) {
	d.Climbable = false
	d.Avatar = nil
	d.Vehicle = nil
	if !r.Bool() {
		return
	}
	d.Climbable = r.Bool()
	if r.Bool() {
		d.Avatar = &AvatarDef{}
		readNumbers(r, d.Avatar.numbers())
		d.Avatar.readCrouch(r, format)
	} else if r.Bool() {
		d.Vehicle = readVehicle(r)
	}
}

// avatarParams is an AvatarDef with its defaults filled in, and values derived from it.
type avatarParams struct {
	AvatarDef
	radius           float32
	halfSegment      float32 // from the origin down to the centre of the capsule's lower cap
	minGroundNormalY float32 // the least Y of a walkable normal

	// These depend on the stance.
	upperCenter    float32 // from the origin up to the centre of the upper cap
	topSpeed       float32
	otherStance    *definition
	headroom       *geom.Shape // while it crouches: what must be clear for it to stand
	headroomCenter float32     // from the origin up to the middle of that
}

// buoyantFraction returns the share of an avatar's shape that displaces liquid. It is
// such that any avatar floats in water with its head and shoulders out.
func (d *definition) buoyantFraction() float32 {
	const density = 720 // kg/m³
	return float32(d.mass / float32(density*d.geometry.Mass().Volume))
}

// avatarMaterialKey is the materialKey of every avatar, whose contacts are frictionless whatever they touch.
const avatarMaterialKey = 1

// initAvatarOrVehicle fills in d.avatar or d.vehicle.
func (d *definition) initAvatarOrVehicle() {
	if d.Vehicle != nil {
		d.vehicle = newVehicleParams(d.Vehicle)
	}
	if d.Avatar == nil {
		return
	}
	p := &avatarParams{AvatarDef: *d.Avatar, radius: d.partRadius(0)}
	fillDefaults(p.numbers())
	p.halfSegment = d.geometry.Bounds(vec.At(vec.Vec3{})).Max.Y - p.radius
	p.CrouchHeight = p.crouchHeight(d.Shape)
	p.CrouchSpeed = cmp.Or(p.CrouchSpeed, vec.Max(float32(0.5*p.MaxSpeed), smallestNumber))
	p.upperCenter = p.halfSegment
	p.topSpeed = p.MaxSpeed
	if p.Crouching {
		p.upperCenter = p.CrouchHeight - p.halfSegment - float32(2*p.radius)
		p.topSpeed = vec.Min(p.CrouchSpeed, p.MaxSpeed)
	}
	p.minGroundNormalY = vec.Cos(p.MaxSlope) - 1e-4
	d.avatar, d.materialKey = p, avatarMaterialKey
	d.Locked |= AngularAxes
}
