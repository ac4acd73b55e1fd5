package geom

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/vec"
)

var rounds = flag.Int("rounds", 1, "how many times more cases the property tests try")

const testMargin = 0.02

// poseNear returns a pose of b that mostly just touches a, and sometimes is deep in it.
func (r random) poseNear(a, b *Shape, s *Scratch) vec.Pose {
	away := r.direction()
	if r.IntN(3) == 0 {
		away = fromLast(vec.Vec3{Z: 1}, r.IntN(3))
	}
	if a.kind == Plane || a.kind == HeightField {
		away.Y = vec.Abs(away.Y) + 1
	}
	pose := vec.Pose{Position: away.Scale(6), Rotation: r.rotation()}
	hit, _ := Cast(a, b, pose, away.Scale(-6), nil, s)
	pose.Position = away.Scale(6*(1-hit.Fraction) + []float32{0, r.between(-0.03, 0.04), r.between(-0.03, 0.04), r.between(-0.3, 0)}[r.IntN(4)])
	return pose
}

func checkWellFormed(t *testing.T, manifolds []Manifold) {
	t.Helper()
	for i, m := range manifolds {
		near(t, "the normal's length", m.Normal.Len(), 1, 1e-4)
		if m.Count < 1 || m.Count > 4 || i > 0 && m.Key <= manifolds[i-1].Key {
			t.Fatalf("manifold %d has a bad count or key: %+v", i, manifolds)
		}
		for j, p := range m.Points[:m.Count] {
			if !p.Position.Finite() || !(p.Separation <= testMargin) || slices.ContainsFunc(m.Points[:j], func(q Point) bool { return q.ID == p.ID }) {
				t.Errorf("point %d is not finite, is past the margin or repeats an id: %+v", j, m)
			}
		}
	}
}

func deepest(manifolds []Manifold) float32 {
	least := minSeparation(nil)
	for _, m := range manifolds {
		least = min(least, minSeparation(m.Points[:m.Count]))
	}
	return least
}

// checkOnBoth checks that each point, moved by half its separation, is on or in each shape.
func checkOnBoth(t *testing.T, m Manifold, a, b []solid, tolerance float64) {
	t.Helper()
	if m.Count == 2 {
		tolerance += 0.05 // lines that are nearly parallel share one normal, which puts an end a little to the side
	}
	for _, p := range m.Points[:m.Count] {
		shift := m.Normal.Scale(p.Separation / 2)
		offA := referenceDistance(a, []solid{pointsSolid(widen(p.Position.Sub(shift)))}, 1)
		offB := referenceDistance(b, []solid{pointsSolid(widen(p.Position.Add(shift)))}, 1)
		if max(offA, offB) > tolerance {
			t.Errorf("point %+v is %g outside A and %g outside B", p, offA, offB)
		}
	}
}

func TestConvexPairsMatchTheReference(t *testing.T) {
	var s Scratch
	for _, kindA := range append(slices.Clone(convexKinds), Plane) {
		for _, kindB := range convexKinds {
			t.Run(fmt.Sprint(kindA, "-", kindB), func(t *testing.T) {
				for seed := range uint64(40 * *rounds) {
					r := seeded(seed)
					a, b := r.shape(kindA), r.shape(kindB)
					pose := r.poseNear(a, b, &s)
					if seed%20 == 0 && kindA != Plane {
						pose.Position = vec.Vec3{}
					}
					checkConvexPair(t, a, b, pose, &s)
					if t.Failed() {
						t.Fatalf("seed %d: %+v", seed, Collide(a, b, pose, testMargin, &s))
					}
				}
			})
		}
	}
}

