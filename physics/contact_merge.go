package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A body that lies across a seam has a manifold with each piece. Solved in turn, they would tip and
// steer it, as one manifold does not. So for the solve, those with one normal, material and motion
// become one contact. Afterwards each gets back its share of the impulses.

// idleSeparation, in metres, is that of a contact that must not act, as when it has been merged into another.
const idleSeparation = 1e4

// cosSameNormal is the cosine of the greatest angle between the normals of one flat surface.
const cosSameNormal = 0.99999

// maxGroupsSearched keeps the work linear in the number of contacts.
const maxGroupsSearched = 32

type mergeableContact struct {
	contact  int32 // its index in the run
	obstacle *slot // its first body
}

// contactMerger holds for one step.
type contactMerger struct {
	firstPart []int32 // by awake body: one more than the index of its first part in lastGroup, or 0
	lastGroup []int32 // by part: one more than the index of its last group
	groups    []contactGroup
	merged    []int32 // the groups with more than one member, or that land
	members   []groupMember
	saved     []solver.Contact // by member
	points    []geom.Point
	order     partOrder
}

// contactGroup is a set of the contacts of one part of a body that can be merged.
type contactGroup struct {
	contact    int32 // the first, which stands for all
	previous   int32 // one more than the index of the part's previous group
	lastMember int32 // one more than an index; 0 while the first contact is alone
	obstacle   *slot // of the first
	isCompound bool
	onCurve    bool                     // its obstacle also touches the part with a slightly different normal
	sources    [solver.MaxPoints]uint32 // for each merged point, the id of the nearest of its members' points
}

type groupMember struct {
	contact  int32
	previous int32 // one more than an index
	obstacle *slot
}

// mergeSeamContacts merges contacts before the solve.
func (w *World) mergeSeamContacts() {
	m := &w.merger
	m.firstPart = resize(m.firstPart[:0], len(w.awake))
	clear(m.firstPart)
	m.lastGroup = m.lastGroup[:0]
	m.groups, m.merged, m.members, m.saved = m.groups[:0], m.merged[:0], m.members[:0], m.saved[:0]
	for _, r := range w.runs {
		for _, at := range r.mergeable {
			// A crush may have replaced the contact.
			if c := &w.problem.Contacts[r.firstManifold+int(at.contact)]; c.B != solver.Static && c.Points[0].Separation != idleSeparation {
				m.add(w, int32(r.firstManifold)+at.contact, at.obstacle)
			}
		}
	}
	for i := range m.groups {
		if g := &m.groups[i]; g.lastMember == 0 && w.landsAlone(g) {
			m.beginMerge(w, int32(i))
		}
	}
	for _, g := range m.merged {
		m.merge(w, &m.groups[g])
	}
	for _, r := range w.runs {
		for i := range r.unmatched {
			m.transfer(w, &r.unmatched[i])
		}
	}
	m.order.sort(w, m.groups)
}

// lastGroupOf returns the head of the list of groups for a contact's part of its second body.
// Four points cannot stand for several parts of a curved body: it would rock on them for ever.
func (m *contactMerger) lastGroupOf(w *World, contact int32) *int32 {
	body := w.problem.Contacts[contact].B
	if m.firstPart[body] == 0 {
		first := len(m.lastGroup)
		m.firstPart[body] = int32(first + 1)
		m.lastGroup = resize(m.lastGroup, first+w.awake[body].def.geometry.PieceCount())
		clear(m.lastGroup[first:])
	}
	return &m.lastGroup[m.firstPart[body]-1+int32(w.contacts.manifolds[contact].partB())]
}

// add puts a contact in a group.
func (m *contactMerger) add(w *World, contact int32, obstacle *slot) {
	const cosCurve = 0.9 // normals within 26° belong to one curved surface
	c, last := &w.problem.Contacts[contact], m.lastGroupOf(w, contact)
	onCurve := false
	for next, searched := *last, 0; next != 0 && searched < maxGroupsSearched; next, searched = m.groups[next-1].previous, searched+1 {
		g := &m.groups[next-1]
		if !w.canMerge(g.contact, contact) {
			cos := c.Normal.Dot(w.problem.Contacts[g.contact].Normal)
			if g.obstacle == obstacle && cos > cosCurve && cos < cosSameNormal {
				g.onCurve = true
				onCurve = true
			}
			continue
		}
		if g.lastMember == 0 {
			m.beginMerge(w, next-1)
		}
		m.addMember(w, g, contact, obstacle)
		return
	}
	kind := w.awake[c.B].def.geometry.Kind()
	g := pushBack(&m.groups)
	*g = contactGroup{} // setting the fields in place is faster than copying a struct that was just built
	g.contact = contact
	g.previous = *last
	g.obstacle = obstacle
	g.isCompound = kind == geom.Compound
	g.onCurve = onCurve
	*last = int32(len(m.groups))
}

func (m *contactMerger) beginMerge(w *World, group int32) {
	g := &m.groups[group]
	m.merged = append(m.merged, group)
	m.addMember(w, g, g.contact, g.obstacle)
}

