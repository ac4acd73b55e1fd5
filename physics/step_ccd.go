package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// Continuous collision detection has two parts. Before solving, a fast pair gets speculative contacts
// at the place where it will meet, so the solver handles the impact within the step. After solving, a
// fast body is swept along the path that it really took, and held back if that leads through
// something.

// minImpactDepth is how far, in metres, a sweep must sink into a shape to count as meeting it.
const minImpactDepth = 0.001

// timeOfImpact sweeps b's shape between two poses in the frame of a's, up to the fraction limit of the way.
func timeOfImpact(a, b *definition, from, to vec.Pose, limit, depth float32, scratch *geom.Scratch) (geom.Hit, bool) {
	accept := func(partA, partB int) bool { return a.partFilter(partA).Collides(b.partFilter(partB)) }
	hit, found := geom.TimeOfImpact(a.geometry, b.geometry, from, to, limit, depth, accept, scratch)
	return hit, found && oneWayStopsSweep(a, b, from, &hit, scratch)
}

// markIfFast reports whether a step has moved a body far enough to need a sweep.
func (s *slot) markIfFast(b *body, travel vec.Vec3, dt float32) bool {
	s.turnTravel = vec.Max(s.turnTravel, float32(b.def.turnRadius*vec.Min(float32(b.angularVelocity.Len()*dt), 2)))
	s.fast = s.motion == Dynamic && !b.def.Sensor && travel.Len()+s.turnTravel > b.def.maxPenetration()
	s.stoppedByStatic = false
	return s.fast
}

// stopFastBodies takes each dynamic body back to where it first sank deep into another. It keeps its
// velocity, for the next step's contact. Kinematic bodies are tested after dynamic ones, and static
// ones last, so that they win.
func (w *World) stopFastBodies() {
	for i, active := range w.activePairs {
		first, second := &w.slots[active.first], &w.slots[active.second]
		if first.motion == Dynamic && (first.fast || second.fast) && w.contacts.pairs[i].flags&sensing == 0 {
			before := w.geometry.Cost
			w.stopPair(first, second)
			w.activePairs[i].cost += w.costSince(before)
		}
	}
	for i, p := range w.awakeProxies {
		if s := &w.slots[p]; s.fast {
			w.stopAtNonDynamic(&w.awake[i], s)
		}
	}
}

// maxPenetration is how deep a body may sink into another within a step, and still be pushed out the way it came.
func (d *definition) maxPenetration() float32 { return float32(d.innerRadius * 0.5) }

// stopPair holds back the lighter of two dynamic bodies, or the faster if their masses are alike.
func (w *World) stopPair(first, second *slot) {
	travel := w.problem.Bodies[second.index].Travel.Sub(w.problem.Bodies[first.index].Travel)
	if travel.Len()+first.turnTravel+second.turnTravel < first.def.innerRadius+second.def.innerRadius {
		return
	}
	// Holding back one limb would tear its joints open, and their recoil would throw other limbs faster still.
	if w.isLimb(first.id) && w.isLimb(second.id) {
		return
	}
	heavy, light := first, second
	if heavy.def.inverseMass > light.def.inverseMass {
		heavy, light = light, heavy
	}
	if w.catchesUpWith(heavy, light) {
		heavy, light = light, heavy
	}
	// A crushed body stands for a static one, and one on a pivot would be torn off that.
	if w.features.crushes.yieldsTo(light.id, heavy.id) || w.isPivoted(light) && !w.isPivoted(heavy) {
		heavy, light = light, heavy
	}
	if light.def.inverseMass == 0 {
		return
	}
	b := &w.awake[light.index]
	if pose, _, found := w.stopAt(heavy, light, b.pose, 1); found {
		b.setPose(pose)
		light.fast = true
	}
}

// stopAt returns where and when a body that moves to end sinks deep into an obstacle, which then carries it along.
// It looks no farther than the fraction limit of the way.
func (w *World) stopAt(obstacle, s *slot, end vec.Pose, limit float32) (pose vec.Pose, fraction float32, found bool) {
	frame := w.endPose(obstacle)
	relative, fraction, found := w.sweepAgainst(obstacle, s, end, limit)
	if !found {
		return end, 1, false
	}
	pose = frame.Mul(relative)
	pose.Rotation = pose.Rotation.Unit()
	if s.def.Locked&AngularAxes != 0 {
		pose.Rotation = end.Rotation
	}
	free := s.def.applyLocks(vec.XYZ(1, 1, 1), LinearX)
	pose.Position = pose.Position.Mul(free).Add(end.Position.Mul(vec.XYZ(1, 1, 1).Sub(free)))
	return pose, fraction, true
}

