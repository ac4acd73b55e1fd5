package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A bat or a paddle can turn far within a step, so a normal from the start of the step would send a
// ball the wrong way. Such a pair, called a swing, is swept along its arcs, and collided with both bodies
// as they will be when they meet.

const (
	minSwingAngle = 0.02  // radians in a step; a normal that turns less is near enough
	minPivotAngle = 0.002 // the same for a bat on a joint, whose rebound needs its pivot
	// swingHorizon is how many steps a swing is swept for, since the solver looks one substep past the end.
	swingHorizon = 1 + 1.0/solver.Substeps
	// swingReach is how much farther a bat's tip is swept, in metres, since the solver bounces what nearly touches.
	swingReach = 0.012
	maxChords  = 16 // that stand for an arc
)

// isBatFor reports whether a body turns fast, and would hardly be turned aside by another.
func (w *World) isBatFor(s, other *slot) bool {
	if s.turnTravel < 4*minImpactDepth || other.motion != Dynamic {
		return false
	}
	if s.motion == Kinematic || s.def.outerRadius > float32(4*other.def.outerRadius) {
		if s.turn.LenSq() >= minSwingAngle*minSwingAngle {
			return true
		}
	}
	return s.def.inverseMass < other.def.inverseMass && w.isPivoted(s)
}

// arc is a body's predicted motion, as a function of the fraction of the step.
type arc struct {
	*slot
	center  vec.Vec3 // of mass, at the start
	pivoted bool     // its velocity turns with it, as on a hinge
}

func (w *World) arcOf(s *slot, center vec.Vec3) arc { return arc{s, center, w.isPivoted(s)} }

// isPivoted reports whether a body turns fast on a joint to the world or to a static body. A filter joint is no pivot.
func (w *World) isPivoted(s *slot) bool {
	return s.motion == Dynamic && w.features.joints.isAnchored(s) && s.turn.LenSq() >= minPivotAngle*minPivotAngle
}

// travelAt returns how far the centre of mass has moved.
func (a *arc) travelAt(time float32) vec.Vec3 {
	if !a.pivoted {
		return a.travel.Scale(time)
	}
	rate := a.turn.Len()
	axis, angle := a.turn.Unit(), float32(rate*time)
	along := axis.Scale(a.travel.Dot(axis))
	across := a.travel.Sub(along)
	return along.Scale(time).AddScaled(across, float32(vec.Sin(angle)/rate)).AddScaled(axis.Cross(across), float32((1-vec.Cos(angle))/rate))
}

// poseAt returns the pose of the shape.
func (a *arc) poseAt(time float32) vec.Pose {
	rotation := a.pose.Rotation
	if !isZero(a.turn) {
		rotation = vec.AxisAngle(a.turn.Unit(), float32(a.turn.Len()*time)).Mul(rotation)
	}
	return vec.Pose{Position: a.center.Add(a.travelAt(time)).Sub(rotation.Rotate(a.def.center)), Rotation: rotation}
}

// swing is the motion of a pair, in world axes, from the first body's centre of mass as the step begins.
type swing struct {
	first, second arc
	time          float32 // at which they meet, as a fraction of the step
}

func (w *World) swingOf(first, second *slot) swing {
	return swing{first: w.arcOf(first, vec.Vec3{}), second: w.arcOf(second, first.offsetTo(second))}
}

func (s *swing) relativePoseAt(time float32) vec.Pose {
	return s.first.poseAt(time).Relative(s.second.poseAt(time))
}

// findImpact sets the time at which the bodies meet, and reports whether they do.
func (s *swing) findImpact(depth float32, scratch *geom.Scratch) bool {
	// A chord of an arc with the radius r and the angle a is at most r·a²/8 from it.
	angle := s.first.turn.Len()
	if s.second.def.turnRadius > 0 {
		angle += s.second.turn.Len()
	}
	radius := s.second.center.Len() + s.first.def.outerRadius
	horizon := swingHorizon + vec.Min(float32(swingReach/(s.first.turnTravel+s.second.turnTravel)), 1)
	chords := int(vec.Clamp(float32(angle*horizon*vec.Sqrt(float32(radius/float32(8*depth))))+1, 1, maxChords))
	span := float32(horizon / float32(chords))
	from := s.relativePoseAt(0)
	for i := range chords {
		to := s.relativePoseAt(float32(span * float32(i+1)))
		if hit, found := timeOfImpact(s.first.def, s.second.def, from, to, 1, depth, scratch); found {
			s.time = float32(span * (float32(i) + hit.Fraction))
			return true
		}
		from = to
	}
	return false
}

// predictSwing is predict for a swing.
func (p *pairPath) predictSwing(s swing, depth float32, scratch *geom.Scratch) {
	// The sweep has found all that the turn can reach.
	p.margin = vec.Min(p.margin, 3*contactMargin)
	p.swingMeets = s.findImpact(depth, scratch)
	if !p.swingMeets {
		p.Clear = true
		return
	}
	at := s.relativePoseAt(s.time)
	p.swingTime = s.time
	p.Lead, p.Rotation = at.Position.Sub(p.Start.Position), at.Rotation
	p.Travel, p.Turn = vec.Vec3{}, vec.Vec3{}
}

// swingContact is a solver's contact of a swing that meets.
type swingContact struct {
	contact int32 // its index in the run
	pair    int32
	time    float32
}

// placeSwingContacts gives a pair's solver contacts the normals and anchors of the impact, and the
// separations from which the solver's linear motion arrives there on time.
func (c *narrowPhase) placeSwingContacts(s swing, pair int32, start int, manifolds []geom.Manifold) {
	frame := s.first.poseAt(s.time)
	travelA, travelB := s.first.travelAt(s.time), s.second.travelAt(s.time)
	turnA, turnB := s.first.turn.Scale(s.time), s.second.turn.Scale(s.time)
	// The solver would start a pivoted bat's impact a substep early, but not finish it. It is left to the next step.
	isLate := s.time > 1 && (s.first.pivoted || s.second.pivoted)
	for i := range manifolds {
		m, contact := &manifolds[i], &c.solverContacts[start+i]
		contact.Normal = frame.Rotation.Rotate(m.Normal)
		c.setSurfaceVelocity(contact, s.first.slot, s.second.slot)
		for k, at := range m.Points[:m.Count] {
			point, to := frame.Apply(at.Position), &contact.Points[k]
			to.AnchorA, to.AnchorB = point.Sub(travelA), point.Sub(s.second.center.Add(travelB))
			closed := travelA.Add(turnA.Cross(to.AnchorA)).Sub(travelB.Add(turnB.Cross(to.AnchorB))).Dot(contact.Normal)
			to.Separation = at.Separation + vec.Max(closed, 0)
			if isLate {
				to.Separation += vec.Max(closed, 0)
			}
		}
		if contact.Restitution > 0 {
			c.swingContacts = append(c.swingContacts, swingContact{int32(start + i), pair, s.time})
		}
	}
}
