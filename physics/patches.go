package physics

import (
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/lane"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Distances in metres.
const (
	contactMargin = 1.0 / 64          // bodies at rest get contact points within this gap
	boundsMargin  = contactMargin / 2 // around each body's bounds
	reuseDistance = contactMargin / 4 // a pair keeps its points until it has shifted this far
)

// shift is a small motion of a pair's second body in the frame of its first.
type shift struct{ move, turn vec.Vec3 }

// collider gives pairs their patches, a queue of them at a time.
type collider struct {
	pairRun
	geometry geom.Scratch
	mixture  mixture

	relating  relating
	waiting   lane.Queue[pairLink]
	held      [lane.QueueSize]holding
	relations [lane.QueueSize]relation
}

// holding is a pair as it was in the last step, and where its patches and points start in its run.
type holding struct {
	*pair
	patch, point uint32
}

type relating struct {
	slots     []slot
	pairs     []pair
	relations []relation
}

type pairLink struct {
	first, second  broadphase.Proxy
	pair, relation int32
}

// relation is how a pair's second body lies and moves, seen from its first.
type relation struct {
	pose           vec.Pose // between the centres of mass
	speed          float32  // the most that their surfaces may close in the step
	offset         vec.Vec3 // the position, in world axes
	since          shift    // since the patches were found
	moveSq, sineSq float32  // of that move, and of half that turn
	_              float32
}

//kernel:lanes
func relate(s *relating, at *pairLink) {
	first, second, then := &s.slots[at.first], &s.slots[at.second], s.pairs[at.pair].relative
	offset := first.offsetTo(second)
	now := vec.Pose{Position: first.basis.ApplyTransposed(offset), Rotation: first.pose.Rotation.Inverse().Mul(second.pose.Rotation)}
	turn := now.Rotation.Mul(then.Rotation.Inverse())
	sine, move := vec.XYZ(turn.X, turn.Y, turn.Z), now.Position.Sub(then.Position)
	s.relations[at.relation] = relation{
		pose: now, offset: offset, speed: second.travel.Sub(first.travel).Len() + first.swing + second.swing,
		since: shift{move, sine.Scale(turn.W + turn.W)}, moveSq: move.LenSq(), sineSq: sine.LenSq(),
	}
}

// renewWaiting keeps each waiting pair's patches if it has barely moved, or else finds them again.
func (c *collider) renewWaiting(w *World) {
	count := c.waiting.Len()
	c.relating = relating{w.slots, c.found.pairs, c.relations[:]}
	fastestKernels.relate(&c.relating, c.waiting.Take())
	for i := range count {
		at, before, r := c.waiting.At(i), &c.held[i], &c.relations[i]
		p, first, second := &c.found.pairs[at.pair], &w.slots[at.first], &w.slots[at.second]
		patches, points := c.old.patches[before.patch:][:before.patches], c.old.points[before.point:]
		effortBefore := c.geometry.Effort
		if d := second.def; before.flags&cached == 0 || !(r.speed < reuseDistance && r.moveSq+float32(r.sineSq*d.reuseLeverSq) < d.reuseDriftSq) {
			start := c.renewPatches(p, r, patches, points, first, second)
			if l := before.flags.load(); l != 0 && p.patches == 1 {
				l.spread(c.found.points[start:])
			}
			c.loadContacts(c.found.patches[len(c.loads):], c.found.points[start:], first, second, r)
		} else if p.patches = before.patches; p.patches > 0 {
			c.keepPatches(patches, points)
			c.loadContacts(patches, points, first, second, r)
		}
		c.live[at.pair].effort = int32(c.geometry.Effort-effortBefore) + solveEffort*int32(p.patches)
	}
}

// renewPatches finds a pair's patches, updates its relation to suit, and returns where its points start.
func (c *collider) renewPatches(p *pair, r *relation, old []patch, oldPoints []point, first, second *slot) int {
	p.relative = r.pose
	margin := contactMargin + r.speed + second.fall.Sub(first.fall).Len()
	if r.speed > 2*contactMargin {
		ahead, excess := lookAhead(p.relative, first, second, &c.geometry)
		p.relative.Position, margin = r.pose.Position.Add(ahead), margin-excess
		r.offset = r.offset.Add(first.basis.Apply(ahead))
	}
	r.since = shift{move: r.pose.Position.Sub(p.relative.Position)}
	start := len(c.found.points)
	c.effort += searchEffort
	c.findPatches(p, old, oldPoints, first.def, second.def, margin)
	return start
}

// keepPatches copies item by item, which for so few is quicker than a call to copy.
func (c *collider) keepPatches(patches []patch, points []point) {
	for i := range patches {
		*grow(&c.found.patches) = patches[i]
		for k := range patches[i].points {
			*grow(&c.found.points) = points[k]
		}
		points = points[patches[i].points:]
	}
}

// shapePose turns a pose between centres of mass into the pose of b's shape in the frame of a's.
func shapePose(relative vec.Pose, a, b *definition) vec.Pose {
	relative.Position = relative.Position.Add(a.center)
	if !isZero(b.center) {
		relative.Position = relative.Position.Sub(relative.Rotation.Rotate(b.center))
	}
	return relative
}

// findPatches runs the narrow phase at p.relative, and carries over the impulses that the pair held.
func (c *collider) findPatches(p *pair, old []patch, oldPoints []point, a, b *definition, margin float32) {
	set := &c.found
	center := p.relative.Position.Add(a.center)
	manifolds := geom.Collide(a.geometry, b.geometry, shapePose(p.relative, a, b), margin, &c.geometry)
	p.patches = 0
	for i := range min(len(manifolds), math.MaxUint16) {
		m := &manifolds[i]
		if !partsCollide(a, b, m) {
			continue
		}
		found, start := grow(&set.patches), len(set.points)
		*found = patch{key: m.Key, normal: m.Normal, points: uint32(m.Count), partA: uint16(m.PartA), partB: uint16(m.PartB)}
		for _, at := range m.Points[:m.Count] {
			set.points = append(set.points, point{arm: at.Position.Sub(center), separation: at.Separation, id: at.ID})
		}
		for len(old) > 0 && old[0].key < m.Key {
			old, oldPoints = old[1:], oldPoints[old[0].points:]
		}
		if len(old) > 0 && old[0].key == m.Key {
			found.impulses = old[0].impulses
			inheritImpulses(set.points[start:], oldPoints[:old[0].points])
		}
		p.patches++
	}
}

func partsCollide(a, b *definition, m *geom.Manifold) bool {
	return a.partFilter(int(m.PartA)).Collides(b.partFilter(int(m.PartB)))
}

// inheritImpulses matches points by their features, or else by their place: a
// corner that lies on an edge changes features at the slightest motion.
func inheritImpulses(points, old []point) {
	var heirs, taken uint
	for i := range points {
		for k := range old {
			if old[k].id == points[i].id {
				points[i].impulse, heirs, taken = old[k].impulse, heirs|1<<i, taken|1<<k
			}
		}
	}
	for i := range points {
		for k := 0; k < len(old) && heirs&(1<<i) == 0; k++ {
			if taken&(1<<k) == 0 && old[k].arm.Sub(points[i].arm).LenSq() < 4*contactMargin*contactMargin {
				points[i].impulse, heirs, taken = old[k].impulse, heirs|1<<i, taken|1<<k
			}
		}
	}
}

// loadContacts gives the solver a pair's patches, moved by the shift since they
// were found. The points follow the second body's centre but not its turning,
// so that a ball that starts to roll gains no torque from them.
func (c *collider) loadContacts(patches []patch, points []point, first, second *slot, r *relation) {
	m := &first.basis
	for i := range patches {
		from, load := &patches[i], grow(&c.loads)
		load.A, load.B, load.Count, load.Cache = first.solverIndex(), second.index, int32(from.points), from.impulses
		c.mixture.apply(load, first.def, second.def, from)
		n := from.normal
		load.Normal = m.X.Scale(n.X).AddScaled(m.Y, n.Y).AddScaled(m.Z, n.Z)
		lift, tilt := r.since.move.Dot(n), n.Cross(r.since.turn)
		if from.points == solver.MaxPoints-1 {
			load.Points[solver.MaxPoints-1] = solver.Point{}
		}
		for k := range points[:from.points] {
			at, to := &points[k], &load.Points[k]
			arm := m.X.Scale(at.arm.X).AddScaled(m.Y, at.arm.Y).AddScaled(m.Z, at.arm.Z)
			to.AnchorA, to.AnchorB = arm.Add(r.offset), arm
			to.Separation, to.Impulse = at.separation+lift+tilt.Dot(at.arm), at.impulse
		}
		points = points[from.points:]
	}
}

// mixture remembers the last two materials mixed, which are usually the next two.
type mixture struct {
	a, b  uint64 // the definitions' surface keys
	mixed shape.Material
}

// apply gives a contact the mixed material of a patch.
func (last *mixture) apply(c *solver.Contact, a, b *definition, p *patch) {
	if a.surface != last.a || b.surface != last.b || a.surface == 0 || b.surface == 0 {
		*last = mixture{a.surface, b.surface, a.partMaterial(int(p.partA)).Mix(*b.partMaterial(int(p.partB)))}
		if a.gait != nil || b.gait != nil {
			last.mixed = shape.Material{}
		}
	}
	m := &last.mixed
	c.Friction, c.StaticFriction, c.Restitution, c.RollingResistance = m.Friction, m.StaticFriction, m.Restitution, 0
	if m.RollingResistance > 0 {
		radius := b.partRadius(int(p.partB))
		if radius == 0 && a.Motion == Dynamic {
			radius = a.partRadius(int(p.partA))
		}
		c.RollingResistance = float32(m.RollingResistance * radius)
	}
}
