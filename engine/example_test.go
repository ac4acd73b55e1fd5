package engine_test

import (
	"fmt"
	"log"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func Example() {
	w, _ := physics.NewWorld(physics.Settings{})
	if err := engine.Use(w, engine.None); err != nil {
		log.Fatal(err)
	}
	id, _ := w.Add(physics.BodyDef{Shape: shape.Sphere(1), Velocity: vec.XYZ(2, 0, 0)})
	for range 60 {
		w.Step()
	}
	b, _ := w.Body(id)
	fmt.Printf("x %.1f, y %.1f\n", b.Position.X, b.Position.Y)

	_, err := w.AddJoint(physics.FixedJoint(0, id, b.Position))
	fmt.Println(err)
	// Output:
	// x 2.0, y 0.0
	// joint: the engine "none" lacks joints
}
