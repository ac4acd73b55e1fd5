package bridge

import (
	"math"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// appendRopes appends the two ends and the length of each joint that limits a distance.
// The ends are fixed to the bodies as drawn, not as simulated.
func appendRopes(floats []float32, w *physics.World, drawn func(physics.BodyID) (vec.Pose, bool)) []float32 {
	end := func(body physics.BodyID, anchor vec.Vec3) vec.Vec3 {
		simulated, _ := w.Pose(body)
		if shown, ok := drawn(body); ok {
			return shown.Apply(simulated.Unapply(anchor))
		}
		return anchor // anchored to the world
	}
	for joint := range w.Joints() {
		if joint.Locked&physics.LinearAxes != 0 {
			continue
		}
		def, _ := w.JointDef(joint.ID)
		for _, limit := range def.Limits {
			if limit.Axes != physics.LinearAxes || limit.Max > math.MaxFloat32 {
				continue
			}
			a, b := end(joint.A, joint.FrameA.Position), end(joint.B, joint.FrameB.Position)
			length := limit.Max
			if limit.Min == limit.Max {
				length = 0 // a rod or a spring never sags
			}
			floats = appendPoint(floats, a)
			floats = appendPoint(floats, b)
			floats = append(floats, length)
		}
	}
	return floats
}

// appendWheels appends the pose and radius of each wheel of a vehicle drawn at a pose.
func appendWheels(floats []float32, wheels []physics.Wheel, at vec.Pose) []float32 {
	for _, wheel := range wheels {
		floats = append(appendPose(floats, at.Mul(wheel.Pose)), wheel.Radius)
	}
	return floats
}

// appendThrusters appends the nozzle and the acceleration of each local force on a body drawn at a pose.
func appendThrusters(floats []float32, w *physics.World, b *physics.Body, at vec.Pose) []float32 {
	if b.Mass == 0 {
		return floats
	}
	for force := range w.Forces(b.ID) {
		push := force.Push()
		if !force.Local || push == (vec.Vec3{}) {
			continue
		}
		origin := b.Pose().Unapply(b.Center)
		if force.At != nil {
			origin = *force.At
		}
		floats = appendPoint(floats, at.Apply(boundsExit(b.Shape, origin, push.Unit().Scale(-1))))
		floats = appendPoint(floats, at.Rotation.Rotate(push.Scale(1/b.Mass)))
	}
	return floats
}

// boundsExit returns where a ray leaves a shape's bounds, so that a flame is not hidden inside its body.
func boundsExit(s *shape.Shape, origin, direction vec.Vec3) vec.Vec3 {
	exit := func(low, high, from, along float32) float32 {
		if along == 0 {
			return math.MaxFloat32
		}
		return max((low-from)/along, (high-from)/along, 0)
	}
	low, high := s.Bounds()
	return origin.AddScaled(direction, min(
		exit(low.X, high.X, origin.X, direction.X),
		exit(low.Y, high.Y, origin.Y, direction.Y),
		exit(low.Z, high.Z, origin.Z, direction.Z),
	))
}

func appendPoint(floats []float32, p vec.Vec3) []float32 { return append(floats, p.X, p.Y, p.Z) }

func appendPose(floats []float32, pose vec.Pose) []float32 {
	q := pose.Rotation
	return append(appendPoint(floats, pose.Position), q.X, q.Y, q.Z, q.W)
}
