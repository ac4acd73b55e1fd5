package geom

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/vec"
)

// inside reports how many of a shape's pieces hold a point.
func inside(a *Shape, p vec.Vec3, s *Scratch) (count float64) {
	for i := range a.PieceCount() {
		if _, distance := s.signedDistance(a.piece(i).shape, a.piece(i).pose.Unapply(p)); distance < 0 {
			count++
		}
	}
	return count
}

func TestMassAndBuoyancyMatchASumOverCells(t *testing.T) {
	var s Scratch
	for _, kind := range append(slices.Clone(convexKinds), Compound) {
		for seed := range uint64(2 * *rounds) {
			r := seeded(seed)
			a, normal := r.shape(kind), r.rotation().Rotate(vec.Vec3{Y: 1})
			offset := a.mass.Center.Dot(normal) + r.between(-0.15, 0.3)
			const cells = 36
			size := a.bounds.Half().Scale(2.0 / cells)
			var whole, wet volumeSum
			var inertia vec.Mat3
			for i := range cells * cells * cells {
				cell := vec.XYZ(float32(i%cells)+r.Float32(), float32(i/cells%cells)+r.Float32(), float32(i/cells/cells)+r.Float32())
				p := a.bounds.Min.Add(cell.Mul(size))
				volume := inside(a, p, &s) * float64(size.X*size.Y*size.Z)
				whole.add(volume, widen(p))
				inertia = inertia.Add(pointInertia(p.Sub(a.mass.Center)).Scale(float32(volume)))
				if p.Dot(normal) < offset {
					wet.add(volume, widen(p))
				}
				if volume > 0 && p.Sub(a.mass.Center).Len() > a.outerRadius {
					t.Fatalf("%v is inside, but past the reach of %g", p, a.outerRadius)
				}
			}
			near(t, "the volume", a.mass.Volume, float32(whole.volume), 0.015*a.mass.Volume)
			nearVec(t, "the centre", a.mass.Center, whole.centroid().narrow(), 0.01)
			probe := r.direction()
			nearVec(t, "the inertia", a.mass.Inertia.Apply(probe), inertia.Apply(probe), 0.03*inertia.Apply(probe).Len())
			volume, centroid := a.Submerged(normal, offset)
			near(t, "the submerged volume", volume, float32(wet.volume), 0.01*a.mass.Volume)
			nearVec(t, "the submerged centroid", centroid, wet.centroid().narrow(), 0.02)
			if t.Failed() {
				t.Fatalf("%v, seed %d", kind, seed)
			}
		}
	}
}

func TestSymmetricShapesAreHalfUnderAtTheirCentre(t *testing.T) {
	r := seeded(1)
	for _, a := range []*Shape{NewSphere(0.4), NewCapsule(0.3, 0.8), NewBox(vec.XYZ(1, 2, 3)), NewCylinder(0.5, 0.5, 0.1)} {
		for range 100 {
			normal := r.rotation().Rotate(vec.Vec3{Y: 1})
			half, _ := a.Submerged(normal, 0)
			under, low := a.Submerged(normal, 0.07)
			over, high := a.Submerged(normal.Neg(), -0.07)
			near(t, "the share under the centre", half/a.mass.Volume, 0.5, 1e-4)
			near(t, "the sum of both sides", (under+over)/a.mass.Volume, 1, 1e-4)
			nearVec(t, "the moment of both sides", low.Scale(under).AddScaled(high, over), vec.Vec3{}, 1e-4)
		}
	}
	// A plane through a diameter of the base of a cylinder cuts off 2/3 r²h.
	wedge, _ := NewCylinder(1, 1, 0.5).Submerged(vec.XYZ(-1, 1, 0).Unit(), -0.5/math.Sqrt2)
	near(t, "the wedge's volume", wedge, 2.0/3, 1e-3)
}

