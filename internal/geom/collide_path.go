package geom

import (
	"cmp"
	"math"
	"slices"

	"github.com/entrain/entrain/vec"
)

// A speculative contact is an infinite plane. Near an edge, a shape can cross that plane and never
// meet the other, or meet it with another normal. So a contact whose plane the path crosses is found
// again where the shapes meet, and is dropped if they do not.

// Path is the motion that b is about to make, in a's frame.
type Path struct {
	Start vec.Pose
	Lead  vec.Vec3 // the first part of the translation, along which b is known to meet nothing
	// Rotation is b's at the end of the lead.
	Rotation vec.Quat
	Travel   vec.Vec3 // the rest of it
	Turn     vec.Vec3 // about b's centre of mass, as an axis times an angle
	// Slack is how much farther b may move along Travel in later steps, if the result is not transient.
	Slack  float32
	Covers []Cover  // from SelectCovers
	Drift  vec.Vec3 // of a, as in a Cover

	// Last holds the axes of the last step's manifolds, in order of key. A search for a normal starts
	// from there, and keeps to it where two shapes could be pushed apart in several ways.
	Last []KeyedAxis

	// Clear says that b, whose true path is curved, is known to meet nothing.
	Clear bool
	// IgnoresGraze makes two boxes not touch where they only overlap along an edge, by 0.4% of the
	// thinner's thickness. It lets a box slide over the seams in a stack, whose bodies give no covers.
	IgnoresGraze bool
	// Upright says that b cannot tip over, so one point is enough where a capsule touches a mesh.
	Upright bool
}

// KeyedAxis is the Key, the Normal and the Features of a manifold.
type KeyedAxis struct {
	Key uint64
	Axis
}

// lastAxis returns the last axis of two convex parts, if they had one.
func (p *Path) lastAxis(partA, partB int) Axis {
	i, found := slices.BinarySearchFunc(p.Last, partsKey(partA, partB), func(a KeyedAxis, key uint64) int { return cmp.Compare(a.Key, key) })
	if !found {
		return Axis{}
	}
	return p.Last[i].Axis
}

// piecePath is a Path for one piece of B, in the frame of one piece of A.
type piecePath struct {
	b            *Shape
	from         vec.Pose // of the piece, at the end of the lead
	travel, turn vec.Vec3
	slack, slop  float32

	covers     []Cover
	coverFrame vec.Pose
	drift      vec.Vec3

	meshSwept, meshMet bool // see meetsMesh
}

// CollideOnPath is [Collide] for a shape that is about to move, without ghost contacts. Each manifold
// is found with b moved from path.Start by that manifold's Lead. It reports whether the result depends on
// the path or its covers, and so does not hold for a later step.
func CollideOnPath(a, b *Shape, path *Path, margin float32, s *Scratch) (manifolds []Manifold, transient bool) {
	s.manifolds = s.manifolds[:0]
	s.transient, s.ignoresGraze, s.pathIsClear = false, path.IgnoresGraze, path.Clear
	s.upright = path.Upright
	pose := vec.Pose{Position: path.Start.Position.Add(path.Lead), Rotation: path.Rotation}
	if a.kind != Compound && b.kind != Compound {
		p := &s.path
		p.b, p.meshSwept = b, false
		p.from, p.travel, p.turn, p.slack = pose, path.Travel, path.Turn, path.Slack
		p.covers, p.coverFrame, p.drift = path.Covers, path.Start, path.Drift
		s.axis = Axis{}
		if len(path.Last) > 0 {
			s.axis = path.Last[0].Axis
		}
		s.collidePiecesOnPath(a, margin)
	} else {
		s.collideCompoundsOnPath(a, b, path, pose, margin)
	}
	for i := range s.manifolds {
		s.manifolds[i].Lead = s.manifolds[i].Lead.Add(path.Lead)
	}
	s.ignoresGraze, s.upright = false, false
	s.sortManifolds()
	return s.manifolds, s.transient
}

func (s *Scratch) collideCompoundsOnPath(a, b *Shape, path *Path, pose vec.Pose, margin float32) {
	pivot := pose.Apply(b.mass.Center)
	eachPair(a, b, pose, margin, func(partA, partB int, pieceA, pieceB piece) bool {
		frame := pieceA.pose
		arm := pieceB.pose.Apply(pieceB.shape.mass.Center).Sub(pivot)
		s.path = piecePath{
			b: pieceB.shape, from: frame.Relative(pieceB.pose),
			travel: frame.Rotation.Unrotate(path.Travel.Add(path.Turn.Cross(arm))), turn: frame.Rotation.Unrotate(path.Turn),
			slack: path.Slack, covers: coversOfPart(path.Covers, int32(partB)), coverFrame: frame.Relative(path.Start), drift: path.Drift,
		}
		first := len(s.manifolds)
		s.axis = path.lastAxis(partA, partB)
		s.axis.Normal = frame.Rotation.Unrotate(s.axis.Normal)
		s.collidePiecesOnPath(pieceA.shape, margin)
		s.assignParts(first, partA, partB, frame)
		return true
	})
}

