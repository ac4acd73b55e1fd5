package scene

import (
	"cmp"
	"math"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func (r *reader) readJoints(section *tomlfile.Value) {
	for _, v := range section.Tables(limits.MaxJoints) {
		joint := r.readJoint(v)
		if !v.Done() {
			return
		}
		id, err := r.world.AddJoint(joint)
		if err != nil {
			v.Check(cmp.Or(joint.Check(), err)) // Unlike AddJoint, Check does not repeat the name.
		}
		r.scene.Joints = append(r.scene.Joints, joint)
		if joint.Name != "" {
			r.joints.define(joint.Name, v.Get("name"), id)
		}
	}
}

func (r *reader) readJoint(v *tomlfile.Value) physics.JointDef {
	name := readName(v.Get("name"), limits.MaxTextLen)
	v.Label(name)
	joint := readJointType(v, r.bodies.find("body", v.Get("a")), r.bodies.find("body", v.Require("b")))
	joint.Name = name
	joint.Owner = physics.PlayerID(v.Get("owner").Int(0, math.MaxUint16))
	joint.Collide = v.Get("collide").Bool()
	joint.BreakForce, joint.BreakTorque = readPositive(v.Get("break_force")), readPositive(v.Get("break_torque"))
	for _, limit := range v.Get("limits").Tables(limits.MaxJointRules) {
		joint.Limits = append(joint.Limits, readLimit(limit))
	}
	for _, drive := range v.Get("drives").Tables(limits.MaxJointRules) {
		joint.Drives = append(joint.Drives, readDrive(drive, readAxes(drive.Require("axis"))))
	}
	return joint
}

// readJointType reads the keys that depend on the joint's type.
func readJointType(v *tomlfile.Value, a, b physics.BodyID) physics.JointDef {
	point := func(key string) vec.Vec3 { return readVector(v.Require(key)) }
	switch v.Require("type").Word("fixed", "ball", "hinge", "slider", "distance", "spring", "filter", "general") {
	case "fixed":
		return physics.FixedJoint(a, b, point("at"))
	case "filter":
		v.Require("a")
		return physics.FilterJoint(a, b)
	case "ball":
		return readCone(v, physics.BallJoint(a, b, point("at"), readDirection(v.Get("axis"))))
	case "hinge":
		return readFreeAxis(v, physics.HingeJoint(a, b, point("at"), readDirection(v.Require("axis"))), physics.AngularX)
	case "slider":
		return readFreeAxis(v, physics.SliderJoint(a, b, point("at"), readDirection(v.Require("axis"))), physics.LinearX)
	case "distance":
		onA, onB := point("at_a"), point("at_b")
		shortest, longest := onB.Sub(onA).Len(), onB.Sub(onA).Len()
		if span := v.Get("range"); span != nil {
			shortest, longest = readRange(span, physics.LinearAxes)
		}
		return physics.DistanceJoint(a, b, onA, onB, shortest, longest)
	case "spring":
		onA, onB := point("at_a"), point("at_b")
		length := onB.Sub(onA).Len()
		if given := v.Get("length"); given != nil {
			length = given.FloatIn(0, limits.MaxCoordinate)
		}
		return physics.SpringJoint(a, b, onA, onB, length, readPositive(v.Require("stiffness")), readForce(v.Get("damping")))
	}
	return physics.JointDef{
		A: a, B: b, FrameA: readFrame(v.Get("frame_a")), FrameB: readFrame(v.Get("frame_b")),
		InWorld: v.Get("in_world").Bool(), Locked: readAxes(v.Get("locked")),
	}
}

// readCone adds a ball joint's limits.
func readCone(v *tomlfile.Value, joint physics.JointDef) physics.JointDef {
	if swing := v.Get("swing"); swing != nil {
		joint = joint.WithLimit(physics.Swing, 0, readAngle(swing))
	}
	if twist := v.Get("twist"); twist != nil {
		lowest, highest := readRange(twist, physics.Twist)
		joint = joint.WithLimit(physics.Twist, lowest, highest)
	}
	if len(joint.Limits) > 0 {
		v.Require("axis")
	}
	return joint
}

// readFreeAxis adds the limit and the drive of a hinge or a slider.
func readFreeAxis(v *tomlfile.Value, joint physics.JointDef, axis physics.Axes) physics.JointDef {
	if span := v.Get("range"); span != nil {
		lowest, highest := readRange(span, axis)
		joint = joint.WithLimit(axis, lowest, highest)
	}
	if drive := v.Get("drive"); drive != nil {
		joint.Drives = append(joint.Drives, readDrive(drive, axis))
	}
	return joint
}

func readFrame(v *tomlfile.Value) vec.Pose {
	return vec.Pose{Position: readVector(v.Get("position")), Rotation: readRotation(v.Get("rotation"))}
}

func readLimit(v *tomlfile.Value) physics.Limit {
	limit := physics.Limit{Axes: readAxes(v.Require("axes"))}
	limit.Min, limit.Max = readRange(v.Require("range"), limit.Axes)
	limit.Stiffness, limit.Damping = readForce(v.Get("stiffness")), readForce(v.Get("damping"))
	return limit
}

func readDrive(v *tomlfile.Value, axis physics.Axes) physics.Drive {
	readSpeed := (*tomlfile.Value).Float
	if axis&physics.AngularAxes != 0 {
		readSpeed = readRadians
	}
	position := v.Get("position")
	drive := physics.Drive{
		Axis:         axis,
		Position:     readMeasure(position, axis),
		Velocity:     readSpeed(v.Get("velocity")),
		Stiffness:    readForce(v.Get("stiffness")),
		Damping:      readForce(v.Get("damping")),
		MaxForce:     readPositive(v.Get("max_force")),
		Acceleration: v.Get("acceleration").Bool(),
	}
	if v.Done() && drive.Position != 0 && drive.Stiffness == 0 {
		position.Fail("has no effect without a stiffness")
	}
	return drive
}

// readRange reads [lowest, highest]. Those may be -inf and inf.
func readRange(v *tomlfile.Value, axes physics.Axes) (lowest, highest float32) {
	end := func(v *tomlfile.Value, sign int) float32 {
		if v.Infinite(sign) {
			return float32(math.Inf(sign))
		}
		return readMeasure(v, axes)
	}
	ends := v.Tuple(2)
	lowest, highest = end(ends[0], -1), end(ends[1], 1)
	if lowest > highest {
		v.Fail("must give its lower end first")
	}
	return lowest, highest
}

// readMeasure reads an angle or a length, as the axes require.
func readMeasure(v *tomlfile.Value, axes physics.Axes) float32 {
	if axes&physics.AngularAxes != 0 {
		return readAngle(v)
	}
	return v.FloatIn(-limits.MaxCoordinate, limits.MaxCoordinate)
}

func readForce(v *tomlfile.Value) float32 { return v.FloatIn(0, limits.MaxForce) }
