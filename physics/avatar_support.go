package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// Ground detection for the character controller. An avatar stands on ordinary contacts, so its weight
// and its pushes go through the solver. What it stands on, climbs or swims in is found again from
// poses in every step.

const (
	groundDistance    = 0.02 // m; ground within this distance is underfoot
	ladderDistance    = 0.08 // m; a ladder within this distance can be grabbed
	treadInset        = 0.02 // m; how far past an edge a stair's tread is looked for
	separatingSpeed   = 0.5  // m/s; an avatar that leaves a surface faster is not supported by it
	swimDepth         = 0.55 // the share of an avatar that must be under for it to swim
	diveDepth         = 0.9  // the share past which it is too deep to jump out
	minSupportNormalY = 0.05 // a surface whose normal has less Y supports nothing
)

// probeDistance is how far from its surface an avatar looks for stairs and ladders.
func (p *avatarParams) probeDistance() float32 { return p.StepHeight + ladderDistance }

// probeContact is a point on another body within an avatar's probe distance.
type probeContact struct {
	other         *slot
	point         vec.Vec3 // from the avatar's origin
	normal        vec.Vec3 // toward the avatar
	surfaceNormal vec.Vec3 // the normal of the tread if the point is on a stair's edge, and otherwise normal
	velocity      vec.Vec3 // of the other body there
	gap           float32
	lift          float32 // the least that the avatar must rise for this step; negative if it has room to drop
	isStair       bool
}

// avatarSupport is what an avatar stands on, climbs or swims in during one step.
type avatarSupport struct {
	id           BodyID
	mode         moveMode
	probeContact          // other is nil unless it stands or climbs
	steepNormal  vec.Vec3 // the horizontal normal of a slope that it touches and may not walk up
	jumpVelocity vec.Vec3 // the velocity that a jump has just added
	submerged    bool     // it swims below the surface
}

// findSupport returns an avatar's support. Call updateAwakeSlots first.
func (w *World) findSupport(b *body, state *avatarState) avatarSupport {
	p, s := b.def.avatar, avatarSupport{id: b.id}
	w.probeSurroundings(b, state)
	ground := w.findGround(b, state)
	var ladder *probeContact
	for i := range w.probeContacts {
		c := &w.probeContacts[i]
		if c.surfaceNormal.Y >= p.minGroundNormalY {
			continue
		}
		if c.other.def.Climbable && c.gap < ladderDistance && c.normal.Y > -0.5 && (ladder == nil || c.gap < ladder.gap) && state.grabsLadder(b, c, ground != nil) {
			ladder = c
		} else if c.normal.Y > minSupportNormalY && c.gap < ladderDistance && c.other.motion != Dynamic {
			s.steepNormal = horizontal(c.normal).Unit()
		}
	}
	switch {
	case ladder != nil:
		s.mode, s.probeContact = climbing, *ladder
		s.lift = 0
	case ground != nil && ground.isStair:
		s.mode, s.probeContact = standing, *ground
	default:
		if immersion := w.Immersion(b.id); immersion.Share > swimDepth {
			s.mode = swimming
			s.velocity = clampComponents(immersion.Current, limits.MaxSpeed)
			s.submerged = immersion.Share > diveDepth
		} else if ground != nil {
			s.mode, s.probeContact = standing, *ground
		} else if w.features.softs.supports(b.id, float32(float32(0.25*b.def.mass)*w.settings.gravity.Len())) {
			// Probes do not see soft bodies. One counts as level ground that rises and falls with the avatar.
			s.mode = standing
			s.probeContact = probeContact{normal: up, surfaceNormal: up, velocity: vec.Vec3{Y: b.velocity.Y}, isStair: true}
		}
	}
	return s
}

// grabsLadder reports whether an avatar takes or keeps hold of a ladder.
func (state *avatarState) grabsLadder(b *body, c *probeContact, grounded bool) bool {
	relative := b.velocity.Sub(c.velocity)
	toward := -horizontal(state.targetVelocity).Dot(c.normal)
	if relative.Dot(c.normal) > separatingSpeed {
		return false
	}
	if b.def.Motion != Dynamic { // a follower has no intent here, so judge by its motion
		return !grounded
	}
	if toward > float32(0.5*horizontal(state.targetVelocity).Len()) || state.targetVelocity.Y > 0 {
		return true
	}
	return !grounded && (state.mode == climbing || relative.Y <= 0)
}

// findGround returns the probe contact on which an avatar stands, or nil.
func (w *World) findGround(b *body, state *avatarState) *probeContact {
	p := b.def.avatar
	drop, separating := float32(groundDistance), float32(separatingSpeed)
	if w.upwardAcceleration(b) > vec.Max(-float32(w.settings.gravity.Y*b.def.gravityScale), 0) {
		return nil
	}
	if state.mode == standing && b.velocity.Y-state.upSpeed < separatingSpeed {
		drop, separating = vec.Max(p.StepHeight, groundDistance), vec.Max(p.MaxSpeed, separatingSpeed)
	}
	var best *probeContact
	firm, highest, headroom := false, -drop, p.probeDistance()
	for i := range w.probeContacts {
		c := &w.probeContacts[i]
		if c.normal.Y < -minSupportNormalY {
			headroom = vec.Min(headroom, float32(vec.Max(c.gap, 0)/-c.normal.Y))
		}
		highest = vec.Max(highest, c.lift)
		relative := b.velocity.Sub(c.velocity)
		leaving := relative.Dot(c.surfaceNormal) > separating && (!c.isStair || state.mode < climbing) // it may pull itself up over an edge
		if c.surfaceNormal.Y < p.minGroundNormalY || c.lift < -drop || leaving {
			continue
		}
		// An edge supports only an avatar that is moving onto it.
		firm = firm || c.normal.Y >= p.minGroundNormalY || state.targetVelocity.Dot(c.normal) < 0
		if best == nil || c.lift > best.lift+1e-3 || c.lift > best.lift-1e-3 && relative.Dot(c.normal) < relative.Dot(best.normal) {
			best = c
		}
	}
	if !firm || highest > best.lift+groundDistance {
		return nil
	}
	best.lift = vec.Min(highest, headroom)
	return best
}

