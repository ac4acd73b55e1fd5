package entrain_test

import (
	"github.com/entrain/entrain"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// This program can run "simulate drop --seconds 1", "serve drop" and every other command.
func ExampleMain() {
	scene.Register("drop", func() *scene.Scene {
		return &scene.Scene{Bodies: []physics.BodyDef{{Name: "ball", Shape: shape.Sphere(0.5), Position: vec.XYZ(0, 10, 0)}}}
	})
	entrain.Main()
}
