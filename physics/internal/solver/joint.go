package solver

import (
	"math/bits"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Joint ties a frame on B to a frame on A. Vectors are in world axes.
type Joint struct {
	// The origins of the frames, from each body's centre of mass. A Static
	// body's is ignored, but must be finite.
	AnchorA, AnchorB vec.Vec3
	Gap              vec.Vec3 // from the origin of A's frame to that of B's
	Cache            JointCache

	// Step sets these to the mean over the step of what the joint did to B. The
	// torque is about the origin of B's frame.
	Force, Torque vec.Vec3

	FrameA, FrameB vec.Quat // not needed if the rig is a pin
	A, B           int32    // indices of two different bodies; either may be Static
	Settings       *JointSettings

	// Step sets Driven if a drive is moving the joint at a fair share of the
	// velocity that it aims for, however slow that is. It never clears it.
	Driven bool
}

// JointCache holds the impulses on B. Hand back what Step left here a step ago,
// or zero for a new joint or a new rig.
type JointCache struct {
	Linear, Angular vec.Vec3 // of the locked axes
	Rules           [limits.MaxJointRules]float32
}

// JointSettings says how the frames may differ. Its axes are those of A's frame.
type JointSettings struct {
	Locked Axes
	Rules  []Rule // solved in order, so the last has the last word
}

const (
	linearAxes  = LinearX | LinearY | LinearZ
	angularAxes = AngularX | AngularY | AngularZ
)

// IsPointConstraint reports whether the rig only holds two points together. Pins have kernels.
func (r *JointSettings) IsPointConstraint() bool { return r.Locked == linearAxes && len(r.Rules) == 0 }

// Rule is a limit or a drive on one measure of how the frames differ.
type Rule struct {
	// Axes are all linear or all angular. One gives a signed offset or twist.
	// Two give the distance from the third axis, or the angle between the frames'
	// third axes. Three give the whole distance or angle.
	Axes Axes
	// A limit keeps the measure between these. A drive pulls it toward Min, and
	// has Max equal to that.
	Min, Max float32
	// A rule with neither of these is rigid.
	Stiffness, Damping float32

	Drive    bool
	Velocity float32 // what a drive aims for; a rigid one aims for nothing else
	MaxForce float32 // of a drive
	PerMass  bool    // Stiffness and Damping give accelerations
}

func (r *Rule) isRigid() bool { return r.Stiffness == 0 && r.Damping == 0 }

// frames is where a joint's two frames are now.
type frames struct {
	armA, armB, gap vec.Vec3
	axes            vec.Mat3 // of A's frame
	relative        vec.Quat // B's frame in A's, the short way round
}

func (j *Joint) frames(movedA, movedB *shift) frames {
	f := frames{armA: movedA.turn.Rotate(j.AnchorA), armB: movedB.turn.Rotate(j.AnchorB)}
	f.gap = j.Gap.Add(movedB.travel.Sub(movedA.travel)).Add(f.armB.Sub(j.AnchorB).Sub(f.armA.Sub(j.AnchorA)))
	a := movedA.turn.Mul(j.FrameA)
	f.axes, f.relative = a.Mat3(), relativeTurn(a, movedB.turn.Mul(j.FrameB))
	return f
}

func relativeTurn(a, b vec.Quat) vec.Quat {
	q := a.Inverse().Mul(b)
	if q.W < 0 {
		return vec.Quat{X: -q.X, Y: -q.Y, Z: -q.Z, W: -q.W}
	}
	return q
}

// Measure returns what a rule on some axes would act on. It needs only Gap and the frames.
func (j *Joint) Measure(axes Axes) float32 {
	f := frames{gap: j.Gap, axes: j.FrameA.Mat3(), relative: relativeTurn(j.FrameA, j.FrameB)}
	value, _ := f.measure(axes)
	return value
}

// jacobian turns the motions of two bodies into the rate of a measure.
type jacobian struct{ linear, leverA, leverB vec.Vec3 }

func (j *jacobian) rate(a, b *motion) float32 {
	return b.linear.Sub(a.linear).Dot(j.linear) + (b.angular.Dot(j.leverB) - a.angular.Dot(j.leverA))
}

func (j *jacobian) addScaled(k *jacobian, s float32) {
	j.linear = j.linear.AddScaled(k.linear, s)
	j.leverA = j.leverA.AddScaled(k.leverA, s)
	j.leverB = j.leverB.AddScaled(k.leverB, s)
}

// along is the jacobian of the gap along a direction that turns with A.
func (f *frames) along(direction vec.Vec3) jacobian {
	return jacobian{direction, f.armA.Add(f.gap).Cross(direction), f.armB.Cross(direction)}
}

// about is the jacobian of turning about an axis that is given in A's frame.
func (f *frames) about(axis vec.Vec3) jacobian {
	axis = f.axes.Apply(axis)
	return jacobian{leverA: axis, leverB: axis}
}

var unitAxes = [3]vec.Vec3{{X: 1}, {Y: 1}, {Z: 1}}

// measure returns the value that a rule on some axes acts on, and its jacobian.
func (f *frames) measure(axes Axes) (float32, jacobian) {
	set := uint8(axes|axes>>3) & 7
	mask := vec.XYZ(float32(set&1), float32(set>>1&1), float32(set>>2))
	first, count := unitAxes[bits.TrailingZeros8(set)], bits.OnesCount8(set)
	if axes&linearAxes != 0 {
		offset, direction := f.axes.ApplyTransposed(f.gap), first
		if count > 1 {
			direction = unitOr(offset.Mul(mask), first)
		}
		return offset.Dot(direction), f.along(f.axes.Apply(direction))
	}
	v, w := vec.XYZ(f.relative.X, f.relative.Y, f.relative.Z), f.relative.W
	switch count {
	case 1:
		// A twist has no meaning when the axis is turned end over end; the floor keeps it tame there.
		sin := v.Dot(first)
		scale := float32(1 / vec.Max(float32(w*w)+float32(sin*sin), 0.05))
		return float32(2 * vec.Atan2(sin, w)), f.about(f.lockAxis(first).Scale(w).AddScaled(v, sin).Scale(scale))
	case 2:
		centre := vec.XYZ(1, 1, 1).Sub(mask)
		turned := f.relative.Rotate(centre)
		axis := centre.Cross(turned)
		return vec.Atan2(axis.Len(), centre.Dot(turned)), f.about(unitOr(axis, first))
	default:
		return float32(2 * vec.Atan2(v.Len(), w)), f.about(unitOr(v, first))
	}
}

// lockAxis returns the axis, in A's frame, of the turning that changes one
// component of the relative rotation. Holding such components at zero locks an
// axis, and holds up however far the other axes turn.
func (f *frames) lockAxis(unit vec.Vec3) vec.Vec3 {
	return vec.XYZ(f.relative.X, f.relative.Y, f.relative.Z).Cross(unit).AddScaled(unit, f.relative.W)
}

func unitOr(v, fallback vec.Vec3) vec.Vec3 {
	if v.LenSq() < 1e-18 {
		return fallback
	}
	return v.Unit()
}
