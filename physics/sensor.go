package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// endPose returns where the step has left a body.
func (w *World) endPose(s *slot) vec.Pose {
	if s.island != nil {
		return s.pose
	}
	return w.awake[s.index].pose
}

// senses reports whether a sensor and a body overlap at the end of the step.
func (w *World) senses(live livePair) bool {
	first, second := &w.slots[live.first], &w.slots[live.second]
	return w.overlapAt(first.def, second.def, w.endPose(first).Relative(w.endPose(second)))
}

func (w *World) overlapAt(a, b *definition, pose vec.Pose) bool {
	manifolds := geom.Collide(a.geometry, b.geometry, pose, 0, &w.geometry)
	for i := range manifolds {
		if partsCollide(a, b, &manifolds[i]) {
			return true
		}
	}
	return false
}
