package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestPartsHaveTheirOwnMaterialsAndFilters(t *testing.T) {
	slab := shape.Box(vec.XYZ(40, 1, 3))
	lanes := physics.BodyDef{Motion: physics.Static, Position: vec.XYZ(0, -0.5, 0), Shape: shape.Compound(
		shape.Part{Shape: slab},
		shape.Part{Shape: slab, Position: vec.XYZ(0, 0, 3), Material: &shape.Material{FrictionCombine: shape.CombineMinimum}},
		shape.Part{Shape: slab, Position: vec.XYZ(0, 0, 6), Filter: &shape.Filter{Mask: 2}},
	)}
	w := newWorld(t, physics.Settings{}, lanes)
	for lane := range 3 {
		add(t, w, physics.BodyDef{Shape: cube, Position: vec.XYZ(0, 0.5, float32(3*lane)), Velocity: vec.XYZ(3, 0, 0)})
	}
	run(w, 1)
	near(t, "velocity on the rough part", body(t, w, 2).Velocity, vec.Vec3{}, 0.01)
	near(t, "velocity on the ice", body(t, w, 3).Velocity, vec.XYZ(3, 0, 0), 0.01)
	near(t, "velocity over the part that ignores it", body(t, w, 4).Velocity, vec.XYZ(3, -9.81, 0), 0.01)
	for part, want := range []physics.BodyID{1, 1, 0} {
		hit, err := w.CastRay(vec.XYZ(-9, 1, float32(3*part)), vec.XYZ(0, -2, 0), physics.Query{})
		must(t, err)
		if hit.Body != want || want != 0 && hit.Part != part {
			t.Errorf("a ray at part %d gave %+v", part, hit)
		}
	}
}

func TestFlatSurfacesHaveNoSeams(t *testing.T) {
	ice := &shape.Material{}
	for _, ground := range []*shape.Shape{sheet(24, 96), shape.HeightField(make([]float32, 97*97), 97, 0.25, 0.25), shape.Plane()} {
		for _, slider := range []*shape.Shape{ball, cube} {
			for _, speed := range []float32{0.2, 5, 30} {
				velocity := vec.XYZ(speed, 0, speed/3)
				w := newWorld(t, physics.Settings{},
					physics.BodyDef{Shape: ground, Motion: physics.Static, Material: ice},
					physics.BodyDef{Shape: slider, Position: vec.XYZ(1, 0.5, 1), Velocity: velocity, Material: ice})
				for range min(120, int(600/speed)) {
					w.Step()
					if b := body(t, w, 2); b.Velocity.Sub(velocity).Len() > 0.02 || vec.Abs(b.Position.Y-0.5) > 0.001 {
						t.Fatalf("a %v on a %v at %v m/s: tick %d has it at %v, moving at %v", slider.Kind(), ground.Kind(), speed, w.Tick(), b.Position, b.Velocity)
					}
				}
			}
		}
	}
}

func TestEverySolidComesToRestOnEverySurface(t *testing.T) {
	for _, ground := range []*shape.Shape{sheet(24, 24), shape.Plane()} {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: ground, Motion: physics.Static})
		for i, s := range solids {
			def := at(s, float32(i%4*5-8), 2, float32(i/4*5-5))
			def.Rotation, def.AngularDamping = vec.AxisAngle(vec.XYZ(1, 2, 3), 1), 3
			add(t, w, def)
		}
		run(w, 10)
		for b := range w.Bodies() {
			if b.ID > 1 && (!b.Asleep || b.Center.Y < 0.09) {
				t.Errorf("a %v on a %v is at %v, moving at %v", b.Shape.Kind(), ground.Kind(), b.Center, b.Velocity)
			}
		}
	}
}
