package geom

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/test/meshes"
	"github.com/entrain/entrain/vec"
)

func reversed(m meshes.Mesh, every int) meshes.Mesh {
	m.Indices = slices.Clone(m.Indices)
	for i := 0; i < len(m.Indices); i += 3 * every {
		slices.Reverse(m.Indices[i : i+3])
	}
	return m
}

type concaveCase struct {
	name     string
	mesh     meshes.Mesh
	maxHulls int
	volume   float32
	solid    []vec.Vec3 // points that are in it
	empty    []vec.Vec3 // and points in its convex hull that are not
}

func concaveCases() []concaveCase {
	origin := vec.At(vec.Vec3{})
	unit := meshes.Block(vec.XYZ(1, 1, 1))
	washer := meshes.Lathe(4, vec.Vec3{X: 0.3}, vec.Vec3{X: 0.70710678})
	inCup, inWall := []vec.Vec3{{Y: 0.07}, {Y: 0.9}}, []vec.Vec3{{Y: 0.025}}
	const cupVolume = 0.5*0.5*1 - 0.45*0.45*0.95 // times the area of a polygon of radius 1
	return []concaveCase{
		{"block", unit, 1, 1, []vec.Vec3{{}}, nil},
		{"square cup", meshes.Cup(4), 5, 2 * cupVolume, inWall, inCup},
		{"cup", meshes.Cup(32), 40, 3.1214 * cupVolume, inWall, inCup},
		{"inside out", reversed(meshes.Cup(8), 1), 12, 2.8284 * cupVolume, inWall, inCup},
		{"some faces flipped", reversed(meshes.Cup(8), 3), 12, 2.8284 * cupVolume, inWall, inCup},
		{"bucket", meshes.Bucket(32), 80, 0.01 * (3.1365 + 0.78), []vec.Vec3{{}}, inCup},
		{"bowl", meshes.Bowl(24), 160, 0.01 * 1.55, []vec.Vec3{{}}, inCup[:1]},
		{"ring", meshes.Ring(24), 32, 0.0745, []vec.Vec3{{X: 0.4}}, []vec.Vec3{{}, {X: 0.27}}},
		{"trough", meshes.Trough(), 2, 0.02 * 5.657, []vec.Vec3{{}}, inCup},
		{"two-sided trough", meshes.Trough().With(reversed(meshes.Trough(), 1), origin), 2, 0.04 * 5.657, []vec.Vec3{{}}, inCup},
		{"flat washer", washer, 8, 0.01 * 0.82, []vec.Vec3{{X: 0.4}}, []vec.Vec3{{}}},
		{"wheel", meshes.Wheel(), 16, 0.6 * (8*0.042 + 0.2732), []vec.Vec3{{}, {X: 0.9}}, []vec.Vec3{{X: 0.4, Y: 0.17}}},
		{"two blocks", unit.With(unit, vec.At(vec.Vec3{X: 3})), 2, 2, []vec.Vec3{{}, {X: 3}}, []vec.Vec3{{X: 1.5}}},
		{"void", unit.With(reversed(meshes.Block(vec.XYZ(0.8, 0.8, 0.8)), 1), origin), 6, 0.488, []vec.Vec3{{X: 0.45}}, []vec.Vec3{{}}},
	}
}

func holds(s *Shape, p vec.Vec3, radius float32) bool {
	return Overlap(s, NewSphere(radius), vec.At(p), nil, new(Scratch))
}

// checkFollows requires that the hulls cover the surface, and that no point of theirs is far outside the form.
func checkFollows(t *testing.T, mesh *Shape, size float32) {
	t.Helper()
	solid := mesh.Decomposed()
	for i := range mesh.mesh.triangles {
		corners := mesh.mesh.corners(i)
		for _, p := range [...]dvec{corners[0], centroidOf(corners[:])} {
			if !holds(solid, p.narrow(), max(0.002*size, MinSize)) {
				t.Fatalf("no hull covers %v", p)
			}
		}
	}
	components := mesh.mesh.components(mesh.bounds, MaxMeshHulls)
	for _, part := range solid.parts {
		for _, triangle := range part.Shape.polytope.triangles {
			corners := part.Shape.polytope.corners(triangle, dvec{})
			p := centroidOf(corners[:])
			inside := slices.ContainsFunc(components, func(c *component) bool { return c.closed && c.contains(p) })
			if !inside && !holds(mesh, p.narrow(), 0.025*size) {
				on, _ := Nearest(mesh, p.narrow(), size, new(Scratch))
				t.Fatalf("a hull reaches %v, which is %.2g of its size from the mesh", p, on.Distance/size)
			}
		}
	}
}

