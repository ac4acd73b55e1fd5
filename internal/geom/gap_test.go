package geom

import (
	"math"
	"testing"

	"github.com/entrain/entrain/vec"
)

// searched returns a shape that the ascent handles. Some hulls have many vertices, or faces with many corners.
func (r random) searched() *Shape {
	switch r.IntN(6) {
	case 0:
		return NewHull(r.cloud(4 + r.IntN(200)))
	case 1:
		sides, ring := 3+r.IntN(20), []vec.Vec3{}
		for i := range sides {
			sin, cos := vec.SinCos(2 * vec.Pi * float32(i) / float32(sides))
			ring = append(ring, vec.XYZ(cos/2, -0.4, sin/2), vec.XYZ(cos/2, 0.4, sin/2))
		}
		return NewHull(ring)
	case 2, 3:
		radius := r.between(0.2, 0.8)
		return NewCylinder(radius, radius, r.between(0.02, 1))
	}
	return r.shape([]Kind{Capsule, Box, Hull}[r.IntN(3)])
}

func TestSupportMapFindsTheFarthestVertex(t *testing.T) {
	for seed := range uint64(20 * *rounds) {
		r := seeded(seed)
		hull := NewHull(r.cloud(4 + r.IntN(300)))
		for i := range 200 {
			d := r.direction()
			if i%4 == 0 { // on the borders of cells
				d = vec.XYZ(float32(r.IntN(5)-2), float32(r.IntN(5)-2), float32(r.IntN(2)*4-2)).Unit()
			}
			want := math.Inf(-1)
			for _, v := range hull.polytope.wide {
				want = max(want, v.dot(widen(d)))
			}
			if got := hull.extent(widen(d)); got < want-1e-9 {
				t.Fatalf("seed %d: along %v the hull reaches %g, want %g", seed, d, got, want)
			}
		}
	}
}

func TestGapIsTheSameFromAnyAxis(t *testing.T) {
	var s Scratch
	for seed := range uint64(150 * *rounds) {
		r := seeded(seed)
		a, b := r.searched(), r.searched()
		pose, axis := r.poseNear(a, b, &s), Axis{}
		for step := range 12 {
			if step%4 == 3 { // as after a change of shape, or from a faulty peer
				pair := func(limit int) [2]uint8 { return [2]uint8{uint8(r.IntN(limit)), uint8(r.IntN(limit))} }
				axis.Features = Features{Vertices: pair(10), Owners: pair(4), Ends: pair(10)}
			}
			s.a.placeAtOrigin(a)
			s.b.place(b, pose)
			want, _ := gjk(&s.a, &s.b, math.Inf(1), &s)
			got, _ := s.findGap(&axis, math.Inf(1), 0, 0)
			along := -s.b.extent(got.normal.neg()) - s.a.extent(got.normal)
			if got.separation < want.separation-1e-4 || math.Abs(along-got.separation) > 1e-5 {
				t.Fatalf("seed %d, step %d: the gap is %g, and %g along its normal; GJK finds %g", seed, step, got.separation, along, want.separation)
			}
			if _, off := s.signedDistance(a, got.onA.narrow()); vec.Abs(off) > 1e-3 && got.separation > 0 {
				t.Fatalf("seed %d, step %d: the nearest point is %g from A", seed, step, off)
			}
			pose.Position = pose.Position.AddScaled(r.direction(), 0.005)
			pose.Rotation = vec.AxisAngle(r.direction(), r.between(0, 0.03)).Mul(pose.Rotation)
		}
	}
}

func TestLastFeaturesSaveTheSearch(t *testing.T) {
	var s Scratch
	var cold, warm uint32
	for seed := range uint64(50) {
		r := seeded(seed)
		a, b := r.shape(Hull), r.shape(Hull)
		pose, axis := r.poseNear(a, b, &s), Axis{}
		for _, cost := range []*uint32{&cold, &warm} {
			s.a.placeAtOrigin(a)
			s.b.place(b, pose)
			before := s.Cost
			s.findGap(&axis, 1, 1, 1)
			*cost += s.Cost - before
			pose.Rotation = vec.AxisAngle(r.direction(), 0.001).Mul(pose.Rotation)
		}
	}
	if warm > 75 || cold < 3*warm {
		t.Errorf("50 searches take %d steps from nothing, and %d from their last features", cold, warm)
	}
}

func TestApartIsSafeAndOftenTrue(t *testing.T) {
	var s Scratch
	found := 0
	for seed := range uint64(400 * *rounds) {
		r := seeded(seed)
		a, b := r.convex(), r.convex()
		pose := vec.Pose{Position: r.direction().Scale(r.between(0.5, 3)), Rotation: r.rotation()}
		g, _ := gjk(placed(a, origin), placed(b, pose), math.Inf(1), &s)
		if Apart(a, b, pose, float32(g.separation)+1e-3) {
			t.Fatalf("seed %d: a %v and a %v are said to be over %g apart", seed, a.kind, b.kind, g.separation)
		}
		if Apart(a, b, pose, float32(g.separation)-0.2) {
			found++
		}
	}
	if found < 100**rounds {
		t.Errorf("only %d pairs are found to be apart", found)
	}
}
