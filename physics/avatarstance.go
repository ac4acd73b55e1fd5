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
	footReach    = 0.02 // m; nearer ground is underfoot
	handReach    = 0.08 // m; a nearer ladder can be held
	treadInset   = 0.02 // m; how far past an edge a stair's tread is looked for
	partingSpeed = 0.5  // m/s; a surface that is left faster gives no hold
	swimDepth    = 0.55 // the share of an avatar that must be under for it to swim
	diveDepth    = 0.9  // and past which it is too deep to leap out
	sheer        = 0.05 // a normal with less Y than this holds nothing up
)

// feelReach is how far from its surface an avatar looks for stairs and ladders.
func (g *gait) feelReach() float32 { return g.StepHeight + handReach }

// hold is a place on another body that is within an avatar's reach.
type hold struct {
	on       *slot
	point    vec.Vec3 // from the avatar's origin
	normal   vec.Vec3 // toward the avatar
	surface  vec.Vec3 // the normal of the tread if the point is on a stair's edge, and otherwise normal
	velocity vec.Vec3 // of the other body there
	gap      float32
	lift     float32 // the least that the avatar must rise for this step; negative if it has room to drop
	tread    bool
}

// stance is what an avatar steers by in one step.
type stance struct {
	id      BodyID
	footing footing
	hold             // on is nil unless it stands or climbs
	barrier vec.Vec3 // the level normal of a slope that it touches and may not walk up
	leap    vec.Vec3 // the velocity that a jump has just added
	under   bool     // it swims below the surface
}

// findStance needs the awake bodies placed.
func (w *World) findStance(b *body, k *walker) stance {
	g, s := b.def.gait, stance{id: b.id}
	w.feel(b, k)
	ground := w.findGround(b, k)
	var ladder *hold
	for i := range w.holds {
		h := &w.holds[i]
		if h.surface.Y >= g.flatEnough {
			continue
		}
		if h.on.def.Climbable && h.gap < handReach && h.normal.Y > -0.5 && (ladder == nil || h.gap < ladder.gap) && k.grips(b, h, ground != nil) {
			ladder = h
		} else if h.normal.Y > sheer && h.gap < handReach && h.on.motion != Dynamic {
			s.barrier = level(h.normal).Unit()
		}
	}
	switch {
	case ladder != nil:
		s.footing, s.hold = climbing, *ladder
		s.lift = 0
	case ground != nil && ground.tread:
		s.footing, s.hold = standing, *ground
	default:
		if wet := w.Immersion(b.id); wet.Share > swimDepth {
			s.footing, s.velocity, s.under = swimming, confine(wet.Current, limits.MaxSpeed), wet.Share > diveDepth
		} else if ground != nil {
			s.footing, s.hold = standing, *ground
		} else if w.features.softs.bears(b.id, float32(float32(0.25*b.def.mass)*w.settings.gravity.Len())) {
			// Probes do not see soft bodies. One counts as level ground that rises and falls with the avatar.
			s.footing, s.hold = standing, hold{normal: up, surface: up, velocity: vec.Vec3{Y: b.velocity.Y}, tread: true}
		}
	}
	return s
}

// grips reports whether an avatar takes or keeps hold of a ladder.
func (k *walker) grips(b *body, h *hold, grounded bool) bool {
	relative, toward := b.velocity.Sub(h.velocity), -level(k.wish).Dot(h.normal)
	if relative.Dot(h.normal) > partingSpeed {
		return false
	}
	if b.def.Motion != Dynamic { // it is moved from elsewhere, so only its motion tells its intent
		return !grounded
	}
	if toward > float32(0.5*level(k.wish).Len()) || k.wish.Y > 0 {
		return true
	}
	return !grounded && (k.footing == climbing || relative.Y <= 0)
}

// findGround returns the hold that bears an avatar up, if it can stand there.
func (w *World) findGround(b *body, k *walker) *hold {
	g := b.def.gait
	drop, parting := float32(footReach), float32(partingSpeed)
	if w.upthrust(b) > vec.Max(-float32(w.settings.gravity.Y*b.def.gravityScale), 0) {
		return nil
	}
	if k.footing == standing && b.velocity.Y-k.rise < partingSpeed {
		drop, parting = vec.Max(g.StepHeight, footReach), vec.Max(g.MaxSpeed, partingSpeed)
	}
	var best *hold
	firm, highest, headroom := false, -drop, g.feelReach()
	for i := range w.holds {
		h := &w.holds[i]
		if h.normal.Y < -sheer {
			headroom = vec.Min(headroom, float32(vec.Max(h.gap, 0)/-h.normal.Y))
		}
		highest = vec.Max(highest, h.lift)
		relative := b.velocity.Sub(h.velocity)
		leaving := relative.Dot(h.surface) > parting && (!h.tread || k.footing < climbing) // it may haul itself over an edge
		if h.surface.Y < g.flatEnough || h.lift < -drop || leaving {
			continue
		}
		// The brink of a drop bears only an avatar that is making for it.
		firm = firm || h.normal.Y >= g.flatEnough || k.wish.Dot(h.normal) < 0
		if best == nil || h.lift > best.lift+1e-3 || h.lift > best.lift-1e-3 && relative.Dot(h.normal) < relative.Dot(best.normal) {
			best = h
		}
	}
	if !firm || highest > best.lift+footReach {
		return nil
	}
	best.lift = vec.Min(highest, headroom)
	return best
}

