package physics

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Motion says what moves a body.
type Motion uint8

// The kinds of motion.
const (
	Dynamic   Motion = iota // moved by gravity, forces and contacts
	Kinematic               // keeps the velocity that it is given, and pushes dynamic bodies aside
	Static                  // moves only when teleported
)

// String returns the motion's name in lower case.
func (m Motion) String() string {
	if m > Static {
		return fmt.Sprintf("motion %d", uint8(m))
	}
	return [...]string{"dynamic", "kinematic", "static"}[m]
}

// Look says how to draw a body. The simulation only carries it.
type Look struct {
	Color uint32 // 0xRRGGBB; 0 lets the page choose
	Model string // names what to draw in place of the shape
}

// Axes is a set of world axes, to move along or turn about.
type Axes = solver.Axes

// The six degrees of freedom.
const (
	LinearX  = solver.LinearX
	LinearY  = solver.LinearY
	LinearZ  = solver.LinearZ
	AngularX = solver.AngularX
	AngularY = solver.AngularY
	AngularZ = solver.AngularZ

	LinearAxes  = LinearX | LinearY | LinearZ
	AngularAxes = AngularX | AngularY | AngularZ
)

// BodyDef describes a body. Only Shape is required.
type BodyDef struct {
	Name  string // for [World.Find]; need not be unique
	Kind  string // what the body is to the game, such as "ball"
	Look  Look
	Owner PlayerID // the player that it belongs to; 0 is none

	Motion Motion
	Shape  *shape.Shape // planes and height fields cannot be dynamic

	Position        vec.Vec3 // of the shape's origin
	Rotation        vec.Quat // zero: none
	Velocity        vec.Vec3 // of the centre of mass
	AngularVelocity vec.Vec3

	Density      float32   // kg/m³; 0: 1000
	Mass         float32   // 0: from Density. +Inf: nothing changes its velocity, not even gravity
	CenterOfMass *vec.Vec3 // in the shape's frame; nil: the centre of its volume
	// Inertia holds the principal moments about the centre of mass, in kg·m², and
	// InertiaRotation turns their axes into the shape's frame. A moment may be
	// +Inf. All zero: from the shape and the mass.
	Inertia         vec.Vec3
	InertiaRotation vec.Quat

	Material *shape.Material // nil: friction 0.5, no bounce. A compound's parts may have their own
	Filter   shape.Filter    // likewise
	Sensor   bool            // reports what enters and leaves it, and collides with nothing

	// SurfaceVelocity makes it a conveyor: friction carries what touches it, as if its surface moved
	// at this velocity. It is in the body's frame.
	SurfaceVelocity vec.Vec3
	// OneWay, unless zero, is a direction in the body's frame. The body stops what comes from that side,
	// and lets all else through. {Y: 1} is a platform to jump up through and land on.
	OneWay vec.Vec3

	Forces []Force // lasting ones; see also [World.SetForce]
	Liquid *Liquid // makes it a volume of liquid, and so a sensor
	Field  *Field  // makes it a volume of gravity, and so a sensor

	LinearDamping  float32  // 1/s
	AngularDamping float32  // 1/s
	GravityScale   *float32 // nil: 1
	Locked         Axes     // a dynamic body has no velocity on these
	NoGyroscopic   bool     // keeps angular velocity in flight, not angular momentum
	NoSleep        bool     // keeps the body, and so its island, awake
	Asleep         bool     // starts it asleep, if it has no velocity. Only [World.Add] reads this

	Avatar    *AvatarDef  // makes it walk
	Vehicle   *VehicleDef // gives it wheels
	Climbable bool        // avatars can climb its steep sides
}

// Check returns the error that adding the body to an empty world would give.
func (d BodyDef) Check() error { return new(body).define(&d) }

func (d *BodyDef) checkState() error {
	if d.Motion == Static && (!isZero(d.Velocity) || !isZero(d.AngularVelocity)) {
		return errStaticVelocity
	}
	return cmp.Or(
		checkPose(vec.Pose{Position: d.Position, Rotation: d.Rotation}),
		checkVector("velocity", d.Velocity, limits.MaxSpeed),
		checkVector("angular velocity", d.AngularVelocity, limits.MaxAngularSpeed),
	)
}

var errStaticVelocity = errors.New("a static body cannot have a velocity; make it kinematic")

func (d *BodyDef) checkParameters() error {
	if d.Shape == nil {
		return errors.New("shape is missing")
	}
	if err := d.Shape.Err(); err != nil {
		return err
	}
	switch {
	case d.Motion > Static:
		return fmt.Errorf("%v is not dynamic, kinematic or static", d.Motion)
	case d.Motion == Dynamic && !d.collisionShape().Solid():
		return fmt.Errorf("this %v has no volume, so it cannot be dynamic; make it static or kinematic", d.Shape.Kind())
	case d.Locked&^(LinearAxes|AngularAxes) != 0:
		return fmt.Errorf("locked axes are %#b; there are only six", uint8(d.Locked))
	}
	return cmp.Or(
		orDefault(d.Material, shape.Material{}).Check(),
		checkRange("linear damping", d.LinearDamping, 0, limits.MaxDamping),
		checkRange("angular damping", d.AngularDamping, 0, limits.MaxDamping),
		checkRange("gravity scale", orDefault(d.GravityScale, 1), -limits.MaxGravityScale, limits.MaxGravityScale),
		d.checkMass(),
		checkForces(d.Forces),
		d.checkLiquid(),
		d.checkField(),
		d.checkAvatarOrVehicle(),
	)
}

// collisionShape returns what the body collides as: its shape, with hulls in place of meshes if it is dynamic.
func (d *BodyDef) collisionShape() *geom.Shape {
	if d.Motion == Dynamic {
		return (*geom.Shape)(d.Shape).Decomposed()
	}
	return (*geom.Shape)(d.Shape)
}

// deepCopy returns a copy of d that shares nothing that can change.
func (d *BodyDef) deepCopy() BodyDef {
	c := *d
	c.Material, c.CenterOfMass, c.GravityScale = clone(d.Material), clone(d.CenterOfMass), clone(d.GravityScale)
	c.Forces, c.Liquid, c.Field = cloneForces(d.Forces), clone(d.Liquid), clone(d.Field)
	c.Sensor = d.Sensor || d.Liquid != nil || d.Field != nil
	c.Avatar, c.Vehicle = clone(d.Avatar), d.Vehicle.clone()
	return c
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func orDefault[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
