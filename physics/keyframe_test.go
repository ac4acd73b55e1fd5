package physics_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestKeyframeOfABrawlIsSmall(t *testing.T) {
	settings := physics.Settings{TickRate: 200}
	base, w := newWorld(t, settings, room()...), newWorld(t, settings, room()...)
	random := rand.New(rand.NewPCG(5, 6))
	var balls []physics.BodyID
	for owner := range physics.PlayerID(16) {
		run(w, 0.05)
		sin, cos := vec.SinCos(float32(owner) * vec.Pi / 8)
		def := at(ball, 12*cos, 0.5, 12*sin)
		def.Kind, def.Owner, def.Look.Color, def.Mass = "ball", owner+1, random.Uint32N(1<<24), 30
		balls = append(balls, add(t, w, def))
	}
	largest := 0
	for tick := range 1600 {
		w.Step()
		for b := range w.Bodies() {
			if b.Kind == "crate" && random.IntN(100) == 0 {
				must(t, w.ApplyImpulseAt(b.ID, scatter(random, 20), b.Position.Add(scatter(random, 0.5))))
			}
		}
		for _, id := range balls {
			must(t, w.ApplyForce(id, body(t, w, id).Position.Mul(vec.XYZ(-1, 0, -1)).Unit().Scale(300)))
		}
		if tick%200 == 199 {
			w.Rebase()
			data := w.AppendKeyframe(nil, base)
			t.Logf("tick %d: %d awake, %d bytes", tick, awake(w), len(data))
			largest = max(largest, len(data))
		}
	}
	if largest > 1700 {
		t.Errorf("the largest keyframe takes %d bytes", largest)
	}
}

func TestRebaseMovesNoPointAMillimetre(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var worst float32
	for _, size := range []float32{0.1, 1, 4, 50} {
		for _, origin := range []vec.Vec3{{}, {X: 2000, Z: -2000}} {
			def := physics.BodyDef{Shape: shape.Box(vec.XYZ(size, size, size)), Position: origin, Velocity: scatter(random, 1), AngularVelocity: scatter(random, 9)}
			w := newWorld(t, weightless, def)
			for range 200 {
				w.Step()
				before := body(t, w, 1)
				w.Rebase()
				after, corner := body(t, w, 1), vec.XYZ(size, size, size).Scale(0.5)
				worst = max(worst, after.Position.Sub(before.Position).Add(after.Rotation.Rotate(corner)).Sub(before.Rotation.Rotate(corner)).Len())
				near(t, "velocity", after.Velocity, before.Velocity, 0.0034)
				near(t, "angular velocity", after.AngularVelocity, before.AngularVelocity, 0.0068)
			}
		}
	}
	t.Logf("a corner moved %v m", worst)
	if worst > 0.0006 {
		t.Fail()
	}
}

func TestRebaseKeepsWhatWasNotSimulated(t *testing.T) {
	odd := physics.BodyDef{Shape: cube, Position: vec.XYZ(0.123456, 7.654321, 0.1), Rotation: vec.AxisAngle(vec.XYZ(1, 2, 3), 1), Motion: physics.Static}
	w := newWorld(t, physics.Settings{}, odd)
	odd.Motion, odd.Velocity = physics.Kinematic, vec.XYZ(0.1234, 0, 0)
	add(t, w, odd)
	run(w, 0.5)
	odd.Motion = physics.Dynamic
	add(t, w, odd)
	want := describe(w)
	w.Rebase()
	loaded, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
	must(t, err)
	if got := describe(loaded); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPyramidRebasedEverySecondFallsAsleep(t *testing.T) {
	defs := pyramid(14)
	w, top := newWorld(t, physics.Settings{}, defs...), physics.BodyID(len(defs))
	run(w, 0.2)
	for range 5 {
		w.Rebase()
		run(w, 1)
	}
	if awake(w) > 0 {
		t.Errorf("%d bodies are awake", awake(w))
	}
	near(t, "the top", body(t, w, top).Position, defs[top-1].Position, 0.01)
}

func TestKeyframeNeedsItsOwnBase(t *testing.T) {
	base, other := newWorld(t, physics.Settings{}, room()...), newWorld(t, physics.Settings{}, floor)
	data := base.AppendKeyframe(nil, base)
	if len(data) > 12 {
		t.Errorf("an unchanged world takes %d bytes", len(data))
	}
	for _, c := range []struct {
		data []byte
		base *physics.World
		want string
	}{
		{data, nil, "needs the base"},
		{data, other, "another base"},
		{nil, base, "ends too soon"},
		{data[:len(data)-1], base, "ends too soon"},
		{append([]byte{9}, data[1:]...), base, "format is 9"},
	} {
		if _, err := physics.LoadKeyframe(c.data, c.base); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one with %q", err, c.want)
		}
	}
}

func sampleKeyframes(tb testing.TB) (base *physics.World, samples [][]byte) {
	tb.Helper()
	c := randomScene{tb, 1}
	base, w := c.world(), c.world()
	for range 4 {
		for range 45 {
			c.advance(w)
		}
		w.Rebase()
		samples = append(samples, w.AppendKeyframe(nil, base), w.AppendKeyframe(nil, nil))
	}
	return base, samples
}

// exercise checks that whatever loads is a world that works.
func exercise(t *testing.T, data []byte, base *physics.World) {
	t.Helper()
	w, err := physics.LoadKeyframe(data, base)
	if err != nil {
		return
	}
	var start physics.Snapshot
	w.Save(&start)
	hash := w.Hash()
	for range 3 {
		w.Step()
	}
	w.Rebase()
	again, err := physics.LoadKeyframe(w.AppendKeyframe(nil, base), base)
	must(t, err)
	if describe(again) != describe(w) {
		t.Fatal("its own keyframe gives another world")
	}
	for b := range w.Bodies() {
		must(t, w.Remove(b.ID))
	}
	w.Step()
	w.Restore(&start)
	if w.Hash() != hash {
		t.Fatal("it does not restore")
	}
}

func TestDamagedKeyframesAreSafe(t *testing.T) {
	base, samples := sampleKeyframes(t)
	random := rand.New(rand.NewPCG(9, 10))
	for i := range 400 {
		data := append([]byte(nil), samples[i%len(samples)]...)
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		exercise(t, data, base)
	}
}

func FuzzLoadKeyframe(f *testing.F) {
	base, samples := sampleKeyframes(f)
	for _, data := range samples {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, data, base) })
}

func TestRebaseDoesNotShakeAStack(t *testing.T) {
	defs := pyramid(10)
	w, top := newWorld(t, physics.Settings{NoSleep: true}, defs...), physics.BodyID(len(defs))
	run(w, 1)
	before := body(t, w, top).Position
	w.Rebase()
	for range 30 {
		w.Step()
		near(t, "the top", body(t, w, top).Position, before, 0.001)
	}
}