func TestDecompositionKeepsTheForm(t *testing.T) {
	for _, c := range concaveCases() {
		t.Run(c.name, func(t *testing.T) {
			mesh := NewMesh(c.mesh.Data())
			s := mesh.Decomposed()
			t.Log(len(s.parts), "hulls", len(s.cavities), "cavities")
			if len(s.parts) > c.maxHulls || vec.Abs(s.mass.Volume/c.volume-1) > 0.01 {
				t.Errorf("it has %d hulls and a volume of %v; want at most %d, and %v", len(s.parts), s.mass.Volume, c.maxHulls, c.volume)
			}
			for i, p := range slices.Concat(c.solid, c.empty) {
				if got := holds(s, p, MinSize); got != (i < len(c.solid)) {
					t.Errorf("at %v, solid is %v", p, got)
				}
			}
			checkFollows(t, mesh, float32(middleSide(mesh.bounds)))
		})
	}
}

func TestDecompositionAtAnySizeAndAngle(t *testing.T) {
	cases := concaveCases()
	for seed := range uint64(6 * *rounds) {
		random := rand.New(rand.NewPCG(seed, 7))
		c, size := cases[random.IntN(len(cases))], 0.01*vec.Exp(random.Float32()*vec.Log(1000))
		offset := vec.XYZ(random.Float32(), random.Float32(), random.Float32())
		pose := vec.Pose{Position: offset.Scale(3 * size), Rotation: vec.AxisAngle(offset.Unit(), 6*random.Float32())}
		t.Run(fmt.Sprintf("seed %d, %s, %.2g m", seed, c.name, size), func(t *testing.T) {
			mesh := NewMesh(meshes.Mesh{}.With(c.mesh.Scaled(vec.XYZ(size, size, size)), pose).Data())
			checkFollows(t, mesh, float32(middleSide(mesh.bounds)))
			if s := mesh.Decomposed(); len(s.parts) > 3*c.maxHulls || slices.ContainsFunc(c.empty, func(p vec.Vec3) bool { return holds(s, pose.Apply(p.Scale(size)), MinSize) }) {
				t.Errorf("it has %d hulls, or its hollow is filled", len(s.parts))
			}
		})
	}
}

