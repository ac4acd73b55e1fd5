package builtin

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var east, up, south = vec.XYZ(1, 0, 0), vec.XYZ(0, 1, 0), vec.XYZ(0, 0, 1)

// The hues of the rainbow.
const (
	red = iota
	orange
	yellow
	green
	teal
	blue
	indigo
	violet
)

var ivory = physics.Look{Color: 0xf4f1e8}

var rainbow = [...]uint32{0xf2685f, 0xf79a4b, 0xf6cd55, 0x8fd16a, 0x45c4a8, 0x4aa8ec, 0x8085f0, 0xc47ee6}

// hue returns a colour of the rainbow, which repeats.
func hue(i int) physics.Look { return physics.Look{Color: rainbow[i%len(rainbow)]} }

func box(x, y, z float32) *shape.Shape { return shape.Box(vec.XYZ(x, y, z)) }

func cube(side float32) *shape.Shape { return box(side, side, side) }

// centred returns the coordinate of the i'th of n items in a row centred on 0.
func centred(i, n int, pitch float32) float32 {
	return float32(float32(2*i-n+1) * float32(pitch/2))
}

// groundHalfWidth is how far the edges of the benchmarks' ground are from the origin.
const groundHalfWidth = 100

// onGround returns a scene that holds only the benchmarks' ground, with its top at y = 0.
func onGround(settings physics.Settings) *scene.Scene {
	s := &scene.Scene{Physics: settings}
	s.Add(physics.BodyDef{
		Name: "ground", Kind: "floor", Motion: physics.Static,
		Shape: box(2*groundHalfWidth, 2, 2*groundHalfWidth), Position: vec.XYZ(0, -1, 0),
	})
	return s
}

// addWalls puts walls 1 m thick around a square of the ground. Their names start with a prefix.
func addWalls(s *scene.Scene, prefix string, middle vec.Vec3, halfWidth, height float32) {
	out, length := halfWidth+0.5, halfWidth+halfWidth+2
	wall := func(name string, bodyShape *shape.Shape, x, z float32) {
		s.Add(physics.BodyDef{
			Name: prefix + name, Kind: "wall", Motion: physics.Static, Shape: bodyShape,
			Position: middle.Add(vec.XYZ(x, float32(height/2), z)),
		})
	}
	wall("west", box(1, height, length), -out, 0)
	wall("east", box(1, height, length), out, 0)
	wall("north", box(length, height, 1), 0, -out)
	wall("south", box(length, height, 1), 0, out)
}
