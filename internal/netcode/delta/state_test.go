package delta

import (
	"math"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

func TestDefaultPrecisionIsFineEnough(t *testing.T) {
	const age = 0.2 // s
	w, p := newRandomWorld(1, 0), DefaultPrecision()
	ahead := func(s worldsync.State, acceleration vec.Vec3) vec.Vec3 {
		return s.Pose.Position.AddScaled(s.Velocity, age).AddScaled(acceleration, age*age/2)
	}
	for i := range 5000 {
		exact := worldsync.State{Pose: vec.At(w.vector(50)), Velocity: w.vector(20), AngularVelocity: w.vector(20)}
		acceleration := w.vector(20)
		q := w.vector(1)
		exact.Pose.Rotation = vec.Quat{X: q.X, Y: q.Y, Z: q.Z, W: w.vector(1).X}.Unit()
		if i%2 == 0 { // two components tie for the largest
			exact.Pose.Rotation = vec.Quat{X: q.X, Y: -q.X * (1 + q.Y/1000), Z: q.Z / 9}.Unit()
		}
		got := received(p, Item{State: exact, Acceleration: acceleration}, Accelerations)
		off := func(a, b vec.Vec3) float32 { d := a.Sub(b).Abs(); return max(d.X, d.Y, d.Z) }
		axis := largestComponent(exact.Pose.Rotation)
		switch {
		case off(got.Pose.Position, exact.Pose.Position) > 0.001, off(ahead(got.State, got.Acceleration), ahead(exact, acceleration)) > 0.0024:
			t.Fatalf("%+v is too far from %+v", got, exact)
		case off(smallestThree(got.Pose.Rotation, axis), smallestThree(exact.Pose.Rotation, axis)) > math.Sqrt2/511/2:
			t.Fatalf("%v is coarser than 9 bits of %v", got.Pose.Rotation, exact.Pose.Rotation)
		case !p.Agree(exact, got.State) || !p.Agree(got.State, exact):
			t.Fatalf("%+v disagrees with its rounding", exact)
		}
		turned := exact
		turned.Pose.Rotation = vec.AxisAngle(q.Unit(), 0.03).Mul(exact.Pose.Rotation)
		exact.Pose.Position.Y += 0.002
		if p.Agree(exact, got.State) || p.Agree(turned, got.State) {
			t.Fatalf("%+v agrees after moving or turning", got)
		}
	}
}

func TestPrecisionCanBeFiner(t *testing.T) {
	s := itemAt(1, 0.00031)
	s.Velocity.X = 1.001
	if got := received(Precision{Position: 0.0001}, s, Velocities); vec.Abs(got.Pose.Position.X-0.0003) > 1e-7 || got.Velocity.X != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestWildNumbersArriveFinite(t *testing.T) {
	s := newTestLink(t, netsim.Conditions{}, 1)
	s.view.Detail = Accelerations + 9
	for range 3 {
		for _, x := range []float32{float32(math.NaN()), float32(math.Inf(1)), -math.MaxFloat32, 0} {
			v := vec.XYZ(x, -x, x)
			s.view.Regions = []Region{{v, x}, {Radius: float32(math.Inf(1))}}
			s.step([]Item{{ID: 1, Radius: x, State: worldsync.State{Pose: vec.Pose{Position: v, Rotation: vec.Quat{X: x, Y: x, W: x}}, Velocity: v, AngularVelocity: v}, Acceleration: v}})
			got, found := s.received[1]
			if q := got.Pose.Rotation; !found || !got.Pose.Finite() || !got.AngularVelocity.Finite() || vec.Abs(q.Dot(q)-1) > 1e-5 {
				t.Fatalf("%v arrived as %+v", x, got)
			}
		}
	}
}

func TestFrameRefusesBadItems(t *testing.T) {
	f, points := NewFrame(Precision{}, testRate), make([]vec.Vec3, MaxPoints+1)
	for id := range uint64(MaxFrameItems / (1 + MaxPoints/pointsPerRecord)) {
		if err := f.Set(Item{ID: id, Points: points[1:]}); err != nil {
			t.Fatal(err)
		}
	}
	for cause, item := range map[string]Item{"16385 points": {ID: 1000, Points: points}, "1069056 items": {ID: 1000, Points: points[1:]}} {
		if err := f.Set(item); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error about %q", err, cause)
		}
	}
	if err := f.Set(Item{ID: 1000}); err != nil {
		t.Errorf("a refusal changed the frame: %v", err)
	}
}
