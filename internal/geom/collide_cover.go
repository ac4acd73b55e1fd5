package geom

import (
	"cmp"
	"slices"
	"sort"

	"github.com/entrain/entrain/vec"
)

// A contact keeps a convex shape in front of a plane, so the shape cannot reach an edge or a side that
// lies on or behind that plane. The contact covers them. This removes the internal edges between
// separate pieces, such as the tiles of a floor, which know nothing of each other.

// roundingError is about the error, in metres, of a relative position in a level of ordinary size.
const roundingError = 2e-5

// Cover is a contact of B with any surface, in B's frame as its path starts.
type Cover struct {
	// Drift is how far the surface moves in the step.
	Drift vec.Vec3

	normal    vec.Vec3
	points    [4]vec.Vec3 // on the surface
	count     int32
	part      int32   // of B
	level     float32 // of the plane, along the normal
	tolerance float32 // a point that is no farther in front of the plane counts as on it
	gap       float32 // between the plane and B, as its path starts
	kind      coverKind
	isValid   bool // the contact keeps B in front of the plane, or nearly
}

// coverKind says where a cover's plane comes from. Where two covers hide each other, the earlier kind stays.
type coverKind uint8

const (
	faceCover     coverKind = iota // the contact is with a flat face
	nearFaceCover                  // a face that B overhangs, which hides only what is steep
	edgeCover                      // the contact is with an edge, a corner or a curved surface
)

// cosShallow is the cosine of the angle up to which two faces, or a face and an edge's normal, are nearly parallel.
const cosShallow = 0.9

// AppendCovers appends the covers for a manifold that [CollideOnPath] found for b, from the pose start.
func AppendCovers(covers []Cover, b *Shape, start vec.Pose, m *Manifold, drift vec.Vec3) []Cover {
	if m.onFace() {
		return append(covers, newCover(b, start, m, m.face, faceCover, drift))
	}
	if m.face.Dot(m.Normal) > cosShallow { // B overhangs the face, and may tilt a little
		covers = append(covers, newCover(b, start, m, m.face, nearFaceCover, drift))
	}
	return append(covers, newCover(b, start, m, m.Normal, edgeCover, drift))
}

func newCover(b *Shape, start vec.Pose, m *Manifold, normal vec.Vec3, kind coverKind, drift vec.Vec3) Cover {
	c := Cover{Drift: drift, normal: start.Rotation.Unrotate(normal), count: m.Count, part: m.PartB, kind: kind}
	least := minSeparation(m.Points[:m.Count])
	for i, p := range m.Points[:m.Count] {
		c.points[i] = start.Unapply(p.onA(m.Normal))
		if p.Separation == least {
			c.level = c.points[i].Dot(c.normal)
		}
	}
	piece := b.piece(int(m.PartB))
	var placed convex
	placed.place(piece.shape, piece.pose)
	c.gap = float32(-placed.extent(widen(c.normal).neg())) - c.level

	// Faces may be a little out of line. An edge's plane turns as B moves, so it covers only what is in line.
	slop := slopOf(piece.shape, piece.shape)
	c.tolerance = faceTolerance(slop)
	if kind == edgeCover {
		c.tolerance = float32(0.1*slop) + roundingError
	}

	// A contact with a face holds B in front of its plane only if B's nearest point is over that face.
	if m.overlap > 0 {
		least = -m.overlap
	}
	holds := least-m.Lead.Dot(m.Normal)-c.gap < c.tolerance
	if kind == faceCover && !holds {
		c.kind = nearFaceCover
	}
	c.isValid = holds && c.gap > float32(-0.5*piece.shape.innerRadius) || c.kind == nearFaceCover && c.gap > -c.tolerance
	return c
}

func faceTolerance(slop float32) float32 { return vec.Max(float32(4*slop), 10*roundingError) }

// MayHideEachOther is a quick test of the manifolds that [CollideOnPath] found for one pair. It reports false if no
// cover of one of them can hide another.
func MayHideEachOther(b *Shape, manifolds []Manifold) bool {
	if b.kind == Compound || len(manifolds) > MaxMeshManifolds {
		return true
	}
	tolerance := faceTolerance(slopOf(b, b))
	for i := range manifolds {
		m := &manifolds[i]
		isEdge := !m.onFace()
		for k := range manifolds {
			if other := &manifolds[k]; k != i && (m.mayHide(other, m.face, tolerance) || isEdge && m.mayHide(other, m.Normal, tolerance)) {
				return true
			}
		}
	}
	return false
}

