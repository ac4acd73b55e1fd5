package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestFieldsGiveTheirGravity(t *testing.T) {
	up, east := vec.Vec3{Y: 1}, vec.Vec3{X: 1}
	for name, c := range map[string]struct {
		fields []physics.Field
		want   vec.Vec3 // at (3, 4, 0)
	}{
		"adds to the world's": {[]physics.Field{{Strength: 2, Direction: east}}, vec.XYZ(2, -9.81, 0)},
		"point":               {[]physics.Field{{Strength: 5, Stop: true}}, vec.XYZ(-3, -4, 0)},
		"inverse square":      {[]physics.Field{{Strength: 5, UnitDistance: 10, Stop: true}}, vec.XYZ(-12, -16, 0)},
		"ring":                {[]physics.Field{{Strength: 5, Ring: 6, Stop: true}}, vec.XYZ(3, -4, 0)},
		"away from a shape":   {[]physics.Field{{Strength: -5, Toward: shape.Box(vec.XYZ(8, 1, 8)), Stop: true}}, vec.XYZ(0, 5, 0)},
		"higher one stops":    {[]physics.Field{{Strength: 1, Direction: east}, {Strength: 2, Direction: up, Priority: 1, Stop: true}}, vec.XYZ(0, 2, 0)},
		"lower one replaces":  {[]physics.Field{{Strength: 1, Direction: east, Replace: true}, {Strength: 2, Direction: up, Priority: 1}}, vec.XYZ(1, -9.81, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := physics.NewWorld(physics.Settings{})
			defs := []physics.BodyDef{{Shape: shape.Sphere(0.1), Position: vec.XYZ(3, 4, 0)}, {Shape: shape.Sphere(0.1), Position: vec.XYZ(4.5, 4.5, 0)}}
			for _, field := range c.fields {
				defs = append(defs, physics.BodyDef{Motion: physics.Static, Shape: shape.Sphere(6), Field: &field})
			}
			for _, def := range defs {
				if _, err := w.Add(def); err != nil {
					t.Fatal(err)
				}
			}
			w, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
			if err != nil {
				t.Fatal(err)
			}
			w.Step()
			for id, want := range []vec.Vec3{c.want, {Y: -9.81}} {
				if b, _ := w.Body(physics.BodyID(id + 1)); b.Velocity.Scale(60).Sub(want).Len() > 0.02 {
					t.Errorf("body %d accelerates at %v, not %v", b.ID, b.Velocity.Scale(60), want)
				}
			}
		})
	}
}
