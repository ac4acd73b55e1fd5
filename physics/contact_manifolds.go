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

// poseDelta is a small motion of a pair's second body in the frame of its first.
type poseDelta struct{ move, turn vec.Vec3 }

// narrowPhase finds the manifolds of a run of pairs, one queue of pairs at a time.
type narrowPhase struct {
	pairRun
	geometry  geom.Scratch
	materials materialCache
	seams     seamFinder
	lastAxes  []geom.KeyedAxis // of one pair

	anyConveyor bool // some contact has a surface velocity

	args     pairKernelArgs
	queue    lane.Queue[pairKernelItem]
	previous [lane.QueueSize]previousPair
	motions  [lane.QueueSize]relativeMotion
}

// previousPair is a pair as it was in the last step, and where its manifolds and points start in its run.
type previousPair struct {
	*pair
	manifold, point uint32
}

type pairKernelArgs struct {
	slots   []slot
	pairs   []pair
	motions []relativeMotion
}

type pairKernelItem struct {
	first, second broadphase.Proxy
	pair, motion  int32
}

// relativeMotion is the pose and motion of a pair's second body in the frame of its first.
type relativeMotion struct {
	pose           vec.Pose  // between the centres of mass
	speed          float32   // the most that their surfaces may close in the step
	offset         vec.Vec3  // the position, in world axes
	since          poseDelta // since the manifolds were found
	moveSq, sineSq float32   // of that move, and of half that turn
	_              float32
}

// findRelativeMotion fills in the relativeMotion of one queued pair.
//
//kernel:lanes
func findRelativeMotion(s *pairKernelArgs, at *pairKernelItem) {
	first, second, then := &s.slots[at.first], &s.slots[at.second], s.pairs[at.pair].relative
	offset := first.offsetTo(second)
	now := relativePose(first, second, offset)
	turn := now.Rotation.Mul(then.Rotation.Inverse())
	sine := vec.XYZ(turn.X, turn.Y, turn.Z)
	move := now.Position.Sub(then.Position)
	s.motions[at.motion] = relativeMotion{
		pose: now, offset: offset, speed: closingTravel(first, second),
		since: poseDelta{move, sine.Scale(turn.W + turn.W)}, moveSq: move.LenSq(), sineSq: sine.LenSq(),
	}
}

// flushQueue reuses each queued pair's manifolds if it has barely moved, or else finds them again.
func (c *narrowPhase) flushQueue(w *World) {
	count := c.queue.Len()
	c.args = pairKernelArgs{w.slots, c.found.pairs, c.motions[:]}
	fastestKernels.findRelativeMotion(&c.args, c.queue.Take())
	for i := range count {
		at, before, r := c.queue.At(i), &c.previous[i], &c.motions[i]
		p, first, second := &c.found.pairs[at.pair], &w.slots[at.first], &w.slots[at.second]
		costBefore := c.geometry.Cost
		d := second.def
		barelyMoved := r.speed < reuseDistance && r.moveSq+float32(r.sineSq*d.reuseLeverSq) < d.reuseDriftSq
		if before.flags&(cached|transient) != cached || !barelyMoved {
			c.updateManifolds(w, at.pair, before, r, first, second)
		} else {
			p.manifolds = before.manifolds
			if p.manifolds > 0 {
				manifolds := c.old.manifolds[before.manifold:][:before.manifolds]
				points := c.old.points[before.point:]
				c.reuseManifolds(manifolds, points)
				c.addSolverContacts(manifolds, points, first, second, r)
			}
		}
		c.active[at.pair].cost = int32(c.geometry.Cost-costBefore) + solveCost*int32(p.manifolds)
	}
}

