package physics_test

import (
	"math"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func addSoft(tb testing.TB, w *physics.World, def physics.SoftDef) physics.SoftID {
	tb.Helper()
	id, err := w.AddSoft(def)
	must(tb, err)
	return id
}

func softBody(tb testing.TB, w *physics.World, id physics.SoftID) physics.Soft {
	tb.Helper()
	b, found := w.Soft(id)
	if !found {
		tb.Fatalf("soft body %d is missing", id)
	}
	return b
}

func softCenter(w *physics.World, id physics.SoftID) (center vec.Vec3) {
	points := w.AppendSoftPoints(nil, id)
	for _, p := range points {
		center = center.AddScaled(p, 1/float32(len(points)))
	}
	return center
}

func softVolume(w *physics.World, id physics.SoftID) (volume float32) {
	b, _ := w.Soft(id)
	p := w.AppendSoftPoints(nil, id)
	for t := b.Triangles; len(t) > 0; t = t[3:] {
		volume += p[t[0]].Sub(p[0]).Dot(p[t[1]].Sub(p[0]).Cross(p[t[2]].Sub(p[0]))) / 6
	}
	return volume
}

func ropeLength(points []vec.Vec3) (length float32) {
	for i := range points[1:] {
		length += points[i+1].Sub(points[i]).Len()
	}
	return length
}

// curtain hangs across the x axis, 2 m wide, from 2.4 m up to 0.2 m.
func curtain(side int) physics.SoftDef {
	def := physics.Cloth(vec.XYZ(0, 2.4, -1), vec.XYZ(0, 0, 2), vec.XYZ(0, -2.2, 0), side, side)
	return def.WithPins(0, def.Row(0)...)
}

// jelly is a metre cube that stands at the origin.
func jelly() physics.SoftDef { return physics.SoftBox(vec.XYZ(0, 0.515, 0), vec.XYZ(1, 1, 1), 5) }

// addWalker adds an upright capsule of 80 kg, without friction.
func addWalker(tb testing.TB, w *physics.World, x float32) physics.BodyID {
	tb.Helper()
	return add(tb, w, physics.BodyDef{
		Shape: shape.Capsule(0.3, 0.6), Position: vec.XYZ(x, 0.9, 0), Mass: 80, Locked: physics.AngularAxes,
		Material: &shape.Material{FrictionCombine: shape.CombineMinimum},
	})
}

// walk drives a walker along x for a step, at up to 20 m/s².
func walk(tb testing.TB, w *physics.World, id physics.BodyID, speed float32) {
	tb.Helper()
	lack := vec.XYZ(speed, 0, 0).Sub(body(tb, w, id).Velocity).Mul(vec.XYZ(1, 0, 1))
	must(tb, w.ApplyForce(id, lack.Scale(20).ClampLen(20).Scale(80)))
	w.Step()
}

func TestAHangingRopeTakesACatenary(t *testing.T) {
	const length = 6
	for _, rate := range []int{30, 60, 200} {
		for _, span := range []float64{2, 4, 5.7} {
			w := newWorld(t, physics.Settings{TickRate: rate})
			def := physics.Rope(vec.Vec3{}, vec.XYZ(length, 0, 0), 41).WithPins(0, 0)
			def.Pins = append(def.Pins, physics.SoftPin{Point: 40, At: &vec.Vec3{X: float32(span)}})
			id := addSoft(t, w, def)
			for !softBody(t, w, id).Asleep {
				w.Step()
				if int(w.Tick()) > 40*rate {
					t.Fatalf("%d Hz, span %v: it never sleeps", rate, span)
				}
			}
			lo, a := 0.01, 100.0
			for range 60 {
				if mid := (lo + a) / 2; 2*mid*math.Sinh(span/2/mid) > length {
					lo = mid
				} else {
					a = mid
				}
			}
			sag, worst := a*(math.Cosh(span/2/a)-1), 0.0
			for i, p := range w.AppendSoftPoints(nil, id) {
				along := (float64(i)/40 - 0.5) * length
				want := vec.XYZ(float32(span/2+a*math.Asinh(along/a)), float32(math.Hypot(a, along)-a-sag), 0)
				worst = max(worst, float64(p.Sub(want).Len())/sag)
			}
			t.Logf("%d Hz, span %v: off by %.2f%% of the sag, asleep at tick %d", rate, span, 100*worst, w.Tick())
			if worst > 0.02 {
				t.Errorf("%d Hz, span %v: a point is off by %.2f%% of the sag", rate, span, 100*worst)
			}
		}
	}
}

func TestAWeightHangsFromARope(t *testing.T) {
	for _, mass := range []float32{0.1, 20, 500} {
		for _, drop := range []float32{0, 1} {
			w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: ball, Position: vec.XYZ(0, -2.5, 0), Mass: mass, LinearDamping: 1, AngularDamping: 1})
			id := addSoft(t, w, physics.Rope(vec.Vec3{}, vec.XYZ(0, -2, 0), 33).WithPins(0, 0).WithPins(1, 32))
			must(t, w.SetVelocity(1, vec.XYZ(drop, 5*drop, 0)))
			run(w, 20)
			stretch := (mass + 0.3) * 9.81 / 1e5 * 2
			weight := body(t, w, 1)
			t.Logf("%v kg: at %v, want %v; asleep %v", mass, weight.Position, -2.5-stretch, weight.Asleep)
			if vec.Abs(weight.Position.Y+2.5+stretch) > 0.005 || !weight.Asleep || !softBody(t, w, id).Asleep {
				t.Errorf("%v kg hangs at %v, moving at %v; want it asleep at a height of %v", mass, weight.Position, weight.Velocity, -2.5-stretch)
			}
			must(t, w.UnpinSoft(id, 0))
			run(w, 1)
			if body(t, w, 1).Position.Y > -5 {
				t.Errorf("%v kg is at %v a second after its rope was cut", mass, body(t, w, 1).Position)
			}
		}
	}
}