func (m *contactMerger) addMember(w *World, g *contactGroup, contact int32, obstacle *slot) {
	m.members = append(m.members, groupMember{contact, g.lastMember, obstacle})
	m.saved = append(m.saved, w.problem.Contacts[contact])
	g.lastMember = int32(len(m.members))
}

// canMerge compares two contacts that have the same part of one second body.
func (w *World) canMerge(i, k int32) bool {
	c, d := &w.problem.Contacts[i], &w.problem.Contacts[k]
	if c.Normal.Dot(d.Normal) < cosSameNormal {
		return false
	}
	sameMaterial := c.Friction == d.Friction && c.StaticFriction == d.StaticFriction && c.Restitution == d.Restitution &&
		c.RollingResistance == d.RollingResistance && c.SurfaceVelocity == d.SurfaceVelocity
	return sameMaterial && (c.A == d.A || w.translateTogether(c.A, d.A))
}

// translateTogether reports whether two bodies in the solver are kinematic, with one velocity and no rotation.
func (w *World) translateTogether(i, k int32) bool {
	if i == solver.Static || k == solver.Static {
		return false
	}
	a, b := &w.problem.Bodies[i], &w.problem.Bodies[k]
	return a.Kinematic && b.Kinematic && a.Velocity == b.Velocity && isZero(a.AngularVelocity) && isZero(b.AngularVelocity)
}

// merge gives a group's first contact the best of all their points, and makes the others idle.
func (m *contactMerger) merge(w *World, g *contactGroup) {
	whole := &w.problem.Contacts[g.contact]
	whole.Cache = solver.Cache{}
	m.points = m.points[:0]
	deepest := float32(idleSeparation)
	for next := g.lastMember; next != 0; next = m.members[next-1].previous {
		c := &m.saved[next-1]
		for k, p := range c.Points[:c.Count] {
			m.points = append(m.points, geom.Point{Position: p.AnchorB, Separation: p.Separation, ID: uint32(next-1)*solver.MaxPoints + uint32(k)})
			if p.Separation < deepest {
				deepest, whole.Normal = p.Separation, c.Normal
			}
		}
		addCache(&whole.Cache, &c.Cache)
		if contact := m.members[next-1].contact; contact != g.contact {
			w.problem.Contacts[contact] = solver.Contact{A: c.A, B: c.B, Normal: c.Normal, Count: 1, Points: [solver.MaxPoints]solver.Point{{Separation: idleSeparation}}}
		}
	}
	source := func(p geom.Point) *solver.Point {
		return &m.saved[p.ID/solver.MaxPoints].Points[p.ID%solver.MaxPoints]
	}
	best := geom.Reduce(w.awake[whole.B].def.geometry, whole.Normal, m.points)
	whole.Count, whole.Points = best.Count, [solver.MaxPoints]solver.Point{}
	for k, p := range best.Points[:best.Count] {
		whole.Points[k] = *source(p)
		whole.Points[k].Impulse = 0
	}
	if w.isLanding(whole, g.obstacle) {
		m.useFaceCorners(w, g, whole)
	}
	for k := range whole.Count {
		g.sources[k] = m.nearestSource(whole.Points[k].AnchorB)
	}
	for _, p := range m.points {
		nearestPoint(whole, p.Position).Impulse += source(p).Impulse
	}
}

// nearestSource returns the id of the nearest of m.points.
func (m *contactMerger) nearestSource(anchorB vec.Vec3) uint32 {
	nearest := m.points[0]
	for _, p := range m.points {
		if p.Position.Sub(anchorB).LenSq() < nearest.Position.Sub(anchorB).LenSq() {
			nearest = p
		}
	}
	return nearest.ID
}

func nearestPoint(c *solver.Contact, anchorB vec.Vec3) *solver.Point {
	nearest := &c.Points[0]
	for k := range c.Count {
		if p := &c.Points[k]; p.AnchorB.Sub(anchorB).LenSq() < nearest.AnchorB.Sub(anchorB).LenSq() {
			nearest = p
		}
	}
	return nearest
}

// splitSeamContacts restores the merged contacts after the solve. Each takes a share of the impulses for each point that it gave.
func (w *World) splitSeamContacts() {
	m := &w.merger
	m.order.restore(w)
	for _, index := range m.merged {
		g := &m.groups[index]
		whole := w.problem.Contacts[g.contact]
		for next := g.lastMember; next != 0; next = m.members[next-1].previous {
			member := &m.members[next-1]
			c := &w.problem.Contacts[member.contact]
			*c = m.saved[next-1]
			var given float32
			for k := range c.Points {
				c.Points[k].Impulse = 0
			}
			for k, source := range g.sources[:whole.Count] {
				if int32(source/solver.MaxPoints) == next-1 {
					c.Points[source%solver.MaxPoints].Impulse += whole.Points[k].Impulse
					given++
				}
			}
			share := float32(given / float32(whole.Count))
			c.Impulse = float32(whole.Impulse * share)
			c.Cache = solver.Cache{Friction: whole.Cache.Friction.Scale(share), Twist: float32(whole.Cache.Twist * share), Rolling: whole.Cache.Rolling.Scale(share)}
		}
	}
}
