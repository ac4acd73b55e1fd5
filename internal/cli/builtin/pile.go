package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// pitHalfWidth is how far the inner faces of the pile's walls are from the origin.
const pitHalfWidth = 8.5

// pile drops 1,000 cubes, spheres and capsules into a pit: a test of changing contacts.
func pile() *scene.Scene {
	const side = 10
	s := onGround(physics.Settings{NoSleep: true})
	addWalls(s, "", vec.Vec3{}, pitHalfWidth, 20)
	kinds := [...]physics.BodyDef{
		{Name: "cube", Kind: "crate", Shape: cube(1)},
		{Name: "sphere", Kind: "ball", Shape: shape.Sphere(0.5)},
		{Name: "capsule", Kind: "capsule", Shape: shape.Capsule(0.3, 0.3)},
	}
	for i := range side * side * side {
		body := kinds[i%len(kinds)]
		body.Name = fmt.Sprint(body.Name, i)
		body.Look = hue(i / (side * side))
		body.Position = gridPosition(i, side)
		s.Add(body)
	}
	return s
}

// gridPosition returns where the i'th body starts above a pit, in layers of side x side.
func gridPosition(i, side int) vec.Vec3 {
	const pitch = 1.5
	layer := i / (side * side)
	at := vec.XYZ(centred(i%side, side, pitch), 2+float32(float32(layer)*pitch), centred(i/side%side, side, pitch))
	if layer%2 == 1 {
		return at.Add(vec.XYZ(0.3, 0, 0.3))
	}
	return at
}

// inPit returns a test of whether a point is above a square of the ground.
func inPit(halfWidth float32) func(vec.Vec3) bool {
	return func(at vec.Vec3) bool { return max(vec.Abs(at.X), vec.Abs(at.Z)) < halfWidth && at.Y > 0 }
}

// watchMeanSpeed measures the mean speed of the dynamic bodies.
func watchMeanSpeed(w *physics.World) Gauge {
	return func() (float64, error) {
		var sum, count float64
		for body := range w.Bodies() {
			if body.Motion != physics.Dynamic {
				continue
			}
			sum += millimetres(body.Velocity.Len())
			count++
		}
		return float64(sum / count), nil
	}
}
