package geom

import (
	"math"
	"slices"

	"github.com/entrain/entrain/vec"
)

const (
	// tyreCrown is half a tyre's width, in radii. Its tread is a half circle across that width.
	tyreCrown = 0.35
	// minTyreCosine limits how steep a contact may be, as the cosine of its angle from straight under the hub.
	minTyreCosine = 0.25
	// edgeHandicap, in radii, is added to the drop to an edge, so that a face which is flush with it wins.
	edgeHandicap = 3e-4
)

// Tyre is the shape of a wheel: a disc with a rounded rim. It touches a plane at one point, which moves
// smoothly as the wheel leans.
type Tyre struct {
	radius, crown float64
	disc          Shape // about Y; it is placed with the crown as its convex radius
}

// NewTyre returns a tyre with a radius above 0.
func NewTyre(radius float32) Tyre {
	return Tyre{
		radius: float64(radius), crown: float64(float32(radius * tyreCrown)),
		disc: Shape{kind: Cylinder, radius: radius, topRadius: radius},
	}
}

// Suspension is the line on which a hub moves.
type Suspension struct {
	Top      vec.Vec3 // the hub's highest position
	Up, Axle vec.Vec3 // of length 1, and at right angles
}

// In returns the suspension in the frame of a pose.
func (s Suspension) In(frame vec.Pose) Suspension {
	return Suspension{frame.Unapply(s.Top), frame.Rotation.Unrotate(s.Up), frame.Rotation.Unrotate(s.Axle)}
}

// Bounds holds every point that a tyre can touch, if its hub drops by at most travel.
func (s Suspension) Bounds(t *Tyre, travel float32) AABB {
	bottom := s.Top.AddScaled(s.Up, -travel)
	return AABB{s.Top.Min(bottom), s.Top.Max(bottom)}.Grow(float32(t.radius))
}

// TyreHit is where a tyre comes to rest on shape A, in A's frame.
type TyreHit struct {
	Drop   float32 // of the hub below the top of its travel; negative if the ground is too high for that
	Point  vec.Vec3
	Normal vec.Vec3 // out of A
	OnFace bool     // a flat face bears it, and not an edge or a curve
}

// CastTyre lowers a tyre onto a, until its hub has dropped by travel. Only points below the top of the suspension
// bear it, so it ignores walls and ceilings. Accept picks the parts that count.
func CastTyre(a *Shape, t *Tyre, path Suspension, travel float32, accept func(part int) bool, s *Scratch) (hit TyreHit, found bool) {
	hit.Drop = travel
	a.eachNear(path.Bounds(t, travel), func(part int) bool {
		if !accept(part) {
			return true
		}
		p, local := a.piece(part), path
		if a.kind == Compound {
			local = path.In(p.pose)
		}
		c := tyreCast{Tyre: t, top: widen(local.Top), up: widen(local.Up), axle: widen(local.Axle), drop: float64(hit.Drop)}
		c.castPiece(p.shape, local.Bounds(t, hit.Drop), s)
		if c.normal != (dvec{}) {
			hit = TyreHit{float32(c.drop), p.pose.Apply(c.point.narrow()), p.pose.Rotation.Rotate(c.normal.narrow()), c.onFace}
			found = true
		}
		return true
	})
	return hit, found
}

// tyreCast is a tyre in the frame of one piece, with its highest hit so far.
type tyreCast struct {
	*Tyre
	top, up, axle dvec

	drop          float64
	point, normal dvec // the normal is zero until it hits
	onFace        bool
}

func (c *tyreCast) castPiece(a *Shape, reach AABB, s *Scratch) {
	switch {
	case a.kind == Plane:
		if drop, point := c.dropToPlane(dvec{y: 1}, 0); c.up.y > 0 {
			c.record(drop, point, dvec{y: 1}, true)
		}
	case a.mesh != nil:
		c.castMesh(a, reach, s)
	case a.polytope != nil:
		c.castPolytope(a, s)
	default:
		c.castRound(a, s)
	}
}

// lowestPoint returns the offset from the hub to the point that touches a plane.
func (c *tyreCast) lowestPoint(normal dvec) dvec {
	inDisc := normal.addScaled(c.axle, -normal.dot(c.axle)).unit()
	return inDisc.scale(c.crown-c.radius).addScaled(normal, -c.crown)
}

// dropToPlane returns the drop at which the tyre touches a plane that faces up, and where it does.
func (c *tyreCast) dropToPlane(normal dvec, level float64) (drop float64, point dvec) {
	point = c.top.add(c.lowestPoint(normal))
	drop = float64((point.dot(normal) - level) / normal.dot(c.up))
	return drop, point.addScaled(c.up, -drop)
}

// record keeps a hit if it is the highest so far, and can bear the tyre.
func (c *tyreCast) record(drop float64, point, normal dvec, onFace bool) {
	if drop < c.drop && normal.dot(c.up) > minTyreCosine && point.sub(c.top).dot(c.up) <= 0 {
		c.drop = drop
		c.point = point
		c.normal = normal
		c.onFace = onFace
	}
}

