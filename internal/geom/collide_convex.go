package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// witnessID is the feature id of a contact at the closest points of two shapes.
const witnessID = crossingBit

// followedSlops is how deep a pair keeps to its last normal, in units of its slop: up to 8% of the inner radius.
const followedSlops = 40

// collideConvex handles any two convex shapes: it finds the normal from s.axis, then clips the supporting features against each other.
func (s *Scratch) collideConvex(a, b *Shape, pose vec.Pose, margin float32) {
	s.a.placeAtOrigin(a)
	s.b.place(b, pose)
	c, slop := &s.clip, slopOf(a, b)
	if s.a.tapers() || s.b.tapers() {
		s.collideTapered(margin, slop)
		return
	}
	g, near := s.findGap(&s.axis, float64(margin), float64(slop), float64(followedSlops*slop))
	if !near {
		return
	}
	s.Cost += 3
	c.reset(margin, slop)
	c.a.findAt(&s.a, g.normal, s.axis.Features.Vertices[0], ownerA)
	c.b.findAt(&s.b, g.normal.neg(), s.axis.Features.Vertices[1], ownerB)
	normal := c.clipAcrossGap(&s.a, &s.b, &g)
	if len(c.points) == 0 {
		return
	}
	m := s.newManifold(normal.narrow())
	m.Features, m.face = s.axis.Features, c.a.normal.narrow()
	m.keepOrReduce(c.points, slop)
}

// collideTapered handles s.a and s.b where one is a cone or a tapered capsule.
func (s *Scratch) collideTapered(margin, slop float32) {
	s.Cost += 6
	s.clip.reset(margin, slop)
	normal, done := s.clip.tryFaceAxes(&s.a, &s.b)
	if !done {
		s.clip.reset(margin, slop)
		if g, near := gjk(&s.a, &s.b, float64(margin), s); near {
			normal = s.clip.addGapContacts(&s.a, &s.b, g)
		}
	}
	s.addManifold(normal.narrow(), s.clip.points, slop)
}

// tryFaceAxes is a fast path that avoids GJK for most tapered shapes at rest. It tests the face of each shape
// that points at the other's centre. It reports true if that face separates them, or gives a contact
// that attains the face's separation and is too shallow for GJK to improve on.
func (c *clipper) tryFaceAxes(a, b *convex) (normal dvec, done bool) {
	separation := math.Inf(-1)
	for _, n := range [2]dvec{a.faceToward(b.center()), b.faceToward(a.center()).neg()} {
		if n == (dvec{}) {
			continue
		}
		if width := -b.extent(n.neg()) - a.extent(n); width > separation {
			normal, separation = n, width
		}
	}
	if separation > c.margin || separation < float64(-2*c.slop) {
		return normal, separation > c.margin
	}
	c.a.find(a, normal, ownerA)
	c.b.find(b, normal.neg(), ownerB)
	c.clipFeatures(normal)
	return normal, float64(minSeparation(c.points)) <= separation+float64(0.1*c.slop)
}

// collidePlane handles a plane and a convex shape.
func (s *Scratch) collidePlane(b *Shape, pose vec.Pose, margin float32) {
	up, slop := dvec{y: 1}, slopOf(b, b)
	s.b.place(b, pose)
	s.clip.reset(margin, slop)
	s.clip.b.find(&s.b, up.neg(), ownerB)
	for _, c := range s.clip.b.corners {
		s.clip.emit(c.at, up, c.at.y, c.id)
	}
	s.addManifold(up.narrow(), s.clip.points, slop)
}

func (c *clipper) reset(margin, slop float32) {
	c.points = c.points[:0]
	c.margin = float64(margin)
	c.slop = float64(slop)
}

// addGapContacts adds the contacts for a gap, and returns their normal.
func (c *clipper) addGapContacts(a, b *convex, g gap) dvec {
	c.a.find(a, g.normal, ownerA)
	c.b.find(b, g.normal.neg(), ownerB)
	return c.clipAcrossGap(a, b, &g)
}

// clipAcrossGap is addGapContacts for features that have been found.
func (c *clipper) clipAcrossGap(a, b *convex, g *gap) dvec {
	// A normal found by iteration is slightly off. Use a face normal where that is as good, so that a body
	// resting on the face gets no sideways impulse.
	normal := g.normal
	for _, face := range [2]dvec{c.a.normal, c.b.normal.neg()} {
		const sameSq, nearSq = 1e-9, 2e-4 // squares of angles, in rad²
		off := face.sub(normal)
		offSq := off.dot(off)
		if offSq < sameSq {
			normal = face
			break
		}
		if offSq < nearSq && -b.extent(face.neg())-a.extent(face) > g.separation-4*gapTolerance {
			normal = face
			c.a.find(a, normal, ownerA)
			c.b.find(b, normal.neg(), ownerB)
			break
		}
	}
	first := len(c.points)
	c.clipFeatures(normal)
	if float64(minSeparation(c.points[first:])) > g.separation+c.slop {
		c.emit(g.onA.addScaled(normal, g.separation), normal, g.separation, witnessID)
	}
	return normal
}