func TestBoundsHoldTheShape(t *testing.T) {
	r := seeded(1)
	for kind := Sphere; kind <= Compound; kind++ {
		for range 20 {
			a, pose := r.shape(kind), vec.Pose{Position: r.direction(), Rotation: r.rotation()}
			box := a.Bounds(pose)
			for axis := range 6 {
				d := fromLast(vec.Vec3{Z: float32(axis/3*2 - 1)}, axis%3)
				reach, bound := math.Inf(-1), max(box.Min.Dot(d), box.Max.Dot(d))
				for _, piece := range solidsOf(a, pose) {
					reach = max(reach, piece(widen(d)))
				}
				if slack := bound - float32(reach); slack < -1e-5 || kind < Hull && slack > 1e-5 {
					t.Fatalf("a %v reaches %g along %v, but its bounds reach %g", kind, reach, d, bound)
				}
			}
		}
	}
}

func TestHullMergesFacesAndDropsRedundantPoints(t *testing.T) {
	for seed := range uint64(50 * *rounds) {
		r := seeded(seed)
		pose := vec.Pose{Position: r.direction().Scale(r.between(0, 30)), Rotation: r.rotation()}
		var lattice []vec.Vec3
		for i := range 2 * 125 {
			lattice = append(lattice, pose.Apply(vec.XYZ(float32(i%5)*0.5, float32(i/5%5)*0.25, float32(i/25%5)*0.1)))
		}
		hull := NewHull(lattice)
		if err := hull.Err(); err != nil || len(hull.polytope.vertices) != 8 || len(hull.polytope.faces) != 6 {
			t.Fatalf("seed %d: got %v, %+v, want a box", seed, err, hull.polytope)
		}
		near(t, "the volume", hull.mass.Volume, 0.8, 1e-4)
		r.Shuffle(len(lattice), func(i, j int) { lattice[i], lattice[j] = lattice[j], lattice[i] })
		if NewHull(lattice).hash != hull.hash {
			t.Fatalf("seed %d: the order of the points changed the hull", seed)
		}
	}
}