func checkConvexPair(t *testing.T, a, b *Shape, pose vec.Pose, s *Scratch) {
	t.Helper()
	solidA, solidB := solidsOf(a, origin), solidsOf(b, pose)
	want := referenceGap(solidA[0], solidB[0], 1)
	manifolds := Collide(a, b, pose, testMargin, s)
	checkWellFormed(t, manifolds)
	// Two boxes trade a few millimetres for steady contacts.
	tolerance, reported := 2e-3, testMargin-4e-3
	if a.kind == Box && b.kind == Box {
		tolerance = 8e-3
	}
	if len(manifolds) == 0 {
		if g, _ := gjk(placed(a, origin), placed(b, pose), 1, s); a.kind == Plane {
			want = gapAlong(solidA[0], solidB[0], dvec{y: 1})
		} else {
			want = max(want, gapAlong(solidA[0], solidB[0], g.normal))
		}
		if want < reported {
			t.Errorf("no contact at a gap of %g", want)
		}
		return
	}
	m := manifolds[0]
	along := gapAlong(solidA[0], solidB[0], widen(m.Normal))
	if along < want-tolerance+0.01*min(want, 0) {
		t.Errorf("the gap along the normal is %g, but another direction has %g", along, want)
	}
	near(t, "the least separation", deepest(manifolds), float32(along), float32(tolerance))
	checkOnBoth(t, m, solidA, solidB, 2*tolerance-0.45*min(want, 0))
}

func placed(s *Shape, pose vec.Pose) *convex {
	var c convex
	c.place(s, pose)
	return &c
}

func TestMeshesAndCompoundsMatchTheReference(t *testing.T) {
	var s Scratch
	for _, kindA := range []Kind{Plane, Mesh, HeightField, Compound} {
		for _, kindB := range append(slices.Clone(convexKinds), Compound) {
			t.Run(fmt.Sprint(kindA, "-", kindB), func(t *testing.T) {
				for seed := range uint64(12 * *rounds) {
					r := seeded(seed)
					a, b := r.shape(kindA), r.shape(kindB)
					pose := r.poseNear(a, b, &s)
					solidsA, solidsB := solidsOf(a, origin), solidsOf(b, pose)
					want := float32(referenceDistance(solidsA, solidsB, 1))
					swapped := min(deepest(Collide(b, a, pose.Inverse(), testMargin, &s)), testMargin)
					manifolds := Collide(a, b, pose, testMargin, &s)
					checkWellFormed(t, manifolds)
					got := min(deepest(manifolds), testMargin)
					if want > -0.03 {
						// A face's contact may be deeper than the way out past the triangle's rim.
						near(t, "the least separation", got, min(want, testMargin), 0.012-3*min(want, 0))
						near(t, "the least separation with the shapes swapped", swapped, got, 0.008)
						for _, m := range manifolds {
							checkOnBoth(t, m, solidsA, solidsB, 0.01)
						}
					} else if got > -0.01 {
						t.Errorf("the least separation is %g at a gap of %g", got, want)
					}
					if overlap := Overlap(a, b, pose, nil, &s); vec.Abs(want) > 0.005 && overlap != (want < 0) {
						t.Errorf("Overlap is %t at a gap of %g", overlap, want)
					}
					if t.Failed() {
						t.Fatalf("seed %d: %+v", seed, Collide(a, b, pose, testMargin, &s))
					}
				}
			})
		}
	}
}

