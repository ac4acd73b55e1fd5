package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// Distances in metres.
const (
	treadInset    = 0.02  // how far past an edge a stair's tread is looked for
	flushDistance = 0.001 // a point this near to a face's plane is flush with the face
)

// minRollingSpeed is the speed, in m/s, above which a body underfoot counts as rolling.
const minRollingSpeed = 0.1

// probeDistance is how far from its surface an avatar looks for stairs and ladders.
func (p *avatarParams) probeDistance() float32 { return p.StepHeight + ladderDistance }

// probeContact is a point on another body within an avatar's probe distance.
type probeContact struct {
	other         *slot
	point         vec.Vec3 // from the avatar's origin
	normal        vec.Vec3 // toward the avatar
	surfaceNormal vec.Vec3 // the normal of the tread if the point is on a stair's edge, and otherwise normal
	velocity      vec.Vec3 // of the other body's surface there
	gap           float32
	lift          float32 // the least that the avatar must rise for this step; negative if it has room to drop
	isStair       bool
	isSeam        bool // it is on an edge between flush pieces, so one piece in their place would not give it
	rolls         bool // it is on a light body that is rolling, which cannot carry the avatar along
	measured      bool
}

// nearDistance returns how far an avatar must look at static bodies, unless it is about to drop or to rise by more
// than that. It covers ladders, steep slopes, and every stair that the step's travel can reach.
func (w *World) nearDistance(b *body, state *avatarState) float32 {
	p := b.def.avatar
	travel := p.stairTravel(horizontal(b.velocity).Len(), horizontal(state.targetVelocity).Len(), w.settings.timeStep)
	return vec.Min(vec.Max(travel, ladderDistance)+treadInset, p.probeDistance())
}

// stairTravel returns how far an avatar may go toward a stair in a step, given its present and intended speeds
// that way. It includes the substep that the solver looks ahead.
func (p *avatarParams) stairTravel(speed, intended, dt float32) float32 {
	speed = vec.Max(speed, vec.Min(intended, speed+float32(p.MaxAcceleration*dt)))
	return float32(float32(1.5*speed) * dt)
}

// probeSurroundings fills w.probeContacts, in id order. It looks only a given distance at static bodies.
func (w *World) probeSurroundings(b *body, state *avatarState, staticReach float32) {
	proxy := w.proxies[b.id]
	self, reach := &w.slots[proxy], b.def.avatar.probeDistance()
	box := broadphase.Box(b.def.geometry.Bounds(b.pose))
	box.Grow(reach)
	w.probeContacts = w.probeContacts[:0]
	w.nearby = w.broadPhase.AppendAround(w.nearby[:0], proxy, box)
	for _, p := range w.nearby {
		other := &w.slots[p]
		if !w.blocksProbe(other, self) {
			continue
		}
		pose := other.pose.Relative(b.pose)
		margin := reach
		if other.motion == Static {
			margin = staticReach
		}
		manifolds := geom.CollideUpright(other.def.geometry, b.def.geometry, pose, margin, &w.geometry)
		manifolds = dropOneWay(manifolds, other, self, pose.Rotation, false)
		for i := range manifolds {
			if m := &manifolds[i]; partsCollide(other.def, b.def, m) {
				w.probeContacts = append(w.probeContacts, newProbeContact(other, b, m))
			}
		}
	}
	for i := range w.probeContacts {
		c := &w.probeContacts[i]
		c.isSeam = w.isOnSeam(c, b, state)
		if !c.isSeam {
			w.measureProbeContact(c, b, state)
		}
	}
	w.probeContacts = slices.DeleteFunc(w.probeContacts, func(c probeContact) bool { return c.isSeam })
}

// isOnSeam reports whether a contact is on an edge that lies in the plane of a nearer face.
func (w *World) isOnSeam(c *probeContact, b *body, state *avatarState) bool {
	const cosSame = 1 - 1e-6
	for i := range w.probeContacts {
		face := &w.probeContacts[i]
		if face.gap >= c.gap || face.normal.Dot(c.normal) > cosSame || vec.Abs(c.point.Sub(face.point).Dot(face.normal)) > flushDistance {
			continue
		}
		if c.other.def.Climbable && !face.other.def.Climbable {
			continue
		}
		w.measureProbeContact(face, b, state)
		if !face.isStair {
			return true
		}
	}
	return false
}