func TestAMeshHasTheMassOfItsForm(t *testing.T) {
	size, at := vec.XYZ(1, 2, 3), vec.Pose{Position: vec.XYZ(4, 5, 6), Rotation: vec.AxisAngle(vec.XYZ(0.6, 0, 0.8), 1)}
	box := NewCompound([]Part{{Shape: NewBox(size), Pose: at}}).mass
	sheet := NewCompound([]Part{{Shape: NewBox(vec.XYZ(1, 0.01, 1)), Pose: at}}).mass
	square := NewMesh(meshes.Lathe(4, vec.Vec3{}, vec.Vec3{X: 0.70710678}).Data())
	for name, c := range map[string]struct{ got, want Mass }{
		"solid": {NewMesh(meshes.Mesh{}.With(meshes.Block(size), at).Data()).Decomposed().mass, box},
		"part":  {NewCompound([]Part{{Shape: NewMesh(meshes.Block(size).Data()), Pose: at}}).Decomposed().mass, box},
		"shell": {NewCompound([]Part{{Shape: square, Pose: at}}).Decomposed().mass, sheet},
	} {
		off := c.got.Inertia.Add(c.want.Inertia.Scale(-1))
		if vec.Abs(c.got.Volume/c.want.Volume-1) > 1e-3 || c.got.Center.Sub(c.want.Center).Len() > 1e-3 || off.X.Len()+off.Y.Len()+off.Z.Len() > 2e-3*c.want.Inertia.X.X {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestDecompositionKeepsToItsLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var soup meshes.Mesh
	for i := range uint32(3 * 300) {
		soup.Vertices = append(soup.Vertices, vec.XYZ(random.Float32(), random.Float32(), random.Float32()))
		soup.Indices = append(soup.Indices, i)
	}
	if s := decomposeMesh(NewMesh(soup.Data()), 8); len(s.parts) != 8 || !holds(s, soup.Vertices[0], 0.002) {
		t.Errorf("loose triangles give %d hulls", len(s.parts))
	}
	cups := slices.Repeat([]Part{{Shape: NewMesh(meshes.Cup(8).Data())}}, MaxParts/2)
	if s := NewCompound(cups).Decomposed(); s.Err() != nil || len(s.parts) != MaxParts || s.OriginalPart(MaxParts-1) != len(cups)-1 {
		t.Errorf("a compound of cups gives %d hulls, and the error %v", len(s.parts), s.Err())
	}
	if s := NewMesh([]vec.Vec3{{}, {X: 1e-6}, {Y: 1e-6}}, []uint32{0, 1, 2}).Decomposed(); !s.Solid() {
		t.Errorf("a speck has no volume: %v", s.Err())
	}
}

// TestDecompositionIsGolden runs on every target. A change to it needs a new simulation version.
func TestDecompositionIsGolden(t *testing.T) {
	const want = 0xcf6767da812bc963
	var w bitpack.Writer
	for _, m := range []meshes.Mesh{meshes.Cup(12), meshes.Bowl(8), meshes.Ring(8), meshes.Wheel()} {
		s := NewMesh(m.Data()).Decomposed()
		encodeParts(&w, s.parts)
		dry, centroid := s.DryVolume(vec.Vec3{Y: 1}, 0.3, 0.3)
		writePoints(&w, []vec.Vec3{s.mass.Center, s.mass.Inertia.X, centroid, {X: s.mass.Volume, Y: dry}})
	}
	digest := fnv.New64a()
	digest.Write(w.Data())
	if got := digest.Sum64(); got != want {
		t.Errorf("the hash is %#x, not %#x", got, uint64(want))
	}
}

func BenchmarkDecompose(b *testing.B) {
	for _, c := range []struct {
		name string
		mesh meshes.Mesh
	}{{"wheel", meshes.Wheel()}, {"cup", meshes.Cup(32)}, {"bowl", meshes.Bowl(64)}, {"ring", meshes.Ring(256)}, {"large ring", meshes.Ring(1024)}} {
		mesh := NewMesh(c.mesh.Data())
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(decomposeMesh(mesh, MaxMeshHulls).parts)), "hulls")
			}
			b.ReportMetric(float64(len(c.mesh.Indices)/3), "triangles")
		})
	}
}

// Vertices on a small lattice give every degenerate case: shared planes, repeated triangles, edges of many faces.
func TestAnyMeshIsCovered(t *testing.T) {
	for seed := range uint64(10 * *rounds) {
		random := rand.New(rand.NewPCG(seed, 9))
		var m meshes.Mesh
		lattice := func() vec.Vec3 {
			return vec.XYZ(float32(random.IntN(3)), float32(random.IntN(3)), float32(random.IntN(3)))
		}
		for range random.IntN(5) {
			m = m.With(meshes.Block(lattice().Add(vec.XYZ(1, 1, 1))), vec.At(lattice()))
		}
		for range 3 * random.IntN(6) {
			m.Indices = append(m.Indices, uint32(len(m.Vertices)))
			m.Vertices = append(m.Vertices, lattice())
		}
		mesh := NewMesh(m.Data())
		if mesh.Err() != nil {
			continue
		}
		s := mesh.Decomposed()
		if !s.Solid() || !s.mass.Inertia.Inverse().X.Finite() || len(s.parts) > MaxMeshHulls {
			t.Fatalf("seed %d: it has %d hulls, and the mass %v", seed, len(s.parts), s.mass)
		}
		for _, i := range mesh.mesh.fans {
			corners := mesh.mesh.corners(int(i))
			if p := centroidOf(corners[:]).narrow(); !holds(s, p, 0.01) {
				t.Fatalf("seed %d: no hull covers %v", seed, p)
			}
		}
	}
}
