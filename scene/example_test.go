package scene_test

import (
	"fmt"
	"log"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func Example() {
	var yard scene.Scene
	yard.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
	ball := yard.Add(physics.BodyDef{Shape: shape.Sphere(0.5), Position: vec.XYZ(0, 3, 0)})

	world, err := yard.Build()
	if err != nil {
		log.Fatal(err)
	}
	for range 120 {
		world.Step()
	}
	pose, _ := world.Pose(ball)
	fmt.Printf("the ball rests at y = %.1f\n", pose.Position.Y)
	// Output: the ball rests at y = 0.5
}

func ExampleParse() {
	_, err := scene.Parse("yard.toml", []byte(`
[[body]]
name = "ball"
shape = { type = "sphere", radius = 0.5 }
positiom = [0, 3, 0]
`))
	fmt.Println(err)
	// Output: yard.toml:5: body "ball" has the unknown key "positiom"; did you mean "position"?
}
