package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A pair's manifolds are found where its bodies will meet, on the path that their velocities and
// forces predict. The solver gets them with the separations that they have at the start of the step.

const (
	// forceShare is the part of a slot's forceTravel by which the solver's substeps move it.
	forceShare = 0.625
	// pathExtension lengthens a path. The solver looks one substep past the end of the step, and may move a body farther than predicted.
	pathExtension = 1.5
)

// relativePose returns the pose of the second body's centre of mass in the frame of the first's, given the offset between them.
func relativePose(first, second *slot, offset vec.Vec3) vec.Pose {
	return vec.Pose{Position: first.basis.ApplyTransposed(offset), Rotation: first.pose.Rotation.Inverse().Mul(second.pose.Rotation)}
}

// closingTravel returns the most that the surfaces of two bodies may close in the step.
func closingTravel(first, second *slot) float32 {
	return second.travel.Sub(first.travel).Len() + first.turnTravel + second.turnTravel
}

// excessTurnTravel returns how much of a compound's turnTravel is past the usual width of its parts. With that in
// the margin, every part would get contacts with everything near the whole. The sweep after solving covers it.
func (s *slot) excessTurnTravel() float32 {
	if s.def.geometry.Kind() != geom.Compound {
		return 0
	}
	return vec.Max(s.turnTravel-float32(2*s.def.geometry.MeanPartRadius()), 0)
}

// staysApart reports whether two bodies are plainly too far apart for any path or margin of this step.
func staysApart(first, second *slot, r *relativeMotion) bool {
	a, b := first.def, second.def
	if max(a.geometry.Kind(), b.geometry.Kind()) <= geom.Box { // these are quick to collide
		return false
	}
	reach := r.speed + second.forceTravel.Sub(first.forceTravel).Len()
	return geom.Apart(a.geometry, b.geometry, shapePose(r.pose, a, b), contactMargin+float32(pathExtension*reach))
}

// pairPath is the predicted motion of a pair's second body in the frame of its first.
type pairPath struct {
	geom.Path
	margin   float32
	touching bool

	swingMeets bool // the pair is a swing, whose bodies meet
	swingTime  float32
}

// predict sets a zero path, given the pair's relativePose and closingTravel.
func (p *pairPath) predict(w *World, now vec.Pose, closing float32, first, second *slot, scratch *geom.Scratch) {
	force := second.forceTravel.Sub(first.forceTravel)
	travel := second.travel.Sub(first.travel)
	p.Start = shapePose(now, first.def, second.def)
	p.Rotation = now.Rotation
	p.IgnoresGraze = first.motion == Dynamic
	p.Upright = second.def.avatar != nil
	p.margin = restingMargin(first.def, second.def) + closing + force.Len()
	p.Travel = first.basis.ApplyTransposed(travel.AddScaled(force, forceShare)).Scale(pathExtension)

	innerRadius := second.def.innerRadius
	if first.motion == Dynamic {
		innerRadius = vec.Min(innerRadius, first.def.innerRadius)
	}
	depth := vec.Min(minImpactDepth, float32(innerRadius*0.25))
	if w.isBatFor(first, second) || w.isBatFor(second, first) {
		p.predictSwing(w.swingOf(first, second), depth, scratch)
		if p.swingMeets {
			return
		}
	} else if closing > 2*contactMargin {
		p.margin -= first.excessTurnTravel() + second.excessTurnTravel()
		// A fast pair is collided where it meets, with a short margin.
		if excess := travel.Len() - vec.Max(float32(innerRadius*0.5), 2*contactMargin); excess > 0 {
			p.margin -= excess
			p.lookAhead(first.def, second.def, depth, scratch)
		}
	}

	frameTurn := first.turnOfSurface()
	p.Turn = first.basis.ApplyTransposed(second.turn.Sub(frameTurn)).Scale(pathExtension)
	if !isZero(frameTurn) {
		p.Travel = p.Travel.AddScaled(first.basis.ApplyTransposed(frameTurn).Cross(now.Position), -pathExtension)
	}
	if closing < reuseDistance {
		p.Slack = reuseDistance
	}
	p.Travel = p.Travel.Sub(p.Lead)
}

// turnOfSurface returns a body's turn, less any spin that leaves its surface in place. A path in a frame
// that spun with a rolling ball would meet it at a point, and with a normal, that the spin has yet to bring round.
func (s *slot) turnOfSurface() vec.Vec3 {
	d := s.def
	if d.turnRadius == 0 {
		return vec.Vec3{}
	}
	kind := d.geometry.Kind()
	if (kind == geom.Capsule || kind == geom.TaperedCapsule || kind == geom.Cylinder) && d.center.X == 0 && d.center.Z == 0 {
		return s.turn.AddScaled(s.basis.Y, -s.turn.Dot(s.basis.Y))
	}
	return s.turn
}

// lookAhead sets the path's lead to where it meets a, if it goes on to sink a depth into it. If it starts on a surface, it goes along that.
func (p *pairPath) lookAhead(a, b *definition, depth float32, scratch *geom.Scratch) {
	travel := p.Travel
	for range 2 {
		to := vec.Pose{Position: p.Start.Position.Add(travel), Rotation: p.Start.Rotation}
		hit, found := timeOfImpact(a, b, p.Start, to, 1, depth, scratch)
		if !found {
			return
		}
		closing := -travel.Dot(hit.Normal)
		if float32(closing*hit.Fraction) > depth+depth {
			p.Lead = travel.Scale(hit.Fraction - float32(depth/closing))
			return
		}
		if a.geometry.Kind() <= geom.Plane && b.geometry.Kind() <= geom.Plane { // there is no other surface
			return
		}
		travel = travel.AddScaled(hit.Normal, closing)
	}
}

// collide returns the manifolds that stop the second body on its path, and whether they hold for this step alone.
func (p *pairPath) collide(first, second *slot, scratch *geom.Scratch) (manifolds []geom.Manifold, isTransient bool) {
	a, b := first.def, second.def
	manifolds, isTransient = geom.CollideOnPath(a.geometry, b.geometry, &p.Path, p.margin, scratch)
	if len(manifolds) == 0 {
		return nil, isTransient
	}
	manifolds = dropOneWay(manifolds, first, second, p.Rotation, p.touching)
	for i := len(manifolds) - 1; i >= 0; i-- {
		if !partsCollide(a, b, &manifolds[i]) {
			manifolds = slices.Delete(manifolds, i, i+1)
		}
	}
	return manifolds, isTransient || p.swingMeets || !isZero(p.Lead)
}

// startSeparation returns a point's separation as the step begins. A surface that the body has passed
// by the end of its lead was no nearer before.
func startSeparation(m *geom.Manifold, at *geom.Point) float32 {
	return at.Separation - vec.Min(m.Lead.Dot(m.Normal), 0)
}

// moveAnchors moves the first body's anchors to where the second will meet it.
func moveAnchors(contacts []solver.Contact, manifolds []geom.Manifold, first *slot) {
	for i := range contacts {
		c, lead := &contacts[i], first.basis.Apply(manifolds[i].Lead)
		for k := range c.Count {
			c.Points[k].AnchorA = c.Points[k].AnchorA.Add(lead)
		}
	}
}
