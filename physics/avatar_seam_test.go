package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestAvatarCrossesSeamsInFloorsAndRamps(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		kind, size, speed := random.IntN(4), drawFrom(random, 0.3, 3), drawFrom(random, 1, 12)
		slope := []float32{0, 0, 20, -35}[random.IntN(4)] * oneDegree
		t.Log("kind", kind, "size", size, "speed", speed, "slope", slope)
		frame := vec.Pose{Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), slope)}
		whole, tiles := paving(kind, frame, vec.XYZ(size, 0.5, size), int(16/size), int(4/size)+2)
		def := person(0, -0.35, 0)
		def.Position = def.Position.Add(frame.Apply(vec.XYZ(-6, 0.35, 0)))
		def.Avatar.MaxSpeed = speed
		intent := physics.AvatarIntent{Velocity: vec.XYZ(speed, 0, speed*drawFrom(random, -0.1, 0.1))}
		sameMotion(t, newWorld(t, s, append([]physics.BodyDef{def}, whole...)...), newWorld(t, s, append([]physics.BodyDef{def}, tiles...)...),
			min(11/speed, 2), speed, func(w *physics.World) error { return w.MoveAvatar(me, intent) })
	})
}

func TestAvatarSlidesAlongSeamsInWalls(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		kind, size, lean := random.IntN(4), drawFrom(random, 0.3, 2), []float32{90, 90, 60}[random.IntN(3)]
		seam := drawFrom(random, 0.05, 0.5)
		t.Log("kind", kind, "size", size, "lean", lean, "seam", seam)
		frame := vec.Pose{Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), lean*oneDegree)}
		frame.Position = frame.Apply(vec.Vec3{X: seam})
		whole, tiles := paving(kind, frame, vec.XYZ(size, 0.5, size), 2*int(2/size+1), int(16/size))
		def := person(-0.4, 0, -6)
		def.Avatar.StepHeight = 0.5
		sin, cos := vec.SinCos(drawFrom(random, 10, 70) * oneDegree)
		intent := physics.AvatarIntent{Velocity: vec.XYZ(6*sin, 0, 6*cos)}
		sameMotion(t, newWorld(t, s, append([]physics.BodyDef{def, floor}, whole...)...), newWorld(t, s, append([]physics.BodyDef{def, floor}, tiles...)...),
			1.8, 6, func(w *physics.World) error { return w.MoveAvatar(me, intent) })
	})
}

func TestAvatarsOfEverySizeCrossSeams(t *testing.T) {
	eachMoverSeed(t, crossSeamsAtAnySize)
	t.Run("a step that begins 1.5 mm short of a seam", func(t *testing.T) {
		crossSeamsAtAnySize(t, rand.New(rand.NewPCG(111, 18)), physics.Settings{TickRate: 30})
	})
}

func crossSeamsAtAnySize(t *testing.T, random *rand.Rand, s physics.Settings) {
	height := 0.01 * vec.Exp(drawFrom(random, 0, 6.9))
	speed, size := min(drawFrom(random, 1, 15)*vec.Sqrt(height), 30), height*drawFrom(random, 0.3, 1.5)
	whole, tiles := paving(random.IntN(4), vec.At(vec.Vec3{}), vec.XYZ(size, height/4, size), int(34*height/size), 3)
	def := at(shape.Capsule(0.2*height, 0.3*height), -14*height, height/2, 0)
	def.Avatar = &physics.AvatarDef{MaxSpeed: speed, StepHeight: 0.2 * height}
	intent := physics.AvatarIntent{Velocity: vec.Vec3{X: speed}, Crouch: random.IntN(3) == 0}
	sameMotion(t, newWorld(t, s, append([]physics.BodyDef{def}, whole...)...), newWorld(t, s, append([]physics.BodyDef{def}, tiles...)...),
		min(28*height/speed, 1), speed, func(w *physics.World) error { return w.MoveAvatar(me, intent) })
}

func TestAvatarRunsOverFloorTilesAndAlongPanels(t *testing.T) {
	_, tiles := paving(0, vec.At(vec.XYZ(29, 0, 0)), vec.XYZ(1, 1, 4), 61, 1)
	w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{person(0, 0, 0)}, tiles...)...)
	between(t, "way over tiles in 5 s", moveAvatarFor(t, w, 5, east(6)).Position.X, 29.3, 29.33)

	wall := vec.Pose{Position: vec.XYZ(0, 1.5, 29), Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), vec.Pi/2)}
	for kind := range 4 {
		_, panels := paving(kind, wall, vec.XYZ(3, 1, 1), 1, 61)
		w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{person(-0.36, 0, 0), floor}, panels...)...)
		intent := physics.AvatarIntent{Velocity: vec.XYZ(2.052, 0, 5.638)}
		moveAvatarFor(t, w, 1, intent)
		moveAvatarFor(t, w, 3, intent, func(b physics.Body, _ physics.Avatar) {
			if b.Velocity.Z < 5.63 || b.Position.X < -0.351 {
				t.Fatalf("along panels of kind %d it is at %v, moving at %v", kind, b.Position, b.Velocity)
			}
		})
	}
}
