package geom

import (
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/vec"
)

// checkFirstHit checks a hit against the gap to a, which is given as a function of the fraction.
func checkFirstHit(t *testing.T, hit Hit, found bool, depth float64, gapAt func(fraction float32, enough float64) float64) {
	t.Helper()
	end := float32(1)
	if found {
		end = hit.Fraction
		near(t, "the gap at the hit", float32(gapAt(end, 1)), float32(-depth), 4e-3)
		near(t, "the normal's length", hit.Normal.Len(), 1, 1e-4)
	}
	const samples = 16
	for i := range samples {
		if fraction := end * float32(i+1) / samples; gapAt(fraction, -depth) < -depth-0.01 {
			t.Errorf("the shapes overlap at %g, but the result is %+v, %t", fraction, hit, found)
		}
	}
}

func TestRaysMatchTheReference(t *testing.T) {
	var s Scratch
	for kind := Sphere; kind <= Compound; kind++ {
		t.Run(kind.String(), func(t *testing.T) {
			hits := 0
			for seed := range uint64(40 * *rounds) {
				r := seeded(seed)
				a, from := r.shape(kind), r.direction().Add(vec.Vec3{Y: 2}).Scale(3)
				along := r.direction().Scale(r.between(0, 1)).Sub(from).Scale(1.5)
				if seed%4 == 0 {
					from, along = vec.XYZ(float32(r.IntN(2))*0.35, 3, 0), vec.Vec3{Y: -6}
				}
				hit, found := RayCast(a, from, along, nil, &s)
				solids, end := solidsOf(a, origin), float32(1)
				if found {
					hits, end = hits+1, hit.Fraction-0.003
					nearVec(t, "the point", hit.Point, from.AddScaled(along, hit.Fraction), 1e-5)
					near(t, "the point's distance", float32(referenceDistance(solids, []solid{pointsSolid(widen(hit.Point))}, 1)), 0, 2e-3)
					if hit.Normal.Dot(along) >= 0 {
						t.Errorf("the normal %v does not face the ray", hit.Normal)
					}
					if kind <= Hull {
						near(t, "the shape's reach along the normal", float32(solids[0](widen(hit.Normal))), hit.Point.Dot(hit.Normal), 1e-4)
					}
				}
				if gap := referenceDistance(solids, []solid{pointsSolid(widen(from), widen(from.AddScaled(along, end)))}, 0); gap < -5e-3 {
					t.Errorf("the ray goes %g into the shape before the result %+v, %t", -gap, hit, found)
				}
				if t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}
			if hits < 10 {
				t.Errorf("only %d rays hit", hits)
			}
		})
	}
}

func TestRaysFromInsideMiss(t *testing.T) {
	r := seeded(1)
	for _, kind := range convexKinds {
		a := r.shape(kind)
		if hit, found := RayCast(a, a.mass.Center, r.direction().Scale(5), nil, nil); found {
			t.Errorf("%v: hit %+v", kind, hit)
		}
	}
}

func TestNoRayPassesThroughASeam(t *testing.T) {
	mesh, r := gridMesh(8, 0.3, vec.Pose{Rotation: vec.AxisAngle(vec.XYZ(1, 0, 2), 0.4)}), seeded(1)
	for range 3000 {
		corners := mesh.mesh.corners(r.IntN(len(mesh.mesh.triangles)))
		target := corners[0].narrow().Lerp(corners[1].narrow(), float32(r.IntN(3))/2)
		from := r.direction().Add(vec.Vec3{Y: 3})
		if _, found := RayCast(mesh, from, target.Sub(from).Scale(2), nil, nil); !found && target.Len() < 1.1 {
			t.Fatalf("the ray from %v passes through %v", from, target)
		}
	}
}

func TestCastsMatchTheReference(t *testing.T) {
	var s Scratch
	for kindA := Sphere; kindA <= Compound; kindA++ {
		for _, kindB := range append(slices.Clone(convexKinds), Compound) {
			t.Run(fmt.Sprint(kindA, "-", kindB), func(t *testing.T) {
				for seed := range uint64(4 * *rounds) {
					r := seeded(seed + uint64(kindA)<<32 + uint64(kindB)<<40)
					a, b := r.shape(kindA), r.shape(kindB)
					from := vec.Pose{Position: r.direction().Add(vec.Vec3{Y: 2.5}).Scale(3), Rotation: r.rotation()}
					to := vec.Pose{Position: r.direction().Scale(r.between(0, 2)), Rotation: from.Rotation}
					var depth float32
					hit, found := Cast(a, b, from, to.Position.Sub(from.Position), nil, &s)
					if seed%2 == 1 {
						depth, to.Rotation = 0.01, r.rotation()
						hit, found = TimeOfImpact(a, b, from, to, 1, depth, nil, &s)
					}
					solids := solidsOf(a, origin)
					checkFirstHit(t, hit, found, float64(depth), func(fraction float32, enough float64) float64 {
						return referenceDistance(solids, solidsOf(b, SweepPose(b, from, to, fraction)), enough)
					})
					if found && referenceDistance(solids, []solid{pointsSolid(widen(hit.Point))}, 1) > 2e-3 {
						t.Errorf("the point %v is not on A", hit.Point)
					}
					if t.Failed() {
						t.Fatalf("seed %d", seed)
					}
				}
			})
		}
	}
}

