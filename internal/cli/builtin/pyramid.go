package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// pyramid is 1,015 cubes in square layers: a test of stacking.
func pyramid() *scene.Scene {
	const layers, pitch = 14, 1.02
	s := onGround(physics.Settings{NoSleep: true})
	crate := cube(1)
	for layer := range layers {
		side := layers - layer
		for i := range side * side {
			s.Add(physics.BodyDef{
				Name: fmt.Sprint("cube", len(s.Bodies)-1), Kind: "crate", Look: hue(layer * len(rainbow) / layers), Shape: crate,
				Position: vec.XYZ(centred(i%side, side, pitch), 0.5+float32(layer), centred(i/side, side, pitch)),
			})
		}
	}
	return s
}

// watchTopCube measures how far the last body is from where it started.
func watchTopCube(w *physics.World) Gauge {
	var top physics.Body
	for body := range w.Bodies() {
		top = body
	}
	return func() (float64, error) {
		pose, _ := w.Pose(top.ID)
		return millimetres(pose.Position.Sub(top.Position).Len()), nil
	}
}
