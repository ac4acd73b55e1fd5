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
		Material: &physics.Material{FrictionCombine: shape.CombineMinimum},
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
				if w.Step(); int(w.Tick()) > 40*rate {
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
			if run(w, 1); body(t, w, 1).Position.Y > -5 {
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
		if w.Step(); body(t, w, 1).Position.X < 0 {
			highest = max(highest, body(t, w, 1).Position.Y)
		}
		longest = max(longest, ropeLength(w.AppendSoftPoints(nil, id)))
	}
	t.Log(highest, longest)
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

func TestAWalkerPassesThroughACurtain(t *testing.T) {
	for _, speed := range []float32{1.5, 6} {
		w := newWorld(t, physics.Settings{}, floor)
		id, walker := addSoft(t, w, curtain(20)), addWalker(t, w, -2)
		rest, lifted, deepest := softCenter(w, id), float32(0), float32(0)
		for range int(6 / speed * 60) {
			walk(t, w, walker, speed)
			center := body(t, w, walker).Position
			for _, p := range w.AppendSoftPoints(nil, id) {
				off := p.Sub(center)
				off.Y -= vec.Clamp(off.Y, -0.6, 0.6)
				deepest, lifted = max(deepest, 0.3-off.Len()), max(lifted, p.X)
			}
		}
		t.Log(speed, deepest, lifted, body(t, w, walker).Position)
		if x := body(t, w, walker).Position.X; x < 2.5 || deepest > 0.005 || lifted < 1 {
			t.Errorf("at %v m/s the walker got to %v, drew the curtain %v m, and had it %v m inside", speed, x, lifted, deepest)
		}
		must(t, w.Remove(walker))
		run(w, 15)
		if near(t, "the curtain afterwards", softCenter(w, id), rest, 0.05); !softBody(t, w, id).Asleep {
			t.Error("the curtain is still awake")
		}
	}
}

func TestAWalkerKicksAJelly(t *testing.T) {
	for _, def := range []physics.SoftDef{jelly(), physics.SoftBall(vec.XYZ(0, 0.515, 0), 0.5, 6)} {
		w := newWorld(t, physics.Settings{}, floor)
		def.Mass, def.Stiffness = 30, 5000
		id, walker := addSoft(t, w, def), addWalker(t, w, -3)
		run(w, 1.5)
		volume, shapeBefore, slowest := softVolume(w, id), ropeLength(w.AppendSoftPoints(nil, id)), float32(5)
		for tick := range 50 {
			if walk(t, w, walker, 5); tick > 25 {
				slowest = min(slowest, body(t, w, walker).Velocity.X)
			}
		}
		ahead := softCenter(w, id).X - body(t, w, walker).Position.X
		must(t, w.Remove(walker))
		run(w, 4)
		shapeAfter := ropeLength(w.AppendSoftPoints(nil, id))
		t.Log(def.Form, slowest, ahead, softCenter(w, id), softVolume(w, id)/volume, shapeAfter/shapeBefore)
		if slowest > 4.9 || ahead < 0.5 || softCenter(w, id).X < 2 || vec.Abs(softVolume(w, id)/volume-1) > 0.01 || vec.Abs(shapeAfter/shapeBefore-1) > 0.03 {
			t.Errorf("a %v slowed the walker to %v m/s, kept %v m ahead, and ended at %v", def.Form, slowest, ahead, softCenter(w, id))
		}
	}
}

func TestSoftCollisionsKeepMomentum(t *testing.T) {
	for _, radius := range []float32{0.05, 0.4} { // The first fits between the points.
		w := newWorld(t, weightless, physics.BodyDef{Shape: shape.Sphere(radius), Position: vec.XYZ(-2, 0.6, 0.15), Velocity: vec.XYZ(4, 0, 0), Mass: 10})
		def := jelly()
		def.Mass = 50
		id := addSoft(t, w, def)
		run(w, 2)
		before := softCenter(w, id)
		run(w, 1)
		velocity := softCenter(w, id).Sub(before)
		near(t, "momentum", velocity.Scale(50).AddScaled(body(t, w, 1).Velocity, 10), vec.XYZ(40, 0, 0), 0.2)
		if velocity.X < 0.6 || body(t, w, 1).Position.X > softCenter(w, id).X-1 {
			t.Errorf("a ball of radius %v is at %v, and left the jelly moving at %v", radius, body(t, w, 1).Position, velocity)
		}
	}
}

func TestSoftFrictionFollowsCoulomb(t *testing.T) {
	for _, slope := range []float32{0.4, 0.7} {
		gravity := vec.XYZ(slope, -1, 0).Scale(8)
		w := newWorld(t, physics.Settings{Gravity: &gravity}, floor)
		def := physics.Cloth(vec.XYZ(0, 0.015, 0), vec.XYZ(1, 0, 0), vec.XYZ(0, 0, 1), 8, 8)
		def.Drag = new(float32)
		id := addSoft(t, w, def)
		run(w, 1)
		near(t, "the cloth after a second", softCenter(w, id), vec.XYZ(0.5+4*max(slope-0.5, 0), 0.015, 0.5), 0.01)
	}
}

func TestClothRestsOnEveryShape(t *testing.T) {
	for _, s := range append(solids[:len(solids):len(solids)], surfaces...) {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: s, Motion: physics.Static, Material: &physics.Material{Friction: 3}})
		id := addSoft(t, w, physics.Cloth(vec.XYZ(-1, 1, -1), vec.XYZ(2.2, 0, 0), vec.XYZ(0, 0, 2.2), 16, 16))
		run(w, 1.2)
		top := float32(-9)
		for _, p := range w.AppendSoftPoints(nil, id) {
			top = max(top, p.Y)
		}
		if top < -0.1 {
			t.Errorf("on a %v, the cloth's top has fallen to %v", s.Kind(), top)
		}
	}
}

