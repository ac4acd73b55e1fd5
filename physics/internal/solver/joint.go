package solver

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Joint constrains a frame on B to a frame on A. Vectors are in world axes.
type Joint struct {
	// The origins of the frames, from each body's centre of mass. A Static
	// body's is ignored, but must be finite.
	AnchorA, AnchorB vec.Vec3
	Gap              vec.Vec3 // from the origin of A's frame to that of B's
	Cache            JointCache

	// Step sets these to the mean over the step of what the joint did to B. The
	// torque is about the origin of B's frame.
	Force, Torque vec.Vec3

	FrameA, FrameB vec.Quat // not needed for a point constraint
	A, B           int32    // indices of two different bodies; either may be Static
	Settings       *JointSettings

	// Step sets Driven if a drive moves the joint at over a quarter of its target velocity, however slow
	// that is. It never clears it.
	Driven bool
}

// noteDriven takes the rate of a rule as the step ends, and its target velocity.
func (j *Joint) noteDriven(rate, target float32) {
	if target != 0 && float32(rate/target) > 0.25 {
		j.Driven = true
	}
}

// JointCache holds the warm-start impulses on B. Pass in what Step left here a step ago, or zero for a
// new joint or new settings.
type JointCache struct {
	Linear, Angular vec.Vec3 // of the locked axes
	Rules           [limits.MaxJointRules]float32
}

// JointSettings says how the frames may differ. Its axes are those of A's frame.
type JointSettings struct {
	Locked Axes
	Rules  []Rule // solved in order, so the last takes priority
}

const (
	linearAxes  = LinearX | LinearY | LinearZ
	angularAxes = AngularX | AngularY | AngularZ
)

// IsPointConstraint reports whether the joint only holds two points together. Such joints have kernels of their own.
func (r *JointSettings) IsPointConstraint() bool { return r.Locked == linearAxes && len(r.Rules) == 0 }

// isRigid reports whether the joint has a locked axis or a rigid limit, and so is more than springs and motors.
func (r *JointSettings) isRigid() bool {
	return r.Locked != 0 || slices.ContainsFunc(r.Rules, func(rule Rule) bool { return rule.isRigidLimit() })
}

func (r *JointSettings) limitsTurning() bool {
	return slices.ContainsFunc(r.Rules, func(rule Rule) bool { return !rule.Drive && !rule.isLinear() })
}

// tether returns the joint's rule on the distance between two points that may lie apart, as in a rope, or nil.
func (r *JointSettings) tether() *Rule {
	for i := 0; r.Locked&linearAxes == 0 && i < len(r.Rules); i++ {
		if r.Rules[i].Axes == linearAxes {
			return &r.Rules[i]
		}
	}
	return nil
}

func (a Axes) count() int { return bits.OnesCount8(uint8(a)) }

// mask returns 1 on each of some axes, which are all linear or all angular.
func (a Axes) mask() vec.Vec3 {
	set := uint8(a | a>>3)
	return vec.XYZ(float32(set&1), float32(set>>1&1), float32(set>>2&1))
}

// first returns the unit vector of the first of some axes.
func (a Axes) first() vec.Vec3 { return unitAxes[bits.TrailingZeros8(uint8(a))%3] }

// Rule is a limit or a drive (a motor or a spring) on one measure of how the frames differ.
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
	Velocity float32 // a drive's target; a rigid drive has no position target
	MaxForce float32 // of a drive
	PerMass  bool    // Stiffness and Damping give accelerations
}

func (r *Rule) isRigid() bool { return r.Stiffness == 0 && r.Damping == 0 }

func (r *Rule) isRigidLimit() bool { return !r.Drive && r.isRigid() }

func (r *Rule) isLinear() bool { return r.Axes&linearAxes != 0 }

// isBrake reports whether a drive only resists motion.
func (r *Rule) isBrake() bool { return r.Velocity == 0 && r.Stiffness == 0 }

// maxImpulse returns the most that the rule may give in a substep.
func (r *Rule) maxImpulse(s *step) float32 {
	if r.Drive {
		return vec.Min(float32(r.MaxForce*s.h), maxImpulse)
	}
	return maxImpulse
}