// mayHide is [Cover.hides] for a plane through m, with room for rounding.
func (m *Manifold) mayHide(other *Manifold, normal vec.Vec3, tolerance float32) bool {
	if other.Normal.Dot(normal) > cosShallow+1e-3 && other.onFace() {
		return false
	}
	level := float32(-1e30)
	for i := range m.Points[:m.Count] {
		level = vec.Max(m.Points[i].onA(m.Normal).Dot(normal), level)
	}
	limit := level + tolerance + float32(relativeRounding*sumOfAbs(m.Points[0].Position))
	for i := range other.Points[:other.Count] {
		if other.Points[i].onA(other.Normal).Dot(normal) > limit {
			return false
		}
	}
	return true
}

func (p *Point) onA(normal vec.Vec3) vec.Vec3 {
	return p.Position.AddScaled(normal, float32(-0.5*p.Separation))
}

// mayHide reports whether a contact's normal is far enough from the cover's to be a ghost. Two faces at a
// shallow angle are both real.
func (c *Cover) mayHide(normal vec.Vec3, onFace bool) bool {
	if onFace || c.kind == nearFaceCover {
		return normal.Dot(c.normal) < cosShallow
	}
	return !sameDirection(normal, c.normal)
}

// limit returns the highest level that the cover hides throughout the step, for a surface with a drift.
func (c *Cover) limit(drift vec.Vec3) float32 {
	return c.level + c.tolerance - vec.Max(drift.Sub(c.Drift).Dot(c.normal), 0)
}

// hides reports whether all the points of another contact of the same part lie on or behind the cover's plane.
func (c *Cover) hides(other *Cover) bool {
	if !c.mayHide(other.normal, other.kind != edgeCover) {
		return false
	}
	limit := c.limit(other.Drift)
	for _, p := range other.points[:other.count] {
		if p.Dot(c.normal) > limit {
			return false
		}
	}
	return true
}

// maxCovers limits the covers of one convex part, so that the work is linear in the number of contacts.
const maxCovers = 32

// SelectCovers reduces the covers for all of a shape's contacts, in place, to one for each plane that no other hides.
// So a contact is only replaced on account of one that stays. The result is in order of part.
func SelectCovers(covers []Cover, s *Scratch) []Cover {
	covers = slices.DeleteFunc(covers, func(c Cover) bool { return !c.isValid })
	s.coverOrder = s.coverOrder[:0]
	for i := range covers {
		c := &covers[i]
		s.coverOrder = append(s.coverOrder, coverRank{c.part, c.kind, vec.Abs(c.gap), int32(i), -1})
	}
	slices.SortFunc(s.coverOrder, func(c, d coverRank) int {
		return cmp.Or(cmp.Compare(c.part, d.part), cmp.Compare(c.kind, d.kind), cmp.Compare(c.distance, d.distance), cmp.Compare(c.index, d.index))
	})
	s.selected = s.selected[:0]
	for rest := s.coverOrder; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].part == rest[0].part {
			count++
		}
		s.selectOfPart(covers, rest[:count])
		rest = rest[count:]
	}
	return append(covers[:0], s.selected...)
}

// coverRank is a cover's place in the order of preference.
type coverRank struct {
	part     int32
	kind     coverKind
	distance float32
	index    int32 // of the cover
	plane    int32 // among those of its part, or -1
}

// selectOfPart appends to s.selected the covers that stay, of those of one part.
func (s *Scratch) selectOfPart(covers []Cover, order []coverRank) {
	first := len(s.selected)
	var contacts [maxCovers]int32 // by plane, those that are not hidden
	for i := range order {
		c, planes := &covers[order[i].index], s.selected[first:]
		s.Cost += uint32(1 + len(planes)/4)
		plane := slices.IndexFunc(planes, c.samePlane)
		if plane < 0 && len(planes) < maxCovers {
			plane = len(planes)
			s.selected = append(s.selected, *c)
		}
		if plane >= 0 {
			order[i].plane = int32(plane)
			contacts[plane]++
		}
	}
	planes := s.selected[first:]
	for _, rank := range slices.Backward(order) {
		for k := 0; k < len(planes) && rank.plane >= 0; k++ {
			if contacts[k] > 0 && planes[k].hides(&covers[rank.index]) {
				contacts[rank.plane]--
				break
			}
		}
	}
	s.selected = s.selected[:first]
	for k := range planes {
		if contacts[k] > 0 {
			s.selected = append(s.selected, planes[k])
		}
	}
}

