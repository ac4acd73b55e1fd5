package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var (
	cube  = shape.Box(vec.XYZ(1, 1, 1))
	ball  = shape.Sphere(0.5)
	pill  = shape.Capsule(0.3, 0.3)
	floor = physics.BodyDef{Name: "floor", Motion: physics.Static, Shape: shape.Box(vec.XYZ(200, 2, 200)), Position: vec.XYZ(0, -1, 0)}

	weightless = physics.Settings{Gravity: &vec.Vec3{}}
)

// newWorld returns a world whose bodies have the ids 1, 2, 3 and so on.
func newWorld(tb testing.TB, s physics.Settings, defs ...physics.BodyDef) *physics.World {
	tb.Helper()
	w, err := physics.NewWorld(s)
	must(tb, err)
	for _, def := range defs {
		add(tb, w, def)
	}
	return w
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func add(tb testing.TB, w *physics.World, def physics.BodyDef) physics.BodyID {
	tb.Helper()
	id, err := w.Add(def)
	must(tb, err)
	return id
}

func body(tb testing.TB, w *physics.World, id physics.BodyID) physics.Body {
	tb.Helper()
	b, found := w.Body(id)
	if !found {
		tb.Fatalf("body %d is missing", id)
	}
	return b
}

func at(s *shape.Shape, x, y, z float32) physics.BodyDef {
	return physics.BodyDef{Shape: s, Position: vec.XYZ(x, y, z)}
}

func run(w *physics.World, seconds float32) {
	for range int(vec.Round(seconds / w.TimeStep())) {
		w.Step()
	}
}

func awake(w *physics.World) int {
	_, count := w.Count()
	return count
}

func near(tb testing.TB, what string, got, want vec.Vec3, tolerance float32) {
	tb.Helper()
	if off := got.Sub(want).Len(); !(off <= tolerance) {
		tb.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func stack(x, z float32, height int) []physics.BodyDef {
	defs := make([]physics.BodyDef, height)
	for i := range defs {
		defs[i] = at(cube, x, 0.5+float32(i), z)
	}
	return defs
}

func onFloor(defs ...physics.BodyDef) []physics.BodyDef {
	return append([]physics.BodyDef{floor}, defs...)
}

// pyramid ends with its top cube.
func pyramid(layers int) []physics.BodyDef {
	defs := onFloor()
	for k := range layers {
		side := layers - k
		for i := range side * side {
			middle := float32(side-1) / 2
			defs = append(defs, at(cube, (float32(i%side)-middle)*1.02, 0.5+float32(k), (float32(i/side)-middle)*1.02))
		}
	}
	return defs
}

// room is a walled floor 30 m across, with 16 stacks of three crates.
func room() []physics.BodyDef {
	defs := onFloor()
	for _, side := range []float32{-15.5, 15.5} {
		defs = append(defs,
			physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(1, 8, 32)), Position: vec.XYZ(side, 4, 0)},
			physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(32, 8, 1)), Position: vec.XYZ(0, 4, side)})
	}
	for i := range 16 {
		for _, crate := range stack(float32(i%4)*2.5-3.75, float32(i/4)*2.5-3.75, 3) {
			crate.Kind, crate.Mass = "crate", 10
			defs = append(defs, crate)
		}
	}
	return defs
}
