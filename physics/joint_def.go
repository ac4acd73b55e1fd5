package physics

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// The axes of a ball joint's limits.
const (
	Twist = AngularX
	Swing = AngularY | AngularZ
)

// JointDef describes a joint: a frame on each of two bodies, and how B's may move in A's. All axes are
// those of A's frame. With none locked, limited or driven, the bodies move freely. [HingeJoint] and
// the other constructors give the usual kinds.
type JointDef struct {
	Name  string   // for [World.FindJoint]; need not be unique
	Owner PlayerID // the player that made it; 0 is none

	A, B BodyID // 0 is the world
	// Each frame is given in that of its body. A zero rotation is none.
	FrameA, FrameB vec.Pose
	// InWorld says that the frames are given in the world instead. They are fixed
	// to the bodies as those lie when the joint is added or edited.
	InWorld bool

	Locked Axes // the frames agree on these
	Limits []Limit
	Drives []Drive

	Collide bool // the two bodies still collide with each other
	// The joint breaks when its mean force or torque over a step passes one of these. 0: never.
	BreakForce, BreakTorque float32

	axisErr error // from a constructor
}

// Limit keeps one measure of a joint within a range.
type Limit struct {
	// Axes are all linear or all angular, and say what is measured:
	//
	//	         linear                       angular
	//	one      the offset along it          the twist about it
	//	two      the distance from the third  the angle between the frames' third axes
	//	three    the distance                 the whole angle
	Axes     Axes
	Min, Max float32 // metres or radians; may be infinite
	// Outside its range the limit is a spring, in N/m and N·s/m, or the like for
	// angles. With both zero it is rigid.
	Stiffness, Damping float32
}

// Drive pushes along or about one axis, with the force
// Stiffness·(Position - position) + Damping·(Velocity - velocity).
// With neither stiffness nor damping it is a motor, which holds Velocity as well as MaxForce allows.
type Drive struct {
	Axis               Axes
	Position, Velocity float32
	Stiffness, Damping float32
	MaxForce           float32 // or torque. 0: no limit, but a motor needs one
	Acceleration       bool    // the formula gives an acceleration, whatever the masses
}

// FixedJoint welds two bodies at a point. Like the other constructors, it takes
// points and axes in the world.
func FixedJoint(a, b BodyID, at vec.Vec3) JointDef {
	return JointDef{A: a, B: b, FrameA: vec.At(at), FrameB: vec.At(at), InWorld: true, Locked: LinearAxes | AngularAxes}
}

// BallJoint lets two bodies turn freely about a point. Limits on [Swing] and
// [Twist] are measured from the axis, which may be zero if there will be none.
func BallJoint(a, b BodyID, at, axis vec.Vec3) JointDef {
	return axialJoint(a, b, at, cmp.Or(axis, vec.XYZ(1, 0, 0)), LinearAxes)
}

// HingeJoint lets two bodies turn about an axis through a point. Limit or drive it on [AngularX].
func HingeJoint(a, b BodyID, at, axis vec.Vec3) JointDef {
	return axialJoint(a, b, at, axis, LinearAxes|Swing)
}

// SliderJoint lets two bodies slide along an axis. Limit or drive it on [LinearX].
func SliderJoint(a, b BodyID, at, axis vec.Vec3) JointDef {
	return axialJoint(a, b, at, axis, LinearY|LinearZ|AngularAxes)
}

// DistanceJoint keeps a point of each body between two distances apart: a rope
// if the first is 0, and a rod if they are equal.
func DistanceJoint(a, b BodyID, onA, onB vec.Vec3, shortest, longest float32) JointDef {
	return JointDef{A: a, B: b, FrameA: vec.At(onA), FrameB: vec.At(onB), InWorld: true}.WithLimit(LinearAxes, shortest, longest)
}

// SpringJoint joins a point of each body with a spring of a resting length, a
// stiffness in N/m and a damping in N·s/m. With both zero it is a rod.
func SpringJoint(a, b BodyID, onA, onB vec.Vec3, length, stiffness, damping float32) JointDef {
	d := DistanceJoint(a, b, onA, onB, length, length)
	d.Limits[0].Stiffness, d.Limits[0].Damping = stiffness, damping
	return d
}

// FilterJoint exempts two bodies from colliding with each other, and holds nothing. Remove it to let them collide again.
func FilterJoint(a, b BodyID) JointDef { return JointDef{A: a, B: b} }

// Constrains reports whether the joint locks, limits or drives anything, which a [FilterJoint] does not.
func (d *JointDef) Constrains() bool { return d.Locked != 0 || len(d.Limits) > 0 || len(d.Drives) > 0 }

