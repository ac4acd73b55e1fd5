package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// A step's contacts cannot foresee every point of a body that turns under a great load, nor what a
// soft body does to it afterwards. Such a body is collided again where it ends the step.

// overlapPasses is how often a body is moved out of the static bodies that it overlaps, at most.
const overlapPasses = 4

// removeStaticOverlap moves a body until it is no deeper in any static one than maxStaticDepth, or than it began the step.
func (w *World) removeStaticOverlap(b *body, s *slot) {
	w.findNearPath(b, s)
	limit := b.def.maxStaticDepth()
	for range overlapPasses {
		moved := false
		for _, p := range w.nearby {
			other := &w.slots[p]
			oneWay := other.def.surface.IsOneWay || b.def.surface.IsOneWay
			if other.motion != Static || other.def.Sensor || oneWay || !w.shouldCollide(s, other) {
				continue
			}
			depth, normal := w.deepestOverlap(other, s, b.pose, b.remainder)
			if depth <= limit {
				continue
			}
			startDepth, _ := w.deepestOverlap(other, s, s.pose, s.remainder)
			excess, free := depth-vec.Max(limit, startDepth), b.def.applyLocks(normal, LinearX)
			if excess <= 0 || free.LenSq() < 0.01 {
				continue
			}
			free = free.Scale(float32(1 / free.LenSq()))
			b.translate(free.Scale(excess))
			b.velocity = limitVector(b.velocity.AddScaled(free, vec.Max(-b.velocity.Dot(normal), 0)), limits.MaxSpeed)
			moved = true
		}
		if !moved {
			return
		}
	}
}

// deepestOverlap returns how deep a body at a pose is in a resting one, and the way out.
func (w *World) deepestOverlap(other, s *slot, pose vec.Pose, remainder vec.Vec3) (depth float32, normal vec.Vec3) {
	relative := other.pose.Relative(pose)
	relative.Position = relative.Position.Add(other.basis.ApplyTransposed(remainder.Sub(other.remainder)))
	d, before := s.def, w.geometry.Cost
	manifolds := geom.Collide(other.def.geometry, d.geometry, relative, 0, &w.geometry)
	w.sweepCosts = append(w.sweepCosts, bodyCost{s.id, other.id, w.costSince(before)})
	for i := range manifolds {
		m := &manifolds[i]
		for _, point := range m.Points[:m.Count] {
			if -point.Separation > depth && partsCollide(other.def, d, m) {
				depth, normal = -point.Separation, other.basis.Apply(m.Normal)
			}
		}
	}
	return depth, normal
}

// keepOutOfStatic follows a move of an awake dynamic body that comes after solving, from a pose.
func (w *World) keepOutOfStatic(b *body, from vec.Pose) {
	s := &w.slots[w.proxies[b.id]]
	turn := b.pose.Rotation.Mul(from.Rotation.Inverse())
	turnTravel := float32(vec.XYZ(turn.X, turn.Y, turn.Z).Len() * float32(2*b.def.turnRadius))
	if b.def.Sensor || b.pose.Position.Sub(from.Position).Len()+turnTravel < b.def.holdDepth() {
		return
	}
	s.turnTravel += turnTravel
	w.findNearPath(b, s)
	w.stopAtEach(Static, b, s)
	w.removeStaticOverlap(b, s)
}