func TestRestingShapesGetTheirFullSupport(t *testing.T) {
	cube, capsule, cylinder := NewBox(vec.XYZ(1, 1, 1)), NewCapsule(0.5, 0.6), NewCylinder(0.5, 0.5, 0.5)
	ground, hullCube := NewBox(vec.XYZ(200, 1, 200)), NewHull(cube.polytope.vertices)
	upright, lying, yawed := vec.Identity(), vec.AxisAngle(vec.Vec3{Z: 1}, vec.Pi/2), vec.AxisAngle(vec.Vec3{Y: 1}, 0.6)
	for _, c := range []struct {
		name   string
		a, b   *Shape
		pose   vec.Pose
		normal vec.Vec3
		count  int32
	}{
		{"cube far out on the ground", ground, cube, vec.Pose{Position: vec.XYZ(90, 1, -80), Rotation: yawed}, vec.Vec3{Y: 1}, 4},
		{"cubes flush", cube, cube, vec.At(vec.Vec3{Y: 1}), vec.Vec3{Y: 1}, 4},
		{"cubes twisted", cube, cube, vec.Pose{Position: vec.Vec3{Y: 1}, Rotation: yawed}, vec.Vec3{Y: 1}, 4},
		{"cubes in a pyramid", cube, cube, vec.At(vec.XYZ(0.51, 1, 0.51)), vec.Vec3{Y: 1}, 4},
		{"hulls flush", hullCube, hullCube, vec.At(vec.Vec3{Y: 1}), vec.Vec3{Y: 1}, 4},
		{"capsule on a face", cube, capsule, vec.Pose{Position: vec.XYZ(0.2, 1, 0), Rotation: lying}, vec.Vec3{Y: 1}, 2},
		{"capsules side by side", capsule, capsule, vec.Pose{Position: vec.XYZ(1, 0.3, 0), Rotation: upright}, vec.Vec3{X: 1}, 2},
		{"cylinder lying", ground, cylinder, vec.Pose{Position: vec.Vec3{Y: 1}, Rotation: lying.Mul(yawed)}, vec.Vec3{Y: 1}, 2},
		{"cylinder standing", ground, cylinder, vec.At(vec.Vec3{Y: 1}), vec.Vec3{Y: 1}, 4},
		{"cylinders stacked", cylinder, cylinder, vec.Pose{Position: vec.XYZ(0.1, 1, 0), Rotation: yawed}, vec.Vec3{Y: 1}, 4},
		{"cylinders side by side", cylinder, cylinder, vec.At(vec.XYZ(1, 0.3, 0)), vec.Vec3{X: 1}, 2},
		{"cube on a plane", NewPlane(), cube, vec.At(vec.Vec3{Y: 0.5}), vec.Vec3{Y: 1}, 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			var s Scratch
			var firstIDs []uint32
			r := seeded(1)
			for range 50 {
				jitter := vec.Pose{Position: r.direction().Scale(5e-5), Rotation: vec.AxisAngle(r.direction(), 5e-5)}
				manifolds := Collide(c.a, c.b, c.pose.Mul(jitter), testMargin, &s)
				if len(manifolds) != 1 || manifolds[0].Count != c.count {
					t.Fatalf("got %+v, want one manifold of %d points", manifolds, c.count)
				}
				nearVec(t, "the normal", manifolds[0].Normal, c.normal, 2e-3)
				var ids []uint32
				for _, p := range manifolds[0].Points[:c.count] {
					near(t, "the separation", p.Separation, 0, 2e-4)
					ids = append(ids, p.ID)
				}
				slices.Sort(ids)
				if firstIDs == nil {
					firstIDs = ids
				} else if !slices.Equal(ids, firstIDs) {
					t.Fatalf("a tremor changed the ids from %x to %x", firstIDs, ids)
				}
			}
		})
	}
}

func TestBoxDoesNotCatchOnTheNextInAStack(t *testing.T) {
	var s Scratch
	tile, cube := NewBox(vec.XYZ(2, 1, 2)), NewBox(vec.XYZ(1, 1, 1))
	for x := float32(-1.55); x < -1.4; x += 0.0003 {
		manifolds, _ := CollideOnPath(tile, cube, &Path{Start: vec.At(vec.XYZ(x, 0.999, 0)), Rotation: vec.Identity(), IgnoresGraze: true}, testMargin, &s)
		for _, m := range manifolds {
			nearVec(t, "the normal", m.Normal, vec.Vec3{Y: 1}, 0)
		}
	}
}

// gridMesh returns a flat square of cells x cells, whose triangles share no indices.
func gridMesh(cells int, pitch float32, pose vec.Pose) *Shape {
	shared, indices := NewHeightField(make([]float32, (cells+1)*(cells+1)), cells+1, pitch, pitch).Triangles()
	vertices := make([]vec.Vec3, len(indices))
	for i, index := range indices {
		vertices[i], indices[i] = pose.Apply(shared[index]), uint32(i)
	}
	return NewMesh(vertices, indices)
}

