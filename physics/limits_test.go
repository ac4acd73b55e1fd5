package physics_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var badNumbers = []float32{float32(math.NaN()), -infinite, 3e38}

func refuses(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

// vectorCalls lists each method that takes a body and a vector, with the vector's name.
func vectorCalls(w *physics.World) []struct {
	name string
	call func(physics.BodyID, vec.Vec3) error
} {
	one := vec.XYZ(1, 1, 1)
	return []struct {
		name string
		call func(physics.BodyID, vec.Vec3) error
	}{
		{"force", w.ApplyForce}, {"torque", w.ApplyTorque}, {"impulse", w.ApplyImpulse}, {"angular impulse", w.ApplyAngularImpulse},
		{"velocity", w.SetVelocity}, {"angular velocity", w.SetAngularVelocity},
		{"force", func(id physics.BodyID, v vec.Vec3) error { return w.ApplyForceAt(id, v, one) }},
		{"point", func(id physics.BodyID, v vec.Vec3) error { return w.ApplyForceAt(id, one, v) }},
		{"impulse", func(id physics.BodyID, v vec.Vec3) error { return w.ApplyImpulseAt(id, v, one) }},
		{"point", func(id physics.BodyID, v vec.Vec3) error { return w.ApplyImpulseAt(id, one, v) }},
		{"position", func(id physics.BodyID, v vec.Vec3) error { return w.Teleport(id, vec.At(v)) }},
		{"rotation", func(id physics.BodyID, v vec.Vec3) error { return w.Teleport(id, vec.Pose{Rotation: vec.Quat{Y: v.Y}}) }},
	}
}

func TestBadCallsAreNamedAndChangeNothing(t *testing.T) {
	w := shelf(t, physics.Static)
	must(t, w.Remove(5))
	hash := w.Hash()
	stale := []error{w.Remove(5), w.Wake(5), w.Edit(5, func(*physics.BodyDef) {})}
	for _, c := range vectorCalls(w) {
		stale = append(stale, c.call(5, vec.XYZ(0, 1, 0)))
		for _, x := range badNumbers {
			refuses(t, c.call(3, vec.XYZ(0, x, 0)), "body 3: "+c.name+" is")
		}
	}
	for _, err := range stale {
		refuses(t, err, "body 5")
		if !errors.Is(err, physics.ErrNoBody) {
			t.Errorf("%v is not ErrNoBody", err)
		}
	}
	refuses(t, w.SetVelocity(2, vec.XYZ(1, 0, 0)), "static")
	if w.Hash() != hash {
		t.Error("the hash changed")
	}
}

func TestBadDefinitionsAreNamedAndChangeNothing(t *testing.T) {
	w := shelf(t, physics.Static)
	hash := w.Hash()
	for _, x := range badNumbers {
		v := vec.XYZ(1, x, 1)
		for want, spoil := range map[string]func(*physics.BodyDef){
			"shape":            func(d *physics.BodyDef) { d.Shape = nil },
			"radius":           func(d *physics.BodyDef) { d.Shape = shape.Sphere(x) },
			"plane":            func(d *physics.BodyDef) { d.Shape = shape.Plane() },
			"height field":     func(d *physics.BodyDef) { d.Shape = surfaces[0] },
			"motion 3":         func(d *physics.BodyDef) { d.Motion = 3 },
			"static":           func(d *physics.BodyDef) { d.Motion, d.Velocity.X = physics.Static, 1 },
			"name":             func(d *physics.BodyDef) { d.Name = strings.Repeat("n", limits.MaxTextLen+1) },
			"kind":             func(d *physics.BodyDef) { d.Kind = "\xff" },
			"color":            func(d *physics.BodyDef) { d.Look.Color = 1 << 24 },
			"locked":           func(d *physics.BodyDef) { d.Locked = 64 },
			"position":         func(d *physics.BodyDef) { d.Position = v },
			"rotation":         func(d *physics.BodyDef) { d.Rotation.X = x },
			"velocity":         func(d *physics.BodyDef) { d.Velocity = v },
			"angular velocity": func(d *physics.BodyDef) { d.AngularVelocity = v },
			"density":          func(d *physics.BodyDef) { d.Density = x },
			"from density":     func(d *physics.BodyDef) { d.Density = 1e-20 },
			"mass":             func(d *physics.BodyDef) { d.Mass = x },
			"center of mass":   func(d *physics.BodyDef) { d.CenterOfMass = &v },
			"inertia":          func(d *physics.BodyDef) { d.Inertia = v },
			"each moment":      func(d *physics.BodyDef) { d.Inertia.X = 1 },
			"inertia rotation": func(d *physics.BodyDef) { d.InertiaRotation.X = x },
			"friction":         func(d *physics.BodyDef) { d.Material = &shape.Material{Friction: x} },
			"linear damping":   func(d *physics.BodyDef) { d.LinearDamping = x },
			"angular damping":  func(d *physics.BodyDef) { d.AngularDamping = x },
			"gravity scale":    func(d *physics.BodyDef) { d.GravityScale = &x },
		} {
			def := at(cube, 0, 0, 0)
			spoil(&def)
			_, err := w.Add(def)
			refuses(t, err, want)
			refuses(t, def.Check(), want)
			refuses(t, w.Edit(3, spoil), want)
		}
		_, err := physics.NewWorld(physics.Settings{Gravity: &v})
		refuses(t, err, "gravity")
	}
	for _, rate := range []int{-1, limits.MaxTickRate + 1} {
		_, err := physics.NewWorld(physics.Settings{TickRate: rate})
		refuses(t, err, "tick rate")
	}
	if w.Hash() != hash {
		t.Error("the hash changed")
	}
}

func TestWorldKeepsNoPointerOfTheCallers(t *testing.T) {
	def := physics.BodyDef{Shape: cube, Material: &shape.Material{Friction: 1}}
	w := newWorld(t, physics.Settings{}, def)
	def.Material.Friction = 2
	got, _ := w.Def(1)
	got.Material.Friction = 3
	got, _ = w.Def(1)
	if got.Material.Friction != 1 {
		t.Errorf("friction became %v", got.Material.Friction)
	}
}

func TestSpawnsOfOneOwnerInOneTickAreLimited(t *testing.T) {
	w := newWorld(t, physics.Settings{})
	w.Step()
	for i := range 8191 {
		add(t, w, physics.BodyDef{Shape: ball, Owner: 1, Position: vec.XYZ(float32(2*i), 0, 0)})
	}
	hash := w.Hash()
	_, err := w.Add(physics.BodyDef{Shape: ball, Owner: 1})
	refuses(t, err, "limit")
	if w.Hash() != hash {
		t.Error("the hash changed")
	}
	add(t, w, physics.BodyDef{Shape: ball, Owner: 2})
}

func TestLoopOverBodiesMayChangeTheWorld(t *testing.T) {
	w := newWorld(t, physics.Settings{}, stack(0, 0, 6)...)
	var seen []physics.BodyID
	for b := range w.Bodies() {
		seen = append(seen, b.ID)
		must(t, w.Remove(b.ID))
		must(t, w.Remove(b.ID+1))
		add(t, w, at(ball, 0, 0, 0))
	}
	if !slices.Equal(seen, []physics.BodyID{1, 3, 5}) {
		t.Errorf("saw %v", seen)
	}
}

func TestEndlessFallStopsAtTheEdge(t *testing.T) {
	w := newWorld(t, physics.Settings{TickRate: 2}, physics.BodyDef{Shape: cube, AngularVelocity: vec.XYZ(1, 2, 3)})
	run(w, 1200)
	if b := body(t, w, 1); b.Position.Y != -limits.MaxCoordinate || !b.Asleep {
		t.Errorf("the body is %+v", b)
	}
}

func TestAbsurdWorldsStayFinite(t *testing.T) {
	seeds(t, 16, func(t *testing.T, c randomScene) {
		random := rand.New(rand.NewPCG(c.seed, 2))
		pick := func(values ...float32) float32 { return values[random.IntN(len(values))] }
		size := func() float32 { return pick(geom.MinSize, 1, 1, geom.MaxSize) }
		settings := physics.Settings{TickRate: int(pick(1, 60, 480)), Gravity: new(scatter(random, pick(10, limits.MaxGravity)))}
		w := newWorld(t, settings, floor)
		for range 12 {
			def := randomDef(random)
			def.Shape = []*shape.Shape{def.Shape, shape.Box(vec.XYZ(size(), size(), size())), shape.Capsule(size(), size())}[random.IntN(3)]
			def.Mass, def.GravityScale = pick(limits.MinMass, 1, limits.MaxMass), new(pick(1, -limits.MaxGravityScale))
			if random.IntN(3) == 0 {
				def.Inertia = vec.XYZ(pick(1e-20, 1e27), pick(1e-20, 1), pick(1, infinite))
			}
			if def.Check() == nil {
				add(t, w, def)
			}
		}
		count, _ := w.Count()
		for range 40 {
			for _, call := range vectorCalls(w)[:4] {
				must(t, call.call(physics.BodyID(1+random.IntN(count)), scatter(random, pick(1e3, limits.MaxForce))))
			}
			w.Step()
			if text := observe(w); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
				t.Fatalf("an event is not finite:\n%s", text)
			}
			// A keyframe loads only if every number in it is in range.
			_, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
			must(t, err)
		}
	})
}
