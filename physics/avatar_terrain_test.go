package physics_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var moverSeeds = flag.Uint64("movers", 12, "how many seeds each property test of avatars and wheels tries")

// eachMoverSeed runs a test for each seed, at a tick rate from 30 to 200 Hz.
func eachMoverSeed(t *testing.T, test func(*testing.T, *rand.Rand, physics.Settings)) {
	t.Helper()
	for seed := range *moverSeeds {
		settings := physics.Settings{TickRate: []int{60, 30, 200, 60, 120}[seed%5]}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 18)), settings) })
	}
}

func drawFrom(random *rand.Rand, low, high float32) float32 { return low + (high-low)*random.Float32() }

// funnel is a pit whose sides meet at the origin.
func funnel(sides int, degrees, depth float32) physics.BodyDef {
	radius := depth * vec.Cos(degrees*oneDegree) / vec.Sin(degrees*oneDegree) / vec.Cos(vec.Pi/float32(sides))
	vertices := []vec.Vec3{{}}
	var indices []uint32
	for i := range sides {
		sin, cos := vec.SinCos(2 * vec.Pi * (float32(i) + 0.5) / float32(sides))
		vertices = append(vertices, vec.XYZ(radius*cos, depth, radius*sin), vec.XYZ(200*cos, depth, 200*sin))
		rim, next := uint32(1+2*i), uint32(1+2*((i+1)%sides))
		indices = append(indices, 0, next, rim, rim, next, rim+1, next, next+1, rim+1)
	}
	return physics.BodyDef{Motion: physics.Static, Shape: shape.Mesh(vertices, indices)}
}

// jumpHeight jumps once, and returns how high the avatar rose.
func jumpHeight(t *testing.T, w *physics.World) (rise float32) {
	t.Helper()
	start := body(t, w, me).Position.Y
	moveAvatarFor(t, w, 0.7, physics.AvatarIntent{Jump: true}, func(b physics.Body, _ physics.Avatar) { rise = max(rise, b.Position.Y-start) })
	return rise
}

func TestAvatarJumpsOutOfAPit(t *testing.T) {
	for _, depth := range []float32{0.6, 1} {
		def := person(0, depth, 0)
		def.Avatar.AirControl = 0.3
		w := newWorld(t, physics.Settings{}, def, funnel(4, 55, depth))
		moveAvatarFor(t, w, 2, physics.AvatarIntent{})
		between(t, "height of a jump", jumpHeight(t, w), 1.26, 1.28)
		moveAvatarFor(t, w, 1, physics.AvatarIntent{})
		b := moveAvatarFor(t, w, 3, physics.AvatarIntent{Velocity: vec.XYZ(6, 0, 0), Jump: true})
		between(t, "way after a jump and a run", b.Position.X, 12, 18)
	}
}

func TestWedgedAvatarStands(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		degrees := drawFrom(random, 48, 80)
		walls := [][]physics.BodyDef{
			{funnel(3+random.IntN(14), degrees, 6)},
			{incline(degrees), incline(-drawFrom(random, 48, 80))},
			{incline(degrees), slab(-2, -9, -50, -0.4, 9, 50)},
		}[random.IntN(3)]
		w := newWorld(t, s, append([]physics.BodyDef{person(0, 3, 0)}, walls...)...)
		start := moveAvatarFor(t, w, 2.5, physics.AvatarIntent{})
		if a, _ := w.Avatar(me); a.Ground == 0 || a.GroundNormal.Y < 0.99 || start.Velocity.Len() > 0.01 {
			t.Fatalf("at %v° it has %+v, and moves at %v", degrees, a, start.Velocity)
		}
		near(t, "place after running at a side", moveAvatarFor(t, w, 1, east(6)).Position, start.Position, 0.01)
		between(t, "height of a jump", jumpHeight(t, w), 1.25, 1.29)
	})
}

func TestAvatarWalksAlongAGrooveUnlessItIsSteep(t *testing.T) {
	for pitch, stands := range map[float32]bool{0: true, 30: true, 55: false} {
		left, right := incline(60), incline(-60)
		tilt := vec.AxisAngle(vec.XYZ(1, 0, 0), -pitch*oneDegree)
		left.Rotation, right.Rotation = tilt.Mul(left.Rotation), tilt.Mul(right.Rotation)
		w := newWorld(t, physics.Settings{}, person(0, 1, 0), left, right)
		moveAvatarFor(t, w, 1, physics.AvatarIntent{})
		b := moveAvatarFor(t, w, 1, physics.AvatarIntent{Velocity: vec.XYZ(0, 0, 3)})
		if a, _ := w.Avatar(me); (a.Ground != 0) != stands || (b.Velocity.Z > 1) != stands {
			t.Errorf("in a groove that rises at %v° it is on body %d, and moves at %v", pitch, a.Ground, b.Velocity)
		}
	}
}

