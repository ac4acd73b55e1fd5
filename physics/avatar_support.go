package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// An avatar rests on ordinary contacts, so its weight and its shoves go through
// the solver. What it may steer by is found afresh from poses in every step.

const (
	groundDistance    = 0.02 // m; nearer ground is underfoot
	ladderDistance    = 0.08 // m; a nearer ladder can be held
	treadInset        = 0.02 // m; how far past an edge a stair's tread is looked for
	separatingSpeed   = 0.5  // m/s; a surface that is left faster gives no hold
	swimDepth         = 0.55 // the share of an avatar that must be under for it to swim
	diveDepth         = 0.9  // and past which it is too deep to leap out
	minSupportNormalY = 0.05 // a normal with less Y than this holds nothing up
)

// probeDistance is how far from its surface an avatar looks for stairs and ladders.
func (g *avatarParams) probeDistance() float32 { return g.StepHeight + ladderDistance }

// probeContact is a place on another body that is within an avatar's reach.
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

// avatarSupport is what an avatar steers by in one step.
type avatarSupport struct {
	id           BodyID
	mode         moveMode
	probeContact          // on is nil unless it stands or climbs
	steepNormal  vec.Vec3 // the level normal of a slope that it touches and may not walk up
	jumpVelocity vec.Vec3 // the velocity that a jump has just added
	submerged    bool     // it swims below the surface
}

// findSupport needs the awake bodies placed.
func (w *World) findSupport(b *body, k *avatarState) avatarSupport {
	g, s := b.def.avatar, avatarSupport{id: b.id}
	w.probeSurroundings(b, k)
	ground := w.findGround(b, k)
	var ladder *probeContact
	for i := range w.probeContacts {
		h := &w.probeContacts[i]
		if h.surfaceNormal.Y >= g.minGroundNormalY {
			continue
		}
		if h.other.def.Climbable && h.gap < ladderDistance && h.normal.Y > -0.5 && (ladder == nil || h.gap < ladder.gap) && k.grabsLadder(b, h, ground != nil) {
			ladder = h
		} else if h.normal.Y > minSupportNormalY && h.gap < ladderDistance && h.other.motion != Dynamic {
			s.steepNormal = horizontal(h.normal).Unit()
		}
	}
	switch {
	case ladder != nil:
		s.mode, s.probeContact = climbing, *ladder
		s.lift = 0
	case ground != nil && ground.isStair:
		s.mode, s.probeContact = standing, *ground
	default:
		if wet := w.Immersion(b.id); wet.Share > swimDepth {
			s.mode, s.velocity, s.submerged = swimming, clampComponents(wet.Current, limits.MaxSpeed), wet.Share > diveDepth
		} else if ground != nil {
			s.mode, s.probeContact = standing, *ground
		} else if w.features.softs.supports(b.id, float32(float32(0.25*b.def.mass)*w.settings.gravity.Len())) {
			// Probes do not see soft bodies. One counts as level ground that rises and falls with the avatar.
			s.mode, s.probeContact = standing, probeContact{normal: up, surfaceNormal: up, velocity: vec.Vec3{Y: b.velocity.Y}, isStair: true}
		}
	}
	return s
}

// grabsLadder reports whether an avatar takes or keeps hold of a ladder.
func (k *avatarState) grabsLadder(b *body, h *probeContact, grounded bool) bool {
	relative, toward := b.velocity.Sub(h.velocity), -horizontal(k.targetVelocity).Dot(h.normal)
	if relative.Dot(h.normal) > separatingSpeed {
		return false
	}
	if b.def.Motion != Dynamic { // it is moved from elsewhere, so only its motion tells its intent
		return !grounded
	}
	if toward > float32(0.5*horizontal(k.targetVelocity).Len()) || k.targetVelocity.Y > 0 {
		return true
	}
	return !grounded && (k.mode == climbing || relative.Y <= 0)
}

// findGround returns the hold that bears an avatar up, if it can stand there.
func (w *World) findGround(b *body, k *avatarState) *probeContact {
	g := b.def.avatar
	drop, parting := float32(groundDistance), float32(separatingSpeed)
	if w.upwardAcceleration(b) > vec.Max(-float32(w.settings.gravity.Y*b.def.gravityScale), 0) {
		return nil
	}
	if k.mode == standing && b.velocity.Y-k.upSpeed < separatingSpeed {
		drop, parting = vec.Max(g.StepHeight, groundDistance), vec.Max(g.MaxSpeed, separatingSpeed)
	}
	var best *probeContact
	firm, highest, headroom := false, -drop, g.probeDistance()
	for i := range w.probeContacts {
		h := &w.probeContacts[i]
		if h.normal.Y < -minSupportNormalY {
			headroom = vec.Min(headroom, float32(vec.Max(h.gap, 0)/-h.normal.Y))
		}
		highest = vec.Max(highest, h.lift)
		relative := b.velocity.Sub(h.velocity)
		leaving := relative.Dot(h.surfaceNormal) > parting && (!h.isStair || k.mode < climbing) // it may haul itself over an edge
		if h.surfaceNormal.Y < g.minGroundNormalY || h.lift < -drop || leaving {
			continue
		}
		// The brink of a drop bears only an avatar that is making for it.
		firm = firm || h.normal.Y >= g.minGroundNormalY || k.targetVelocity.Dot(h.normal) < 0
		if best == nil || h.lift > best.lift+1e-3 || h.lift > best.lift-1e-3 && relative.Dot(h.normal) < relative.Dot(best.normal) {
			best = h
		}
	}
	if !firm || highest > best.lift+groundDistance {
		return nil
	}
	best.lift = vec.Min(highest, headroom)
	return best
}

