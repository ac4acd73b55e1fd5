package shape

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// Plane returns all of space below y = 0, for a static or kinematic body.
func Plane() *Shape { return (*Shape)(geom.NewPlane()) }

// Mesh returns a surface of triangles, with three indices for each. On a static
// or kinematic body both sides of a triangle collide, and a closed mesh is hollow. On a
// dynamic body it is decomposed into convex hulls, once: a closed mesh is then a solid,
// and an open one a thin shell.
func Mesh(vertices []vec.Vec3, indices []uint32) *Shape {
	return (*Shape)(geom.NewMesh(vertices, indices))
}

// HeightField returns terrain for a static or kinematic body: a grid of at
// least 2 x 2 heights, centred on the Y axis. The heights come in rows of
// columns samples. A row runs toward +X, and the rows follow toward +Z.
func HeightField(heights []float32, columns int, spacingX, spacingZ float32) *Shape {
	return (*Shape)(geom.NewHeightField(heights, columns, spacingX, spacingZ))
}
