package engine_test

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/engine/enginetest"
	"github.com/entrain/entrain/internal/internalapi"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestConformance(t *testing.T) {
	for _, name := range []string{engine.Native, engine.None, engine.Walker} {
		t.Run(name, func(t *testing.T) { enginetest.Run(t, name) })
	}
}

func newWorld(t *testing.T, name string, bodies ...physics.BodyDef) *physics.World {
	t.Helper()
	w, err := physics.NewWorld(physics.Settings{})
	for i := 0; err == nil && i < len(bodies); i++ {
		_, err = w.Add(bodies[i])
	}
	if err == nil {
		err = engine.Use(w, name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

var ball = shape.Sphere(0.5)

func TestEveryMissingFeatureIsNamed(t *testing.T) {
	w := newWorld(t, engine.Native,
		physics.BodyDef{Name: "rocket", Shape: ball, Forces: []physics.Force{{Name: "thrust", Vector: vec.XYZ(0, 1, 0)}}},
		physics.BodyDef{Shape: ball, Avatar: &physics.AvatarDef{}},
		physics.BodyDef{Shape: ball, Avatar: &physics.AvatarDef{}, Material: &shape.Material{RollingResistance: 1}},
	)
	_, _ = w.AddJoint(physics.FixedJoint(1, 2, vec.Vec3{}))
	_, _ = w.AddSoft(physics.Rope(vec.Vec3{}, vec.XYZ(1, 0, 0), 4))
	wantError(t, engine.Use(w, engine.None), `the engine "none" lacks forces (body "rocket"), avatars (body 2), joints (joint 1), soft bodies (soft body 1)`)
	wantError(t, engine.Use(w, engine.Walker), `the engine "walker" lacks joints (joint 1), soft bodies (soft body 1)`)
	if internalapi.Of(w).Engine() != nil {
		t.Error("a refused engine stayed on the world")
	}
}

func TestAWorldRefusesWhatItsEngineLacks(t *testing.T) {
	w := newWorld(t, engine.None, physics.BodyDef{Shape: ball})
	before := w.Hash()
	_, err := w.Add(physics.BodyDef{Shape: ball, Avatar: &physics.AvatarDef{}})
	wantError(t, err, "lacks avatars")
	_, err = w.Add(physics.BodyDef{})
	wantError(t, err, "shape is missing")
	_, err = w.AddJoint(physics.FixedJoint(0, 1, vec.Vec3{}))
	wantError(t, err, "lacks joints")
	_, err = w.AddSoft(physics.Rope(vec.Vec3{}, vec.XYZ(1, 0, 0), 4))
	wantError(t, err, "lacks soft bodies")
	wantError(t, w.SetForce(1, physics.Force{Name: "wind", Vector: vec.XYZ(1, 0, 0)}), "lacks forces")
	if w.Hash() != before {
		t.Error("a refusal changed the world")
	}
}

func TestNamesAreChecked(t *testing.T) {
	_, err := engine.Lookup("warp")
	wantError(t, err, "native, none")
	native, _ := engine.Lookup("")
	for _, name := range []string{"", "native", "Upper", "two words", strings.Repeat("x", 65)} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%q was registered", name)
				}
			}()
			engine.Register(name, native)
		}()
	}
}

func TestNoneHasNoPhysics(t *testing.T) {
	w := newWorld(t, engine.None, physics.BodyDef{Shape: ball, Velocity: vec.XYZ(2, 0, 0)}, physics.BodyDef{Shape: ball, Position: vec.XYZ(1, 0, 0)})
	for range 60 {
		w.Step()
		if len(w.ContactEvents()) > 0 {
			t.Fatal("it reported a contact")
		}
	}
	passing, _ := w.Body(1)
	passed, _ := w.Body(2)
	if passing.Position.Sub(vec.XYZ(2, 0, 0)).Len() > 1e-4 || passed.Position != vec.XYZ(1, 0, 0) {
		t.Errorf("the bodies are at %v and %v", passing.Position, passed.Position)
	}
}

func TestWalkerStepsButDoesNotPush(t *testing.T) {
	for _, c := range []struct {
		name   string
		motion physics.Motion
		height float32
		want   vec.Vec3
	}{
		{"stair", physics.Static, 0.3, vec.XYZ(4, 0.8, 0)},
		{"wall", physics.Static, 0.6, vec.XYZ(1.5, 0.5, 0)},
		{"crate", physics.Dynamic, 1, vec.XYZ(1.5, 0.5, 0)},
	} {
		for _, s := range []*shape.Shape{ball, shape.Box(vec.XYZ(1, 1, 1)), shape.Capsule(0.49, 0.01)} {
			w := newWorld(t, engine.Walker,
				physics.BodyDef{Shape: s, Position: vec.XYZ(0, 0.5, 0), Material: &shape.Material{}},
				physics.BodyDef{Motion: c.motion, Shape: shape.Box(vec.XYZ(6, c.height, 6)), Position: vec.XYZ(5, c.height/2, 0)},
				physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()},
			)
			for range 120 {
				b, _ := w.Body(1)
				_ = w.SetVelocity(1, vec.XYZ(2, b.Velocity.Y, 0))
				w.Step()
			}
			walker, _ := w.Body(1)
			obstacle, _ := w.Body(2)
			if walker.Position.Sub(c.want).Len() > 0.05 || walker.Rotation != vec.Identity() || vec.Abs(obstacle.Position.X-5) > 1e-3 {
				t.Errorf("a %v at a %s ends at %v, want %v; the obstacle is at %v", s.Kind(), c.name, walker.Pose(), c.want, obstacle.Position)
			}
		}
	}
}

// older is an engine that was written before conveyors and one-way surfaces, and has no compounds.
type older struct{ engine.Engine }

func (older) Info() engine.Info { return engine.Info{Features: engine.AllFeatures &^ engine.Compounds} }

func init() {
	none, _ := engine.Lookup(engine.None)
	engine.Register("older", older{none})
}

func TestNewerFeaturesAreRefusedByName(t *testing.T) {
	belt := physics.BodyDef{Name: "belt", Shape: ball, SurfaceVelocity: vec.Vec3{X: 1}}
	ledge := physics.BodyDef{Name: "ledge", Shape: ball, OneWay: vec.Vec3{Y: 1}}
	for _, name := range []string{engine.Walker, "older"} {
		wantError(t, engine.Use(newWorld(t, engine.Native, belt, ledge), name), `lacks surface velocities (body "belt"), one-way surfaces (body "ledge")`)
	}

	w := newWorld(t, "older", physics.BodyDef{Shape: shape.Capsule(0.3, 0.6), Avatar: &physics.AvatarDef{}})
	wantError(t, w.Edit(1, func(d *physics.BodyDef) { d.OneWay.Y = 1 }), "lacks one-way surfaces")
	wantError(t, w.MoveAvatar(1, physics.AvatarIntent{Crouch: true}), `crouching: the engine "older" lacks compounds`)
	_, err := w.Add(physics.BodyDef{Shape: shape.Mesh([]vec.Vec3{{}, {X: 1}, {Y: 1}}, []uint32{0, 1, 2})})
	wantError(t, err, "lacks compounds")
	_, err = w.AppendCrushes(nil)
	wantError(t, err, `the engine "older" lacks crush reports`)
}