func TestFlatMeshActsAsAPlane(t *testing.T) {
	var s Scratch
	plane, r := NewPlane(), seeded(2)
	tilt := vec.Pose{Position: vec.XYZ(1, 2, 3), Rotation: vec.AxisAngle(vec.XYZ(1, 0, 2), 0.4)}
	mesh, up := gridMesh(40, 0.15, tilt), tilt.Rotation.Rotate(vec.Vec3{Y: 1})
	for i := range 400 * *rounds {
		b := r.convex()
		pose := vec.Pose{Position: vec.XYZ(float32(r.IntN(9))*0.075, 0, r.between(-1, 1)), Rotation: r.rotation()}
		want := []float32{0, r.between(-0.004, 0.015), r.between(-0.05, 0)}[r.IntN(3)]
		pose.Position.Y = want - deepest(Collide(plane, b, pose, 10, &s))
		manifolds := Collide(mesh, b, tilt.Mul(pose), testMargin, &s)
		checkWellFormed(t, manifolds)
		if len(manifolds) != 1 {
			t.Fatalf("case %d: a %v has %d manifolds, want 1: %+v", i, b.kind, len(manifolds), manifolds)
		}
		nearVec(t, "the normal", manifolds[0].Normal, up, 3e-4)
		near(t, "the least separation", deepest(manifolds), want, 0.002-0.25*min(want, 0))
		if t.Failed() {
			t.Fatalf("case %d: a %v", i, b.kind)
		}
	}
}

func TestOverhangingBoxIsNotPushedOffAMesh(t *testing.T) {
	var s Scratch
	table, cube, r := NewMesh(NewBox(vec.XYZ(2, 1, 2)).Triangles()), NewBox(vec.XYZ(1, 1, 1)), seeded(3)
	for range 300 {
		pose := vec.Pose{Position: vec.XYZ(r.between(0.6, 1.3), 0.998, r.between(0.6, 1.3)), Rotation: vec.AxisAngle(r.direction(), 1e-3)}
		manifolds := Collide(table, cube, pose, testMargin, &s)
		near(t, "the least separation", deepest(manifolds), -0.002, 0.001)
		for _, m := range manifolds {
			nearVec(t, "the normal", m.Normal, vec.Vec3{Y: 1}, 0.01)
		}
	}
}

func TestHeightFieldLiftsWhatHasSunk(t *testing.T) {
	var s Scratch
	field := NewHeightField(make([]float32, 100), 10, 0.5, 0.5)
	for _, b := range []*Shape{NewSphere(0.5), NewBox(vec.XYZ(1, 1, 1))} {
		manifolds := Collide(field, b, vec.At(vec.XYZ(0.1, -0.3, 0.2)), testMargin, &s)
		near(t, "the least separation", deepest(manifolds), -0.8, 1e-5)
		for _, m := range manifolds {
			nearVec(t, "the normal", m.Normal, vec.Vec3{Y: 1}, 1e-5)
		}
	}
}

func TestQueriesDoNotAllocateOrKeepState(t *testing.T) {
	var used Scratch
	r := seeded(4)
	for kindA := Sphere; kindA <= Compound; kindA++ {
		for kindB := Sphere; kindB <= Compound; kindB++ {
			a, b := r.shape(kindA), r.shape(kindB)
			pose, far := vec.Pose{Position: r.direction().Scale(0.6), Rotation: r.rotation()}, vec.At(vec.XYZ(0, 5, 0))
			if got, want := Collide(a, b, pose, testMargin, &used), Collide(a, b, pose, testMargin, new(Scratch)); !slices.Equal(got, want) {
				t.Errorf("%v and %v: a used scratch gives %v, a new one %v", kindA, kindB, got, want)
			}
			allocations := testing.AllocsPerRun(2, func() {
				Collide(a, b, pose, testMargin, &used)
				Overlap(a, b, pose, nil, &used)
				RayCast(a, far.Position, vec.Vec3{Y: -9}, nil, &used)
				Cast(a, b, far, vec.Vec3{Y: -9}, nil, &used)
				TimeOfImpact(a, b, far, pose, 1, 0.005, nil, &used)
				Nearest(a, pose.Position, 1, &used)
				a.Submerged(vec.Vec3{Y: 1}, 0)
			})
			if allocations > 0 {
				t.Errorf("%v and %v: %g allocations", kindA, kindB, allocations)
			}
		}
	}
}