// collidePiecesOnPath adds the manifolds of a piece of A with the piece that s.path moves.
func (s *Scratch) collidePiecesOnPath(a *Shape, margin float32) {
	p := &s.path
	if p.b.kind == Sphere {
		p.turn = vec.Vec3{}
	}
	if a.mesh != nil && p.b.kind <= Hull {
		p.slop = slopOf(p.b, p.b)
		s.collideMesh(a, p.b, p.from, margin, true)
		return
	}
	first := len(s.manifolds)
	s.collidePieces(a, p.b, p.from, margin)
	if len(s.manifolds) == first || p.b.kind > Hull {
		return
	}
	m := &s.manifolds[first]
	if a.kind == Plane {
		m.face = m.Normal
		return
	}
	p.slop = slopOf(a, p.b)
	var lead vec.Vec3
	point, closes := p.firstCrossing(m.Normal, m.Points[:m.Count])
	if closes && !s.isOnSurface(a, point, p.slop) {
		s.a.placeAtOrigin(a)
		var hit impact
		hit, closes = s.followPath(nil)
		if !closes || hit.time > 0 && !sameDirection(hit.normal.narrow(), m.Normal) {
			lead = p.travel.Scale(float32(hit.time))
			s.manifolds = s.manifolds[:first]
			s.transient = true
			s.collidePieces(a, p.b, p.poseAfter(lead), margin)
			if len(s.manifolds) == first {
				return
			}
			m = &s.manifolds[first]
			if !closes && !p.stopsShort(m, float32(hit.time)) {
				s.manifolds = s.manifolds[:first]
				return
			}
		}
	}
	if !closes && !s.transient {
		point, closesLater := p.laterCrossing(m.Normal, m.Points[:m.Count])
		s.transient = closesLater && !s.isOnSurface(a, point, p.slop)
	}
	m.Lead = lead
	if m.face == (vec.Vec3{}) {
		m.face = a.nearestFace(m.Normal)
	}
	if len(p.covers) == 0 {
		return
	}
	s.a.placeAtOrigin(a)
	s.b.place(p.b, p.poseAfter(lead))
	s.clip.reset(margin, p.slop)
	if normal, hidden := s.replaceHidden(m.Normal, m.onFace(), m.Points[:m.Count], closes); hidden {
		s.manifolds = s.manifolds[:first]
		s.addManifold(normal.narrow(), s.clip.points, p.slop)
		if len(s.manifolds) > first {
			s.manifolds[first].Lead = lead
		}
	}
}

// followTriangle revises the contacts that collideTriangle has just appended from the index first.
func (s *Scratch) followTriangle(a *Shape, triangle meshTriangle, first int, normal dvec, cache *planeCache) (revised dvec, lead, face vec.Vec3) {
	p, c := &s.path, &s.clip
	point, closes := p.firstCrossing(normal.narrow(), c.points[first:])
	front := cache.normal
	onFace := isNormalOf(normal, front)
	if closes && (!onFace || !a.mesh.inFlatRegion(triangle)) && !s.isOnTriangle(point) {
		var hit impact
		var meets bool
		if onFace {
			// The next triangle has no contact until B is over it, so this one stands for them all.
			meets = s.meetsMesh(a)
		} else {
			hit, meets = s.followPath(nil)
		}
		if !meets || hit.time > 0 && !sameDirection(hit.normal.narrow(), normal.narrow()) {
			c.points = c.points[:first]
			s.transient = true
		}
		if meets && len(c.points) == first {
			lead = p.travel.Scale(float32(hit.time))
			s.b.place(p.b, p.poseAfter(lead))
			*cache = planeCache{}
			normal = s.collideTriangle(a, triangle, cache)
			onFace = isNormalOf(normal, front)
			*cache = planeCache{}
		}
		s.a = convex{}
		a.mesh.loadCorners(&s.a.triangle, triangle)
		s.b.place(p.b, p.poseAfter(lead))
	}
	if !closes && !onFace && !s.transient {
		_, s.transient = p.laterCrossing(normal.narrow(), c.points[first:])
	}
	if end := len(c.points); len(p.covers) > 0 && end > first {
		if replaced, hidden := s.replaceHidden(normal.narrow(), onFace, c.points[first:], closes); hidden {
			normal = replaced
			c.points = append(c.points[:first], c.points[end:]...)
		}
		cache.facing = nil
	}
	if lead != (vec.Vec3{}) {
		s.b.place(p.b, p.from)
	}
	if normal.dot(front) < 0 {
		front = front.neg()
	}
	return normal, lead, front.narrow()
}

func (p *piecePath) poseAfter(lead vec.Vec3) vec.Pose {
	return vec.Pose{Position: p.from.Position.Add(lead), Rotation: p.from.Rotation}
}