func TestAWeightSwingsOnARopeAsAPendulum(t *testing.T) {
	w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: shape.Sphere(0.1), Position: vec.XYZ(2, 0, 0), Mass: 50})
	id := addSoft(t, w, physics.Rope(vec.Vec3{}, vec.XYZ(2, 0, 0), 33).WithPins(0, 0).WithPins(1, 32))
	highest, longest := float32(-2), float32(0)
	for range 120 {
		w.Step()
		if body(t, w, 1).Position.X < 0 {
			highest = max(highest, body(t, w, 1).Position.Y)
		}
		longest = max(longest, ropeLength(w.AppendSoftPoints(nil, id)))
	}
	if highest > 0 || highest < -0.1 || longest > 2.05 {
		t.Errorf("let go level with its pin, it rose to %v m on the far side, and the rope grew from 2 m to %v", highest, longest)
	}
}

func TestASoftCubeKeepsItsVolumeUnderALoad(t *testing.T) {
	for _, rate := range []int{30, 60, 200} {
		for _, mass := range []float32{5, 100, 250} {
			w := newWorld(t, physics.Settings{TickRate: rate}, floor)
			crate := add(t, w, physics.BodyDef{Shape: shape.Box(vec.XYZ(1.2, 0.3, 1.2)), Position: vec.XYZ(0, 1.3, 0), Mass: mass})
			id, worst := addSoft(t, w, jelly()), float32(0)
			for range 12 * rate {
				w.Step()
				worst = max(worst, vec.Abs(softVolume(w, id)-1))
			}
			b := body(t, w, crate)
			height := b.Position.Y - 0.18
			t.Logf("%d Hz, %v kg: volume off by %.2f%% at worst, %.3f m high, %v asleep %v", rate, mass, 100*worst, height, b.Position, b.Asleep)
			if squeeze := (mass + 100) * 9.81 / 2e4; worst > 0.05 || height > 1-squeeze/4 || height < 1-squeeze || !b.Asleep || !softBody(t, w, id).Asleep {
				t.Errorf("%d Hz, %v kg: the volume was off by %.1f%%; the crate is at %v, moving at %v", rate, mass, 100*worst, b.Position, b.Velocity)
			}
		}
	}
}

