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

var surfaceSeeds = flag.Uint64("surface-seeds", 12, "the seeds of the tests of conveyors, one-way surfaces and moving meshes")

// eachSurfaceSeed runs a test with a size from 1 cm to 10 m, and a rate from 30 to 200 Hz.
func eachSurfaceSeed(t *testing.T, seeds uint64, test func(t *testing.T, random *rand.Rand, size float32, s physics.Settings)) {
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 18))
		size := 0.01 * vec.Exp(random.Float32()*vec.Log(1000))
		rate := 30 + random.IntN(171)
		t.Run(fmt.Sprintf("seed %d, %.2g m, %d Hz", seed, size, rate), func(t *testing.T) {
			test(t, random, size, physics.Settings{TickRate: rate})
		})
	}
}

// flatBottomed returns a shape that is size wide and half as high, about its origin.
func flatBottomed(random *rand.Rand, size float32) *shape.Shape {
	box := shape.Box(vec.XYZ(size, size/2, size))
	corners, _ := box.Triangles()
	half := shape.Box(vec.XYZ(size/2, size/2, size))
	return []*shape.Shape{
		box, shape.Hull(corners), shape.Cylinder(size/2, size/4),
		shape.Compound(shape.Part{Shape: half, Position: vec.Vec3{X: size / 4}}, shape.Part{Shape: half, Position: vec.Vec3{X: -size / 4}}),
	}[random.IntN(4)]
}

func belt(velocity vec.Vec3) physics.BodyDef {
	def := floor
	def.SurfaceVelocity = velocity
	return def
}

func TestAConveyorCarriesAtItsSpeed(t *testing.T) {
	eachSurfaceSeed(t, *surfaceSeeds, func(t *testing.T, random *rand.Rand, size float32, s physics.Settings) {
		speed := 30 * random.Float32() * random.Float32()
		def := belt(vec.Vec3{X: speed})
		def.Motion = physics.Motion(1 + random.IntN(2))
		def.Rotation = vec.AxisAngle(vec.Vec3{Y: 1}, 6*random.Float32())
		def.Shape = shape.Box(vec.XYZ(400, 2, 400))
		w := newWorld(t, s, def, at(flatBottomed(random, size), 0, size/4, 0))
		run(w, 0.7+speed/4.9)
		near(t, "the load's velocity", body(t, w, 2).Velocity, def.Rotation.Rotate(def.SurfaceVelocity), 0.002+0.01*speed)
		near(t, "the belt's position", body(t, w, 1).Position, def.Position, 0)
	})
}

func TestAConveyorWakesAndKeepsAwake(t *testing.T) {
	slow := vec.Vec3{X: 0.01} // far under the speed at which bodies sleep
	sleeper := at(cube, 0, 0.5, 0)
	sleeper.Asleep = true
	stopped := belt(slow)
	stopped.Motion = physics.Kinematic
	for name, w := range map[string]*physics.World{
		"belt first": newWorld(t, physics.Settings{}, belt(slow), sleeper),
		"load first": newWorld(t, physics.Settings{}, sleeper, belt(slow)),
		"kinematic":  newWorld(t, physics.Settings{}, stopped, sleeper),
	} {
		run(w, 3)
		for b := range w.Bodies() {
			if b.Motion == physics.Dynamic {
				near(t, name, b.Position, vec.XYZ(0.03, 0.5, 0), 0.003)
			}
		}
	}

	stop := physics.BodyDef{Motion: physics.Static, Shape: cube, Position: vec.XYZ(1, 0.5, 0)}
	w := newWorld(t, physics.Settings{}, floor, sleeper, stop)
	for _, speed := range []float32{1, 0, -1} {
		must(t, w.Edit(1, func(d *physics.BodyDef) { d.SurfaceVelocity.X = speed }))
		run(w, 2)
		if load := body(t, w, 2); load.Asleep != (speed == 0) {
			t.Errorf("on a belt at %v m/s, asleep is %v", speed, load.Asleep)
		}
	}
	near(t, "the velocity after reversing", body(t, w, 2).Velocity, vec.Vec3{X: -1}, 0.01)
}

func TestATreadDrivesItsOwnBody(t *testing.T) {
	tank := at(shape.Box(vec.XYZ(2, 0.5, 1)), 0, 0.25, 0)
	tank.SurfaceVelocity = vec.Vec3{X: -2}
	w := newWorld(t, physics.Settings{}, floor, tank)
	run(w, 2)
	near(t, "the velocity", body(t, w, 2).Velocity, vec.Vec3{X: 2}, 0.01)
}

func TestAOneWayPlatformIsPassedUpwardAndLandedOn(t *testing.T) {
	eachSurfaceSeed(t, *surfaceSeeds, func(t *testing.T, random *rand.Rand, size float32, s physics.Settings) {
		thickness := size * (0.05 + random.Float32())
		platform := physics.BodyDef{Motion: physics.Motion(1 + random.IntN(2)), OneWay: vec.Vec3{Y: 1}}
		platform.Shape, platform.Position.Y = shape.Box(vec.XYZ(8*size, thickness, 8*size)), -thickness/2
		if random.IntN(3) == 0 {
			platform.Shape, platform.Position.Y = sheet(8*size, 2), 0
		}
		jumper := at([]*shape.Shape{flatBottomed(random, size), shape.Sphere(size / 4)}[random.IntN(2)], 0, -thickness-size, 0)
		least := vec.Sqrt(2 * 9.81 * (thickness + 1.5*size))
		jumper.Velocity.Y = least + (30-least)*random.Float32()*random.Float32()
		w := newWorld(t, s, platform, jumper)
		apex := jumper.Velocity.Y / 9.81
		run(w, apex)
		if top, want := body(t, w, 2).Position.Y, jumper.Position.Y+jumper.Velocity.Y*apex/2; vec.Abs(top-want) > 0.01+0.01*size {
			t.Errorf("it rose to %v, and would to %v with nothing in its way", top, want)
		}
		run(w, apex+1)
		if y := body(t, w, 2).Position.Y; vec.Abs(y-size/4) > 0.002+0.01*size {
			t.Errorf("it came to rest at %v, not %v", y, size/4)
		}
	})
}

