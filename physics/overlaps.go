package physics

import (
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// findOverlaps lists, in id order, the awake bodies' pairs that may touch in
// this step, and queues for waking the islands that those disturb.
func (w *World) findOverlaps() {
	w.loose = w.index.Candidates(w.solver.Team)
	parts := w.run(w.cut(len(w.loose), 4*pairGrain), (*World).siftSome)
	for i := range parts {
		for _, n := range parts[i].notes {
			o := parts[i].overlaps[n]
			w.queueWake(&w.slots[o.A], &w.slots[o.B])
		}
	}
	w.overlaps = w.overlaps[:0]
	for i := range parts {
		w.overlaps = append(w.overlaps, parts[i].overlaps...)
	}
}

// siftSome notes the overlaps that wake a body.
func (w *World) siftSome(share workers.Part) {
	out, slots := w.parts[share.Index], w.slots
	from, to := share.Span(len(w.loose))
	overlaps, kept := w.index.AppendOverlapping(out.overlaps[:0], w.loose[from:to]), 0
	out.notes = out.notes[:0]
	for _, o := range overlaps {
		a, b := &slots[o.A], &slots[o.B]
		overlaps[kept] = o
		if a.island != b.island && w.disturbs(a, b) && a.near(b) && w.mayMeet(a, b) {
			out.notes = append(out.notes, int32(kept))
		}
		if a.near(b) {
			kept++
		}
	}
	out.overlaps = overlaps[:kept]
}

// near reports whether the bubbles of two bodies overlap. It rules out many pairs whose boxes meet only at corners.
func (s *slot) near(other *slot) bool {
	reach := s.bubble + other.bubble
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
