package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func tiltOf(b physics.Body) float32 {
	axis := b.Rotation.Rotate(vec.XYZ(0, 1, 0))
	return vec.Atan2(axis.Mul(vec.XYZ(1, 0, 1)).Len(), axis.Y) / oneDegree
}

// frontHub returns where the first wheel's hub is, in the world.
func frontHub(t *testing.T, w *physics.World) vec.Vec3 {
	t.Helper()
	return body(t, w, me).Pose().Apply(w.AppendWheels(nil, me)[0].Pose.Position)
}

func TestWheelSpansAGap(t *testing.T) {
	for gap, dip := range map[float32]float32{0.05: 0.0009, 0.2: 0.0146} {
		def := car(0, 0, 1)
		def.Vehicle.MaxSpeed = 0.3
		w := newWorld(t, physics.Settings{}, def, slab(-9, -1, -9, 9, 0, 3), slab(-9, -1, 3+gap, 9, 0, 30))
		drive(t, w, 1, physics.VehicleIntent{Throttle: 1})
		var tilt, deepest float32
		for range 12 * 60 {
			tilt = max(tilt, tiltOf(drive(t, w, w.TimeStep(), physics.VehicleIntent{Throttle: 1})))
			deepest = max(deepest, 0.35-frontHub(t, w).Y)
		}
		between(t, "dip", deepest, dip-0.001, dip+0.0005)
		between(t, "tilt in degrees", tilt, 0, 0.4)
		between(t, "way", body(t, w, me).Position.Z, 4.9, 5.3)
	}
}

func TestVehicleSleepsWithWheelsInAGap(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		gap := drawFrom(random, 0.1, 0.45)
		w := newWorld(t, s, car(0, 0, gap*drawFrom(random, 0.3, 0.7)-1.2), slab(-9, -1, -9, 9, 0, 0), slab(-9, -1, gap, 9, 0, 9))
		if b := drive(t, w, 5, physics.VehicleIntent{}); !b.Asleep {
			t.Errorf("in a gap of %v m it still moves at %v", gap, b.Velocity)
		}
		between(t, "way after driving out", drive(t, w, 1.5, physics.VehicleIntent{Throttle: 1}).Position.Z, 2, 7)
	})
}

// The hub of a wheel that is lowered onto an edge is one radius from it.
func TestWheelRestsOnAnEdgeOfAnyShape(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		radius := 0.01 * vec.Exp(drawFrom(random, 0, 6.9))
		ahead := radius * drawFrom(random, 0, 0.9)
		def := at(shape.Sphere(radius/2), 0, 1.2*radius, 0)
		def.Vehicle = &physics.VehicleDef{Travel: radius, Wheels: []physics.WheelDef{{Radius: radius}}}
		for kind := range 4 {
			_, kerb := paving(kind, vec.At(vec.Vec3{Z: ahead + 2*radius}), vec.XYZ(4, 1, 4).Scale(radius), 1, 1)
			w := newWorld(t, s, def, kerb[0])
			want := vec.Sqrt(radius*radius - ahead*ahead)
			between(t, "error in the hub's height, in radii", (frontHub(t, w).Y-want)/radius, -0.001, 0.001)
		}
	})
}

func TestWheelClimbsAKerb(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		height, speed := drawFrom(random, 0.02, 0.15), []float32{0.5, 2, 10, 30}[random.IntN(4)]
		t.Log("height", height, "speed", speed)
		def := car(0, 0, -2-speed*random.Float32()/10)
		def.Vehicle.MaxSpeed = speed
		def.Velocity.Z = speed
		w := newWorld(t, s, def, floor, slab(-9, 0, 0, 9, height, 200))
		var highest, inside float32
		for range int((5/speed + 1.5) / w.TimeStep()) {
			b := drive(t, w, w.TimeStep(), physics.VehicleIntent{Throttle: 1})
			highest = max(highest, b.Position.Y-rideHeight-height)
			inside = max(inside, 0.35-frontHub(t, w).Sub(vec.XYZ(0, height, 0)).Mul(vec.XYZ(0, 1, 1)).Len())
		}
		b := body(t, w, me)
		between(t, "depth of the kerb in the tyre", inside, 0, 0.002)
		between(t, "height of the bounce", highest, -0.005, 0.05)
		between(t, "height on the kerb", b.Position.Y-rideHeight-height, -0.005, 0.005)
		between(t, "share of its speed", b.Velocity.Z/speed, 0.98, 1.1)
	})
}

func TestWheelDoesNotClimbAWall(t *testing.T) {
	def := car(0, 0, 0)
	for i := range def.Vehicle.Wheels {
		def.Vehicle.Wheels[i].Position.X *= 1.3
		def.Vehicle.Wheels[i].Position.Z *= 1.4
	}
	w := newWorld(t, physics.Settings{}, def, floor, slab(1.1, 0, -9, 2, 3, 9), slab(-9, 0, 4, 9, 3, 5))
	b := drive(t, w, 3, physics.VehicleIntent{Throttle: 0.3})
	near(t, "place", b.Position, vec.XYZ(0, rideHeight, 2.3), 0.02)
}

func TestWheelsCrossSeams(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		kind, size, speed := random.IntN(4), drawFrom(random, 0.4, 4), drawFrom(random, 1, 30)
		frame := vec.Pose{Rotation: vec.AxisAngle(vec.XYZ(1, 0, 0), []float32{0, 0.2}[random.IntN(2)])}
		whole, tiles := paving(kind, frame, vec.XYZ(size, 0.3, size), int(6/size)+2, int(30/size))
		def := car(0, 0, -10)
		def.Position = frame.Apply(def.Position)
		def.Rotation = frame.Rotation
		def.Velocity = frame.Apply(vec.Vec3{Z: speed})
		def.Vehicle.MaxSpeed = speed
		intent := physics.VehicleIntent{Throttle: 1, Steer: drawFrom(random, -0.03, 0.03)}
		sameMotion(t, newWorld(t, s, append([]physics.BodyDef{def}, whole...)...), newWorld(t, s, append([]physics.BodyDef{def}, tiles...)...),
			min(20/speed, 2), speed, func(w *physics.World) error { return w.DriveVehicle(me, intent) })
	})
}