// axialJoint points the frames' X along an axis.
func axialJoint(a, b BodyID, at, axis vec.Vec3, locked Axes) JointDef {
	frame := vec.Pose{Position: at, Rotation: vec.Between(vec.XYZ(1, 0, 0), axis)}
	d := JointDef{A: a, B: b, FrameA: frame, FrameB: frame, InWorld: true, Locked: locked}
	if !within(axis, limits.MaxCoordinate) || isZero(axis.Unit()) {
		d.axisErr = fmt.Errorf("axis is %v; it must be a direction", axis)
	}
	return d
}

// WithLimit returns d with one more rigid [Limit].
func (d JointDef) WithLimit(axes Axes, lowest, highest float32) JointDef {
	d.Limits = append(slices.Clip(d.Limits), Limit{Axes: axes, Min: lowest, Max: highest})
	return d
}

// WithMotor returns d with one more [Drive], which holds a velocity. At velocity 0 it is friction.
func (d JointDef) WithMotor(axis Axes, velocity, maxForce float32) JointDef {
	d.Drives = append(slices.Clip(d.Drives), Drive{Axis: axis, Velocity: velocity, MaxForce: maxForce})
	return d
}

// WithSpring returns d with one more [Drive], which pulls toward a position.
func (d JointDef) WithSpring(axis Axes, position, stiffness, damping float32) JointDef {
	d.Drives = append(slices.Clip(d.Drives), Drive{Axis: axis, Position: position, Stiffness: stiffness, Damping: damping})
	return d
}

// Check returns the error that adding the joint would give, if its bodies exist.
func (d JointDef) Check() error {
	switch {
	case d.A == 0 && d.B == 0:
		return errors.New("it joins the world to itself; give it a body")
	case d.A == d.B:
		return fmt.Errorf("it joins body %d to itself", d.A)
	case d.Locked&^(LinearAxes|AngularAxes) != 0:
		return fmt.Errorf("locked axes are %#b; there are only six", uint8(d.Locked))
	}
	err := cmp.Or(
		d.axisErr, checkText("name", d.Name), checkFrame("frame A", d.FrameA), checkFrame("frame B", d.FrameB),
		checkRange("break force", d.BreakForce, 0, limits.MaxForce), checkRange("break torque", d.BreakTorque, 0, limits.MaxForce),
	)
	if err != nil {
		return err
	}
	for i := range d.Limits {
		if err := d.Limits[i].check(); err != nil {
			return fmt.Errorf("limit %d: %w", i+1, err)
		}
	}
	for i := range d.Drives {
		if err := d.Drives[i].check(); err != nil {
			return fmt.Errorf("drive %d: %w", i+1, err)
		}
	}
	if count := max(len(d.Limits)+len(d.Drives), len(d.solverSettings().Rules)); count > limits.MaxJointRules {
		return fmt.Errorf("its limits and drives count as %d; the most is %d", count, limits.MaxJointRules)
	}
	return nil
}

func checkFrame(what string, frame vec.Pose) error {
	if err := checkPose(frame); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

func countAxes(axes Axes) int { return bits.OnesCount8(uint8(axes)) }

func checkSpring(stiffness, damping float32) error {
	return cmp.Or(checkRange("stiffness", stiffness, 0, limits.MaxForce), checkRange("damping", damping, 0, limits.MaxForce))
}

func (l *Limit) check() error {
	switch {
	case l.Axes == 0 || l.Axes&^LinearAxes != 0 && l.Axes&^AngularAxes != 0:
		return fmt.Errorf("axes are %#b; give one to three, all linear or all angular", uint8(l.Axes))
	case !(l.Min <= l.Max):
		return fmt.Errorf("the range is %v to %v; it must run from a number to one no lower", l.Min, l.Max)
	case l.Max < 0 && countAxes(l.Axes) > 1:
		return fmt.Errorf("max is %v; a measure on several axes is never negative", l.Max)
	case l.Min > limits.MaxCoordinate || l.Max < -limits.MaxCoordinate:
		return fmt.Errorf("the range is %v to %v; it must come within ±%v", l.Min, l.Max, limits.MaxCoordinate)
	}
	return checkSpring(l.Stiffness, l.Damping)
}

func (d *Drive) check() error {
	switch {
	case countAxes(d.Axis) != 1 || d.Axis > AngularZ:
		return fmt.Errorf("axis is %#b; give exactly one", uint8(d.Axis))
	case d.Stiffness == 0 && d.Damping == 0 && d.MaxForce == 0:
		return errors.New("it needs a stiffness, a damping or a max force")
	}
	return cmp.Or(
		checkRange("position", d.Position, -limits.MaxCoordinate, limits.MaxCoordinate),
		checkRange("velocity", d.Velocity, -limits.MaxSpeed, limits.MaxSpeed),
		checkRange("max force", d.MaxForce, 0, limits.MaxForce),
		checkSpring(d.Stiffness, d.Damping),
	)
}

// deepCopy returns a copy of d that shares nothing that can change.
func (d *JointDef) deepCopy() JointDef {
	c := *d
	c.Limits = slices.Clone(d.Limits)
	c.Drives = slices.Clone(d.Drives)
	return c
}
