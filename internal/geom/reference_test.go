package geom

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/vec"
)

// The references here know a convex shape only by how far it reaches in each
// direction, and search all directions.

type random struct{ *rand.Rand }

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, 1))} }

func (r random) between(low, high float32) float32 { return low + (high-low)*r.Float32() }

func (r random) direction() vec.Vec3 {
	return dvec{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}.unit().narrow()
}

// rotation favours the aligned and nearly aligned turns that break algorithms.
func (r random) rotation() vec.Quat {
	if r.IntN(2) == 0 {
		return vec.AxisAngle(r.direction(), r.between(0, 2*vec.Pi))
	}
	q := vec.AxisAngle(fromLast(vec.Vec3{Z: 1}, r.IntN(3)), float32(r.IntN(8))*vec.Pi/4)
	return q.Mul(vec.AxisAngle(r.direction(), []float32{0, 0, 1e-5, 1e-3, 0.03}[r.IntN(5)]))
}

func (r random) cloud(n int) []vec.Vec3 {
	scale, shift := vec.XYZ(r.between(0.3, 1), r.between(0.3, 1), r.between(0.3, 1)), r.direction().Scale(0.1)
	points := make([]vec.Vec3, n)
	for i := range points {
		points[i] = r.direction().Mul(scale).Add(shift)
	}
	return points
}

var convexKinds = []Kind{Sphere, Capsule, Box, TaperedCapsule, Cylinder, Hull}

func (r random) shape(kind Kind) *Shape {
	a, b, c := r.between(0.2, 0.8), r.between(0.2, 0.8), r.between(0.4, 1)
	switch kind {
	case Sphere:
		return NewSphere(a)
	case Capsule:
		return NewCapsule(a, c)
	case Box:
		return NewBox(vec.XYZ(a, b, c).Scale(2))
	case TaperedCapsule:
		return NewTaperedCapsule(a, b, c)
	case Cylinder:
		return NewCylinder(a, []float32{a, a, b, 0}[r.IntN(4)], c)
	case Hull:
		return NewHull(r.cloud(12 + r.IntN(20)))
	case Plane:
		return NewPlane()
	case Mesh:
		return NewMesh(NewHull(r.cloud(12)).Triangles())
	case HeightField:
		heights := make([]float32, 20)
		for i := range heights {
			heights[i] = r.between(-0.2, 0.2)
		}
		return NewHeightField(heights, 5, 0.7, 0.8)
	default:
		parts := make([]Part, 3)
		for i := range parts {
			parts[i] = Part{Shape: r.convex(), Pose: vec.Pose{Position: r.direction().Scale(0.7), Rotation: r.rotation()}}
		}
		return NewCompound(parts)
	}
}

func (r random) convex() *Shape { return r.shape(convexKinds[r.IntN(len(convexKinds))]) }

// solid is a convex set, given by its reach along a unit vector.
type solid func(d dvec) float64

func solidOf(s *Shape, pose vec.Pose) solid {
	m := pose.Rotation.Mat3()
	x, y, z := widen(m.X), widen(m.Y), widen(m.Z)
	bottom, top, half := float64(s.radius), float64(s.topRadius), widen(s.half)
	return func(world dvec) float64 {
		d, reach := dvec{x.dot(world), y.dot(world), z.dot(world)}, math.Inf(-1)
		switch s.kind {
		case Box:
			reach = math.Abs(d.x)*half.x + math.Abs(d.y)*half.y + math.Abs(d.z)*half.z
		case Hull:
			for _, v := range s.polytope.vertices {
				reach = max(reach, widen(v).dot(d))
			}
		case Cylinder:
			out := math.Sqrt(d.x*d.x + d.z*d.z)
			reach = max(bottom*out-half.y*d.y, top*out+half.y*d.y)
		default:
			reach = max(bottom-half.y*d.y, top+half.y*d.y)
		}
		return reach + widen(pose.Position).dot(world)
	}
}

func pointsSolid(points ...dvec) solid {
	return func(d dvec) float64 {
		reach := math.Inf(-1)
		for _, p := range points {
			reach = max(reach, p.dot(d))
		}
		return reach
	}
}

// solidsOf returns the convex pieces of any shape. A plane is a wide slab.
func solidsOf(s *Shape, pose vec.Pose) (solids []solid) {
	switch {
	case s.kind == Plane:
		return []solid{solidOf(NewBox(vec.XYZ(24, 24, 24)), pose.Mul(vec.At(vec.Vec3{Y: -12})))}
	case s.kind == Compound:
		for _, p := range s.parts {
			solids = append(solids, solidsOf(p.Shape, pose.Mul(p.Pose))...)
		}
		return solids
	case s.mesh != nil:
		for _, t := range s.mesh.triangles {
			corner := func(i int) dvec { return widen(pose.Apply(s.mesh.vertices[t[i]])) }
			solids = append(solids, pointsSolid(corner(0), corner(1), corner(2)))
		}
		return solids
	}
	return []solid{solidOf(s, pose)}
}

func gapAlong(a, b solid, n dvec) float64 { return -b(n.neg()) - a(n) }

var searchSteps = func() (steps []dvec) {
	r := seeded(99)
	for range 1024 {
		steps = append(steps, widen(r.direction()))
	}
	return steps
}()

// referenceGap returns the widest gap that a random search of directions finds,
// which is never over the true one. It stops once that is over enough.
func referenceGap(a, b solid, enough float64) float64 {
	best := math.Inf(-1)
	for i := 0; i < min(*rounds, 5) && best <= enough; i++ { // a long run needs a surer search
		best = max(best, searchGap(a, b, searchSteps[200*i:][:200], enough))
	}
	return best
}

func searchGap(a, b solid, starts []dvec, enough float64) float64 {
	best, normal := math.Inf(-1), dvec{}
	try := func(n dvec) bool {
		gap := gapAlong(a, b, n)
		if gap <= best {
			return false
		}
		best, normal = gap, n
		return true
	}
	for i := 0; i < len(starts) && best <= enough; i++ {
		try(starts[i])
	}
	for i, size := 0, 0.3; size > 1e-5 && best <= enough; i, size = i+1, size*0.992 {
		for step := searchSteps[i%len(searchSteps)].scale(size); try(normal.add(step).unit()); {
			size = min(size*1.05, 0.3)
		}
		if try(normal.neg()) { // it was on the wrong side of something thin
			size = 0.3
		}
	}
	return best
}

// referenceDistance returns the least gap between the pieces of two shapes, if it is under enough.
func referenceDistance(as, bs []solid, enough float64) float64 {
	for _, a := range as {
		for _, b := range bs {
			enough = min(enough, referenceGap(a, b, enough))
		}
	}
	return enough
}

var origin = vec.At(vec.Vec3{})

func near(t *testing.T, what string, got, want, tolerance float32) {
	t.Helper()
	if !(vec.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g within %g", what, got, want, tolerance)
	}
}

func nearVec(t *testing.T, what string, got, want vec.Vec3, tolerance float32) {
	t.Helper()
	if !(got.Sub(want).Len() <= tolerance) {
		t.Errorf("%s is %v, want %v within %g", what, got, want, tolerance)
	}
}
