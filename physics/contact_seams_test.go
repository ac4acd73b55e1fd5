package physics_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var ghostSeeds = flag.Int("ghost-seeds", 150, "how many random cases each test of ghost contacts tries")

// seedsAnd returns the seeds that the flag asks for, and some that are rare cases.
func seedsAnd(rare ...uint64) (seeds []uint64) {
	for seed := range uint64(*ghostSeeds) {
		seeds = append(seeds, seed)
	}
	return append(seeds, slices.DeleteFunc(rare, func(seed uint64) bool { return seed < uint64(*ghostSeeds) })...)
}

var slippery = &shape.Material{FrictionCombine: shape.CombineMinimum}

func drawScale(random *rand.Rand, low, high float32) float32 {
	return low * vec.Exp(random.Float32()*vec.Log(high/low))
}

func cornersOfBox(half vec.Vec3) (corners []vec.Vec3) {
	for i := range 8 {
		corners = append(corners, half.Mul(vec.XYZ(float32(i&1*2-1), float32(i&2-1), float32(i&4/2-1))))
	}
	return corners
}

// A slider is a shape that reaches r below its origin, and no farther than 2r in any direction.
type slider struct {
	name     string
	shape    *shape.Shape
	rotation vec.Quat
	rolls    bool
}

func sliders(r float32) []slider {
	upright, lying := vec.Identity(), vec.AxisAngle(vec.XYZ(1, 0, 0), vec.Pi/2)
	foot := shape.Box(vec.XYZ(r, 2*r, 2*r))
	return []slider{
		{"ball", shape.Sphere(r), upright, true},
		{"box", shape.Box(vec.XYZ(2.4*r, 2*r, 2.4*r)), upright, false},
		{"hull", shape.Hull(cornersOfBox(vec.XYZ(1.2*r, r, 1.2*r))), upright, false},
		{"capsule", shape.Capsule(r, r), lying, true},
		{"puck", shape.Cylinder(1.5*r, r), upright, false},
		{"roller", shape.Cylinder(r, r), lying, true},
		{"sledge", shape.Compound(shape.Part{Shape: foot, Position: vec.XYZ(-r, 0, 0)}, shape.Part{Shape: foot, Position: vec.XYZ(r, 0, 0)}), upright, false},
	}
}

var tileKinds = []string{"boxes", "hulls", "quads", "closed meshes", "height fields", "mixed", "compound", "one mesh"}

// tiledFloor returns two rows of tiles along X from the origin, whose tops are at y = 0.
func tiledFloor(kind string, size vec.Vec3, count int) (defs []physics.BodyDef) {
	half := size.Scale(0.5)
	box := shape.Box(size)
	vertices, indices := box.Triangles()
	quad := []vec.Vec3{{X: -half.X, Y: half.Y, Z: -half.Z}, {X: -half.X, Y: half.Y, Z: half.Z}, half, {X: half.X, Y: half.Y, Z: -half.Z}}
	tiles := []*shape.Shape{
		box, shape.Hull(cornersOfBox(half)), shape.Mesh(quad, []uint32{0, 1, 2, 0, 2, 3}), shape.Mesh(vertices, indices),
		shape.HeightField([]float32{half.Y, half.Y, half.Y, half.Y}, 2, size.X, size.Z),
	}
	var parts []shape.Part
	var allVertices []vec.Vec3
	var allIndices []uint32
	for i := range 2 * count {
		place := size.Mul(vec.XYZ(float32(i/2)+0.5, -0.5, float32(i%2)-0.5))
		tile := tiles[i%len(tiles)]
		for k := range tiles {
			if tileKinds[k] == kind {
				tile = tiles[k]
			}
		}
		defs = append(defs, physics.BodyDef{Shape: tile, Position: place})
		parts = append(parts, shape.Part{Shape: tiles[i%3%2], Position: place})
		for _, index := range indices {
			allIndices = append(allIndices, index+uint32(len(allVertices)))
		}
		for _, v := range vertices {
			allVertices = append(allVertices, v.Add(place))
		}
	}
	switch kind {
	case "compound":
		return []physics.BodyDef{{Shape: shape.Compound(parts...)}}
	case "one mesh":
		return []physics.BodyDef{{Shape: shape.Mesh(allVertices, allIndices)}}
	}
	return defs
}