// probeSurroundings lists in w.holds what is within an avatar's reach, in id order.
func (w *World) probeSurroundings(b *body, k *avatarState) {
	self, reach := &w.slots[w.proxies[b.id]], b.def.avatar.probeDistance()
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(reach)
	w.probeContacts, w.nearby = w.probeContacts[:0], w.broadPhase.AppendSwept(w.nearby[:0], box, vec.Vec3{})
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
			w.measureProbeContact(&w.probeContacts[i], b, k)
		}
	}
}

// blocksProbe reports whether a body is solid to the probes of another.
func (w *World) blocksProbe(other, self *slot) bool {
	if other == self || other.def.Sensor || self.def.Sensor {
		return false
	}
	if self.motion != Dynamic { // it is only being looked at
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
	g, normal := b.def.avatar, other.basis.Apply(m.Normal)
	// Taken from the avatar's own shape, the point is as precise on a vast floor as on a small one.
	end := vec.Vec3{Y: -g.halfSegment}
	if normal.Y < -minSupportNormalY {
		end.Y = g.halfSegment
	}
	point := end.AddScaled(normal, -(g.radius + nearest.Separation))
	return probeContact{other: other, point: point, normal: normal, surfaceNormal: normal, gap: nearest.Separation}
}

// measureProbeContact fills in a hold's velocity and lift, and finds out whether it is a stair.
func (w *World) measureProbeContact(h *probeContact, b *body, k *avatarState) {
	g, dt := b.def.avatar, w.settings.timeStep
	h.velocity, h.lift = w.velocityAt(h.other, b.pose.Position.Add(h.point)), -limits.MaxCoordinate
	if h.normal.Y > minSupportNormalY {
		h.lift = float32(-vec.Max(h.gap, 0) / h.normal.Y)
	}
	// What is light is kicked aside, not stepped on.
	light := h.other.motion == Dynamic && float32(h.other.def.inverseMass*0.5) > b.def.inverseMass
	if h.normal.Y > 0.9999 || h.normal.Y < -minSupportNormalY || light || h.other.def.avatar != nil {
		return
	}
	inward := horizontal(h.normal).Unit().Neg()
	from := h.point.AddScaled(inward, treadInset)
	from.Y = g.StepHeight + 0.005 - g.halfSegment - g.radius
	depth := from.Y - h.point.Y + 2*treadInset
	if depth <= 0 {
		return
	}
	hit, found := w.cast(&probe{pose: vec.At(b.pose.Position.Add(from)), translation: vec.Vec3{Y: -depth}}, h.other, b.def.Filter)
	if !found || hit.Normal.Y < g.minGroundNormalY || hit.Normal.Y < h.normal.Y || hit.Normal.Dot(h.normal) > 0.99 {
		return
	}
	h.isStair, h.surfaceNormal = true, hit.Normal
	edge := h.point.Y
	if h.normal.Y <= minSupportNormalY {
		edge = from.Y - float32(depth*hit.Fraction)
	}
	approach := vec.Max(b.velocity.Sub(h.velocity).Dot(inward), 0)
	approach = vec.Max(approach, vec.Min(k.targetVelocity.Dot(inward), approach+float32(g.MaxAcceleration*dt)))
	// At this distance from the edge, the contact's plane lets the step's travel
	// by, with room for the substep that the solver looks ahead.
	away, travel, radius := horizontal(h.point).Len(), float32(float32(1.5*approach)*dt), g.radius
	distance := float32(0.5 * (radius + vec.Sqrt(float32(radius*radius)+float32(float32(4*away)*travel))))
	h.lift = -limits.MaxCoordinate
	if distance > away {
		h.lift = edge + g.halfSegment + vec.Sqrt(float32((distance-away)*(distance+away)))
		h.lift = vec.Min(h.lift, vec.Clamp(edge+g.halfSegment+radius, 0, g.probeDistance()))
	}
}

// velocityAt returns the velocity of a point that moves with a body.
func (w *World) velocityAt(s *slot, point vec.Vec3) vec.Vec3 {
	if s.island != nil {
		return vec.Vec3{}
	}
	b := &w.awake[s.index]
	return clampComponents(b.velocity.Add(b.angularVelocity.Cross(s.arm(point))), limits.MaxSpeed)
}

// arm returns the offset of a point from the centre of mass.
func (s *slot) arm(point vec.Vec3) vec.Vec3 { return point.Sub(s.pose.Position).Sub(s.center) }

// includeProbes widens a slot's bounds to all that its feet or wheels may find.
// Whatever they find is then in its island, and wakes it by moving.
func (s *slot) includeProbes(box *broadphase.Box) {
	if g := s.def.avatar; g != nil {
		box.Grow(g.probeDistance())
		s.boundingRadius += g.probeDistance()
		return
	}
	c := s.def.vehicle
	for i := range c.Wheels {
		top, span := c.ray(i, s.pose)
		for _, end := range [...]vec.Vec3{top, top.Add(span)} {
			reached := broadphase.Box{Min: end, Max: end}
			reached.Grow(boundsMargin)
			box.Min, box.Max = box.Min.Min(reached.Min), box.Max.Max(reached.Max)
			s.boundingRadius = vec.Max(s.boundingRadius, s.arm(end).Len()+boundsMargin)
		}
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
