package physics

import (
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// findOverlaps lists, in id order, the awake bodies' pairs that may touch in
// this step, and queues for waking the islands that those disturb.
func (w *World) findOverlaps() {
	w.fatPairs = w.broadPhase.Candidates(w.solver.Pool)
	parts := w.runStage(w.workersFor(len(w.fatPairs), 4*pairGrain), (*World).filterOverlapsTask)
	for i := range parts {
		for _, n := range parts[i].results {
			o := parts[i].overlaps[n]
			w.queueWake(&w.slots[o.A], &w.slots[o.B])
		}
	}
	w.overlaps = w.overlaps[:0]
	for i := range parts {
		w.overlaps = append(w.overlaps, parts[i].overlaps...)
	}
}

// filterOverlapsTask keeps the broad phase pairs whose tight bounds overlap. Its results index those
// that wake a body.
func (w *World) filterOverlapsTask(share workers.Part) {
	out, slots := w.workerStates[share.Index], w.slots
	from, to := share.Span(len(w.fatPairs))
	overlaps := w.broadPhase.AppendOverlapping(out.overlaps[:0], w.fatPairs[from:to])
	kept := 0
	out.results = out.results[:0]
	for _, o := range overlaps {
		a, b := &slots[o.A], &slots[o.B]
		if !a.spheresOverlap(b) {
			continue
		}
		if a.island != b.island && w.disturbs(a, b) && w.shouldCollide(a, b) {
			out.results = append(out.results, int32(kept))
		}
		overlaps[kept] = o
		kept++
	}
	out.overlaps = overlaps[:kept]
}

// spheresOverlap tests two bodies' bounding spheres. It rules out many pairs whose boxes meet only at corners.
func (s *slot) spheresOverlap(other *slot) bool {
	reach := s.boundingRadius + other.boundingRadius
	return s.offsetTo(other).LenSq() <= float32(reach*reach)
}

// offsetTo returns the vector between two centres of mass.
func (s *slot) offsetTo(other *slot) vec.Vec3 {
	return vec.Vec3{
		X: other.pose.Position.X - s.pose.Position.X + (other.center.X - s.center.X),
		Y: other.pose.Position.Y - s.pose.Position.Y + (other.center.Y - s.center.Y),
		Z: other.pose.Position.Z - s.pose.Position.Z + (other.center.Z - s.center.Z),
	}
}
