package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func TestAvatarsAndVehiclesRideAConveyor(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		belt := slab(-90, -1, -90, 90, 0, 90)
		belt.Motion = []physics.Motion{physics.Static, physics.Kinematic}[random.IntN(2)]
		belt.Rotation = vec.AxisAngle(vec.XYZ(0, 1, 0), drawFrom(random, 0, 6))
		belt.SurfaceVelocity.X = []float32{0.01, 1, 4}[random.IntN(3)]
		want := belt.Rotation.Rotate(belt.SurfaceVelocity)

		w := newWorld(t, s, person(0, 0, 0), belt)
		near(t, "an idle avatar's velocity", moveAvatarFor(t, w, 2, physics.AvatarIntent{}).Velocity, want, 0.001)
		near(t, "a walking one's", moveAvatarFor(t, w, 1.2, east(3)).Velocity, want.Add(vec.XYZ(3, 0, 0)), 0.001)
		a, _ := w.Avatar(me)
		near(t, "its ground's", a.GroundVelocity, want, 0.001)

		w = newWorld(t, s, car(0, 0, 0), belt)
		near(t, "a braked car's velocity", drive(t, w, 3, physics.VehicleIntent{Brake: 1}).Velocity, want, 0.002)
	})
}

func TestAvatarJumpsUpThroughAOneWayPlatform(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		platform := slab(1, 0.9, -2, 9, 1, 2)
		platform.OneWay.Y = 1
		w := newWorld(t, s, person(0, 0, 0), floor, platform)
		near(t, "velocity through its side", moveAvatarFor(t, w, 1, east(3)).Velocity, vec.XYZ(3, 0, 0), 0.001)
		moveAvatarFor(t, w, 0.5, crouching(physics.AvatarIntent{}))
		between(t, "head after standing up in it", headHeight(moveAvatarFor(t, w, 0.2, physics.AvatarIntent{})), 1.79, 1.81)
		between(t, "height of a jump", jumpHeight(t, w), 1.26, 1.28)
		between(t, "height after it", moveAvatarFor(t, w, 1, physics.AvatarIntent{}).Position.Y-myMiddle, 0.995, 1.005)
		between(t, "height of a jump from it", jumpHeight(t, w), 1.26, 1.28)
	})
}

func TestWheelsRespectAOneWaySurface(t *testing.T) {
	deck := slab(-9, 0.9, -9, 9, 1, 9)
	deck.OneWay.Y = 1
	w := newWorld(t, physics.Settings{}, car(0, 1.5, 0), floor, deck)
	between(t, "height on it", drive(t, w, 2, physics.VehicleIntent{}).Position.Y-rideHeight, 0.995, 1.005)

	deck.OneWay.Y = -1
	w = newWorld(t, physics.Settings{}, car(0, 1.5, 0), floor, deck)
	between(t, "height after falling through", drive(t, w, 3, physics.VehicleIntent{}).Position.Y-rideHeight, -0.005, 0.005)

	deck = slab(-9, 0.35, -9, 9, 0.4, 9)
	deck.OneWay.Y = 1
	w = newWorld(t, physics.Settings{}, car(0, 0, 0), floor, deck)
	between(t, "height with one above its hubs", drive(t, w, 2, physics.VehicleIntent{}).Position.Y-rideHeight, -0.005, 0.005)
}

func TestAvatarsAndWheelsIgnoreABodyThatIsExempt(t *testing.T) {
	for _, def := range []physics.BodyDef{person(0, 0, 0), car(0, 0, 0)} {
		def.Velocity.X = 0.1
		w := newWorld(t, physics.Settings{}, def, floor, slab(-9, 0, -9, 9, 0.15, 9))
		_, err := w.AddJoint(physics.FilterJoint(me, 3))
		must(t, err)
		run(w, 1)
		between(t, "change of height", body(t, w, me).Position.Y-def.Position.Y, -0.002, 0.002)
		if a, is := w.Avatar(me); is && a.Ground != 2 {
			t.Errorf("it stands on body %d", a.Ground)
		}
	}
}