func TestFastBallHitsThinWalls(t *testing.T) {
	var s Scratch
	ball := NewSphere(0.025)
	for top, wall := range map[float32]*Shape{0.01: NewBox(vec.XYZ(4, 0.02, 4)), 0: gridMesh(40, 0.1, origin)} {
		hit, found := TimeOfImpact(wall, ball, vec.At(vec.XYZ(0, 1, 0)), vec.At(vec.XYZ(0.5, -2.3, 0.2)), 1, 0.005, nil, &s)
		if !found {
			t.Fatalf("the ball passes the %v", wall.kind)
		}
		near(t, "the height at the hit", 1-3.3*hit.Fraction, top+0.02, 6e-4)
		nearVec(t, "the normal", hit.Normal, vec.Vec3{Y: 1}, 1e-5)
	}
}

func TestSlidingIsNoImpact(t *testing.T) {
	var s Scratch
	mesh := gridMesh(40, 0.25, origin)
	for _, b := range []*Shape{NewSphere(0.5), NewBox(vec.XYZ(1, 1, 1)), NewCylinder(0.5, 0.5, 0.5)} {
		from, to := vec.At(vec.XYZ(-2, 0.499, 0)), vec.Pose{Position: vec.XYZ(2, 0.499, 1), Rotation: vec.AxisAngle(vec.Vec3{Y: 1}, 2)}
		if hit, found := TimeOfImpact(mesh, b, from, to, 1, 0.005, nil, &s); found {
			t.Errorf("a sliding %v hits at %+v", b.kind, hit)
		}
	}
}

func TestSpinningRodHitsWhatItSweeps(t *testing.T) {
	var s Scratch
	from, to := vec.At(vec.Vec3{X: 0.8}), vec.Pose{Position: vec.Vec3{X: 0.8}, Rotation: vec.AxisAngle(vec.Vec3{Z: 1}, 3)}
	rod := NewCapsule(0.02, 1)
	hit, found := TimeOfImpact(NewSphere(0.02), rod, from, to, 1, 0.002, nil, &s)
	if !found {
		t.Fatal("the rod passes through the ball")
	}
	axis := SweepPose(rod, from, to, hit.Fraction).Rotation.Rotate(vec.Vec3{Y: 1})
	near(t, "the distance from the rod's axis to the ball", 0.8*axis.Y, 0.038, 3e-4)
}

func TestCastFromAnOverlapHitsAtOnce(t *testing.T) {
	hit, found := Cast(NewBox(vec.XYZ(2, 2, 2)), NewSphere(0.5), vec.At(vec.XYZ(0.9, 0, 0)), vec.XYZ(5, 0, 0), nil, new(Scratch))
	if !found || hit.Fraction != 0 {
		t.Fatalf("got %+v, %t", hit, found)
	}
	nearVec(t, "the way out", hit.Normal, vec.Vec3{X: 1}, 1e-6)
}

func TestQueriesSkipRefusedParts(t *testing.T) {
	var s Scratch
	ball := NewSphere(0.5)
	pair := NewCompound([]Part{{Shape: ball, Pose: vec.At(vec.Vec3{Y: 2})}, {Shape: ball}})
	second := func(part int) bool { return part == 1 }
	ray, _ := RayCast(pair, vec.Vec3{Y: 10}, vec.Vec3{Y: -10}, second, &s)
	cast, _ := Cast(pair, ball, vec.At(vec.Vec3{Y: 10}), vec.Vec3{Y: -10}, second, &s)
	near(t, "the ray's fraction", ray.Fraction, 0.95, 1e-6)
	near(t, "the cast's fraction", cast.Fraction, 0.9, 1e-5)
	if ray.Part != 1 || cast.Part != 1 || Overlap(pair, ball, vec.At(vec.Vec3{Y: 2}), second, &s) {
		t.Errorf("a query met the refused part: %+v, %+v", ray, cast)
	}
}

func TestNearestMatchesTheReference(t *testing.T) {
	var s Scratch
	for kind := Sphere; kind <= Compound; kind++ {
		for seed := range uint64(40 * *rounds) {
			r := seeded(seed)
			a, p := r.shape(kind), r.direction().Scale(r.between(0, 1.1))
			got, found := Nearest(a, p, 3, &s)
			solids := solidsOf(a, origin)
			want := float32(referenceDistance(solids, []solid{pointsSolid(widen(p))}, 3))
			if kind == HeightField {
				if _, under := RayCast(a, p, vec.Vec3{Y: 9}, nil, &s); under {
					want = -want
				}
			}
			near(t, "the distance", got.Distance, want, 0.003+0.2*max(-want, 0)) // inside, the search may settle on the second nearest face
			nearVec(t, "the way back", got.Point.AddScaled(got.Normal, got.Distance), p, 1e-5)
			if kind <= Hull {
				near(t, "the shape's reach along the normal", float32(solids[0](widen(got.Normal))), got.Point.Dot(got.Normal), 1e-4)
			}
			if _, within := Nearest(a, p, want-0.02, &s); !found || want > 0.02 && within {
				t.Errorf("found is %t within 3 m, and %t within less than the distance", found, within)
			}
			if t.Failed() {
				t.Fatalf("%v, seed %d", kind, seed)
			}
		}
	}
}