// placeIn moves definitions into a frame, and gives them its velocity.
func placeIn(frame vec.Pose, velocity vec.Vec3, motion physics.Motion, defs ...physics.BodyDef) (placed []physics.BodyDef) {
	for _, d := range defs {
		d.Position, d.Rotation = frame.Apply(d.Position), frame.Rotation.Mul(d.Rotation.Unit())
		d.Velocity = frame.Rotation.Rotate(d.Velocity).Add(velocity)
		d.AngularVelocity = frame.Rotation.Rotate(d.AngularVelocity)
		d.Motion = motion
		placed = append(placed, d)
	}
	return placed
}

func TestBallRollsOverASeam(t *testing.T) {
	for _, kind := range tileKinds {
		for start := range 6 {
			rolling := at(shape.Sphere(0.25), 18-float32(start)/45, 0.25, 1)
			rolling.Velocity, rolling.AngularVelocity = vec.XYZ(8, 0, 0), vec.XYZ(0, 0, -32)
			tiles := placeIn(vec.At(vec.Vec3{}), vec.Vec3{}, physics.Static, tiledFloor(kind, vec.XYZ(20, 1, 4), 2)...)
			w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{rolling}, tiles...)...)
			for range 40 {
				w.Step()
				if b := body(t, w, 1); vec.Abs(b.Position.Y-0.25) > 0.0005 || vec.Abs(b.Velocity.X-8) > 0.02 {
					t.Fatalf("%s: the ball is at %v, with velocity %v", kind, b.Position, b.Velocity)
				}
			}
		}
	}
}

// The same body slides, rolls or lands on tiles and on one box, which may be a floor or a wall, still or moving.
func TestTilesActAsOnePiece(t *testing.T) {
	const steps = 20
	// In these a body needs its warm start across seams, or a tilted puck turns toward an edge or rocks slowly.
	for _, seed := range seedsAnd(184, 573, 606, 707, 888, 1930, 2582) {
		random := rand.New(rand.NewPCG(seed, 18))
		r, speed, rate := drawScale(random, 0.005, 5), drawScale(random, 0.3, 30), int(drawScale(random, 30, 201))
		s, kind := sliders(r)[random.IntN(7)], tileKinds[random.IntN(len(tileKinds))]
		length := speed*steps/float32(rate) + 6*r
		count := 3 + random.IntN(12)
		size := vec.XYZ(length/float32(count), drawScale(random, 0.02, 1), 4*r+0.1*length)

		heading := vec.AxisAngle(vec.XYZ(0, 1, 0), 0.1*random.Float32()-0.05)
		mover := physics.BodyDef{Shape: s.shape, Position: vec.XYZ(3*r, r, (2*random.Float32()-1)*2*r), Rotation: heading.Mul(s.rotation), Velocity: heading.Rotate(vec.XYZ(speed, 0, 0))}
		mover.Material = &shape.Material{Friction: 0.2}
		if s.rolls {
			mover.AngularVelocity = heading.Rotate(vec.XYZ(0, 0, -min(speed/r, 90)))
		}
		lands := random.IntN(3) == 0
		if lands {
			drop := drawScale(random, 0.1, 3)
			mover.Position.Y += drop * (2 + 3*random.Float32()) / float32(rate)
			mover.Velocity.Y = -drop
		}
		frame, motion, carried := vec.At(vec.Vec3{}), physics.Static, vec.Vec3{}
		if random.IntN(2) == 0 {
			frame.Rotation = randomPose(random).Rotation
		}
		if random.IntN(4) == 0 {
			motion, carried = physics.Kinematic, scatter(random, 2)
		}
		gravity := frame.Rotation.Rotate(vec.XYZ(0, -9.81, 0))
		world := func(ground ...physics.BodyDef) *physics.World {
			defs := append(placeIn(frame, carried, physics.Dynamic, mover), placeIn(frame, carried, motion, ground...)...)
			return newWorld(t, physics.Settings{TickRate: rate, Gravity: &gravity}, defs...)
		}
		tiled := world(tiledFloor(kind, size, count)...)
		whole := world(at(shape.Box(vec.XYZ(length, size.Y, 2*size.Z)), length/2, -size.Y/2, 0))
		what := fmt.Sprintf("seed %d: %s of radius %.3g at %.3g m/s and %d Hz on %v %s of %.3g (lands: %v)", seed, s.name, r, speed, rate, motion, kind, size.X, lands)
		const distance, share = 0.005, 0.02
		for range steps {
			tiled.Step()
			whole.Step()
			got, want := body(t, tiled, 1), body(t, whole, 1)
			off, slower := got.Position.Sub(want.Position), got.Velocity.Sub(want.Velocity)
			if off.Len() > distance || vec.Abs(got.Velocity.Sub(carried).Len()-want.Velocity.Sub(carried).Len()) > share*mover.Velocity.Len() {
				t.Errorf("%s: on tick %d it is off by %.3v m and %.3v m/s", what, tiled.Tick(), frame.Rotation.Unrotate(off), frame.Rotation.Unrotate(slower))
				break
			}
		}
	}
}