// coversOfPart returns those of the selected covers that belong to one part of B.
func coversOfPart(covers []Cover, part int32) []Cover {
	first := sort.Search(len(covers), func(i int) bool { return covers[i].part >= part })
	end := first
	for end < len(covers) && covers[end].part == part {
		end++
	}
	return covers[first:end]
}

// HiddenBy reports whether any of the covers from [SelectCovers] hides the contact that c was made from.
func (c *Cover) HiddenBy(covers []Cover, s *Scratch) bool {
	covers = coversOfPart(covers, c.part)
	s.Cost += uint32(1 + len(covers)/8)
	for i := range covers {
		if covers[i].hides(c) {
			return true
		}
	}
	return false
}

func (c *Cover) samePlane(d Cover) bool {
	return c.kind == d.kind && c.Drift == d.Drift && sameDirection(c.normal, d.normal) && vec.Abs(c.level-d.level) < roundingError
}

// FacesCenter reports whether a manifold from [CollideOnPath] is with a face of a that b's centre is over at the pose
// start. Such a contact is never a ghost.
func FacesCenter(a, b *Shape, start vec.Pose, m *Manifold, s *Scratch) bool {
	if !m.onFace() {
		return false
	}
	if a.kind == Box && b.kind <= Box { // the usual case, which needs no transforms
		_, _, second := maxComponent(start.Position.Abs().Sub(a.half))
		return second < 0 && start.Position.Dot(m.face) > a.half.Dot(m.face.Abs())
	}
	pieceA, pieceB := a.piece(int(m.PartA)), b.piece(int(m.PartB))
	if pieceA.shape.mesh != nil {
		return false
	}
	center := start.Apply(pieceB.pose.Apply(pieceB.shape.mass.Center))
	foot := center.AddScaled(m.Normal, m.Points[0].onA(m.Normal).Sub(center).Dot(m.Normal))
	return s.isOnSurface(pieceA.shape, pieceA.pose.Unapply(foot), slopOf(pieceB.shape, pieceB.shape))
}

// replaceHidden tests a contact of s.a and s.b against the path's covers. If one hides it, it appends to the clipper's
// points the contact with the side of s.a that is exposed, and returns that one's normal.
// Closes says that the path meets s.a.
func (s *Scratch) replaceHidden(normal vec.Vec3, onFace bool, points []Point, closes bool) (exposed dvec, hidden bool) {
	p, c := &s.path, &s.clip
	normalInB := p.coverFrame.Rotation.Unrotate(normal)
	for i := range p.covers {
		cover := &p.covers[i]
		if !cover.mayHide(normalInB, onFace) {
			continue
		}
		up := widen(p.coverFrame.Rotation.Rotate(cover.normal))
		limit := float64(cover.limit(p.drift)) + widen(p.coverFrame.Position).dot(up)
		if slices.ContainsFunc(points, func(at Point) bool { return widen(at.onA(normal)).dot(up) > limit }) {
			continue
		}
		c.a.find(&s.a, up, ownerA)
		rises := s.a.extent(up) > limit
		exposed = up
		if rises {
			exposed = c.a.normal
			if cover.kind == edgeCover || sameDirection(exposed.narrow(), normal) || !c.a.startsBelow(up, limit, normal, points) {
				continue
			}
		}
		c.b.find(&s.b, exposed.neg(), ownerB)
		first := len(c.points)
		if rises && closes { // B is about to run onto a ramp, but is not over it yet
			for _, corner := range c.b.corners {
				c.emitAbove(&c.a, corner.at, exposed, corner.id)
			}
		} else {
			c.clipFeatures(exposed)
		}
		if !closes && minSeparation(points) > p.slop {
			// B does not reach s.a, so the new plane must not stop it either.
			if _, crosses := p.firstCrossing(exposed.narrow(), c.points[first:]); crosses {
				c.points = c.points[:first]
			}
		}
		s.transient = true
		return exposed, true
	}
	return exposed, false
}

// startsBelow reports whether a face is a ramp that is no higher than limit, along up, where it passes over the points of a contact.
func (f *feature) startsBelow(up dvec, limit float64, normal vec.Vec3, points []Point) bool {
	const cosSteepest = 0.5
	if f.normal.dot(up) < cosSteepest {
		return false
	}
	return !slices.ContainsFunc(points, func(p Point) bool {
		at := widen(p.onA(normal))
		return at.dot(up)-f.heightOf(at, up) > limit
	})
}