func TestWhatDoesNotClearAOneWayPlatformIsNotTouched(t *testing.T) {
	platform := physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(4, 0.2, 4)), OneWay: vec.Vec3{Y: 1}}
	tall := shape.Compound(shape.Part{Shape: cube}, shape.Part{Shape: shape.Box(vec.XYZ(2, 0.2, 2)), Position: vec.Vec3{Y: 0.6}})
	for name, def := range map[string]physics.BodyDef{
		"a short jump":         {Shape: cube, Position: vec.Vec3{Y: -1}, Velocity: vec.Vec3{Y: 5.4}},
		"only the top clears":  {Shape: tall, Position: vec.Vec3{Y: -1}, Velocity: vec.Vec3{Y: 5}},
		"from the side":        {Shape: ball, Position: vec.XYZ(-3, 0, 0), Velocity: vec.Vec3{X: 20}},
		"fast from the inside": {Shape: ball, Position: vec.Vec3{Y: 0.1}, Velocity: vec.Vec3{Y: -20}},
	} {
		w, free := newWorld(t, physics.Settings{}, def, platform), newWorld(t, physics.Settings{}, def)
		for range 90 {
			w.Step()
			free.Step()
			if len(w.ContactEvents()) > 0 {
				t.Fatalf("%s: it reports %v", name, w.ContactEvents())
			}
		}
		near(t, name, body(t, w, 1).Position, body(t, free, 1).Position, 1e-4)
	}
}

func TestAOneWayDirectionTurnsWithItsBodyAndHoldsALoad(t *testing.T) {
	platform := physics.BodyDef{
		Motion: physics.Static, Shape: shape.Box(vec.XYZ(0.2, 4, 4)), Position: vec.Vec3{Y: -0.1},
		Rotation: vec.AxisAngle(vec.Vec3{Z: 1}, vec.Pi/2), OneWay: vec.Vec3{X: 1},
	}
	w := newWorld(t, physics.Settings{}, append(stack(0, 0, 3), platform)...)
	for range 4 {
		run(w, 0.2)
		w.Rebase()
	}
	near(t, "the lowest crate", body(t, w, 1).Position, vec.Vec3{Y: 0.5}, 0.005)
}

func TestAFilterJointExemptsOnePair(t *testing.T) {
	w := newWorld(t, physics.Settings{}, onFloor(append(stack(0, 0, 2), at(ball, 20, 0.5, 0))...)...)
	run(w, 1)
	id, err := w.AddJoint(physics.FilterJoint(2, 3))
	must(t, err)
	run(w, 2)
	near(t, "the upper crate", body(t, w, 3).Position, vec.Vec3{Y: 0.5}, 0.005)
	for c := range w.Contacts(3) {
		if c.Other != 1 {
			t.Errorf("it touches body %d", c.Other)
		}
	}

	must(t, w.Teleport(3, vec.At(vec.XYZ(0, 1.5, 0))))
	must(t, w.RemoveJoint(id))
	run(w, 1)
	near(t, "without the joint, the upper crate", body(t, w, 3).Position, vec.Vec3{Y: 1.5}, 0.005)

	_, err = w.AddJoint(physics.FilterJoint(2, 4))
	must(t, err)
	must(t, w.SetVelocity(4, vec.Vec3{X: 2}))
	run(w, 2)
	if asleep := []bool{body(t, w, 2).Asleep, body(t, w, 4).Asleep}; !slices.Equal(asleep, []bool{true, false}) {
		t.Errorf("of a crate and a far ball that rolls, asleep is %v", asleep)
	}
}

func TestSoftBodiesRideConveyorsAndPassOneWayPlatforms(t *testing.T) {
	w := newWorld(t, physics.Settings{}, belt(vec.Vec3{X: 1}))
	id := addSoft(t, w, physics.Rope(vec.XYZ(0, 0.05, 0), vec.XYZ(0, 0.05, 1), 4))
	run(w, 2)
	before := softCenter(w, id)
	run(w, 1)
	near(t, "a second's travel", softCenter(w, id).Sub(before), vec.Vec3{X: 1}, 0.02)

	platform := physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(4, 0.2, 4)), Position: vec.Vec3{Y: -0.1}, OneWay: vec.Vec3{Y: 1}}
	w = newWorld(t, physics.Settings{}, platform)
	id = addSoft(t, w, physics.Rope(vec.XYZ(0, -0.5, 0), vec.XYZ(0, -0.5, 1), 4))
	must(t, w.ApplySoftImpulse(id, vec.Vec3{Y: 6 * softBody(t, w, id).Mass}))
	run(w, 3)
	near(t, "the rope that was thrown up", softCenter(w, id), vec.XYZ(0, 0.02, 0.5), 0.05)
}
