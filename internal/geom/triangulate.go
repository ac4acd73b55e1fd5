package geom

import (
	"slices"

	"github.com/entrain/entrain/vec"
)

const (
	drawnSides     = 24   // of a circle
	drawnPlaneSize = 2000 // m
)

// Triangles returns a new mesh of the shape's surface, anticlockwise from outside.
func (s *Shape) Triangles() (vertices []vec.Vec3, indices []uint32) {
	switch s.kind {
	case Sphere, Capsule, TaperedCapsule:
		return revolve(s.roundOutline())
	case Cylinder:
		h := s.half.Y
		return revolve(slices.Compact([]vec.Vec3{{Y: -h}, {X: s.radius, Y: -h}, {X: s.topRadius, Y: h}, {Y: h}}))
	case Box, Hull:
		for _, t := range s.polytope.triangles {
			indices = append(indices, uint32(t[0]), uint32(t[1]), uint32(t[2]))
		}
		return slices.Clone(s.polytope.vertices), indices
	case Plane:
		const r = drawnPlaneSize / 2
		return []vec.Vec3{{X: -r, Z: -r}, {X: -r, Z: r}, {X: r, Z: r}, {X: r, Z: -r}}, []uint32{0, 1, 2, 0, 2, 3}
	case Mesh, HeightField:
		indices = make([]uint32, 0, 3*len(s.mesh.triangles))
		for _, t := range s.mesh.triangles {
			indices = append(indices, t[:]...)
		}
		return slices.Clone(s.mesh.vertices), indices
	default:
		for _, p := range s.parts {
			partVertices, partIndices := p.Shape.Triangles()
			for _, i := range partIndices {
				indices = append(indices, uint32(len(vertices))+i)
			}
			for _, v := range partVertices {
				vertices = append(vertices, p.Pose.Apply(v))
			}
		}
		return vertices, indices
	}
}

// roundOutline returns the outline of the hull of two spheres, from the bottom
// pole to the top one, as (radius, height).
func (s *Shape) roundOutline() (outline []vec.Vec3) {
	var joint float32 // the latitude at which the caps meet the side
	if s.half.Y > 0 {
		joint = vec.Asin(float32((s.radius - s.topRadius) / (s.half.Y + s.half.Y)))
	}
	arc := func(y, radius, from, to float32, first int) {
		const steps = drawnSides / 4
		for i := first; i <= steps; i++ {
			sin, cos := vec.SinCos(from + float32((to-from)*float32(float32(i)/steps)))
			outline = append(outline, vec.Vec3{X: float32(radius * cos), Y: y + float32(radius*sin)})
		}
	}
	arc(-s.half.Y, s.radius, -vec.Pi/2, joint, 0)
	if s.half.Y > 0 {
		arc(s.half.Y, s.topRadius, joint, vec.Pi/2, 0)
	} else {
		arc(0, s.radius, joint, vec.Pi/2, 1)
	}
	return outline
}

// revolve turns an outline about Y. Its first and last points are the poles.
func revolve(outline []vec.Vec3) (vertices []vec.Vec3, indices []uint32) {
	rings := outline[1 : len(outline)-1]
	for _, p := range rings {
		for side := range drawnSides {
			sin, cos := vec.SinCos(float32(float32(side) * (2 * vec.Pi / drawnSides)))
			vertices = append(vertices, vec.XYZ(float32(p.X*sin), p.Y, float32(p.X*cos)))
		}
	}
	bottom := uint32(len(vertices))
	vertices = append(vertices, vec.Vec3{Y: outline[0].Y}, vec.Vec3{Y: outline[len(outline)-1].Y})
	last := bottom - drawnSides
	for i := range uint32(drawnSides) {
		j := (i + 1) % drawnSides
		indices = append(indices, bottom, j, i, bottom+1, last+i, last+j)
		for low := uint32(0); low < last; low += drawnSides {
			high := low + drawnSides
			indices = append(indices, low+i, low+j, high+j, low+i, high+j, high+i)
		}
	}
	return vertices, indices
}
