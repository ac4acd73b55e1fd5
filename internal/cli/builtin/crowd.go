package builtin

import (
	"errors"
	"fmt"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	crowdSide   = 16                // avatars
	crowdTiles  = 40                // along a side of the ground; each is 2 m square
	crowdSpeed  = 3                 // m/s
	crowdTurn   = 0.75              // rad/s
	firstWalker = physics.BodyID(2) // after the ground
)

var crowdGame = game.Register(game.Rules{Name: "crowd", Version: 1, Tick: steerCrowd})

// crowd walks 256 avatars in circles over a mesh of steps: a test of characters.
func crowd() *scene.Scene {
	s := &scene.Scene{Game: crowdGame.Name(), Physics: physics.Settings{NoSleep: true}}
	s.Add(physics.BodyDef{Name: "ground", Kind: "terrain", Look: ivory, Motion: physics.Static, Shape: stepsMesh()})
	person := shape.Capsule(0.3, 0.6)
	for i := range crowdSide * crowdSide {
		x, z := centred(i%crowdSide, crowdSide, 3), centred(i/crowdSide, crowdSide, 3)
		s.Add(physics.BodyDef{
			Name: fmt.Sprint("walker", i), Kind: "capsule", Look: hue(i), Shape: person, Mass: 80, Avatar: &physics.AvatarDef{},
			Position: vec.XYZ(x, stepHeightAt(x, z)+0.95, z),
		})
	}
	return s
}

// CrowdVelocity is the velocity that one of the crowd intends after some seconds.
func CrowdVelocity(walker int, seconds float32) vec.Vec3 {
	sin, cos := vec.SinCos(float32(walker) + float32(crowdTurn*seconds))
	return vec.XYZ(cos, 0, sin).Scale(crowdSpeed)
}

func steerCrowd(m *game.Match) (err error) {
	w := m.World()
	seconds := float32(float32(w.Tick()) * w.TimeStep())
	for i := range crowdSide * crowdSide {
		id := firstWalker + physics.BodyID(i)
		if _, present := w.Pose(id); present {
			err = errors.Join(err, w.MoveAvatar(id, physics.AvatarIntent{Velocity: CrowdVelocity(i, seconds)}))
		}
	}
	return err
}

// tileHeight rises and falls by 0.15 m from one tile to the next.
func tileHeight(i, j int) float32 {
	return float32(0.15 * (vec.Abs(float32(i%8-4)) + vec.Abs(float32(j%8-4))))
}

func stepHeightAt(x, z float32) float32 { return tileHeight(int(x+crowdTiles)/2, int(z+crowdTiles)/2) }

// stepsMesh returns the tiles and the risers between them, with shared vertices.
func stepsMesh() *shape.Shape {
	var vertices []vec.Vec3
	var indices []uint32
	known := map[vec.Vec3]uint32{}
	quad := func(corners ...vec.Vec3) {
		for _, corner := range corners {
			if _, ok := known[corner]; !ok {
				known[corner] = uint32(len(vertices))
				vertices = append(vertices, corner)
			}
		}
		for _, corner := range [...]int{0, 1, 2, 0, 2, 3} {
			indices = append(indices, known[corners[corner]])
		}
	}
	for i := range crowdTiles {
		for j := range crowdTiles {
			x, y, z := float32(2*i-crowdTiles), tileHeight(i, j), float32(2*j-crowdTiles)
			quad(vec.XYZ(x, y, z), vec.XYZ(x, y, z+2), vec.XYZ(x+2, y, z+2), vec.XYZ(x+2, y, z))
			if next := tileHeight(i+1, j); i+1 < crowdTiles {
				quad(vec.XYZ(x+2, y, z), vec.XYZ(x+2, y, z+2), vec.XYZ(x+2, next, z+2), vec.XYZ(x+2, next, z))
			}
			if next := tileHeight(i, j+1); j+1 < crowdTiles {
				quad(vec.XYZ(x+2, y, z+2), vec.XYZ(x, y, z+2), vec.XYZ(x, next, z+2), vec.XYZ(x+2, next, z+2))
			}
		}
	}
	return shape.Mesh(vertices, indices)
}

// onSteps reports whether a point is above the crowd's ground.
func onSteps(at vec.Vec3) bool {
	return max(vec.Abs(at.X), vec.Abs(at.Z)) < crowdTiles && at.Y > stepHeightAt(at.X, at.Z)
}

// watchPace measures the mean level speed of the dynamic bodies, from the distance that they have covered.
func watchPace(w *physics.World) Gauge {
	last := map[physics.BodyID]vec.Vec3{}
	for body := range w.Bodies() {
		last[body.ID] = body.Position
	}
	var metres, seconds float64
	return func() (float64, error) {
		for body := range w.Bodies() {
			if body.Motion != physics.Dynamic {
				continue
			}
			moved := body.Position.Sub(last[body.ID])
			last[body.ID] = body.Position
			metres += float64(vec.XYZ(moved.X, 0, moved.Z).Len())
			seconds += float64(w.TimeStep())
		}
		return float64(metres / seconds), nil
	}
}
