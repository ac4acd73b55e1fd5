package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// chains lets 40 chains of 25 links swing down from the level: a test of joints.
func chains() *scene.Scene {
	const count, links, height = 40, 25, 15
	s := onGround(physics.Settings{NoSleep: true})
	link := shape.Capsule(0.1, 0.15)
	for chain := range count {
		var previous physics.BodyID // the world
		for i := range links {
			pivot := vec.XYZ(float32(float32(i)*0.5), height, centred(chain, count, 2))
			id := s.Add(physics.BodyDef{
				Name: fmt.Sprintf("link%d.%d", chain, i), Kind: "capsule", Look: hue(chain), Shape: link,
				Position: pivot.Add(vec.XYZ(0.25, 0, 0)), Rotation: vec.Between(up, east),
			})
			s.Joints = append(s.Joints, physics.BallJoint(previous, id, pivot, east))
			previous = id
		}
	}
	return s
}

// watchJointGaps measures the widest that any joint has opened.
func watchJointGaps(w *physics.World) Gauge {
	var worst float32
	return func() (float64, error) {
		for joint := range w.Joints() {
			worst = vec.Max(worst, joint.FrameB.Position.Sub(joint.FrameA.Position).Len())
		}
		return millimetres(worst), nil
	}
}