func TestDrapedClothFallsAsleep(t *testing.T) {
	for _, s := range []*shape.Shape{cube, ball} {
		for _, motion := range []physics.Motion{physics.Static, physics.Dynamic} {
			w := newWorld(t, physics.Settings{}, floor, physics.BodyDef{Shape: s, Position: vec.XYZ(0, 0.5, 0), Motion: motion, Mass: 20, AngularDamping: 3})
			id := addSoft(t, w, physics.Cloth(vec.XYZ(-1.03, 1.1, -0.98), vec.XYZ(2, 0, 0), vec.XYZ(0, 0, 2), 12, 12))
			if run(w, 12); !softBody(t, w, id).Asleep || softCenter(w, id).Y < 0.6 {
				t.Errorf("over a %v %v, its middle is at %v, and asleep is %v", motion, s.Kind(), softCenter(w, id), softBody(t, w, id).Asleep)
			}
		}
	}
}

func TestARopeOverABarCarriesTwoWeights(t *testing.T) {
	bar := physics.BodyDef{Shape: shape.Box(vec.XYZ(0.05, 0.05, 4)), Motion: physics.Static, Position: vec.XYZ(0.04, -0.06, 0)}
	weight := func(x float32) physics.BodyDef {
		return physics.BodyDef{Shape: pill, Position: vec.XYZ(x, 0, 0), Mass: 5, LinearDamping: 2, AngularDamping: 2}
	}
	w := newWorld(t, physics.Settings{}, bar, weight(-2), weight(2))
	id := addSoft(t, w, physics.Rope(vec.XYZ(-2, 0, 0), vec.XYZ(2, 0, 0), 30).WithPins(2, 0).WithPins(3, 29))
	run(w, 8)
	between(t, "the weights' mean height", (body(t, w, 2).Position.Y+body(t, w, 3).Position.Y)/2, -2.1, -1.85)
	between(t, "the rope's length", ropeLength(w.AppendSoftPoints(nil, id)), 3.99, 4.08)
}

func TestAHammockHoldsACrate(t *testing.T) {
	w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: shape.Box(vec.XYZ(0.5, 0.5, 0.5)), Position: vec.XYZ(0, 0.6, 0), Mass: 20, LinearDamping: 1, AngularDamping: 1})
	def := physics.Cloth(vec.XYZ(-1, 0, -1), vec.XYZ(2, 0, 0), vec.XYZ(0, 0, 2), 16, 16)
	for row := 1; row < 15; row++ {
		def = def.WithPins(0, 16*row, 16*row+15)
	}
	addSoft(t, w, def.WithPins(0, def.Row(0)...).WithPins(0, def.Row(15)...))
	run(w, 12)
	if near(t, "the crate", body(t, w, 1).Position, vec.XYZ(0, 0, 0), 0.1); awake(w) > 0 {
		t.Errorf("the crate still moves at %v", body(t, w, 1).Velocity)
	}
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
		if run(w, 3); !softBody(t, w, id).Asleep {
			t.Fatal("the jelly does not sleep")
		}
		must(t, c.act(w))
		if run(w, 0.25); softBody(t, w, id).Asleep == c.wakes {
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
		if run(w, 5); !softBody(t, w, id).Asleep {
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
		if near(t, "the raft", softCenter(w, id).Mul(vec.Vec3{Y: 1}), vec.Vec3{Y: 0.3 - 0.6*density/1000}, 0.03); !softBody(t, w, id).Asleep {
			t.Errorf("at %v kg/m³ it is awake", density)
		}
	}
	w := newWorld(t, physics.Settings{}, sea(physics.Liquid{Current: vec.Vec3{Z: 1}}))
	id := addSoft(t, w, physics.Rope(vec.XYZ(-1, 0, 0), vec.XYZ(1, 0, 0), 12))
	run(w, 5)
	near(t, "a rope in a river", softCenter(w, id), vec.XYZ(0, 0, 5), 0.15)
}

func TestAnAvatarPassesACurtainAndKicksAJelly(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w, def := newWorld(t, s, person(-2, 0, 0), floor), jelly()
		def.Origin.X, def.Mass, def.Stiffness = 3, 30, 5000
		drape, wobbler := addSoft(t, w, curtain(12)), addSoft(t, w, def)
		intend(t, w, 0.8, east(4))
		between(t, "the curtain's middle", softCenter(w, drape).X, 0.3, 1.5)
		between(t, "the avatar's place", intend(t, w, 1, east(4)).Position.X, 3, 5.2)
		between(t, "the jelly's lead", softCenter(w, wobbler).X-body(t, w, me).Position.X, 0.5, 2)
	})
}

func TestAnAvatarJumpsOnAJellyAndWalksOff(t *testing.T) {
	w := newWorld(t, physics.Settings{}, person(0, 0.7, 0), floor)
	addSoft(t, w, physics.SoftBox(vec.XYZ(0, 0.315, 0), vec.XYZ(2, 0.6, 2), 5))
	between(t, "its feet on the jelly", intend(t, w, 4, east(0)).Position.Y-myMiddle, 0.3, 0.63)
	between(t, "its feet in a jump", intend(t, w, 0.5, physics.AvatarIntent{Jump: true}).Position.Y-myMiddle, 1.2, 2.2)
	intend(t, w, 2, east(0))
	between(t, "its place after a walk", intend(t, w, 2, east(2)).Position.X, 2, 4.1)
}