func TestHullHoldsItsCloud(t *testing.T) {
	for seed := range uint64(30 * *rounds) {
		r := seeded(seed)
		cloud, tolerance := r.cloud(20+r.IntN(200)), 1e-3
		for i, p := range cloud {
			switch seed % 5 {
			case 1: // a plate
				cloud[i].Y *= 0.002
			case 2: // a box whose faces are rough at the scale of the tolerance
				cloud[i] = p.Sub(coreOffset(p, vec.XYZ(0.2, 0.2, 0.2))).AddScaled(r.direction(), 1e-5)
			case 3: // few distinct coordinates
				cloud[i] = vec.XYZ(vec.Round(p.X*5), vec.Round(p.Y*5), vec.Round(p.Z*5)).Scale(0.2)
			}
		}
		if seed%30 == 4 {
			cloud, tolerance = r.cloud(5000), 0.03
		}
		hull := NewHull(cloud)
		if err := hull.Err(); err != nil || len(hull.polytope.vertices) > MaxHullVertices {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, p := range cloud {
			if _, height := hull.polytope.highestFace(widen(p)); height > tolerance {
				t.Fatalf("seed %d: %v is %g outside", seed, p, height)
			}
		}
		for range 100 {
			if d := r.direction(); !rayHitsHullSurface(hull, d) {
				t.Fatalf("seed %d: the faces and the vertices disagree along %v", seed, d)
			}
		}
		checkRoundTrip(t, hull)
	}
}

// rayHitsHullSurface reports whether a ray toward the centre hits the faces where the vertices' hull is.
func rayHitsHullSurface(hull *Shape, from vec.Vec3) bool {
	hit, found := RayCast(hull, hull.mass.Center.AddScaled(from, 5), from.Scale(-5), nil, nil)
	_, distance := new(Scratch).signedDistance(hull, hit.Point.AddScaled(from, 1e-3))
	return found && distance < 3e-3
}

func encoded(s *Shape) []byte {
	var w bitpack.Writer
	s.Encode(&w)
	return w.Data()
}

func checkRoundTrip(t *testing.T, s *Shape) {
	t.Helper()
	r := bitpack.NewReader(encoded(s))
	if back := Decode(r); r.Finish() != nil || !reflect.DeepEqual(back, s) || !bytes.Equal(encoded(back), encoded(s)) {
		t.Fatalf("a %v came back changed: %v", s.kind, r.Err())
	}
}

func sampleShapes(seed uint64) (shapes []*Shape) {
	r := seeded(seed)
	var parts []Part
	for kind := Sphere; kind <= Compound; kind++ {
		s := r.shape(kind)
		shapes = append(shapes, s)
		parts = append(parts,
			Part{Shape: s, Pose: vec.Pose{Position: r.direction(), Rotation: vec.Quat{X: r.Float32(), W: 2}}},
			Part{Shape: s, Material: &Material{Friction: r.Float32(), FrictionCombine: CombineMultiply}, Filter: &Filter{Groups: 4, Ignore: 1}},
		)
	}
	return append(shapes, NewCompound(parts))
}

func TestEncodingIsExact(t *testing.T) {
	hashes := map[uint64]string{}
	for seed := range uint64(10) {
		for _, s := range sampleShapes(seed) {
			checkRoundTrip(t, s)
			data := encoded(s)
			if other, taken := hashes[s.hash]; taken && other != string(data) {
				t.Errorf("two shapes have the hash %x", s.hash)
			}
			hashes[s.hash] = string(data)
			if Decode(bitpack.NewReader(data[:len(data)-1])) != nil {
				t.Errorf("a %v decodes with its last byte missing", s.kind)
			}
		}
	}
}

// checkDecode checks that any bytes give an error or a shape that works.
func checkDecode(t *testing.T, data []byte) {
	t.Helper()
	r := bitpack.NewReader(data)
	a := Decode(r)
	if (a == nil) != (r.Err() != nil) {
		t.Fatalf("got the shape %v with the error %v", a, r.Err())
	}
	if a == nil {
		return
	}
	checkRoundTrip(t, a)
	if m := a.mass; !vec.Finite(m.Volume+a.outerRadius+a.innerRadius) || !m.Center.Finite() || !m.Inertia.Apply(vec.XYZ(1, 1, 1)).Finite() || a.kind <= Hull && !(a.Solid() && a.innerRadius > 0) {
		t.Fatalf("a %v has the mass %+v, reach %g and inner radius %g", a.kind, m, a.outerRadius, a.innerRadius)
	}
	var s Scratch
	pose := vec.Pose{Position: a.bounds.Center(), Rotation: vec.AxisAngle(vec.XYZ(1, 2, 3), 1)}
	for _, b := range []*Shape{a, NewBox(vec.XYZ(1, 1, 1)), NewSphere(1)} {
		checkWellFormed(t, Collide(a, b, pose, testMargin, &s))
		if hit, _ := TimeOfImpact(a, b, vec.At(vec.Vec3{Y: 9}), pose, 1, 0.005, nil, &s); !vec.Finite(hit.Fraction) || !hit.Normal.Finite() {
			t.Fatalf("a cast at a %v gives %+v", a.kind, hit)
		}
	}
}

func TestDamagedEncodingsAreSafe(t *testing.T) {
	r := seeded(1)
	for _, s := range sampleShapes(1) {
		for range 40 * *rounds {
			data := encoded(s)
			data[r.IntN(len(data))] ^= 1 << r.IntN(8)
			checkDecode(t, data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range sampleShapes(1) {
		f.Add(encoded(s))
	}
	f.Fuzz(checkDecode)
}

func TestProjectedAreaMatchesACountOfRays(t *testing.T) {
	r := seeded(1)
	for _, a := range []*Shape{r.shape(Sphere), r.shape(Capsule), r.shape(Box), r.shape(Hull), NewCylinder(0.4, 0.4, 0.7)} {
		const cells = 100
		d, cell := r.direction(), 2*a.outerRadius/cells
		u := d.Perpendicular()
		var area float32
		for i := range cells * cells {
			from := a.mass.Center.AddScaled(u, float32(i%cells)*cell-a.outerRadius).AddScaled(d.Cross(u), float32(i/cells)*cell-a.outerRadius)
			if _, hit := RayCast(a, from.AddScaled(d, -5), d.Scale(10), nil, nil); hit {
				area += cell * cell
			}
		}
		near(t, "the outline of a "+a.kind.String(), a.ProjectedArea(d), area, 0.015*area)
	}
}