// updateManifolds finds a pair's manifolds again, and gives them to the solver.
func (c *narrowPhase) updateManifolds(w *World, index int32, before *previousPair, r *relativeMotion, first, second *slot) {
	p := &c.found.pairs[index]
	c.cost += narrowPhaseCost
	p.relative = r.pose
	r.since = poseDelta{}
	if before.manifolds == 0 && staysApart(first, second, r) {
		p.manifolds = 0
		return
	}
	path := pairPath{touching: p.flags&touching != 0}
	path.Last = c.axesOf(before)
	path.predict(w, r.pose, r.speed, first, second, &c.geometry)
	manifolds, isTransient := path.collide(first, second, &c.geometry)
	path.Covers = c.seams.coversFor(w, first, second, &path, manifolds, &c.geometry)
	if path.Covers != nil {
		manifolds, isTransient = path.collide(first, second, &c.geometry)
	}
	manifolds = manifolds[:min(len(manifolds), math.MaxUint16)]
	p.manifolds = uint16(len(manifolds))

	firstManifold, firstPoint := len(c.found.manifolds), len(c.found.points)
	c.storeManifolds(manifolds, first, second, r.pose.Position, before)
	if l := before.flags.warmImpulse(); l != 0 && p.manifolds == 1 {
		l.spread(c.found.points[firstPoint:])
	}
	c.addSolverContacts(c.found.manifolds[firstManifold:], c.found.points[firstPoint:], first, second, r)
	if isTransient {
		p.flags |= transient
		moveAnchors(c.solverContacts[firstManifold:], manifolds, first)
	}
	if path.swingMeets {
		s := w.swingOf(first, second)
		s.time = path.swingTime
		c.placeSwingContacts(s, index, firstManifold, manifolds)
	}
}

// axesOf returns the axes that a pair had in the last step. They last until the next call.
func (c *narrowPhase) axesOf(before *previousPair) []geom.KeyedAxis {
	c.lastAxes = c.lastAxes[:0]
	old := c.old.manifolds[before.manifold:][:before.manifolds]
	for i := range old {
		axis := pushBack(&c.lastAxes)
		axis.Key = old[i].key
		axis.Normal = old[i].normal
		axis.Features = old[i].features
	}
	return c.lastAxes
}

