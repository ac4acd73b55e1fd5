package geom

import "github.com/entrain/entrain/vec"

// Point is one point of a manifold.
type Point struct {
	Position   vec.Vec3 // midway between the two surfaces, in A's frame
	Separation float32  // along the normal; negative when they overlap
	ID         uint32   // the features that touch; unique in the manifold and steady while they do
}

// Manifold is a patch of contact with one normal.
type Manifold struct {
	Key          uint64 // unique in the pair and steady while the patch lasts; 0 for two convex shapes
	PartA, PartB int32  // indices into Parts; 0 for a shape that is no compound
	Normal       vec.Vec3
	Count        int32 // from 1 to 4
	Points       [4]Point
}

// Scratch is the working memory of queries. The zero Scratch is ready. Each
// goroutine needs its own.
type Scratch struct {
	manifolds []Manifold
}

// Collide returns where a and b are at most margin apart, given b's pose in a's
// frame. Normals point from a to b, in a's frame. The manifolds are in order of
// Key, and last until the next use of s.
func Collide(a, b *Shape, pose vec.Pose, margin float32, s *Scratch) []Manifold {
	s.manifolds = s.manifolds[:0]
	if a.kind == Sphere && b.kind == Sphere {
		distance := pose.Position.Len()
		if separation := distance - a.radius - b.radius; separation <= margin {
			m := Manifold{Normal: vec.Vec3{Y: 1}, Count: 1}
			if distance > 1e-9 {
				m.Normal = pose.Position.Unit()
			}
			m.Points[0] = Point{Position: m.Normal.Scale(a.radius + float32(0.5*separation)), Separation: separation}
			s.manifolds = append(s.manifolds, m)
		}
	}
	return s.manifolds
}