// facesUp is the least cosine between up and the normal of a face that dropToPlane can take.
const facesUp = 1e-3

// pendingTriangle is one whose edges may bear the tyre, but not before a drop.
type pendingTriangle struct {
	triangle meshTriangle
	least    float64
}

// castMesh tries faces before edges, since a hit on a face rules out most edges cheaply.
func (c *tyreCast) castMesh(a *Shape, reach AABB, s *Scratch) {
	var room [16]pendingTriangle
	pending := room[:0]
	s.meshContacts.triangles = s.meshContacts.triangles[:0]
	a.mesh.overlap(reach, func(triangle meshTriangle) bool {
		s.meshContacts.triangles = append(s.meshContacts.triangles, triangle)
		return true
	})
	slices.Sort(s.meshContacts.triangles)
	var corners [3]dvec
	for _, triangle := range s.meshContacts.triangles {
		a.mesh.loadCorners(&corners, triangle)
		switch least, done := c.castFace(corners); {
		case done:
		case len(pending) < len(room):
			pending = append(pending, pendingTriangle{triangle, least})
		default:
			c.castEdges(corners, least, s)
		}
	}
	for _, p := range pending {
		a.mesh.loadCorners(&corners, p.triangle)
		c.castEdges(corners, p.least, s)
	}
}

// castFace returns the drop to a triangle's plane, and whether its edges can be left out.
func (c *tyreCast) castFace(t [3]dvec) (least float64, done bool) {
	front := triangleNormal(&t)
	normal := front
	if normal.dot(c.up) < 0 {
		normal = normal.neg()
	}
	if normal.dot(c.up) <= facesUp {
		return math.Inf(-1), false
	}
	least, point := c.dropToPlane(normal, normal.dot(t[0]))
	if least >= c.drop {
		return least, true
	}
	for i := range 3 {
		if t[(i+1)%3].sub(t[i]).cross(point.sub(t[i])).dot(front) < 0 {
			return least, false
		}
	}
	c.record(least, point, normal, true)
	return least, true
}

func (c *tyreCast) castEdges(t [3]dvec, least float64, s *Scratch) {
	if least >= c.drop {
		return
	}
	// It cannot touch before the sphere about it does.
	hub := c.top.addScaled(c.up, -c.drop)
	nearest, _ := nearestOnTriangle(t[0].sub(hub), t[1].sub(hub), t[2].sub(hub))
	if nearest.dot(c.up) <= 0 && nearest.len() >= c.radius {
		return
	}
	s.a = convex{triangle: t}
	c.advance(least, s)
}

func (c *tyreCast) castPolytope(a *Shape, s *Scratch) {
	p := a.polytope
	// The tyre cannot touch before it has reached the plane of every face that looks up.
	least := math.Inf(-1)
	var point, normal dvec
	for i := range p.faces {
		f := &p.faces[i]
		if f.normal.dot(c.up) <= facesUp {
			continue
		}
		level := widen(p.vertices[f.corners[0]]).dot(f.normal)
		if drop, at := c.dropToPlane(f.normal, level); drop > least {
			least, point, normal = drop, at, f.normal
		}
	}
	if least >= c.drop {
		return
	}
	if _, height := p.highestFace(point); normal != (dvec{}) && height < gapTolerance {
		c.record(least, point, normal, true)
		return
	}
	s.a.placeAtOrigin(a)
	c.advance(least, s)
}

func (c *tyreCast) castRound(a *Shape, s *Scratch) {
	least := math.Inf(-1)
	if a.kind == Cylinder && math.Abs(c.up.y) > facesUp {
		normal, radius := dvec{y: 1}, a.topRadius
		if c.up.y < 0 {
			normal, radius = normal.neg(), a.radius
		}
		var point dvec
		least, point = c.dropToPlane(normal, float64(a.half.Y))
		if _, distance := point.radial(); distance <= float64(radius) {
			c.record(least, point, normal, true)
			return
		}
	}
	s.a.placeAtOrigin(a)
	c.advance(least, s)
}

// advance finds the hit on s.a by conservative advancement, from a drop that is known not to be too far.
func (c *tyreCast) advance(drop float64, s *Scratch) {
	const maxRounds = 16
	handicap := float64(edgeHandicap * c.radius)
	tolerance := float64(0.1 * handicap)
	drop = max(drop, -c.radius)
	for range maxRounds {
		room := c.drop - handicap - drop
		if room <= 0 {
			return
		}
		s.b = convex{shape: &c.disc, x: c.up, y: c.axle, z: c.up.cross(c.axle), origin: c.top.addScaled(c.up, -drop), radius: c.crown}
		g, near := gjk(&s.a, &s.b, room, s)
		closing := g.normal.dot(c.up)
		if !near || closing <= 0 || g.separation < -handicap {
			return
		}
		drop += float64(g.separation / closing)
		if g.separation < tolerance {
			c.record(drop+handicap, g.onA, g.normal, false)
			return
		}
	}
}