// sweepAgainst is stopAt in the obstacle's frame. There the path is curved if the obstacle turns, so
// for a kinematic one it is divided into chords.
func (w *World) sweepAgainst(obstacle, s *slot, end vec.Pose, limit float32) (relative vec.Pose, fraction float32, found bool) {
	const maxChordAngle = 0.2 // radians
	chords := 1
	if obstacle.motion == Kinematic && obstacle.island == nil {
		chords = int(vec.Clamp(float32(obstacle.turn.Len()/maxChordAngle)+1, 1, maxChords))
	}
	count := float32(chords)
	from, last := obstacle.pose.Relative(s.pose), w.endPose(obstacle).Relative(end)
	for i := 0; i < chords && float32(i) <= float32(limit*count); i++ {
		to := last
		if i+1 < chords {
			time := float32(float32(i+1) / count)
			path := arc{slot: obstacle, center: obstacle.pose.Apply(obstacle.def.center)}
			to = path.poseAt(time).Relative(geom.SweepPose(s.def.geometry, s.pose, end, time))
		}
		rest := vec.Min(float32(limit*count)-float32(i), 1)
		if hit, found := timeOfImpact(obstacle.def, s.def, from, to, rest, s.def.maxPenetration(), &w.geometry); found {
			return geom.SweepPose(s.def.geometry, from, to, hit.Fraction), float32((float32(i) + hit.Fraction) / count), true
		}
		from = to
	}
	return last, 1, false
}

func (w *World) stopAtNonDynamic(b *body, s *slot) {
	w.findNearPath(b, s)
	if len(w.nearby) == 0 {
		return
	}
	if w.stopAtEach(Kinematic, b, s) { // it was carried along another path
		w.findNearPath(b, s)
	}
	s.stoppedByStatic = w.stopAtEach(Static, b, s)
}

// findNearPath fills w.nearby with the static and kinematic bodies that a body may have met in the step.
func (w *World) findNearPath(b *body, s *slot) {
	// The bounds of a sphere are quick to find, and show that most bodies in flight are near nothing.
	d := b.def
	box := broadphase.Box{Min: s.pose.Position.Min(b.pose.Position), Max: s.pose.Position.Max(b.pose.Position)}
	box.Grow(d.outerRadius + float32(2*d.center.Len()))
	w.traceBox(b.id, box)
	w.nearby = w.broadPhase.AppendNonMoving(w.nearby[:0], box)
	if len(w.nearby) == 0 {
		return
	}
	box = broadphase.Box(d.geometry.Bounds(s.pose).Union(d.geometry.Bounds(b.pose)).Grow(s.turnTravel))
	w.nearby = slices.DeleteFunc(w.nearby, func(p broadphase.Proxy) bool { return !box.Overlaps(new(w.broadPhase.Box(p))) })
}

// stopAtEach holds a body back at the first body of one motion in w.nearby, and reports whether it met any.
func (w *World) stopAtEach(motion Motion, b *body, s *slot) bool {
	end, earliest := b.pose, float32(1)
	for _, p := range w.nearby {
		other := &w.slots[p]
		if other.motion != motion || other.def.Sensor || !w.shouldCollide(s, other) || w.features.crushes.yieldsTo(s.id, other.id) {
			continue
		}
		before := w.geometry.Cost
		pose, fraction, _ := w.stopAt(other, s, end, earliest)
		w.sweepCosts = append(w.sweepCosts, bodyCost{s.id, other.id, w.costSince(before)})
		if fraction < earliest {
			b.setPose(pose)
			earliest = fraction
		}
	}
	return earliest < 1
}

// endPose returns where the step has left a body.
func (w *World) endPose(s *slot) vec.Pose {
	if s.island != nil {
		return s.pose
	}
	return w.awake[s.index].pose
}
