package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// barrelPitHalfWidth is how far the inner faces of the barrels' walls are from the origin.
const barrelPitHalfWidth = 6

// rubble drops 1,000 hulls of 12 to 20 points into pile's pit: a test of convex collision.
func rubble() *scene.Scene {
	s := emptyPit(pitHalfWidth)
	var rocks [9]*shape.Shape
	for i := range rocks {
		rocks[i] = rock(12 + i)
	}
	for i := range 1000 {
		s.Add(physics.BodyDef{
			Name: fmt.Sprint("rock", i), Kind: "rock", Look: hue(i / 100), Shape: rocks[i%len(rocks)],
			Position: gridPosition(i, 10), Rotation: tumbled(i),
		})
	}
	return s
}

// barrels drops 500 cylinders into a pit: a test of collision between curved shapes.
func barrels() *scene.Scene {
	s := emptyPit(barrelPitHalfWidth)
	barrel := shape.Cylinder(0.4, 0.5)
	for i := range 500 {
		s.Add(physics.BodyDef{
			Name: fmt.Sprint("barrel", i), Kind: "barrel", Look: hue(i / 49), Shape: barrel,
			Position: gridPosition(i, 7), Rotation: tumbled(i),
		})
	}
	return s
}

// emptyPit returns the ground and four walls, in the order west, north, east, south. The order of ids affects results.
func emptyPit(halfWidth float32) *scene.Scene {
	s := onGround(physics.Settings{NoSleep: true})
	addWalls(s, "", vec.Vec3{}, halfWidth, 20)
	s.Bodies[2], s.Bodies[3] = s.Bodies[3], s.Bodies[2]
	return s
}

// rock returns the hull of some points on a spiral round an ellipsoid.
func rock(count int) *shape.Shape {
	points := make([]vec.Vec3, count)
	for i := range points {
		y := 1 - float32(float32(2*i+1)/float32(count))
		ring := vec.Sqrt(1 - float32(y*y))
		sin, cos := vec.SinCos(float32(float32(12*i) / 5))
		points[i] = vec.XYZ(float32(float32(0.7*ring)*cos), float32(0.45*y), float32(float32(0.55*ring)*sin))
	}
	return shape.Hull(points)
}

// tumbled returns a different rotation for each i.
func tumbled(i int) vec.Quat { return vec.AxisAngle(vec.XYZ(1, 0, 1), float32(i)) }
