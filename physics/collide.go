package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/broadphase"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/solver"
	"github.com/entrain/entrain/vec"
)

// Distances in metres.
const (
	contactMargin = 1.0 / 64          // bodies at rest get contact points within this gap
	boundsMargin  = contactMargin / 2 // around each body's bounds
	reuseDistance = contactMargin / 4 // a pair keeps its points until it has shifted this far
)

// livePair is what a step knows of the pair with the same index.
type livePair struct {
	first, second broadphase.Proxy // the second is always awake, and its island owns the pair
}

// leads reports whether a is the frame in which its pair with b is measured: the
// one that is less mobile, or else larger. Turning it moves the other least.
func leads(a, b *definition) bool {
	if a.Motion != b.Motion {
		return a.Motion > b.Motion
	}
	return a.reach >= b.reach
}

// mayMeet reports whether filters and features let two bodies form a pair.
func (w *World) mayMeet(a, b *slot) bool {
	if !a.def.meets(b.def) {
		return false
	}
	for _, f := range w.features.all() {
		if f.separates(min(a.id, b.id), max(a.id, b.id)) {
			return false
		}
	}
	return true
}

// collide turns this step's overlaps into pairs and the solver's contacts. It
// walks them beside the last step's pairs, both in id order.
func (w *World) collide() {
	w.contacts, w.oldContacts = w.oldContacts, w.contacts
	w.contacts.reset()
	w.live, w.problem.Contacts = w.live[:0], w.problem.Contacts[:0]
	old := w.oldContacts.pairs
	var none pair
	for _, o := range w.overlaps {
		key := pairKey{w.slots[o.A].id, w.slots[o.B].id}
		for len(old) > 0 && old[0].pairKey != key && old[0].compare(key) < 0 {
			w.reportEnd(&old[0])
			old = old[1:]
		}
		before := &none
		if len(old) > 0 && old[0].pairKey == key {
			before, old = &old[0], old[1:]
		}
		w.renewPair(o, before)
	}
	for i := range old {
		w.reportEnd(&old[i])
	}
}

// renewPair adds the pair for an overlap, given what it was in the last step.
func (w *World) renewPair(o broadphase.Pair, before *pair) {
	a, b := &w.slots[o.A], &w.slots[o.B]
	live := livePair{o.A, o.B}
	if !leads(a.def, b.def) {
		live = livePair{o.B, o.A}
	}
	first, second := &w.slots[live.first], &w.slots[live.second]
	if second.island != nil || before.flags&cached == 0 && !w.mayMeet(a, b) {
		w.reportEnd(before)
		return
	}
	var flags pairFlags
	if a.def.Sensor {
		flags = sensorA
	} else if b.def.Sensor {
		flags = sensorB
	}
	if before.flags&sensing == flags {
		flags |= before.flags & touching
	} else {
		w.reportEnd(before)
	}
	w.live = append(w.live, live)
	w.contacts.pairs = append(w.contacts.pairs, pair{pairKey: pairKey{a.id, b.id}, flags: flags | cached})
	if flags&sensing == 0 {
		w.renewPatches(&w.contacts.pairs[len(w.contacts.pairs)-1], before, first, second)
	}
}

// shift is a small motion of a pair's second body in the frame of its first.
type shift struct{ move, turn vec.Vec3 }