func TestAStackRestsOnAJellyThatRestsOnACrate(t *testing.T) {
	w := newWorld(t, physics.Settings{}, floor, physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.4, 2)), Position: vec.XYZ(0, 0.2, 0), Mass: 20})
	def := jelly()
	def.Origin.Y += 0.4
	id := addSoft(t, w, def)
	for i := range 3 {
		add(t, w, physics.BodyDef{Shape: shape.Box(vec.XYZ(0.7, 0.3, 0.7)), Position: vec.XYZ(0, 1.6+0.3*float32(i), 0), Mass: 15})
	}
	run(w, 10)
	near(t, "the crate below", body(t, w, 2).Position, vec.XYZ(0, 0.2, 0), 0.01)
	near(t, "the top of the stack", body(t, w, 5).Position, vec.XYZ(0, 2.14, 0), 0.05)
	if awake(w) > 0 || !softBody(t, w, id).Asleep {
		t.Errorf("%d bodies are awake", awake(w))
	}
	must(t, w.RemoveSoft(id))
	run(w, 2)
	near(t, "the top of the stack without the jelly", body(t, w, 5).Position, vec.XYZ(0, 1.15, 0), 0.1)
}

func TestWhatWakesASoftBody(t *testing.T) {
	const stand, pole, stranger = 2, 3, 4
	for name, c := range map[string]struct {
		act   func(w *physics.World) error
		wakes bool
	}{
		"a push far away":     {func(w *physics.World) error { return w.SetVelocity(stranger, vec.XYZ(1, 0, 0)) }, false},
		"a rebase":            {func(w *physics.World) error { w.Rebase(); return nil }, false},
		"a sensor":            {func(w *physics.World) error { _, err := w.Add(physics.BodyDef{Shape: ball, Sensor: true}); return err }, false},
		"a thrown ball":       {func(w *physics.World) error { return w.SetVelocity(stranger, vec.XYZ(-40, 3, 0)) }, true},
		"losing its stand":    {func(w *physics.World) error { return w.Remove(stand) }, true},
		"losing its pin":      {func(w *physics.World) error { return w.Remove(pole) }, true},
		"its pin moving":      {func(w *physics.World) error { return w.SetVelocity(pole, vec.XYZ(0, 1, 0)) }, true},
		"its pin teleporting": {func(w *physics.World) error { return w.Teleport(pole, vec.At(vec.XYZ(0, 20, 0))) }, true},
		"an impulse":          {func(w *physics.World) error { return w.ApplySoftImpulse(1, vec.XYZ(1, 0, 0)) }, true},
		"a new pin":           {func(w *physics.World) error { return w.PinSoft(1, physics.SoftPin{Point: 3}) }, true},
		"a new wall": {func(w *physics.World) error {
			_, err := w.Add(physics.BodyDef{Shape: cube, Motion: physics.Static, Position: vec.XYZ(0.9, 0.5, 0)})
			return err
		}, true},
	} {
		w := newWorld(t, physics.Settings{},
			physics.BodyDef{Shape: shape.Plane(), Motion: physics.Static, Position: vec.XYZ(0, -1, 0)},
			physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 1, 2)), Motion: physics.Static, Position: vec.XYZ(0, -0.5, 0)},
			physics.BodyDef{Shape: ball, Motion: physics.Kinematic, Position: vec.XYZ(0, 9, 0)},
			physics.BodyDef{Shape: ball, Position: vec.XYZ(5, 0.8, 0), GravityScale: new(float32)})
		id := addSoft(t, w, jelly().WithPins(pole, 0))
		run(w, 3)
		if !softBody(t, w, id).Asleep {
			t.Fatal("the jelly does not sleep")
		}
		must(t, c.act(w))
		run(w, 0.25)
		if softBody(t, w, id).Asleep == c.wakes {
			t.Errorf("after %s, asleep is %v", name, c.wakes)
		}
	}
}

