package geom

import (
	"cmp"
	"math"

	"github.com/entrain/entrain/vec"
)

// Cast returns where b first touches a as it moves by translation from a pose
// in a's frame. If they overlap at the start, Fraction is 0 and Normal is the
// shortest way out. Accept picks the parts of a that count; nil takes all. Only
// the solid parts of b hit anything.
func Cast(a, b *Shape, pose vec.Pose, translation vec.Vec3, accept func(part int) bool, s *Scratch) (Hit, bool) {
	to := vec.Pose{Position: pose.Position.Add(translation), Rotation: pose.Rotation}
	return s.sweepShapes(a, b, pose, to, 1, 0, func(partA, _ int) bool { return accept == nil || accept(partA) })
}

// TimeOfImpact returns where b first penetrates a by depth, as it moves between two poses in a's frame
// along the path of [SweepPose], up to the fraction limit of the way. So a shape that rests or slides on a does not hit it. Depth is
// limited to half of b's inner radius. Parts that start nearly that deep must penetrate by half of
// depth more. Accept picks the pairs of parts that count; nil takes all.
func TimeOfImpact(a, b *Shape, from, to vec.Pose, limit, depth float32, accept func(partA, partB int) bool, s *Scratch) (Hit, bool) {
	return s.sweepShapes(a, b, from, to, float64(limit), vec.Max(depth, 1e-9), func(partA, partB int) bool { return accept == nil || accept(partA, partB) })
}

// SweepPose returns the pose of b a fraction of the way between two. Its centre
// of mass moves in a straight line, while it turns the shorter way.
func SweepPose(b *Shape, from, to vec.Pose, fraction float32) vec.Pose {
	rotation := from.Rotation.Lerp(to.Rotation, fraction)
	center := from.Apply(b.mass.Center).Lerp(to.Apply(b.mass.Center), fraction)
	return vec.Pose{Position: center.Sub(rotation.Rotate(b.mass.Center)), Rotation: rotation}
}

// sweep is the motion of one convex piece of B, in the frame of one piece of A.
type sweep struct {
	piece       piece // posed relative to B's centre of mass
	center      dvec  // that centre at the start
	translation dvec
	from, to    vec.Quat
	maxArc      float64 // a bound on how far turning moves a point of the piece's core
	maxAngle    float64 // a bound on the angle turned
	depth       float64
	tolerance   float64

	cutoff   float64 // a hit after this time is of no use
	takesAny bool    // any hit on a mesh will do, and not only the first
	axis     Axis    // where the search for the next gap starts
}

func newSweep(b *Shape, part int, from, to vec.Pose, depth float32) sweep {
	w := sweep{piece: b.piece(part), from: from.Rotation, to: to.Rotation, cutoff: 1}
	shape, pivot := w.piece.shape, b.mass.Center
	w.piece.pose.Position = w.piece.pose.Position.Sub(pivot)
	w.center = widen(from.Position).add(widen(from.Rotation.Rotate(pivot)))
	w.translation = widen(to.Position).add(widen(to.Rotation.Rotate(pivot))).sub(w.center)
	if from.Rotation != to.Rotation {
		w.maxAngle = maxTurnRate(from.Rotation, to.Rotation)
		arm := w.piece.pose.Apply(shape.mass.Center).Len() + shape.outerRadius - shape.convexRadius()
		w.maxArc = float64(w.maxAngle * float64(arm))
	}
	w.depth = float64(vec.Min(depth, float32(0.5*shape.innerRadius)))
	w.tolerance = max(float64(0.1*w.depth), float64(0.01*float64(slopOf(shape, shape))), float64(2e-6*w.maxArc), 4*gapTolerance)
	return w
}

// place puts c where the piece is at a time.
func (w *sweep) place(c *convex, time float64) {
	rotation := w.from
	if w.maxArc > 0 {
		rotation = w.from.Lerp(w.to, float32(time))
	}
	c.place(w.piece.shape, vec.Pose{Position: rotation.Rotate(w.piece.pose.Position), Rotation: rotation.Mul(w.piece.pose.Rotation)})
	c.origin = c.origin.add(w.center.addScaled(w.translation, time))
}

