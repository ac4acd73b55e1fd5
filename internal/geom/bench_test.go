package geom

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/vec"
)

func BenchmarkCollide(b *testing.B) {
	var s Scratch
	cube := NewBox(vec.XYZ(1, 1, 1))
	b.Run("pyramid", func(b *testing.B) {
		pose := vec.Pose{Position: vec.XYZ(0.51, 0.999, 0.51), Rotation: vec.AxisAngle(vec.XYZ(1, 2, 3), 1e-4)}
		for b.Loop() {
			Collide(cube, cube, pose, testMargin, &s)
		}
	})
	for _, pair := range [][2]Kind{
		{Sphere, Sphere}, {Capsule, Sphere}, {Capsule, Capsule}, {Box, Sphere}, {Sphere, Box}, {Box, Capsule}, {Capsule, Box}, {Box, Box},
		{Box, Cylinder}, {Cylinder, Cylinder}, {Hull, Hull}, {HeightField, Sphere}, {HeightField, Box},
	} {
		b.Run(fmt.Sprint(pair[0], "-", pair[1]), func(b *testing.B) {
			r := seeded(1)
			first, second := r.shape(pair[0]), r.shape(pair[1])
			var poses []vec.Pose
			for len(poses) < 256 {
				if pose := r.poseNear(first, second, &s); vec.Abs(deepest(Collide(first, second, pose, testMargin, &s))) < 0.01 {
					poses = append(poses, pose)
				}
			}
			for i := 0; b.Loop(); i++ {
				Collide(first, second, poses[i%256], testMargin, &s)
			}
		})
	}
}

// hills returns the triangles of a square of rolling ground with cells of 0.5 m.
func hills(cells int) ([]vec.Vec3, []uint32) {
	heights := make([]float32, (cells+1)*(cells+1))
	for i := range heights {
		heights[i] = vec.Sin(float32(i%(cells+1))*0.11) * vec.Cos(float32(i/(cells+1))*0.07)
	}
	return NewHeightField(heights, cells+1, 0.5, 0.5).Triangles()
}

func BenchmarkNewMesh500000(b *testing.B) {
	vertices, indices := hills(500)
	for b.Loop() {
		NewMesh(vertices, indices)
	}
}

func BenchmarkRayCastMesh500000(b *testing.B) {
	mesh, r := NewMesh(hills(500)), seeded(1)
	for b.Loop() {
		RayCast(mesh, vec.XYZ(r.between(-100, 100), 5, r.between(-100, 100)), vec.XYZ(20, -10, 7), nil, nil)
	}
}

func BenchmarkNewHull100000(b *testing.B) {
	cloud := seeded(1).cloud(100_000)
	for b.Loop() {
		NewHull(cloud)
	}
}
