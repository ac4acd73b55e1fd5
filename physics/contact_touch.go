package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Touch tests for the pairs that the solver does not handle.

// touchKinematic stands in for the solver's contact between two bodies that are not dynamic. It
// reports whether they touch at the end of the step, and if so how. Its gaps are wide, since
// replication may have rounded their poses.
func (w *World) touchKinematic(active activePair, touched bool) (ContactEvent, bool) {
	first := &w.slots[active.first]
	second := &w.slots[active.second]
	gap := float32(endTouchGap / 2)
	if touched {
		gap = contactMargin
	}
	frame := w.endPose(first)
	pose := frame.Relative(w.endPose(second))
	manifolds := geom.Collide(first.def.geometry, second.def.geometry, pose, gap, &w.geometry)
	manifolds = dropOneWay(manifolds, first, second, pose.Rotation, touched)
	for i := range manifolds {
		if m := &manifolds[i]; partsCollide(first.def, second.def, m) {
			normal := frame.Rotation.Rotate(m.Normal)
			return w.beginEvent(first, second, frame.Apply(manifoldCenter(m)), normal, first.travel.Sub(second.travel)), true
		}
	}
	return ContactEvent{}, false
}

// sensorOverlaps reports whether a sensor and a body overlap at the end of the step, or
// were apart and passed through each other during it.
func (w *World) sensorOverlaps(active activePair, overlapped bool) bool {
	first, second := &w.slots[active.first], &w.slots[active.second]
	a := first.def
	b := second.def
	to := w.endPose(first).Relative(w.endPose(second))
	manifolds := geom.Collide(a.geometry, b.geometry, to, 0, &w.geometry)
	for i := range manifolds {
		if partsCollide(a, b, &manifolds[i]) {
			return true
		}
	}
	from := first.pose.Relative(second.pose)
	if overlapped || to.Position.Sub(from.Position).Len() < vec.Min(a.innerRadius, b.innerRadius) {
		return false
	}
	_, passed := timeOfImpact(a, b, from, to, 1, vec.Min(minImpactDepth, float32(b.innerRadius*0.25)), &w.geometry)
	return passed
}
