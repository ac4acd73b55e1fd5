package physics

import (
	"math"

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

// shift is a small motion of a pair's second body in the frame of its first.
type shift struct{ move, turn vec.Vec3 }

// renewPatches keeps a pair's patches if it has barely moved, or else finds them again.
func (w *World) renewPatches(p, before *pair, held *contactSet, first, second *slot) {
	offset := second.pose.Position.Sub(first.pose.Position).Add(second.center.Sub(first.center))
	m := &first.basis
	position := vec.XYZ(m.X.Dot(offset), m.Y.Dot(offset), m.Z.Dot(offset))
	rotation := first.pose.Rotation.Inverse().Mul(second.pose.Rotation)
	speed := second.travel.Sub(first.travel).Len() + first.swing + second.swing
	if before.flags&cached != 0 && speed < reuseDistance {
		d, turn := second.def, rotation.Mul(before.relative.Rotation.Inverse())
		sine, move := vec.XYZ(turn.X, turn.Y, turn.Z), position.Sub(before.relative.Position)
		if move.LenSq()+float32(sine.LenSq()*d.reuseLeverSq) < d.reuseDriftSq {
			if p.relative, p.patches = before.relative, before.patches; p.patches > 0 {
				w.keepPatches(held)
				w.loadContacts(held.patches, held.points, first, second, offset, shift{move, sine.Scale(turn.W + turn.W)})
			}
			return
		}
	}
	p.relative = vec.Pose{Position: position, Rotation: rotation}
	margin := contactMargin + speed + second.fall.Sub(first.fall).Len()
	if speed > 2*contactMargin {
		ahead, excess := w.lookAhead(p.relative, first, second)
		p.relative.Position, margin = position.Add(ahead), margin-excess
		offset = offset.Add(m.Apply(ahead))
	}
	c := &w.contacts
	patches, points := len(c.patches), len(c.points)
	w.findPatches(p, held, first.def, second.def, margin)
	if l := before.flags.load(); l != 0 && p.patches == 1 {
		l.spread(c.points[points:])
	}
	w.loadContacts(c.patches[patches:], c.points[points:], first, second, offset, shift{move: position.Sub(p.relative.Position)})
}

// keepPatches copies item by item, which for so few is quicker than a call to copy.
func (w *World) keepPatches(held *contactSet) {
	for i := range held.patches {
		*grow(&w.contacts.patches) = held.patches[i]
	}
	for i := range held.points {
		*grow(&w.contacts.points) = held.points[i]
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
func (w *World) findPatches(p *pair, held *contactSet, a, b *definition, margin float32) {
	c, old, oldPoints := &w.contacts, held.patches, held.points
	center := p.relative.Position.Add(a.center)
	manifolds := geom.Collide(a.geometry, b.geometry, shapePose(p.relative, a, b), margin, &w.geometry)
	p.patches = 0
	for i := range min(len(manifolds), math.MaxUint16) {
		m := &manifolds[i]
		if !partsCollide(a, b, m) {
			continue
		}
		found, start := grow(&c.patches), len(c.points)
		*found = patch{key: m.Key, normal: m.Normal, points: uint32(m.Count), partA: uint16(m.PartA), partB: uint16(m.PartB)}
		for _, at := range m.Points[:m.Count] {
			c.points = append(c.points, point{arm: at.Position.Sub(center), separation: at.Separation, id: at.ID})
		}
		for len(old) > 0 && old[0].key < m.Key {
			old, oldPoints = old[1:], oldPoints[old[0].points:]
		}
		if len(old) > 0 && old[0].key == m.Key {
			found.impulses = old[0].impulses
			inheritImpulses(c.points[start:], oldPoints[:old[0].points])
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
func (w *World) loadContacts(patches []patch, points []point, first, second *slot, offset vec.Vec3, since shift) {
	m := &first.basis
	for i := range patches {
		from, c := &patches[i], grow(&w.problem.Contacts)
		c.A, c.B, c.Count, c.Cache = first.solverIndex(), second.index, int32(from.points), from.impulses
		w.mixSurfaces(c, first.def, second.def, from)
		n := from.normal
		c.Normal = m.X.Scale(n.X).AddScaled(m.Y, n.Y).AddScaled(m.Z, n.Z)
		lift, tilt := since.move.Dot(n), n.Cross(since.turn)
		c.Points = [solver.MaxPoints]solver.Point{}
		for k := range points[:from.points] {
			at, to := &points[k], &c.Points[k]
			arm := m.X.Scale(at.arm.X).AddScaled(m.Y, at.arm.Y).AddScaled(m.Z, at.arm.Z)
			to.AnchorA, to.AnchorB = arm.Add(offset), arm
			to.Separation, to.Impulse = at.separation+lift+tilt.Dot(at.arm), at.impulse
		}
		points = points[from.points:]
	}
}

// mixture remembers the last two materials mixed, which are usually the next two.
type mixture struct {
	a, b  uint64 // the definitions' surface keys
	mixed Material
}

func (w *World) mixSurfaces(c *solver.Contact, a, b *definition, p *patch) {
	last := &w.mixture
	if a.surface != last.a || b.surface != last.b || a.surface == 0 || b.surface == 0 {
		*last = mixture{a.surface, b.surface, a.partMaterial(int(p.partA)).Mix(*b.partMaterial(int(p.partB)))}
		if a.gait != nil || b.gait != nil {
			last.mixed = Material{}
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
