package builtin

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// addGrounds adds a floor of 56 x 56 m, with a wall that is low enough to fly over.
func addGrounds(to *scene.Scene) {
	s := placer{scene: to}
	s.static("floor", physics.Look{}, box(58, 2, 58), s.at(0, -1, 0))
	s.last().Kind = "floor"
	addWalls(to, "", s.origin, 28, 1.6)
}

// wedge returns a ramp that rises toward -Z, with its origin in the middle of its base.
func wedge(width, height, length float32) *shape.Shape {
	x, z := float32(width/2), float32(length/2)
	return shape.Hull([]vec.Vec3{
		vec.XYZ(-x, 0, z), vec.XYZ(-x, 0, -z), vec.XYZ(-x, height, -z),
		vec.XYZ(x, 0, z), vec.XYZ(x, 0, -z), vec.XYZ(x, height, -z),
	})
}

// addHills adds rolling ground whose rim dips under the floor, so that there is no step.
func addHills(s placer) {
	const columns, rows, spacing = 25, 41, 0.6
	heights := make([]float32, columns*rows)
	for i := range heights {
		x, z := centred(i%columns, columns, spacing), centred(i/columns, rows, spacing)
		dome := float32(vec.Cos(float32(x*(vec.Pi/spacing/(columns-1)))) * vec.Cos(float32(z*(vec.Pi/spacing/(rows-1)))))
		bumps := float32(0.6 * vec.Sin(float32(x*0.9)+1) * vec.Cos(float32(z*0.8)))
		heights[i] = float32(dome*(1.5+bumps)) - 0.15
	}
	s.static("hills", hue(green), shape.HeightField(heights, columns, spacing, spacing), s.origin)
	s.last().Kind = "terrain"
}

// addHalfPipe adds two curved banks that face each other across the floor.
func addHalfPipe(s placer) {
	bank := quarterPipe(4, 14)
	s.static("east bank", hue(blue), bank, s.at(1.5, 0, 0))
	s.static("west bank", hue(blue), bank, s.at(-1.5, 0, 0))
	s.last().Rotation = vec.AxisAngle(up, vec.Pi)
}

// quarterPipe returns a closed mesh that curves up from the origin toward +X, and runs along Z.
func quarterPipe(radius, length float32) *shape.Shape {
	const facets, steepest = 10, 1.2 // radians
	var outline []vec.Vec3
	for i := range facets + 1 {
		sin, cos := vec.SinCos(float32(float32(i) * (steepest / facets)))
		outline = append(outline, vec.XYZ(sin, 1-cos, 0).Scale(radius))
	}
	lip := outline[facets]
	outline = append(outline, vec.XYZ(lip.X+1, lip.Y, 0), vec.XYZ(lip.X+1, 0, 0))

	var vertices []vec.Vec3
	for _, point := range outline {
		vertices = append(vertices, point.AddScaled(south, float32(length/2)), point.AddScaled(south, float32(length/-2)))
	}
	var indices []uint32
	heel := uint32(len(vertices) - 2) // the back's foot, from which the ends fan out
	for i := uint32(0); i < heel; i += 2 {
		indices = append(indices, i, i+2, i+1, i+1, i+2, i+3)
		if i+2 < heel {
			indices = append(indices, heel, i+2, i, heel+1, i+1, i+3)
		}
	}
	return shape.Mesh(vertices, indices)
}
