package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// rideHeight is where a car's springs carry it: each sags by g/ω².
const rideHeight = 0.35 + 0.3 - 9.81/(9*vec.Pi*vec.Pi)

// car has a wheelbase of 2.4 m, and its tyres at a height.
func car(x, y, z float32) physics.BodyDef {
	def := at(shape.Box(vec.XYZ(1.6, 0.5, 3.4)), x, y+rideHeight, z)
	def.Mass, def.Vehicle = 900, &physics.VehicleDef{}
	for _, corner := range []vec.Vec3{{X: 0.8, Z: 1.2}, {X: -0.8, Z: 1.2}, {X: 0.8, Z: -1.2}, {X: -0.8, Z: -1.2}} {
		def.Vehicle.Wheels = append(def.Vehicle.Wheels, physics.WheelDef{Position: corner, Radius: 0.35, Steers: corner.Z > 0, Drives: true})
	}
	return def
}

func drive(tb testing.TB, w *physics.World, seconds float32, intent physics.VehicleIntent) physics.Body {
	tb.Helper()
	for range int(vec.Round(seconds / w.TimeStep())) {
		must(tb, w.DriveVehicle(me, intent))
		w.Step()
	}
	return body(tb, w, me)
}

func TestVehicleSettlesOnItsSprings(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w := newWorld(t, s, car(0, 1, 0), slab(-5, -1, -5, 5, 0, 5))
		b := drive(t, w, 3, physics.VehicleIntent{})
		near(t, "place", b.Position, vec.XYZ(0, rideHeight, 0), 0.005)
		wheels := w.AppendWheels(nil, me)
		if !b.Asleep || len(wheels) != 4 {
			t.Fatalf("it has %d wheels, and moves at %v", len(wheels), b.Velocity)
		}
		for _, wheel := range wheels {
			if hub := b.Pose().Mul(wheel.Pose).Position; vec.Abs(hub.Y-wheel.Radius) > 1e-4 || wheel.Ground != 2 {
				t.Errorf("a hub is at %v, over body %d", hub, wheel.Ground)
			}
		}
		must(t, w.Remove(2))
		between(t, "speed once the ground has gone", drive(t, w, 1, physics.VehicleIntent{Throttle: 0}).Velocity.Y, -9.82, -9.8)
	})
}

func TestVehicleDrivesAndBrakes(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w := newWorld(t, s, car(0, 0, 0), incline(0))
		between(t, "speed after 2 s", drive(t, w, 2, physics.VehicleIntent{Throttle: 1}).Velocity.Z, 11.8, 12.1)
		b := drive(t, w, 4, physics.VehicleIntent{Throttle: 1})
		between(t, "top speed", b.Velocity.Z, 24.9, 25.1)
		between(t, "way off the line", b.Position.X, -0.05, 0.05)
		stopped := drive(t, w, 5, physics.VehicleIntent{Brake: 1})
		between(t, "braking distance", stopped.Position.Z-b.Position.Z, 31, 31.6)
		between(t, "way off the line after braking", stopped.Position.X, -0.2, 0.2)
		if !stopped.Asleep {
			t.Errorf("it still moves at %v", stopped.Velocity)
		}
		between(t, "speed in reverse", drive(t, w, 1, physics.VehicleIntent{Throttle: -0.5}).Velocity.Z, -3.05, -2.95)
	})
}

func TestVehicleSteersWithinItsGrip(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		def := car(0, 0, 0)
		def.Vehicle.MaxSpeed = 3
		w := newWorld(t, s, def, incline(0))
		b := drive(t, w, 3, physics.VehicleIntent{Throttle: 1, Steer: 0.5})
		want := 2.4 * vec.Cos(0.3) / vec.Sin(0.3)
		between(t, "radius of a right turn", b.Rotation.Unrotate(b.Velocity).Z/-b.AngularVelocity.Y, 0.97*want, 1.03*want)
		between(t, "a front axle's Z", w.AppendWheels(nil, me)[0].Pose.Rotation.Rotate(vec.XYZ(1, 0, 0)).Z, 0.25, 0.3)

		def.Vehicle.MaxSpeed, def.Vehicle.Grip, def.Velocity = 0, 0.3, vec.XYZ(10, 0, 0)
		w = newWorld(t, s, def, incline(0))
		between(t, "speed after sliding sideways", drive(t, w, 1, physics.VehicleIntent{}).Velocity.X, 10-0.31*9.81, 10-0.28*9.81)
	})
}

func TestBrakesHoldOnASlope(t *testing.T) {
	for _, heading := range []float32{0, 45, 90} {
		def, slope := car(0, 0, 0), incline(20)
		def.Position, def.Rotation = slope.Rotation.Rotate(def.Position), slope.Rotation.Mul(vec.AxisAngle(vec.XYZ(0, 1, 0), heading*oneDegree))
		w := newWorld(t, physics.Settings{NoSleep: true}, def, slope)
		start := drive(t, w, 3, physics.VehicleIntent{Brake: 1})
		between(t, "creep in 10 s", drive(t, w, 10, physics.VehicleIntent{Brake: 1}).Position.Sub(start.Position).Len(), 0, 0.005)
	}
}

func TestWheelsLinkAVehicleToWhatItStandsOn(t *testing.T) {
	ferry := at(shape.Box(vec.XYZ(6, 0.4, 30)), 0, 0.2, 0)
	ferry.Mass, ferry.Material = 9000, &shape.Material{FrictionCombine: shape.CombineMinimum}
	w := newWorld(t, physics.Settings{}, car(0, 0.4, 0), floor, ferry)
	run(w, 2)
	if awake(w) != 0 {
		t.Fatal("they are awake")
	}
	b := drive(t, w, 1, physics.VehicleIntent{Throttle: 1})
	between(t, "momentum", 900*b.Velocity.Z+9000*body(t, w, 3).Velocity.Z, -50, 50)

	ferry.Motion = physics.Kinematic
	w = newWorld(t, physics.Settings{}, car(0, 0.4, 0), ferry)
	run(w, 2)
	must(t, w.SetVelocity(2, vec.XYZ(1, 0.5, 0)))
	near(t, "velocity on a lift", drive(t, w, 3, physics.VehicleIntent{}).Velocity, vec.XYZ(1, 0.5, 0), 0.01)
}
