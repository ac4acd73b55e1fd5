package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const degree = vec.Pi / 180

// limb is a capsule of a doll that stands in the XY plane, with its waist at the origin.
type limb struct {
	name       string
	parent     int      // an index of an earlier limb; the first has none
	joint, tip vec.Vec3 // its two ends
	radius     float32
	hinge      vec.Vec3 // the joint's axis; zero for a ball joint
}

func dollLimbs() []limb {
	limbs := []limb{
		{name: "hips", tip: vec.Vec3{Y: -0.3}, radius: 0.12},
		{name: "chest", tip: vec.Vec3{Y: 0.4}, radius: 0.14},
		{name: "head", parent: 1, joint: vec.Vec3{Y: 0.4}, tip: vec.Vec3{Y: 0.7}, radius: 0.1},
	}
	for i, side := range []string{"right ", "left "} {
		sign, arm := centred(i, 2, 2), len(limbs)
		at := func(x, y float32) vec.Vec3 { return vec.XYZ(float32(x*sign), y, 0) }
		limbs = append(limbs,
			limb{side + "arm", 1, at(0.2, 0.3), at(0.5, 0.3), 0.05, vec.Vec3{}},
			limb{side + "forearm", arm, at(0.5, 0.3), at(0.8, 0.3), 0.05, vec.Vec3{Y: -sign}},
			limb{side + "thigh", 0, at(0.1, -0.3), at(0.1, -0.7), 0.07, vec.Vec3{}},
			limb{side + "shin", arm + 2, at(0.1, -0.7), at(0.1, -1.1), 0.07, east},
		)
	}
	return limbs
}

// ragdolls drops 100 dolls of 11 capsules in heaps of ten: a test of joints with limits.
func ragdolls() *scene.Scene {
	s := onGround(physics.Settings{NoSleep: true})
	limbs := dollLimbs()
	shapes := make([]*shape.Shape, len(limbs))
	for i, l := range limbs {
		shapes[i] = shape.Capsule(l.radius, float32(l.tip.Sub(l.joint).Len()/2)-l.radius)
	}
	for doll := range 100 {
		heap := doll / 10
		pose := vec.Pose{
			Position: vec.XYZ(centred(heap%5, 5, 5), float32(float32(1+doll%10)/2), centred(heap/5, 2, 5)),
			Rotation: vec.AxisAngle(up, float32(doll)).Mul(vec.AxisAngle(east, -vec.Pi/2)),
		}
		first := physics.BodyID(len(s.Bodies) + 1)
		for i, l := range limbs {
			rotation := pose.Rotation
			if l.joint.X != l.tip.X {
				rotation = rotation.Mul(vec.AxisAngle(south, vec.Pi/2))
			}
			id := s.Add(physics.BodyDef{
				Name: fmt.Sprint("doll", doll, " ", l.name), Kind: "capsule", Look: hue(doll), Shape: shapes[i],
				Position: pose.Apply(l.joint.Add(l.tip).Scale(0.5)), Rotation: rotation,
			})
			if i > 0 {
				s.Joints = append(s.Joints, l.jointDef(first+physics.BodyID(l.parent), id, pose))
			}
		}
	}
	return s
}

func (l limb) jointDef(parent, body physics.BodyID, doll vec.Pose) physics.JointDef {
	at := doll.Apply(l.joint)
	if l.hinge != (vec.Vec3{}) {
		return physics.HingeJoint(parent, body, at, doll.Rotation.Rotate(l.hinge)).WithLimit(physics.AngularX, 0, 120*degree)
	}
	along := doll.Rotation.Rotate(l.tip.Sub(l.joint).Unit())
	return physics.BallJoint(parent, body, at, along).WithLimit(physics.Swing, 0, 45*degree).WithLimit(physics.Twist, -30*degree, 30*degree)
}

// watchJointLimits measures the furthest that any joint has turned past a limit, in degrees.
func watchJointLimits(w *physics.World) Gauge {
	limits := map[physics.JointID][]physics.Limit{}
	for joint := range w.Joints() {
		def, _ := w.JointDef(joint.ID)
		limits[joint.ID] = def.Limits
	}
	var worst float32
	return func() (float64, error) {
		for joint := range w.Joints() {
			for _, limit := range limits[joint.ID] {
				angle := joint.Measure(limit.Axes)
				worst = max(worst, limit.Min-angle, angle-limit.Max)
			}
		}
		return float64(worst / degree), nil
	}
}
