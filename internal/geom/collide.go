package geom

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

// Point is one point of a manifold.
type Point struct {
	Position   vec.Vec3 // midway between the two surfaces, in A's frame
	Separation float32  // along the normal; negative when they overlap
	ID         uint32   // the feature id: unique in the manifold, and stable while the same features touch
}

// Manifold is a set of contact points that share one normal.
type Manifold struct {
	Key          uint64 // unique in the pair, and stable while the manifold lasts; 0 for two convex shapes
	PartA, PartB int32  // indices into Parts; 0 for a shape that is not a compound
	Normal       vec.Vec3
	Count        int32 // from 1 to 4
	Points       [4]Point

	Features Features // of two convex shapes whose normal takes a search

	overlap float32 // of the deepest candidate, which may not be among the points; 0 if none overlaps

	// Only CollideOnPath sets these.
	Lead vec.Vec3 // how far B was moved to find the points
	face vec.Vec3 // the normal of A's flat face that is nearest to Normal, or zero
}

// Scratch is the working memory of queries. The zero Scratch is ready. Each
// goroutine needs its own.
type Scratch struct {
	// Cost counts the work of collisions and sweeps, in units of roughly 0.1 µs. It wraps around.
	Cost uint32

	manifolds        []Manifold
	a, b             convex
	ascent           ascent
	epa              epa
	clip             clipper
	meshContacts     meshContacts
	nearestTriangles nearestTriangles
	path             piecePath
	coverOrder       []coverRank
	selected         []Cover
	axis             Axis // of the pieces being collided; see Path
	ignoresGraze     bool // see Path
	upright          bool // likewise
	pathIsClear      bool
	transient        bool // a result of CollideOnPath
}

// Collide returns where a and b are at most margin apart, given b's pose in a's
// frame. Normals point from a to b, in a's frame. The manifolds are in order of
// Key, and last until the next use of s. Planes, meshes and height fields do
// not collide with each other.
func Collide(a, b *Shape, pose vec.Pose, margin float32, s *Scratch) []Manifold {
	s.manifolds = s.manifolds[:0]
	if a.kind != Compound && b.kind != Compound {
		s.axis = Axis{}
		s.collidePieces(a, b, pose, margin)
	} else {
		s.collideCompounds(a, b, pose, margin)
	}
	s.sortManifolds()
	return s.manifolds
}

// CollideUpright is [Collide] for a b that cannot tip over, as in a [Path].
func CollideUpright(a, b *Shape, pose vec.Pose, margin float32, s *Scratch) []Manifold {
	s.upright = true
	manifolds := Collide(a, b, pose, margin, s)
	s.upright = false
	return manifolds
}

func (s *Scratch) sortManifolds() {
	if len(s.manifolds) > 1 {
		slices.SortFunc(s.manifolds, func(m, n Manifold) int { return cmp.Compare(m.Key, n.Key) })
	}
}

func (s *Scratch) collideCompounds(a, b *Shape, pose vec.Pose, margin float32) {
	eachPair(a, b, pose, margin, func(partA, partB int, pieceA, pieceB piece) bool {
		first := len(s.manifolds)
		s.axis = Axis{}
		s.collidePieces(pieceA.shape, pieceB.shape, pieceA.pose.Relative(pieceB.pose), margin)
		s.assignParts(first, partA, partB, pieceA.pose)
		return true
	})
}

// assignParts marks the manifolds from the index first as those of two parts, and takes them out of the frame of A's part.
func (s *Scratch) assignParts(first, partA, partB int, frame vec.Pose) {
	for i := first; i < len(s.manifolds); i++ {
		m := &s.manifolds[i]
		m.transform(frame)
		m.Lead, m.face = frame.Rotation.Rotate(m.Lead), frame.Rotation.Rotate(m.face)
		m.PartA, m.PartB = int32(partA), int32(partB)
		m.Key |= partsKey(partA, partB)
	}
}

func partsKey(partA, partB int) uint64 { return uint64(partA)<<48 | uint64(partB)<<32 }

// PartAOfKey returns the PartA of a manifold, given its Key.
func PartAOfKey(key uint64) int { return int(key >> 48) }

// PartBOfKey returns the PartB of a manifold, given its Key.
func PartBOfKey(key uint64) int { return int(uint16(key >> 32)) }

// collidePieces adds the manifolds of two shapes that are not compounds.
func (s *Scratch) collidePieces(a, b *Shape, pose vec.Pose, margin float32) {
	s.Cost += 2
	switch {
	case needsSearch(a.kind, b.kind):
		s.collideConvex(a, b, pose, margin)
	case a.kind < b.kind:
		first := len(s.manifolds)
		s.collidePieces(b, a, pose.Inverse(), margin)
		for i := first; i < len(s.manifolds); i++ {
			m := &s.manifolds[i]
			m.Normal = m.Normal.Neg()
			m.transform(pose)
		}
	case b.kind > Hull:
	case a.mesh != nil:
		s.collideMesh(a, b, pose, margin, false)
	case b.kind == Sphere:
		s.collideSphere(a, pose.Position, b.radius, margin)
	case a.kind == Plane:
		s.collidePlane(b, pose, margin)
	case b.kind == Capsule:
		s.collideCapsule(a, b, pose, margin)
	default:
		s.collideBoxes(a, b, pose, margin)
	}
}

// needsSearch reports whether two kinds of shape are convex, and have no direct routine.
func needsSearch(a, b Kind) bool { return min(a, b) > Sphere && max(a, b) > Box && max(a, b) <= Hull }

// slopOf returns the length below which differences do not matter to a pair:
// a thousandth of the thinner shape's thickness, and at most 2 mm.
func slopOf(a, b *Shape) float32 { return float32(2e-3 * min(a.innerRadius, b.innerRadius, 1)) }

func (s *Scratch) newManifold(normal vec.Vec3) *Manifold {
	s.manifolds = append(s.manifolds, Manifold{})
	m := &s.manifolds[len(s.manifolds)-1]
	m.Normal = normal
	return m
}

// addManifold adds the best four of the candidates, if there are any.
func (s *Scratch) addManifold(normal vec.Vec3, candidates []Point, slop float32) {
	if len(candidates) > 0 {
		s.newManifold(normal).reduce(candidates, slop)
	}
}

func (m *Manifold) transform(pose vec.Pose) {
	m.Normal = pose.Rotation.Rotate(m.Normal)
	for i := range m.Count {
		m.Points[i].Position = pose.Apply(m.Points[i].Position)
	}
}

// Reduce returns a manifold with the best four of the points at which b touches a surface. There must be at least one,
// and their ids must be distinct and under 2³¹.
func Reduce(b *Shape, normal vec.Vec3, points []Point) Manifold {
	m := Manifold{Normal: normal}
	m.reduce(points, slopOf(b, b))
	// Points that are not finite may be picked twice, which gives the second a new id.
	for i := m.Count - 1; i > 0; i-- {
		if m.Points[i].ID&crossingBit != 0 {
			m.Count = i
		}
	}
	return m
}
