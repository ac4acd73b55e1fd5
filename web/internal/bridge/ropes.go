package bridge

import (
	"math"

	"github.com/entrain/entrain/physics"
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
		return anchor // on the world itself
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
			floats = append(floats, a.X, a.Y, a.Z, b.X, b.Y, b.Z, length)
		}
	}
	return floats
}