func TestBallFallsPastAShelf(t *testing.T) {
	for _, c := range []struct{ radius, clear, height float32 }{{0.0135, 0.005, 0.4}, {0.0135, 0.0135, 0.4}, {0.11, 0.0055, 3}} {
		shelf := physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(0.1, 0.02, 0.1)), Position: vec.XYZ(-0.05, 0, 0)}
		w := newWorld(t, physics.Settings{}, at(shape.Sphere(c.radius), c.radius+c.clear, c.height, 0), shelf)
		run(w, 1)
		near(t, "velocity", body(t, w, 1).Velocity, vec.XYZ(0, -9.81, 0), 0.001)
	}
}

// A body that passes an edge is not touched, and one that overlaps the edge by as little is.
func TestEdgesStopOnlyWhatMeetsThem(t *testing.T) {
	for seed := range uint64(*ghostSeeds) {
		random := rand.New(rand.NewPCG(seed, 19))
		r, speed, rate := drawScale(random, 0.005, 5), drawScale(random, 0.3, 30), int(drawScale(random, 30, 201))
		s, kind := sliders(r)[random.IntN(7)], tileKinds[random.IntN(len(tileKinds))]
		travel := speed / float32(rate)
		size := vec.XYZ(4*r, drawScale(random, 0.2*r, 4*r), 4*r)
		// The body passes over the edge at x = 0, from which the floor slopes away.
		floor := placeIn(vec.Pose{Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), -random.Float32())}, vec.Vec3{}, physics.Static, tiledFloor(kind, size, 1)...)
		frame := vec.Pose{Rotation: randomPose(random).Rotation}
		floor = placeIn(frame, vec.Vec3{}, physics.Static, floor...)
		clear, start := drawScale(random, 0.01*r, 0.5*r), -2*r-travel*(1+random.Float32())
		for _, height := range []float32{r + clear, 0.7 * r} {
			mover := physics.BodyDef{Shape: s.shape, Position: vec.XYZ(start, height, 0.3*r), Rotation: s.rotation, Velocity: vec.XYZ(speed, 0, 0)}
			defs := append(placeIn(frame, vec.Vec3{}, physics.Dynamic, mover), floor...)
			w := newWorld(t, physics.Settings{TickRate: rate, Gravity: &vec.Vec3{}}, defs...)
			for range min(int(5*r/travel)+4, 400) {
				w.Step()
			}
			change := body(t, w, 1).Velocity.Sub(defs[0].Velocity).Len() / speed
			if reached := 400*travel > 5*r; height > r && change > 1e-4 || height < r && reached && change < 0.1 {
				t.Errorf("seed %d: %s of radius %.3g at %.3g m/s and %d Hz, %.3g clear of %s: its velocity changed by %.3g of itself", seed, s.name, r, speed, rate, height-r, kind, change)
			}
		}
	}
}