// isCovered reports whether another piece lies on a tread, as one panel of a wall does on the next. The
// point is on the tread, in the world. Only a steep piece that is about as near as the edge can, so most stairs need no ray.
func (w *World) isCovered(c *probeContact, b *body, point vec.Vec3) bool {
	p := b.def.avatar
	from := b.pose.Position.AddScaled(up, p.StepHeight-p.halfSegment)
	ray := probe{pose: vec.At(from), translation: point.AddScaled(up, flushDistance).Sub(from)}
	for i := range w.probeContacts {
		cover := &w.probeContacts[i]
		if cover == c || cover.other.def.actual().Motion == Dynamic || cover.normal.Y >= p.minGroundNormalY || vec.Abs(cover.gap-c.gap) > treadInset {
			continue
		}
		if _, found := w.cast(&ray, cover.other, b.def.Filter); found {
			return true
		}
	}
	return false
}

// blocksProbe reports whether a body is solid to the probes of another.
func (w *World) blocksProbe(other, self *slot) bool {
	if other == self || other.def.Sensor || self.def.Sensor {
		return false
	}
	if self.motion != Dynamic { // it is not simulated, so it has no pairs
		return other.def.accepts(self.def.Filter) && !w.separated(self.id, other.id)
	}
	return w.shouldCollide(self, other) && !w.features.crushes.yieldsTo(self.id, other.id)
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
		end.Y = p.upperCenter
	}
	point := end.AddScaled(normal, -(p.radius + nearest.Separation))
	return probeContact{other: other, point: point, normal: normal, surfaceNormal: normal, gap: nearest.Separation}
}

// measureProbeContact fills in a contact's velocity and lift, and finds out whether it is a stair. It does so only once.
func (w *World) measureProbeContact(c *probeContact, b *body, state *avatarState) {
	if c.measured {
		return
	}
	c.measured = true
	dt := w.settings.timeStep
	c.velocity, c.lift = w.velocityAt(c.other, b.pose.Position.Add(c.point)), -limits.MaxCoordinate
	if c.normal.Y > minSupportNormalY {
		c.lift = float32(-vec.Max(c.gap, 0) / c.normal.Y)
	}
	// A light body is kicked aside, not stepped on.
	light := c.other.motion == Dynamic && float32(c.other.def.inverseMass*0.5) > b.def.inverseMass
	c.rolls = light && float32(horizontal(c.other.turn).Len()*c.other.def.innerRadius) > float32(minRollingSpeed*dt)
	if c.rolls {
		c.velocity = state.groundVelocity.AddScaled(up, c.velocity.Y)
	}
	if c.normal.Y <= 0.9999 && c.normal.Y >= -minSupportNormalY && !light && c.other.def.avatar == nil {
		w.measureStair(c, b, state)
	}
	c.velocity = c.velocity.Add(c.other.surfaceVelocity(c.surfaceNormal))
}

// measureStair looks for a tread beyond a contact. If there is one, it finds the lift that gets the avatar onto it.
func (w *World) measureStair(c *probeContact, b *body, state *avatarState) {
	p, dt := b.def.avatar, w.settings.timeStep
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
	// The ray may have met the tread at its very edge, where nothing covers it.
	further := hit.Point.AddScaled(perpendicularPart(inward, hit.Normal), treadInset)
	if !c.other.stopsAlong(hit.Normal) || w.isCovered(c, b, further) {
		return
	}
	c.isStair = true
	c.surfaceNormal = hit.Normal
	edge := c.point.Y
	if c.normal.Y <= minSupportNormalY {
		edge = from.Y - float32(depth*hit.Fraction)
	}
	approach := vec.Max(b.velocity.Sub(c.velocity).Dot(inward), 0)
	travel := p.stairTravel(approach, state.targetVelocity.Dot(inward), dt)
	// At this distance from the edge, the contact's plane does not block that travel.
	away := horizontal(c.point).Len()
	radius := p.radius
	distance := float32(0.5 * (radius + vec.Sqrt(float32(radius*radius)+float32(float32(4*away)*travel))))
	c.lift = -limits.MaxCoordinate
	if distance > away {
		c.lift = edge + p.halfSegment + vec.Sqrt(float32((distance-away)*(distance+away)))
		c.lift = vec.Min(c.lift, vec.Clamp(edge+p.halfSegment+radius, 0, p.probeDistance()))
	}
}