// firstCrossing returns where the path first takes a point of B through the plane of a speculative
// contact. It reports false if none crosses it, or if the contact already touches.
func (p *piecePath) firstCrossing(normal vec.Vec3, points []Point) (at vec.Vec3, crosses bool) {
	if minSeparation(points) <= p.slop {
		return at, false
	}
	center, earliest := p.from.Position, float32(1)
	if p.b.kind > Box {
		center = p.from.Apply(p.b.mass.Center)
	}
	for i := range points {
		gap := points[i].Separation
		onB := points[i].Position.AddScaled(normal, float32(0.5*gap))
		move := p.travel.Add(p.turn.Cross(onB.Sub(center)))
		if closing := -move.Dot(normal); gap < float32(earliest*closing) {
			earliest = float32(gap / closing)
			at, crosses = onB.AddScaled(move, earliest), true
		}
	}
	return at, crosses
}

// laterCrossing is firstCrossing for the path with its slack.
func (p *piecePath) laterCrossing(normal vec.Vec3, points []Point) (at vec.Vec3, crosses bool) {
	if gap := minSeparation(points); gap <= p.slop || gap > p.slack+p.slack {
		return at, false
	}
	travel := p.travel
	p.travel = travel.AddScaled(travel.Unit(), p.slack)
	at, crosses = p.firstCrossing(normal, points)
	p.travel = travel
	return at, crosses
}

// stopsShort reports whether the path, from a time on, approaches a manifold's plane but does not reach it.
// Such a plane is no ghost, and is needed if something else drives B on.
func (p *piecePath) stopsShort(m *Manifold, time float32) bool {
	closing := -p.travel.Dot(m.Normal)
	return closing > 0 && float32(closing*(1-time))+float32(p.turn.Len()*p.b.outerRadius) < minSeparation(m.Points[:m.Count])
}

func (s *Scratch) isOnSurface(a *Shape, point vec.Vec3, slop float32) bool {
	tolerance := float32(0.1*slop) + roundingError
	if a.kind == Hull {
		return a.polytope.holds(widen(point), float64(tolerance))
	}
	_, distance := s.signedDistance(a, point)
	return distance <= tolerance
}

func (s *Scratch) isOnTriangle(point vec.Vec3) bool {
	t, p := &s.a.triangle, widen(point)
	offset, _ := nearestOnTriangle(t[0].sub(p), t[1].sub(p), t[2].sub(p))
	return offset.len() <= float64(float32(0.1*s.path.slop)+roundingError)
}

// followPath returns where B's translation, or else its whole motion, meets s.a, or any triangle of a mesh if one is given.
// On a miss of s.a, it is the time at which that became certain.
func (s *Scratch) followPath(mesh *Shape) (hit impact, meets bool) {
	p := &s.path
	if s.pathIsClear {
		return impact{}, false
	}
	run := func(to vec.Pose, depth float32) (impact, bool) {
		w := newSweep(p.b, 0, p.from, to, depth)
		if mesh != nil {
			w.takesAny = true
			return s.sweepMesh(mesh.mesh, &w, 1)
		}
		w.axis = s.axis
		return s.conservativeAdvance(&w, 1)
	}
	to := p.poseAfter(p.travel)
	hit, meets = run(to, 0)
	if meets || float32(p.turn.Len()*p.b.outerRadius) <= p.slop {
		return hit, meets
	}
	center := to.Apply(p.b.mass.Center)
	to.Rotation = vec.AxisAngle(p.turn.Unit(), vec.Min(p.turn.Len(), math.Pi/2)).Mul(to.Rotation)
	to.Position = center.Sub(to.Rotation.Rotate(p.b.mass.Center))
	if turning, meets := run(to, p.slop); meets {
		return turning, true
	}
	return hit, false
}

// meetsMesh reports whether the path meets any triangle. It sweeps only once.
func (s *Scratch) meetsMesh(a *Shape) bool {
	p := &s.path
	if !p.meshSwept {
		_, p.meshMet = s.followPath(a)
		p.meshSwept = true
	}
	return p.meshMet
}

// sameDirection reports whether two unit vectors are within 0.3 mrad.
func sameDirection(a, b vec.Vec3) bool { return a.Sub(b).LenSq() < 1e-7 }

// isNormalOf reports whether a unit vector is the normal of either side of a triangle.
func isNormalOf(normal, front dvec) bool {
	return sameDirection(normal.narrow(), front.narrow()) || sameDirection(normal.narrow(), front.neg().narrow())
}

func (m *Manifold) onFace() bool { return sameDirection(m.Normal, m.face) }

// nearestFace returns the normal of a convex shape's flat face that looks most nearly in a direction, or zero if it has none.
func (s *Shape) nearestFace(direction vec.Vec3) vec.Vec3 {
	switch s.kind {
	case Box:
		axis, _, _ := maxComponent(direction.Abs())
		if toLast(direction, axis).Z < 0 {
			return fromLast(vec.Vec3{Z: -1}, axis)
		}
		return fromLast(vec.Vec3{Z: 1}, axis)
	case Hull:
		return s.polytope.supportFace(widen(direction)).normal.narrow()
	case Cylinder:
		return vec.Vec3{Y: direction.Y}.Unit()
	}
	return vec.Vec3{}
}
