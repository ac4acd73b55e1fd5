package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// terrainHalfWidth is how far the edges of the terrain are from the origin. Its cells are 1 m square.
const terrainHalfWidth = 64

// terrain rolls 1,024 bodies round a wavy bowl of 32,768 triangles: a test of collision with a mesh.
func terrain() *scene.Scene {
	const side = 32
	s := &scene.Scene{Physics: physics.Settings{NoSleep: true}}
	s.Add(physics.BodyDef{Name: "ground", Kind: "terrain", Look: hue(green), Motion: physics.Static, Shape: terrainMesh()})
	kinds := [...]physics.BodyDef{
		{Name: "cube", Kind: "crate", Shape: cube(0.8)},
		{Name: "sphere", Kind: "ball", Shape: shape.Sphere(0.5)},
		{Name: "capsule", Kind: "capsule", Shape: shape.Capsule(0.3, 0.3)},
		{Name: "rock", Kind: "rock", Shape: rock(16)},
	}
	for i := range side * side {
		x, z := centred(i%side, side, 2), centred(i/side, side, 2)
		body := kinds[(i+i/side)%len(kinds)]
		body.Name = fmt.Sprint(body.Name, i)
		body.Look = hue(i / side)
		body.Position = vec.XYZ(x, terrainHeight(x, z)+2, z)
		body.Rotation = tumbled(i)
		body.Velocity = vec.XYZ(-z, 0, x).Scale(0.15)
		s.Add(body)
	}
	return s
}

func terrainHeight(x, z float32) float32 {
	wave := float32(vec.Sin(float32(0.4*x)) * vec.Cos(float32(0.4*z)))
	return float32(1.5*wave) + float32(0.004*(float32(x*x)+float32(z*z)))
}

func terrainMesh() *shape.Shape {
	const row = 2*terrainHalfWidth + 1 // vertices
	var vertices []vec.Vec3
	var indices []uint32
	for i := range uint32(row * row) {
		x, z := float32(i%row)-terrainHalfWidth, float32(i/row)-terrainHalfWidth
		vertices = append(vertices, vec.XYZ(x, terrainHeight(x, z), z))
		if x < terrainHalfWidth && z < terrainHalfWidth {
			indices = append(indices, i, i+row, i+1, i+1, i+row, i+row+1)
		}
	}
	return shape.Mesh(vertices, indices)
}

// onTerrain reports whether a point is above the terrain.
func onTerrain(at vec.Vec3) bool {
	return max(vec.Abs(at.X), vec.Abs(at.Z)) < terrainHalfWidth && at.Y > terrainHeight(at.X, at.Z)
}