// feel lists in w.holds what is within an avatar's reach, in id order.
func (w *World) feel(b *body, k *walker) {
	self, reach := &w.slots[w.proxies[b.id]], b.def.gait.feelReach()
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(reach)
	w.holds, w.nearby = w.holds[:0], w.index.AppendReached(w.nearby[:0], box, vec.Vec3{})
	for _, p := range w.nearby {
		other := &w.slots[p]
		if !w.bears(other, self) {
			continue
		}
		first := len(w.holds)
		manifolds := geom.Collide(other.def.geometry, b.def.geometry, other.pose.Relative(b.pose), reach, &w.geometry)
		for i := range manifolds {
			if m := &manifolds[i]; partsCollide(other.def, b.def, m) {
				w.holds = append(w.holds, newHold(other, b, m))
			}
		}
		for i := first; i < len(w.holds); i++ {
			w.measureHold(&w.holds[i], b, k)
		}
	}
}

// bears reports whether a body is solid to the probes of another.
func (w *World) bears(other, self *slot) bool {
	if other == self || other.def.Sensor || self.def.Sensor {
		return false
	}
	if self.motion != Dynamic { // it is only being looked at
		return other.def.accepts(self.def.Filter)
	}
	return w.mayMeet(self, other)
}

func newHold(other *slot, b *body, m *geom.Manifold) hold {
	nearest := &m.Points[0]
	for i := range m.Points[:m.Count] {
		if m.Points[i].Separation < nearest.Separation {
			nearest = &m.Points[i]
		}
	}
	g, normal := b.def.gait, other.basis.Apply(m.Normal)
	// Taken from the avatar's own shape, the point is as precise on a vast floor as on a small one.
	end := vec.Vec3{Y: -g.hip}
	if normal.Y < -sheer {
		end.Y = g.hip
	}
	point := end.AddScaled(normal, -(g.radius + nearest.Separation))
	return hold{on: other, point: point, normal: normal, surface: normal, gap: nearest.Separation}
}

// measureHold fills in a hold's velocity and lift, and finds out whether it is a stair.
func (w *World) measureHold(h *hold, b *body, k *walker) {
	g, dt := b.def.gait, w.settings.timeStep
	h.velocity, h.lift = w.velocityAt(h.on, b.pose.Position.Add(h.point)), -limits.MaxCoordinate
	if h.normal.Y > sheer {
		h.lift = float32(-vec.Max(h.gap, 0) / h.normal.Y)
	}
	// What is light is kicked aside, not stepped on.
	light := h.on.motion == Dynamic && float32(h.on.def.inverseMass*0.5) > b.def.inverseMass
	if h.normal.Y > 0.9999 || h.normal.Y < -sheer || light || h.on.def.gait != nil {
		return
	}
	inward := level(h.normal).Unit().Neg()
	from := h.point.AddScaled(inward, treadInset)
	from.Y = g.StepHeight + 0.005 - g.hip - g.radius
	depth := from.Y - h.point.Y + 2*treadInset
	if depth <= 0 {
		return
	}
	hit, found := w.cast(&probe{pose: vec.At(b.pose.Position.Add(from)), translation: vec.Vec3{Y: -depth}}, h.on, b.def.Filter)
	if !found || hit.Normal.Y < g.flatEnough || hit.Normal.Y < h.normal.Y || hit.Normal.Dot(h.normal) > 0.99 {
		return
	}
	h.tread, h.surface = true, hit.Normal
	edge := h.point.Y
	if h.normal.Y <= sheer {
		edge = from.Y - float32(depth*hit.Fraction)
	}
	approach := vec.Max(b.velocity.Sub(h.velocity).Dot(inward), 0)
	approach = vec.Max(approach, vec.Min(k.wish.Dot(inward), approach+float32(g.MaxAcceleration*dt)))
	// At this distance from the edge, the contact's plane lets the step's travel
	// by, with room for the substep that the solver looks ahead.
	away, travel, radius := level(h.point).Len(), float32(float32(1.5*approach)*dt), g.radius
	distance := float32(0.5 * (radius + vec.Sqrt(float32(radius*radius)+float32(float32(4*away)*travel))))
	h.lift = -limits.MaxCoordinate
	if distance > away {
		h.lift = edge + g.hip + vec.Sqrt(float32((distance-away)*(distance+away)))
		h.lift = vec.Min(h.lift, vec.Clamp(edge+g.hip+radius, 0, g.feelReach()))
	}
}

// velocityAt returns the velocity of a point that moves with a body.
func (w *World) velocityAt(s *slot, point vec.Vec3) vec.Vec3 {
	if s.island != nil {
		return vec.Vec3{}
	}
	b := &w.awake[s.index]
	return confine(b.velocity.Add(b.spin.Cross(s.arm(point))), limits.MaxSpeed)
}

// arm returns the offset of a point from the centre of mass.
func (s *slot) arm(point vec.Vec3) vec.Vec3 { return point.Sub(s.pose.Position).Sub(s.center) }

// coverProbes widens a slot's bounds to all that its feet or wheels may find.
// Whatever they find is then in its island, and wakes it by moving.
func (s *slot) coverProbes(box *broadphase.Box) {
	if g := s.def.gait; g != nil {
		box.Grow(g.feelReach())
		s.bubble += g.feelReach()
		return
	}
	c := s.def.chassis
	for i := range c.Wheels {
		top, span := c.ray(i, s.pose)
		for _, end := range [...]vec.Vec3{top, top.Add(span)} {
			reached := broadphase.Box{Min: end, Max: end}
			reached.Grow(boundsMargin)
			box.Min, box.Max = box.Min.Min(reached.Min), box.Max.Max(reached.Max)
			s.bubble = vec.Max(s.bubble, s.arm(end).Len()+boundsMargin)
		}
	}
}

// upthrust returns the upward acceleration that a body's pending and lasting forces will give it.
func (w *World) upthrust(b *body) float32 {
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
