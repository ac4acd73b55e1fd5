package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// How a flat face rocks and slews as it lands depends on which points stand for it, and on their order.
// Clipping makes those depend on how the surface is divided. So a face that lands wholly on a static or
// kinematic surface gets points that are chosen from its own corners, in its own frame.

// minLandingSpeed is the least speed, in m/s, at which a body's surface nears or leaves another as it lands and rocks.
const minLandingSpeed = 0.01

// isLanding reports whether a contact's second body is landing on an obstacle.
func (w *World) isLanding(c *solver.Contact, obstacle *slot) bool {
	if obstacle.motion == Dynamic || obstacle.turnTravel > 0 {
		return false
	}
	s := w.awakeSlot(c.B)
	return vec.Abs(obstacle.travel.Sub(s.travel).Dot(c.Normal))+s.turnTravel > float32(minLandingSpeed*w.settings.timeStep)
}

// landsAlone reports whether a group's only contact may be that of a face which lands wholly on a flat surface.
func (w *World) landsAlone(g *contactGroup) bool {
	c := &w.problem.Contacts[g.contact]
	if g.onCurve || c.Count == 1 || !w.isLanding(c, g.obstacle) {
		return false
	}
	hasOwnCorners := w.awake[c.B].def.geometry.Kind() == geom.Box && g.obstacle.def.geometry.Kind() == geom.Box
	return !hasOwnCorners
}

// landingFace is a face of a body, and its distance from a plane.
type landingFace struct {
	geom.Face
	body       *slot
	normal     vec.Vec3 // of the plane, in the body's frame
	origin     vec.Vec3 // a point of the face
	separation float32  // of that point
}

// pointAt returns the point of the face that is in line with an anchor, along the plane's normal.
func (f *landingFace) pointAt(anchorB vec.Vec3) vec.Vec3 {
	local := f.body.basis.ApplyTransposed(anchorB).Add(f.body.def.center)
	return local.AddScaled(f.normal, float32(f.Corners[0].Position.Sub(local).Dot(f.Normal)/f.normal.Dot(f.Normal)))
}

func (f *landingFace) separationAt(point vec.Vec3) float32 {
	return f.separation + point.Sub(f.origin).Dot(f.normal)
}

// useFaceCorners replaces the points of a group's merged contact with corners of the face that lands.
// It leaves them if the surface is not flat, or does not reach under those corners.
func (m *contactMerger) useFaceCorners(w *World, g *contactGroup, whole *solver.Contact) {
	s, known := w.awakeSlot(whole.B), whole.Points[0]
	f := landingFace{body: s, normal: s.basis.ApplyTransposed(whole.Normal), separation: known.Separation}
	var found bool
	f.Face, found = geom.SupportingFace(s.def.geometry, w.contacts.manifolds[g.contact].partB(), f.normal.Neg(), &w.geometry)
	if !found || len(f.Corners) == 2 && len(m.points) == 2 {
		return
	}
	f.origin = f.pointAt(known.AnchorB)
	tolerance := vec.Max(float32(4*f.Slop), 2e-4)
	for _, p := range m.points {
		if vec.Abs(f.separationAt(f.pointAt(p.Position))-p.Separation) > tolerance {
			return
		}
	}
	near := f.Corners[:0]
	margin := contactMargin + closingTravel(g.obstacle, s)
	for _, corner := range f.Corners {
		corner.Separation = f.separationAt(corner.Position)
		if corner.Separation <= margin {
			near = append(near, corner)
		}
	}
	if len(near) == 0 {
		return
	}
	f.Corners = near
	best := f.Manifold(f.normal)
	var points [solver.MaxPoints]solver.Point
	for k, corner := range best.Points[:best.Count] {
		anchor := s.basis.Apply(corner.Position.Sub(s.def.center))
		anchor = anchor.AddScaled(whole.Normal, float32(-0.5*vec.Min(corner.Separation, 0)))
		points[k] = solver.Point{AnchorA: known.AnchorA.Add(anchor.Sub(known.AnchorB)), AnchorB: anchor, Separation: corner.Separation}
		if !m.isSupported(w, g, &points[k], whole.Normal, tolerance) {
			return
		}
	}
	whole.Count, whole.Points = best.Count, points
}

// isSupported reports whether the surface of one of a group's obstacles lies under a point.
func (m *contactMerger) isSupported(w *World, g *contactGroup, p *solver.Point, normal vec.Vec3, tolerance float32) bool {
	for _, found := range m.points {
		if found.Position.Sub(p.AnchorB).Cross(normal).LenSq() < float32(tolerance*tolerance) {
			return true
		}
	}
	above := vec.Max(-p.Separation, 0) + tolerance + minImpactDepth
	length := vec.Max(p.Separation, 0) + above + above
	for next := g.lastMember; next != 0; next = m.members[next-1].previous {
		member, known := &m.members[next-1], &m.saved[next-1].Points[0]
		obstacle, part := member.obstacle, w.contacts.manifolds[member.contact].partA()
		from := known.AnchorA.Add(p.AnchorB.Sub(known.AnchorB)).AddScaled(normal, above)
		from = obstacle.basis.ApplyTransposed(from).Add(obstacle.def.center)
		up := obstacle.basis.ApplyTransposed(normal)
		hit, found := geom.RayCast(obstacle.def.geometry, from, up.Scale(-length), func(i int) bool { return i == part }, &w.geometry)
		if found && hit.Normal.Dot(up) > cosSameNormal {
			return true
		}
	}
	return false
}