// reuseManifolds copies item by item, which for so few is quicker than a call to copy.
func (c *narrowPhase) reuseManifolds(manifolds []manifold, points []manifoldPoint) {
	for i := range manifolds {
		*pushBack(&c.found.manifolds) = manifolds[i]
		for k := range manifolds[i].points {
			*pushBack(&c.found.points) = points[k]
		}
		points = points[manifolds[i].points:]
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

// storeManifolds adds a pair's new manifolds to the set, and carries over its impulses for warm starting.
// Offset is between the centres of mass, in the axes of the first body.
func (c *narrowPhase) storeManifolds(manifolds []geom.Manifold, first, second *slot, offset vec.Vec3, before *previousPair) {
	center := offset.Add(first.def.center)
	set := &c.found
	old, oldPoints := c.old.manifolds[before.manifold:][:before.manifolds], c.old.points[before.point:]
	for i := range manifolds {
		m := &manifolds[i]
		found := pushBack(&set.manifolds)
		start := len(set.points)
		found.key = m.Key
		found.normal = m.Normal
		found.impulses = solver.Cache{}
		found.features = m.Features
		found.points = uint16(m.Count)
		moved := center.Add(m.Lead)
		for k := range m.Count {
			at := &m.Points[k]
			arm := at.Position.Sub(moved)
			if first.motion != Dynamic && at.Separation > 0 { // friction will act on the second body's surface
				arm = arm.AddScaled(m.Normal, float32(0.5*at.Separation))
			}
			point := pushBack(&set.points)
			point.arm = arm
			point.separation = startSeparation(m, at)
			point.impulse = 0
			point.id = at.ID
		}
		for len(old) > 0 && old[0].key < m.Key {
			c.keepImpulsesOf(first, second, old[:1], oldPoints)
			old, oldPoints = old[1:], oldPoints[old[0].points:]
		}
		if len(old) > 0 && old[0].key == m.Key {
			found.impulses = old[0].impulses
			matched := matchImpulses(set.points[start:], oldPoints[:old[0].points])
			c.keepUnmatched(first, second, &old[0], oldPoints, matched, solver.Cache{})
			old, oldPoints = old[1:], oldPoints[old[0].points:]
		}
	}
	c.keepImpulsesOf(first, second, old, oldPoints)
}

func partsCollide(a, b *definition, m *geom.Manifold) bool {
	return a.partFilter(int(m.PartA)).Collides(b.partFilter(int(m.PartB)))
}

// matchImpulses matches new points to old ones by feature id, or else by position: a corner that lies
// on an edge changes features at the slightest motion. It returns a bit for each old point that it matched.
func matchImpulses(points, old []manifoldPoint) (taken uint) {
	same := 0
	for ; same < min(len(points), len(old)) && points[same].id == old[same].id; same++ {
		points[same].impulse = old[same].impulse
	}
	taken = 1<<same - 1
	if same == len(points) || same == len(old) {
		return taken
	}
	matched := taken
	for i := same; i < len(points); i++ {
		for k := same; k < len(old); k++ {
			if old[k].id == points[i].id {
				points[i].impulse, matched, taken = old[k].impulse, matched|1<<i, taken|1<<k
			}
		}
	}
	for i := range points {
		for k := 0; k < len(old) && matched&(1<<i) == 0; k++ {
			if taken&(1<<k) == 0 && old[k].arm.Sub(points[i].arm).LenSq() < 4*contactMargin*contactMargin {
				points[i].impulse, matched, taken = old[k].impulse, matched|1<<i, taken|1<<k
			}
		}
	}
	return taken
}

// addSolverContacts gives the solver a pair's manifolds, adjusted for the motion since they were
// found. The points follow the second body's centre but not its rotation, so that a ball that starts
// to roll gains no torque from them.
func (c *narrowPhase) addSolverContacts(manifolds []manifold, points []manifoldPoint, first, second *slot, r *relativeMotion) {
	m := &first.basis
	for i := range manifolds {
		from := &manifolds[i]
		if first.motion != Dynamic || len(manifolds) > 1 {
			c.mergeable = append(c.mergeable, mergeableContact{int32(len(c.solverContacts)), first})
		}
		contact := pushBack(&c.solverContacts)
		contact.A = first.solverIndex()
		contact.B = second.index
		contact.Count = int32(from.points)
		contact.Cache = from.impulses
		c.materials.apply(contact, first.def, second.def, from)
		n := from.normal
		contact.Normal = m.X.Scale(n.X).AddScaled(m.Y, n.Y).AddScaled(m.Z, n.Z)
		c.setSurfaceVelocity(contact, first, second)
		lift, tilt := r.since.move.Dot(n), n.Cross(r.since.turn)
		if from.points == solver.MaxPoints-1 {
			contact.Points[solver.MaxPoints-1] = solver.Point{}
		}
		for k := range points[:from.points] {
			at, to := &points[k], &contact.Points[k]
			arm := m.X.Scale(at.arm.X).AddScaled(m.Y, at.arm.Y).AddScaled(m.Z, at.arm.Z)
			to.AnchorA, to.AnchorB = arm.Add(r.offset), arm
			to.Separation, to.Impulse = at.separation+lift+tilt.Dot(at.arm), at.impulse
		}
		points = points[from.points:]
	}
}

// materialCache remembers the last two materials mixed, which are usually the next two.
type materialCache struct {
	a, b  uint64 // the definitions' material keys
	mixed shape.Material
}

// apply gives a contact the mixed material of a manifold.
func (last *materialCache) apply(c *solver.Contact, a, b *definition, p *manifold) {
	if a.materialKey != last.a || b.materialKey != last.b || a.materialKey == 0 || b.materialKey == 0 {
		*last = materialCache{a.materialKey, b.materialKey, a.partMaterial(p.partA()).Mix(*b.partMaterial(p.partB()))}
		if a.avatar != nil || b.avatar != nil {
			last.mixed = shape.Material{}
		}
	}
	m := &last.mixed
	c.Friction = m.Friction
	c.StaticFriction = m.StaticFriction
	c.Restitution = m.Restitution
	c.RollingResistance = 0
	if m.RollingResistance > 0 {
		radius := b.partRadius(p.partB())
		if radius == 0 && a.Motion == Dynamic {
			radius = a.partRadius(p.partA())
		}
		c.RollingResistance = float32(m.RollingResistance * radius)
	}
}
