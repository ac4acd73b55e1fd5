package vec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/vec"
)

func Example() {
	quarterTurn := vec.AxisAngle(vec.XYZ(0, 1, 0), vec.Pi/2)
	pose := vec.Pose{Position: vec.XYZ(10, 1, 0), Rotation: quarterTurn}
	fmt.Printf("%.1f\n", pose.Apply(vec.XYZ(2, 0, 0)))
	// Output: {10.0 1.0 -2.0}
}

func TestFunctionsMatchTheStandardLibrary(t *testing.T) {
	for _, f := range []struct {
		name   string
		got    func(float32) float32
		want   func(float64) float64
		lo, hi float64
	}{
		{"Sin", vec.Sin, math.Sin, -1000, 1000},
		{"Cos", vec.Cos, math.Cos, -1000, 1000},
		{"Acos", vec.Acos, math.Acos, -1, 1},
		{"Asin", vec.Asin, math.Asin, -1, 1},
		{"Exp", vec.Exp, math.Exp, -80, 80},
		{"Log", vec.Log, math.Log, 1e-3, 50},
		{"Atan2(y, -1)", func(y float32) float32 { return vec.Atan2(y, -1) }, func(y float64) float64 { return math.Atan2(y, -1) }, -9, 9},
		{"Atan2(1, x)", func(x float32) float32 { return vec.Atan2(1, x) }, func(x float64) float64 { return math.Atan2(1, x) }, -9, 9},
	} {
		for i := range 10001 {
			x := float32(f.lo + (f.hi-f.lo)*float64(i)/10000)
			got, want := float64(f.got(x)), f.want(float64(x))
			if math.Abs(got-want) > 2e-7*math.Abs(want)+1e-12 {
				t.Fatalf("%s(%v) = %v, want %v", f.name, x, got, want)
			}
		}
		for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			if got := f.got(float32(x)); !vec.Finite(got) {
				t.Errorf("%s(%v) = %v, want a finite number", f.name, x, got)
			}
		}
	}
}

func TestTransformsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	point := func() vec.Vec3 {
		return vec.XYZ(random.Float32()-0.5, random.Float32()-0.5, random.Float32()-0.5)
	}
	pose := func() vec.Pose {
		return vec.Pose{Position: point(), Rotation: vec.AxisAngle(point(), random.Float32()*7)}
	}
	same := func(what string, got, want vec.Vec3) {
		t.Helper()
		if got.Sub(want).Len() > 1e-4 {
			t.Fatalf("%s: got %v, want %v", what, got, want)
		}
	}
	for range 200 {
		a, b, p := pose(), pose(), point()
		same("Mul", a.Mul(b).Apply(p), a.Apply(b.Apply(p)))
		same("Relative", a.Relative(b).Apply(p), a.Unapply(b.Apply(p)))
		same("Inverse", a.Inverse().Apply(a.Apply(p)), p)
		same("Lerp", a.Lerp(b, 1).Apply(p), b.Apply(p))
		same("Mat3", a.Rotation.Mat3().Apply(p), a.Rotation.Rotate(p))
		m := a.Rotation.Mat3().Mul(vec.Diagonal(vec.XYZ(1, 2, 3)))
		same("Mat3.Inverse", m.Inverse().Apply(m.Apply(p)), p)
		same("Between", vec.Between(p, a.Position).Rotate(p.Unit()), a.Position.Unit())
		same("Between opposites", vec.Between(p, p.Neg()).Rotate(p), p.Neg())
	}
}
