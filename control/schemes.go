package control

import (
	"cmp"
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Stick is a horizontal direction in the world's axes, and four buttons.
type Stick struct {
	X, Z             game.Axis
	Jump, Boost, Use bool
	Crouch           bool
}

// Destination is a place to walk to. While Go is not set, the avatar stands.
type Destination struct {
	Target        vec.Vec3
	Go, Jump, Use bool
	Crouch        bool
}

// Keys are buttons that are held, relative to the way that the avatar faces.
type Keys struct {
	Forward, Back, Left, Right bool
	TurnLeft, TurnRight        bool
	Jump, Boost, Use           bool
	Crouch                     bool
}

// Thrust is a force and a torque in the world's axes, as fractions of the body's maximum.
type Thrust struct {
	X, Y, Z             game.Axis
	TurnX, TurnY, TurnZ game.Axis
	Use                 bool
}

// The schemes. An avatar goes at its top speed with Boost, and otherwise at two thirds of it.
var (
	// IntendedVelocity steers an avatar toward the velocity that the stick shows.
	IntendedVelocity = game.NewScheme("intended-velocity", moveByVelocity)
	// IntendedPosition walks an avatar straight to a place, at its top speed, and stops it there.
	IntendedPosition = game.NewScheme("intended-position", moveToPosition)
	// DirectVelocity gives a body the stick's horizontal velocity at once, even in the
	// air. A body with no avatar has a top speed of 6 m/s, and cannot jump.
	DirectVelocity = game.NewScheme("direct-velocity", moveDirectly)
	// Buttons starts and stops an avatar's walking, sidestepping and turning.
	Buttons = game.NewScheme("buttons", moveByKeys)
	// Forces pushes any body by up to 15 m/s², and turns it by up to 2 N·m for each kilogram.
	Forces = game.NewScheme("forces", moveByForces)
	// Driving steers a vehicle toward where the stick points, backward if that is
	// behind it, and slows for sharp turns. Jump brakes, and Boost gives full throttle.
	Driving = game.NewScheme("driving", drive)
)

const (
	easyPace       = 2.0 / 3 // of top speed or throttle
	plainSpeed     = 6       // m/s
	keyTurnSpeed   = 3       // rad/s
	arrivedWithin  = 0.01    // m
	thrustPerMass  = 15      // m/s²
	torquePerMass  = 2       // N·m/kg
	reverseBeyond  = 2.4     // radians off a vehicle's nose
	fullSteerAngle = 0.6     // radians off its nose, at a crawl
	cornerSpeed    = 7       // m/s; a faster vehicle steers less, and brakes for a sharp turn
)

var errNoAvatar = errors.New("this control scheme needs a body with an avatar")

func pace(boost bool) float32 {
	if boost {
		return 1
	}
	return easyPace
}

// tilt returns the fraction of top speed that the stick asks for.
func (s Stick) tilt() vec.Vec3 {
	return vec.XYZ(float32(s.X), 0, float32(s.Z)).ClampLen(1).Scale(pace(s.Boost))
}

func moveByVelocity(m *game.Match, c game.Control[Stick]) error {
	intent := physics.AvatarIntent{Jump: c.Input.Jump, Crouch: c.Input.Crouch}
	if c.Input.X == 0 && c.Input.Z == 0 {
		return m.World().MoveAvatar(c.Body, intent)
	}
	def, ok := m.World().AvatarDef(c.Body)
	if !ok {
		return errNoAvatar
	}
	intent.Velocity = c.Input.tilt().Scale(def.MaxSpeed)
	return m.World().MoveAvatar(c.Body, intent)
}

func moveToPosition(m *game.Match, c game.Control[Destination]) error {
	w := m.World()
	a, ok := w.Avatar(c.Body)
	if !ok {
		return errNoAvatar
	}
	pose, _ := w.Pose(c.Body)
	far := vec.XYZ(1, 1, 1).Scale(limits.MaxCoordinate)
	way := c.Input.Target.Min(far).Max(far.Neg()).Sub(pose.Position)
	if !a.Swimming {
		way.Y = 0
	}
	intent := physics.AvatarIntent{Jump: c.Input.Jump, Crouch: c.Input.Crouch}
	if distance := way.Len(); c.Input.Go && distance > arrivedWithin {
		// Slow enough to brake in time, and for the avatar's spring to be critically damped.
		lag := a.Def.ResponseTime + w.TimeStep()
		speed := vec.Min(vec.Sqrt(float32(a.Def.MaxAcceleration*distance)), float32(distance/float32(4*lag)))
		intent.Velocity = way.Unit().Scale(vec.Min(speed, a.Def.MaxSpeed))
	}
	return w.MoveAvatar(c.Body, intent)
}

func moveDirectly(m *game.Match, c game.Control[Stick]) error {
	w := m.World()
	body, _ := w.Body(c.Body)
	a, isAvatar := w.Avatar(c.Body)
	desired := c.Input.tilt().Scale(cmp.Or(a.Def.MaxSpeed, plainSpeed))
	if a.Crouching {
		desired = desired.ClampLen(a.Def.CrouchSpeed)
	}
	var err error
	if isAvatar {
		err = w.MoveAvatar(c.Body, physics.AvatarIntent{Velocity: desired, Jump: c.Input.Jump, Crouch: c.Input.Crouch})
	}
	if a.Climbing || a.Swimming {
		return err
	}
	velocity := desired.Add(a.GroundVelocity).ClampLen(limits.MaxSpeed)
	velocity.Y = body.Velocity.Y
	if velocity.Sub(body.Velocity).Len() < 1e-3 { // so that it can sleep
		return err
	}
	return errors.Join(err, w.SetVelocity(c.Body, velocity))
}

// keyAxis returns 1, -1 or 0 for a pair of opposed keys.
func keyAxis(plus, minus bool) float32 {
	switch {
	case plus == minus:
		return 0
	case plus:
		return 1
	default:
		return -1
	}
}

func moveByKeys(m *game.Match, c game.Control[Keys]) error {
	w, k := m.World(), c.Input
	def, ok := w.AvatarDef(c.Body)
	if !ok {
		return errNoAvatar
	}
	pose, _ := w.Pose(c.Body)
	step := vec.XYZ(keyAxis(k.Left, k.Right), 0, keyAxis(k.Forward, k.Back)).Unit().Scale(float32(pace(k.Boost) * def.MaxSpeed))
	intent := physics.AvatarIntent{Jump: k.Jump, Crouch: k.Crouch}
	if turn := keyAxis(k.TurnLeft, k.TurnRight); turn != 0 || step != (vec.Vec3{}) {
		sin, cos := vec.SinCos(float32(float32(turn*keyTurnSpeed) * w.TimeStep()))
		intent.Velocity = pose.Rotation.Rotate(step)
		intent.Face = pose.Rotation.Rotate(vec.XYZ(sin, 0, cos))
	}
	return w.MoveAvatar(c.Body, intent)
}

func moveByForces(m *game.Match, c game.Control[Thrust]) error {
	w, t := m.World(), c.Input
	body, _ := w.Body(c.Body)
	most := func(x, y, z game.Axis, perMass float32) vec.Vec3 {
		return vec.XYZ(float32(x), float32(y), float32(z)).ClampLen(1).Scale(vec.Min(float32(perMass*body.Mass), limits.MaxForce/2))
	}
	return errors.Join(
		w.ApplyForce(c.Body, most(t.X, t.Y, t.Z, thrustPerMass)),
		w.ApplyTorque(c.Body, most(t.TurnX, t.TurnY, t.TurnZ, torquePerMass)),
	)
}

func drive(m *game.Match, c game.Control[Stick]) error {
	body, _ := m.World().Body(c.Body)
	var intent physics.VehicleIntent
	if tilt := c.Input.tilt(); tilt != (vec.Vec3{}) {
		intent = steerToward(body.Rotation.Unrotate(tilt), body.Rotation.Unrotate(body.Velocity).Z)
	}
	if c.Input.Jump {
		intent.Throttle = 0
		intent.Brake = 1
	}
	return m.World().DriveVehicle(c.Body, intent)
}

// steerToward drives in a direction that is given in the vehicle's axes, and whose length is the throttle.
func steerToward(way vec.Vec3, speed float32) physics.VehicleIntent {
	gear := float32(1)
	if vec.Abs(vec.Atan2(way.X, way.Z)) > reverseBeyond {
		gear = -1
	}
	speed = float32(speed * gear)
	if speed < -1 {
		return physics.VehicleIntent{Brake: 1}
	}
	turn := float32(vec.Atan2(-way.X, float32(gear*way.Z)) / fullSteerAngle)
	steer := float32(float32(vec.Clamp(turn, -1, 1)*cornerSpeed) / vec.Max(speed, cornerSpeed))
	if vec.Abs(turn) > 1 && speed > cornerSpeed {
		return physics.VehicleIntent{Steer: steer, Brake: 0.5}
	}
	return physics.VehicleIntent{Steer: steer, Throttle: float32(gear * vec.Min(way.Len(), 1))}
}