func TestAvatarRunsOverTilesAndAlongPanels(t *testing.T) {
	upright := vec.Pose{Position: vec.XYZ(0, 1.5, 0), Rotation: vec.AxisAngle(vec.XYZ(1, 0, 0), vec.Pi/2)}
	for _, kind := range tileKinds {
		pieces := tiledFloor(kind, vec.XYZ(1, 1, 2), 14)
		for name, c := range map[string]struct {
			level    []physics.BodyDef
			heading  float32
			position vec.Vec3
		}{
			"floor": {placeIn(vec.At(vec.Vec3{}), vec.Vec3{}, physics.Static, pieces...), 0, vec.XYZ(1, 0, 0.1)},
			"wall":  {onFloor(placeIn(upright, vec.Vec3{}, physics.Static, pieces...)...), 0.35, vec.XYZ(1, 0, 0.4)},
		} {
			w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{person(c.position.X, 0.9, c.position.Z)}, c.level...)...)
			velocity := vec.XYZ(6*vec.Cos(c.heading), 0, -6*vec.Sin(c.heading))
			var settled vec.Vec3
			for tick := range 130 {
				must(t, w.MoveAvatar(1, physics.AvatarIntent{Velocity: velocity}))
				w.Step()
				b := body(t, w, 1)
				if tick <= 70 {
					settled = b.Position
				} else if off := b.Position.Sub(settled); vec.Abs(b.Velocity.X-velocity.X) > 0.02 || max(vec.Abs(off.Y), vec.Abs(off.Z)) > 0.001 {
					t.Errorf("%s of %s: on tick %d the avatar is at %v, with velocity %v", name, kind, tick, b.Position, b.Velocity)
					break
				}
			}
		}
	}
}

// A kerb or a wall that begins at a seam stops what slides at it, even a wedge whose toe is at the level of the floor.
func TestStepsAndWallsStillStop(t *testing.T) {
	wedge := shape.Hull([]vec.Vec3{{X: -0.3, Y: -0.2, Z: -0.2}, {X: -0.3, Y: -0.2, Z: 0.2}, {X: 0.3, Y: -0.2, Z: -0.2}, {X: 0.3, Y: -0.2, Z: 0.2}, {X: -0.3, Y: 0.2}})
	for _, kind := range tileKinds[:4] {
		for _, s := range append(sliders(0.2), slider{"wedge", wedge, vec.Identity(), false}) {
			for _, c := range []struct{ height, speed float32 }{{0.02, 1}, {0.02, 8}, {3, 1}, {3, 30}} {
				if s.rolls && c.height < 1 {
					continue
				}
				mover := physics.BodyDef{Shape: s.shape, Position: vec.XYZ(1.5, 0.2, 0.05), Rotation: s.rotation, Velocity: vec.XYZ(c.speed, 0, 0), Material: slippery, Locked: physics.AngularAxes}
				level := append(tiledFloor(kind, vec.XYZ(1, 1, 1), 4), at(shape.Box(vec.XYZ(1, 1+c.height, 2)), 2.5, (c.height-1)/2, 0))
				w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{mover}, placeIn(vec.At(vec.Vec3{}), vec.Vec3{}, physics.Static, level...)...)...)
				for range 25 {
					w.Step()
					b := body(t, w, 1)
					var front float32
					for c := range w.Contacts(1) {
						front = max(front, c.Point.X)
					}
					if front > 2.005 || b.Position.X > 1.805 {
						t.Fatalf("%s at %v m/s on %s, against a step of %v m: it is at %v, and reaches %v", s.name, c.speed, kind, c.height, b.Position, front)
					}
				}
			}
		}
	}
}

// The side of a ramp that is sunk into the floor stops nothing.
func TestSliderRunsOntoARamp(t *testing.T) {
	corners := cornersOfBox(vec.XYZ(2, 0.5, 2))
	corners[3].Y, corners[7].Y = 1.3, 1.3
	ramp := physics.BodyDef{Motion: physics.Static, Shape: shape.Hull(corners), Position: vec.XYZ(4, -0.5, 0)}
	flat := physics.BodyDef{Motion: physics.Static, Shape: cube, Position: vec.XYZ(1.5, -0.5, 0)}
	for _, s := range sliders(0.2) {
		for _, speed := range []float32{2, 3.3, 5, 8} {
			mover := physics.BodyDef{Shape: s.shape, Position: vec.XYZ(1.4, 0.2, 0), Rotation: s.rotation, Velocity: vec.XYZ(speed, 0, 0), Material: slippery}
			w := newWorld(t, physics.Settings{}, mover, flat, ramp)
			run(w, 1.2/speed)
			b := body(t, w, 1)
			// An inelastic turn by 0.2 rad takes 4% of the energy, and a little more from what must also tip.
			if left := (b.Velocity.LenSq() + 2*9.81*(b.Position.Y-0.2)) / (speed * speed); left < 0.9 || left > 1.02 {
				t.Errorf("%s at %v m/s keeps %v of its energy, at %v", s.name, speed, left, b.Position)
			}
		}
	}
}
