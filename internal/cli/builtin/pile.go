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
	const side, pitch = 10, 1.5
	s := onGround(physics.Settings{NoSleep: true})
	addWalls(s, "", vec.Vec3{}, pitHalfWidth, 20)
	kinds := [...]physics.BodyDef{
		{Name: "cube", Kind: "crate", Shape: cube(1)},
		{Name: "sphere", Kind: "ball", Shape: shape.Sphere(0.5)},
		{Name: "capsule", Kind: "capsule", Shape: shape.Capsule(0.3, 0.3)},
	}
	for i := range side * side * side {
		body := kinds[i%len(kinds)]
		layer := i / (side * side)
		body.Name = fmt.Sprint(body.Name, i)
		body.Look = hue(layer)
		body.Position = vec.XYZ(centred(i%side, side, pitch), 2+float32(float32(layer)*pitch), centred(i/side%side, side, pitch))
		if layer%2 == 1 {
			body.Position = body.Position.Add(vec.XYZ(0.3, 0, 0.3))
		}
		s.Add(body)
	}
	return s
}

// watchMeanSpeed measures the mean speed of the dynamic bodies, none of which may leave the pit.
func watchMeanSpeed(w *physics.World) Gauge {
	return func() (float64, error) {
		var sum, count float64
		for body := range w.Bodies() {
			if body.Motion != physics.Dynamic {
				continue
			}
			if at := body.Position; vec.Abs(at.X) > pitHalfWidth || vec.Abs(at.Z) > pitHalfWidth || at.Y < 0 {
				return 0, fmt.Errorf("%s escaped to %v", body.Name, at)
			}
			sum += millimetres(body.Velocity.Len())
			count++
		}
		return float64(sum / count), nil
	}
}
