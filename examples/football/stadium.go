package football

import (
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// The stadium's sizes, in metres. The goal lines are at ±halfLength on Z.
const (
	halfWidth, halfLength, height        = 28, 40, 18
	cornerRadius, rampRadius             = 12, 4.5
	goalHalfWidth, goalHeight, goalDepth = 8, 6, 6
)

// facets is how many flat pieces make a quarter circle.
const facets = 8

func inStadium(point vec.Vec3) bool {
	return vec.Abs(point.X) < halfWidth+1 && vec.Abs(point.Z) < halfLength+goalDepth+1 && point.Y > -1 && point.Y < height+1
}

// wallProfile is the wall's cross-section at one place: up the ramp from the floor, past the crossbar's height, and over into the roof.
type wallProfile [2*(facets+1) + 1]vec.Vec3

const crossbar = facets + 1 // an index in a wallProfile

// newWallProfile takes the place where the wall would meet the floor if it had no ramp.
func newWallProfile(foot, inward vec.Vec3) (r wallProfile) {
	for i := range facets + 1 {
		sin, cos := quarter(i)
		ramp := foot.AddScaled(inward.Scale(rampRadius), 1-sin)
		r[i] = ramp.AddScaled(up.Scale(rampRadius), 1-cos)
		r[len(r)-1-i] = vec.XYZ(ramp.X, height-r[i].Y, ramp.Z)
	}
	r[crossbar] = foot.AddScaled(up, goalHeight)
	return r
}

// quarter steps round a quarter circle. Its ends are exact, since a mesh is seamless only where corners are equal.
func quarter(step int) (sin, cos float32) {
	if step == facets {
		return 1, 0
	}
	return vec.SinCos(float32(float32(step) * (vec.Pi / 2 / facets)))
}

// stadium returns one closed mesh, so that the ball meets no edge between floor, ramps and walls.
func stadium() *shape.Shape {
	// One quarter of the wall, from the middle of a side to a goal post.
	profiles := []wallProfile{newWallProfile(vec.XYZ(halfWidth, 0, 0), vec.XYZ(-1, 0, 0))}
	for i := range facets + 1 {
		sin, cos := quarter(i)
		outward := vec.XYZ(cos, 0, sin)
		profiles = append(profiles, newWallProfile(vec.XYZ(halfWidth-cornerRadius, 0, halfLength-cornerRadius).AddScaled(outward, cornerRadius), outward.Neg()))
	}
	post := newWallProfile(vec.XYZ(goalHalfWidth, 0, halfLength), vec.XYZ(0, 0, -1))
	middle := newWallProfile(vec.XYZ(0, 0, halfLength), vec.XYZ(0, 0, -1))
	profiles = append(profiles, post, middle)

	var m mirroredMesh
	inner := vec.XYZ(halfWidth-cornerRadius, height, halfLength-cornerRadius).Min
	const top = len(post) - 1
	for i, a := range profiles[:len(profiles)-1] {
		b := profiles[i+1]
		// Floor and roof are strips round a rectangle. Long thin triangles from the centre would slow each wheel's cast.
		m.face(a[0], inner(a[0]), inner(b[0]), b[0])
		m.face(vec.Vec3{}, inner(b[0]), inner(a[0]))
		m.face(b[top], inner(b[top]), inner(a[top]), a[top])
		m.face(up.Scale(height), inner(a[top]), inner(b[top]))
		for j := range top {
			if a != post || j >= crossbar { // leaves the goal's mouth open
				m.face(a[j], b[j], b[j+1], a[j+1])
			}
		}
	}

	back := func(x, y float32) vec.Vec3 { return vec.XYZ(x, y, halfLength+goalDepth) }
	m.face(post[0], middle[0], back(0, 0), back(goalHalfWidth, 0))
	m.face(back(goalHalfWidth, 0), back(0, 0), back(0, goalHeight), back(goalHalfWidth, goalHeight))
	m.face(back(goalHalfWidth, goalHeight), back(0, goalHeight), middle[crossbar], post[crossbar])
	side := []vec.Vec3{back(goalHalfWidth, 0), back(goalHalfWidth, goalHeight)}
	for j := crossbar; j >= 0; j-- {
		side = append(side, post[j])
	}
	m.face(side...)
	return shape.Mesh(m.vertices, m.indices)
}

// mirroredMesh builds a mesh whose four quarters are mirror images.
type mirroredMesh struct {
	vertices []vec.Vec3
	indices  []uint32
}

// face adds a fan of triangles about the first corner, to each quarter. Corners go anticlockwise, seen from inside.
func (m *mirroredMesh) face(corners ...vec.Vec3) {
	for _, mirror := range [...]vec.Vec3{{X: 1, Y: 1, Z: 1}, {X: -1, Y: 1, Z: 1}, {X: 1, Y: 1, Z: -1}, {X: -1, Y: 1, Z: -1}} {
		first := uint32(len(m.vertices))
		for _, corner := range corners {
			m.vertices = append(m.vertices, corner.Mul(mirror))
		}
		for i := first + 2; i < uint32(len(m.vertices)); i++ {
			if mirror.X == mirror.Z {
				m.indices = append(m.indices, first, i-1, i)
			} else {
				m.indices = append(m.indices, first, i, i-1)
			}
		}
	}
}