// probeSurroundings fills w.probeContacts, in id order.
func (w *World) probeSurroundings(b *body, state *avatarState) {
	self, reach := &w.slots[w.proxies[b.id]], b.def.avatar.probeDistance()
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(reach)
	w.probeContacts = w.probeContacts[:0]
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], box, vec.Vec3{})
	for _, p := range w.nearby {
		other := &w.slots[p]
		if !w.blocksProbe(other, self) {
			continue
		}
		first := len(w.probeContacts)
		manifolds := geom.Collide(other.def.geometry, b.def.geometry, other.pose.Relative(b.pose), reach, &w.geometry)
		for i := range manifolds {
			if m := &manifolds[i]; partsCollide(other.def, b.def, m) {
				w.probeContacts = append(w.probeContacts, newProbeContact(other, b, m))
			}
		}
		for i := first; i < len(w.probeContacts); i++ {
			w.measureProbeContact(&w.probeContacts[i], b, state)
		}
	}
}

// blocksProbe reports whether a body is solid to the probes of another.
func (w *World) blocksProbe(other, self *slot) bool {
	if other == self || other.def.Sensor || self.def.Sensor {
		return false
	}
	if self.motion != Dynamic { // it is not simulated, so only the filters count
		return other.def.accepts(self.def.Filter)
	}
	return w.shouldCollide(self, other)
}

func newProbeContact(other *slot, b *body, m *geom.Manifold) probeContact {
	nearest := &m.Points[0]
	for i := range m.Points[:m.Count] {
		if m.Points[i].Separation < nearest.Separation {
			nearest = &m.Points[i]
		}
	}
	p, normal := b.def.avatar, other.basis.Apply(m.Normal)
	// Taken from the avatar's own shape, the point is as precise on a vast floor as on a small one.
	end := vec.Vec3{Y: -p.halfSegment}
	if normal.Y < -minSupportNormalY {
		end.Y = p.halfSegment
	}
	point := end.AddScaled(normal, -(p.radius + nearest.Separation))
	return probeContact{other: other, point: point, normal: normal, surfaceNormal: normal, gap: nearest.Separation}
}

// measureProbeContact fills in a contact's velocity and lift, and finds out whether it is a stair.
func (w *World) measureProbeContact(c *probeContact, b *body, state *avatarState) {
	p, dt := b.def.avatar, w.settings.timeStep
	c.velocity, c.lift = w.velocityAt(c.other, b.pose.Position.Add(c.point)), -limits.MaxCoordinate
	if c.normal.Y > minSupportNormalY {
		c.lift = float32(-vec.Max(c.gap, 0) / c.normal.Y)
	}
	// A light body is kicked aside, not stepped on.
	light := c.other.motion == Dynamic && float32(c.other.def.inverseMass*0.5) > b.def.inverseMass
	if c.normal.Y > 0.9999 || c.normal.Y < -minSupportNormalY || light || c.other.def.avatar != nil {
		return
	}
	inward := horizontal(c.normal).Unit().Neg()
	from := c.point.AddScaled(inward, treadInset)
	from.Y = p.StepHeight + 0.005 - p.halfSegment - p.radius
	depth := from.Y - c.point.Y + 2*treadInset
	if depth <= 0 {
		return
	}
	hit, found := w.cast(&probe{pose: vec.At(b.pose.Position.Add(from)), translation: vec.Vec3{Y: -depth}}, c.other, b.def.Filter)
	if !found || hit.Normal.Y < p.minGroundNormalY || hit.Normal.Y < c.normal.Y || hit.Normal.Dot(c.normal) > 0.99 {
		return
	}
	c.isStair = true
	c.surfaceNormal = hit.Normal
	edge := c.point.Y
	if c.normal.Y <= minSupportNormalY {
		edge = from.Y - float32(depth*hit.Fraction)
	}
	approach := vec.Max(b.velocity.Sub(c.velocity).Dot(inward), 0)
	approach = vec.Max(approach, vec.Min(state.targetVelocity.Dot(inward), approach+float32(p.MaxAcceleration*dt)))
	// At this distance from the edge, the contact's plane does not block the step's travel, even with the
	// substep that the solver looks ahead.
	away := horizontal(c.point).Len()
	travel := float32(float32(1.5*approach) * dt)
	radius := p.radius
	distance := float32(0.5 * (radius + vec.Sqrt(float32(radius*radius)+float32(float32(4*away)*travel))))
	c.lift = -limits.MaxCoordinate
	if distance > away {
		c.lift = edge + p.halfSegment + vec.Sqrt(float32((distance-away)*(distance+away)))
		c.lift = vec.Min(c.lift, vec.Clamp(edge+p.halfSegment+radius, 0, p.probeDistance()))
	}
}

// upwardAcceleration returns the upward acceleration that a body's pending and lasting forces will give it.
func (w *World) upwardAcceleration(b *body) float32 {
	force := b.force.Y
	for i := range b.def.Forces {
		switch f := &b.def.Forces[i]; {
		case !f.actsAt(w.tick):
		case f.Local:
			force += b.pose.Rotation.Rotate(f.Push()).Y
		default:
			force += f.Push().Y
		}
	}
	return float32(force * b.def.inverseMass)
}
