package physics_test

import (
	"fmt"
	"log"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func Example() {
	w, err := physics.NewWorld(physics.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := w.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(20, 2, 20))}); err != nil {
		log.Fatal(err)
	}
	id, err := w.Add(physics.BodyDef{Shape: shape.Sphere(0.5), Position: vec.XYZ(0, 5, 0)})
	if err != nil {
		log.Fatal(err)
	}

	var start physics.Snapshot
	w.Save(&start)
	for range 120 {
		w.Step()
	}
	ball, _ := w.Body(id)
	fmt.Printf("height %.2f, asleep %v\n", ball.Position.Y, ball.Asleep)

	hash := w.Hash()
	w.Restore(&start)
	for range 120 {
		w.Step()
	}
	fmt.Println("the same again:", w.Hash() == hash)
	// Output:
	// height 1.50, asleep true
	// the same again: true
}

func ExampleWorld_AddSoft() {
	world, _ := physics.NewWorld(physics.Settings{})
	lamp, _ := world.Add(physics.BodyDef{Shape: shape.Sphere(0.2), Position: vec.XYZ(0, 1.8, 0), Mass: 5})
	rope, _ := world.AddSoft(physics.Rope(vec.XYZ(0, 4, 0), vec.XYZ(0, 2, 0), 20).WithPins(0, 0).WithPins(lamp, 19))
	for range 60 {
		world.Step()
	}
	points := world.AppendSoftPoints(nil, rope)
	fmt.Printf("%d points, down to %.2f m\n", len(points), points[19].Y)
	// Output: 20 points, down to 2.00 m
}