func (w *World) renewPatches(p, before *pair, first, second *slot) {
	offset := second.pose.Position.Sub(first.pose.Position).Add(second.center.Sub(first.center))
	now := vec.Pose{Position: first.basis.ApplyTransposed(offset), Rotation: first.pose.Rotation.Inverse().Mul(second.pose.Rotation)}
	speed := second.travel.Sub(first.travel).Len() + first.swing + second.swing
	if before.flags&cached != 0 && speed < reuseDistance {
		turn := now.Rotation.Mul(before.relative.Rotation.Inverse())
		since := shift{now.Position.Sub(before.relative.Position), vec.XYZ(turn.X, turn.Y, turn.Z).Scale(float32(2 * turn.W))}
		drift := since.move.Len() + float32(since.turn.Len()*second.def.reach)
		if drift < vec.Min(reuseDistance, float32(second.def.thinness*0.1)) && vec.Abs(turn.W) > 0.9 {
			p.relative, p.patches = before.relative, w.contacts.copyPatches(w.oldContacts.patchesOf(before), &w.oldContacts)
			w.loadContacts(p, first, second, offset, &since)
			return
		}
	}
	p.relative = now
	margin := contactMargin + speed + second.fall.Sub(first.fall).Len()
	if speed > 2*contactMargin {
		ahead, excess := w.lookAhead(now, first, second)
		p.relative.Position, margin = now.Position.Add(ahead), margin-excess
		offset = offset.Add(first.basis.Apply(ahead))
	}
	w.findPatches(p, before, first.def, second.def, margin)
	if p.patches.count > 0 {
		w.loadContacts(p, first, second, offset, &shift{move: now.Position.Sub(p.relative.Position)})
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

// findPatches runs the narrow phase at p.relative, and carries impulses over from before.
func (w *World) findPatches(p, before *pair, a, b *definition, margin float32) {
	c, old := &w.contacts, w.oldContacts.patchesOf(before)
	center := p.relative.Position.Add(a.center)
	p.patches.first = uint32(len(c.patches))
	manifolds := geom.Collide(a.geometry, b.geometry, shapePose(p.relative, a, b), margin, &w.geometry)
	for i := range manifolds {
		m := &manifolds[i]
		if !partsCollide(a, b, m) {
			continue
		}
		found := patch{key: m.Key, normal: m.Normal, partA: m.PartA, partB: m.PartB, points: span{uint32(len(c.points)), uint32(m.Count)}}
		for _, at := range m.Points[:m.Count] {
			c.points = append(c.points, point{arm: at.Position.Sub(center), separation: at.Separation, id: at.ID})
		}
		for len(old) > 0 && old[0].key < m.Key {
			old = old[1:]
		}
		if len(old) > 0 && old[0].key == m.Key {
			found.impulses = old[0].impulses
			inheritImpulses(c.pointsOf(&found), w.oldContacts.pointsOf(&old[0]))
		}
		c.patches = append(c.patches, found)
		p.patches.count++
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
func (w *World) loadContacts(p *pair, first, second *slot, offset vec.Vec3, since *shift) {
	patches := w.contacts.patchesOf(p)
	for i := range patches {
		from, n := &patches[i], len(w.problem.Contacts)
		w.problem.Contacts = slices.Grow(w.problem.Contacts, 1)[:n+1]
		c := &w.problem.Contacts[n]
		c.A, c.B, c.Count = first.solverIndex(), second.index, int32(from.points.count)
		c.Normal, c.Cache = first.basis.Apply(from.normal), from.impulses
		mixSurfaces(c, first.def, second.def, from)
		lift, tilt := since.move.Dot(from.normal), from.normal.Cross(since.turn)
		points := w.contacts.pointsOf(from)
		for k := range points {
			at, to := &points[k], &c.Points[k]
			to.AnchorB = first.basis.Apply(at.arm)
			to.AnchorA = to.AnchorB.Add(offset)
			to.Separation, to.Impulse = at.separation+lift+tilt.Dot(at.arm), at.impulse
		}
		clear(c.Points[len(points):])
	}
}

func mixSurfaces(c *solver.Contact, a, b *definition, p *patch) {
	m := a.partMaterial(int(p.partA)).Mix(*b.partMaterial(int(p.partB)))
	c.Friction, c.StaticFriction, c.Restitution, c.RollingResistance = m.Friction, m.StaticFriction, m.Restitution, 0
	if m.RollingResistance > 0 {
		radius := b.partRadius(int(p.partB))
		if radius == 0 && a.Motion == Dynamic {
			radius = a.partRadius(int(p.partA))
		}
		c.RollingResistance = float32(m.RollingResistance * radius)
	}
}