func TestSoftBodiesWorkFarFromTheOrigin(t *testing.T) {
	far := vec.XYZ(4096, 0, -4096)
	var ends [2]vec.Vec3
	for i, origin := range []vec.Vec3{{}, far} {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: floor.Shape, Motion: physics.Static, Position: floor.Position.Add(origin)})
		def := jelly()
		def.Origin, def.Velocity = def.Origin.Add(origin), vec.XYZ(1, 2, 0)
		id := addSoft(t, w, def)
		run(w, 5)
		if !softBody(t, w, id).Asleep {
			t.Errorf("at %v it does not sleep", origin)
		}
		ends[i] = w.AppendSoftPoints(nil, id)[62].Sub(origin)
	}
	near(t, "its middle, 6 km out", ends[1], ends[0], 0.01)
}

func TestSoftBodiesFloatAndDrift(t *testing.T) {
	for _, density := range []float32{30, 500, 800} {
		w := newWorld(t, physics.Settings{}, pool(0))
		def := physics.SoftBox(vec.XYZ(0, 0.3, 0), vec.XYZ(2, 0.6, 2), 5)
		def.Mass = density * 2.4
		id := addSoft(t, w, def)
		run(w, 12)
		near(t, "the raft", softCenter(w, id).Mul(vec.Vec3{Y: 1}), vec.Vec3{Y: 0.3 - 0.6*density/1000}, 0.03)
		if !softBody(t, w, id).Asleep {
			t.Errorf("at %v kg/m³ it is awake", density)
		}
	}
	w := newWorld(t, physics.Settings{}, sea(physics.Liquid{Current: vec.Vec3{Z: 1}}))
	id := addSoft(t, w, physics.Rope(vec.XYZ(-1, 0, 0), vec.XYZ(1, 0, 0), 12))
	run(w, 5)
	near(t, "a rope in a river", softCenter(w, id), vec.XYZ(0, 0, 5), 0.15)
}

func TestBendingHoldsARopeOut(t *testing.T) {
	var tips [2]float32
	for i := range tips {
		w, def := newWorld(t, physics.Settings{}), physics.Rope(vec.Vec3{}, vec.XYZ(0.4, 0, 0), 5).WithPins(0, 0, 1)
		def.Bending, def.Drag = float32(i), new(float32(5))
		id := addSoft(t, w, def)
		run(w, 3)
		tips[i] = w.AppendSoftPoints(nil, id)[4].X
	}
	between(t, "the reach of a limp rope", tips[0], 0.09, 0.11)
	between(t, "the reach of a stiff one", tips[1], 0.3, 0.4)
}

func TestPinsFollowTheirBody(t *testing.T) {
	w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: pill, Motion: physics.Kinematic, Velocity: vec.XYZ(8, 0, 0), AngularVelocity: vec.XYZ(0, 3, 0)})
	flag := physics.Cloth(vec.XYZ(0.3, 0, 0), vec.XYZ(0, 1, 0), vec.XYZ(1, 0, 0), 6, 6)
	id := addSoft(t, w, flag.WithPins(1, flag.Row(0)...))
	follows := func(when string) {
		near(t, "the pinned corner "+when, w.AppendSoftPoints(nil, id)[0], body(t, w, 1).Pose().Apply(flag.Origin), 1e-3)
	}
	run(w, 1)
	follows("on the move")
	must(t, w.Teleport(1, vec.At(vec.XYZ(8, 3, 0))))
	run(w, 1)
	follows("after a teleport")
}

// Files place things on exact lines and planes, where rounding never starts a fold.
func TestUprightRopeAndClothFallDown(t *testing.T) {
	foot, top := vec.XYZ(0, 0.02, 0), vec.XYZ(0, 2, 0)
	for name, def := range map[string]physics.SoftDef{
		"rope":           physics.Rope(foot, top, 20),
		"pinned rope":    physics.Rope(foot, top, 20).WithPins(0, 0),
		"cloth across x": physics.Cloth(top, vec.XYZ(2, 0, 0), foot.Sub(top), 8, 8),
		"cloth across z": physics.Cloth(top, vec.XYZ(0, 0, 2), foot.Sub(top), 8, 8),
	} {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
		id := addSoft(t, w, def)
		run(w, 3)
		if softCenter(w, id).Y > 0.2 {
			t.Errorf("the %s stands with its middle at %v", name, softCenter(w, id))
		}
	}
}