// sweptBounds returns a moving box that holds the piece up to the time limit.
func (w *sweep) sweptBounds(limit float64) sweptBox {
	shape := w.piece.shape
	start := vec.Pose{Position: w.center.narrow(), Rotation: w.from}.Mul(w.piece.pose)
	box := shape.Bounds(start).Grow(float32(w.tolerance)) // a hit may be that far short
	if w.maxArc == 0 {
		return newSweptBox(box, w.translation.narrow())
	}
	limit = max(limit, 1e-3) // it is a divisor
	arc, angle := float64(w.maxArc*limit), float64(w.maxAngle*limit)
	growth := float32(arc / max(1, float64(0.5*angle))) // no point moves over twice its arm

	// A part that is far from the pivot stays nearer to the chord of its arc. The divisor would be 8 at a steady rate of turn.
	radius := shape.outerRadius + float32(w.tolerance) + float32(float64(arc*max(angle, float64(0.5*w.maxAngle)))/6)
	if radius >= shape.innerRadius+growth {
		return newSweptBox(box.Grow(growth), w.translation.narrow())
	}
	arm := w.piece.pose.Apply(shape.mass.Center)
	from, to := w.from.Rotate(arm), w.from.Lerp(w.to, float32(limit)).Rotate(arm)
	center := w.center.narrow().Add(from)
	return newSweptBox(AABB{center, center}.Grow(radius), w.translation.addScaled(widen(to.Sub(from)), float64(1/limit)).narrow())
}

func (s *Scratch) sweepShapes(a, b *Shape, from, to vec.Pose, limit float64, depth float32, accept func(partA, partB int) bool) (hit Hit, found bool) {
	earliest, firstPartB := limit, 0
	sweepPart := func(partB int) {
		if !b.piece(partB).shape.Solid() {
			return
		}
		s.Cost++
		whole := newSweep(b, partB, from, to, depth)
		path := whole.sweptBounds(limit)
		path.Limit = float32(earliest)
		a.eachAlong(&path, func(index int32) {
			partA := int(index)
			if !accept(partA, partB) {
				return
			}
			p, w := a.piece(partA), whole
			if a.kind == Compound {
				w = newSweep(b, partB, p.pose.Relative(from), p.pose.Relative(to), depth)
			}
			w.cutoff = earliest
			first, hits := s.sweepPiece(p.shape, &w, limit)
			if !hits || found && cmp.Or(cmp.Compare(first.time, earliest), partA-hit.Part, partB-firstPartB) > 0 {
				return
			}
			earliest, firstPartB, found = first.time, partB, true
			hit = Hit{float32(earliest), p.pose.Apply(first.onA.narrow()), p.pose.Rotation.Rotate(first.normal.narrow()), partA, first.triangle}
			path.Limit = hit.Fraction
		})
	}
	if b.kind != Compound {
		sweepPart(0)
		return hit, found
	}
	path := reverseSweptBounds(a, b, from, to, limit)
	path.Limit = float32(limit)
	b.tree.Sweep(&path.Path, func(partB int32) {
		sweepPart(int(partB))
		path.Limit = float32(earliest)
	})
	return hit, found
}

// reverseSweptBounds returns a moving box in b's frame, outside which no part of b meets a by the time limit.
func reverseSweptBounds(a, b *Shape, from, to vec.Pose, limit float64) sweptBox {
	translation := from.Rotation.Unrotate(to.Apply(b.mass.Center).Sub(from.Apply(b.mass.Center)))
	arc := float32(b.outerRadius * float32(min(float64(maxTurnRate(from.Rotation, to.Rotation)*limit), 2)))
	rounding := 1e-4 + float32(1e-5*(from.Position.Len()+translation.Len()+b.outerRadius))
	return newSweptBox(a.Bounds(from.Inverse()).Grow(arc+rounding), translation.Neg())
}