func TestLandingDoesNotFireALightBodyOff(t *testing.T) {
	fastest := func(t *testing.T, s physics.Settings, thing physics.BodyDef, offset, height float32) (speed float32) {
		w := newWorld(t, s, person(offset, height, 0), floor, thing)
		moveAvatarFor(t, w, 2, physics.AvatarIntent{}, func(physics.Body, physics.Avatar) {
			speed = max(speed, body(t, w, 3).Velocity.Mul(vec.XYZ(1, 0, 1)).Len())
		})
		between(t, "height of the light body", body(t, w, 3).Position.Y, 0, 1)
		return speed
	}
	football := at(shape.Sphere(0.11), 0, 0.11, 0)
	football.Mass = 0.43
	between(t, "speed of a football", fastest(t, physics.Settings{}, football, 0.05, 1.3), 0, 2.5)
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		radius := drawFrom(random, 0.05, 0.4)
		thing := at(shape.Sphere(radius), 0, radius, 0)
		if random.IntN(2) == 0 {
			thing.Shape = shape.Capsule(radius, 0.3)
			thing.Rotation = vec.AxisAngle(vec.XYZ(1, 0, 0), vec.Pi/2)
		}
		thing.Mass = drawFrom(random, 0.1, 3)
		t.Log("radius", radius, thing.Shape.Kind(), "mass", thing.Mass)
		between(t, "speed", fastest(t, s, thing, drawFrom(random, 0.01, 0.3), drawFrom(random, 0.8, 3)), 0, 3)
	})
}

func TestLandingDoesNotFireOffTheBallsBeyond(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		radius := drawFrom(random, 0.04, 0.2)
		row := physics.BodyDef{Shape: shape.Sphere(radius), Mass: drawFrom(random, 0.02, 0.5)}
		w := newWorld(t, s, person(-drawFrom(random, 0.01, 0.2), drawFrom(random, 0.8, 3), 0), floor)
		for i := range 2 + random.IntN(3) {
			row.Position = vec.XYZ(2.01*radius*float32(i), radius, 0)
			add(t, w, row)
		}
		var speed float32
		moveAvatarFor(t, w, 2, physics.AvatarIntent{}, func(physics.Body, physics.Avatar) {
			for b := range w.Bodies() {
				speed = max(speed, b.Velocity.Mul(vec.XYZ(1, 0, 1)).Len())
			}
		})
		between(t, "speed", speed, 0, 3)
	})
}

// paving is a slab whose top is the plane Y = 0 of a frame, as one box and as flush tiles.
func paving(kind int, frame vec.Pose, tile vec.Vec3, columns, rows int) (whole, tiles []physics.BodyDef) {
	place := func(s *shape.Shape, center vec.Vec3) physics.BodyDef {
		return physics.BodyDef{Motion: physics.Static, Shape: s, Position: frame.Apply(center), Rotation: frame.Rotation}
	}
	var corners []vec.Vec3
	for i := range 8 {
		corners = append(corners, tile.Mul(vec.XYZ(float32(i&1)-0.5, float32(i>>2)-0.5, float32(i>>1&1)-0.5)))
	}
	form := []*shape.Shape{shape.Box(tile), shape.Hull(corners), shape.Mesh(corners[4:], []uint32{0, 2, 1, 1, 2, 3}), shape.Box(tile)}[kind]
	var parts []shape.Part
	for i := range columns * rows {
		center := tile.Mul(vec.XYZ(float32(i%columns)-float32(columns-1)/2, -0.5, float32(i/columns)-float32(rows-1)/2))
		tiles = append(tiles, place(form, center))
		parts = append(parts, shape.Part{Shape: form, Position: center})
	}
	if kind == 3 {
		tiles = []physics.BodyDef{place(shape.Compound(parts...), vec.Vec3{})}
	}
	size := tile.Mul(vec.XYZ(float32(columns), 1, float32(rows)))
	return []physics.BodyDef{place(shape.Box(size), vec.Vec3{Y: -tile.Y / 2})}, tiles
}

// sameMotion steers body 1 in two worlds, and requires that it keeps within 5 mm and 2% of a speed.
func sameMotion(t *testing.T, whole, tiled *physics.World, seconds, speed float32, steer func(*physics.World) error) {
	t.Helper()
	var apart, faster float32
	for range int(seconds / whole.TimeStep()) {
		for _, w := range []*physics.World{whole, tiled} {
			must(t, steer(w))
			w.Step()
		}
		a, b := body(t, whole, me), body(t, tiled, me)
		apart = max(apart, a.Position.Sub(b.Position).Len())
		faster = max(faster, a.Velocity.Sub(b.Velocity).Len())
	}
	between(t, "distance from the motion over one piece", apart, 0, 0.005)
	between(t, "share of speed by which it differs", faster/speed, 0, 0.02)
}