// maxTurnRate returns the rate at which a blend of two rotations turns midway, where it is fastest: 4·tan(angle / 4).
func maxTurnRate(from, to vec.Quat) float64 {
	rotation := from.Inverse().Mul(to)
	return float64(float32(4*vec.XYZ(rotation.X, rotation.Y, rotation.Z).Len()) / (1 + vec.Abs(rotation.W)))
}

// impact is the gap at the time of a hit.
type impact struct {
	gap
	time     float64
	triangle int
}

func (s *Scratch) sweepPiece(a *Shape, w *sweep, limit float64) (first impact, found bool) {
	if a.mesh != nil {
		return s.sweepMesh(a.mesh, w, limit)
	}
	s.a.placeAtOrigin(a)
	return s.conservativeAdvance(w, limit)
}

// conservativeAdvance finds the first hit on s.a by the time limit. Each round takes the
// plane of the present gap, and moves on until B reaches that plane: it cannot
// hit A sooner.
func (s *Scratch) conservativeAdvance(w *sweep, limit float64) (impact, bool) {
	const maxRounds = 40
	var now impact
	target := -w.depth
	for round := range maxRounds {
		w.place(&s.b, now.time)
		if s.a.shape != nil && s.a.shape.kind == Plane {
			lowest := s.b.support(dvec{y: -1})
			now.gap = gap{dvec{y: 1}, lowest.y - s.b.radius, dvec{x: lowest.x, z: lowest.z}}
		} else if s.a.shape == nil {
			now.gap, _ = s.gapToTriangle(math.Inf(1))
		} else {
			now.gap, _ = s.findGap(&w.axis, math.Inf(1), max(w.tolerance, float64(0.5*w.depth)), 0)
		}
		if round == 0 && w.depth > 0 {
			target = min(target, now.separation-float64(0.5*w.depth))
		}
		if now.separation < target {
			break
		}
		next, reaches := s.timeToPlane(w, now.normal, now.separation-target, now.time, limit)
		if !reaches {
			return now, false
		}
		if now.separation <= target+w.tolerance {
			break
		}
		if next > w.cutoff {
			return now, false
		}
		now.time = next
	}
	return now, true
}

// timeToPlane returns the time, up to limit, at which s.b has moved almost distance toward a plane with
// the given normal. On entry it is placed at the time start.
func (s *Scratch) timeToPlane(w *sweep, normal dvec, distance, start, limit float64) (float64, bool) {
	aim := distance - float64(0.5*w.tolerance)
	if w.maxArc == 0 {
		speed := -w.translation.dot(normal)
		if float64(speed*(limit-start)) <= distance {
			return 0, false
		}
		return start + float64(aim/speed), true
	}
	b, back := &s.b, normal.neg()
	base := b.extent(back)
	gain := func(time float64) float64 {
		s.Cost++
		w.place(b, time)
		return b.extent(back) - base
	}
	// Between samples, a point's arc leaves its chord by maxArc·maxAngle·step² / 8.
	const maxSamples = 64
	sag := max(float64(0.5*w.depth), w.tolerance)
	step := max(math.Sqrt(float64(float64(8*sag)/float64(w.maxArc*w.maxAngle))), 1.0/maxSamples)
	low, high := start, min(start+step, limit)
	lowGain, highGain := 0.0, gain(high)
	for highGain <= distance {
		if high == limit {
			return 0, false
		}
		low, high = high, min(high+step, limit)
		lowGain, highGain = highGain, gain(high)
	}
	// False position is quick where the gain is nearly linear, and bisection is sure.
	for round := range 48 {
		fraction := 0.5
		if round%4 != 3 && lowGain < aim {
			fraction = float64((float64(0.5*(aim+distance)) - lowGain) / (highGain - lowGain))
		}
		middle := low + float64(fraction*(high-low))
		switch g := gain(middle); {
		case g > distance:
			high, highGain = middle, g
		case g >= aim:
			return middle, true
		default:
			low, lowGain = middle, g
		}
	}
	return low, true
}
