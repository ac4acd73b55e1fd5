package physics_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// steerAll gives every avatar and vehicle a random intent.
func steerAll(tb testing.TB, w *physics.World, random *rand.Rand) {
	tb.Helper()
	for b := range w.Bodies() {
		switch def, _ := w.Def(b.ID); {
		case def.Avatar != nil:
			must(tb, w.MoveAvatar(b.ID, physics.AvatarIntent{Velocity: scatter(random, 8), Jump: random.IntN(9) == 0, Crouch: random.IntN(4) == 0}))
		case def.Vehicle != nil:
			stick := scatter(random, 1)
			must(tb, w.DriveVehicle(b.ID, physics.VehicleIntent{Throttle: stick.X, Steer: stick.Y, Brake: max(stick.Z, 0)}))
		}
	}
}

func TestImpossibleAvatarsAndVehiclesAreRefused(t *testing.T) {
	nan := float32(math.NaN())
	for want, spoil := range map[string]func(avatar, vehicle *physics.BodyDef){
		"avatar max speed is -1":    func(a, _ *physics.BodyDef) { a.Avatar.MaxSpeed = -1 },
		"avatar air control is 2":   func(a, _ *physics.BodyDef) { a.Avatar.AirControl = 2 },
		"avatar max slope is 45":    func(a, _ *physics.BodyDef) { a.Avatar.MaxSlope = 45 },
		"avatar step height is NaN": func(a, _ *physics.BodyDef) { a.Avatar.StepHeight = nan },
		"crouch height is 0.5":      func(a, _ *physics.BodyDef) { a.Avatar.CrouchHeight = 0.5 },
		"crouch height is 2":        func(a, _ *physics.BodyDef) { a.Avatar.CrouchHeight = 2 },
		"a capsule or a sphere":     func(a, _ *physics.BodyDef) { a.Shape = cube },
		"finite mass":               func(a, _ *physics.BodyDef) { a.Mass = float32(math.Inf(1)) },
		"both":                      func(a, v *physics.BodyDef) { a.Vehicle = v.Vehicle },
		"has 0 wheels":              func(_, v *physics.BodyDef) { v.Vehicle.Wheels = nil },
		"has 17 wheels":             func(_, v *physics.BodyDef) { v.Vehicle.Wheels = make([]physics.WheelDef, 17) },
		"wheel 2: radius is 0":      func(_, v *physics.BodyDef) { v.Vehicle.Wheels[1].Radius = 0 },
		"vehicle grip is NaN":       func(_, v *physics.BodyDef) { v.Vehicle.Grip = nan },
	} {
		avatar, vehicle := person(0, 0, 0), car(0, 0, 0)
		spoil(&avatar, &vehicle)
		if err := errors.Join(avatar.Check(), vehicle.Check()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	w := newWorld(t, physics.Settings{}, person(0, 0, 0), car(9, 0, 0))
	before := w.Hash()
	for want, err := range map[string]error{
		"intended velocity": w.MoveAvatar(1, east(nan)),
		"not an avatar":     w.MoveAvatar(2, east(1)),
		"no such body":      w.MoveAvatar(3, east(1)),
		"not a vehicle":     w.DriveVehicle(1, physics.VehicleIntent{}),
		"brake is -1":       w.DriveVehicle(2, physics.VehicleIntent{Throttle: 1, Brake: -1}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || w.Hash() != before {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
}

func TestNoAvatarOrVehicleSettingReachesNaN(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 4))
		upTo := func(most float32) float32 { return []float32{0, 1e-6, most, most * random.Float32()}[random.IntN(4)] }
		mass := func() float32 { return []float32{limits.MinMass, 1, 1000, limits.MaxMass}[random.IntN(4)] }
		avatar, vehicle, ground := person(0, 1, 0), car(0.5, 1, 3), at(cube, 0, 0.5, 0)
		*avatar.Avatar = physics.AvatarDef{
			MaxSpeed: upTo(200), MaxAcceleration: upTo(1e4), ResponseTime: upTo(100), AirControl: upTo(1), JumpSpeed: upTo(200),
			StepHeight: upTo(10), MaxSlope: upTo(1.5), ClimbSpeed: upTo(200), SwimSpeed: upTo(200), TurnSpeed: upTo(1000),
		}
		*vehicle.Vehicle = physics.VehicleDef{
			Wheels: vehicle.Vehicle.Wheels[:1+random.IntN(4)], Travel: upTo(100), Frequency: upTo(100), DampingRatio: upTo(100), MaxSpeed: upTo(200),
			Acceleration: upTo(1e4), Braking: upTo(1e4), Coasting: upTo(1e4), Grip: upTo(100), MaxSteer: upTo(1.5), SteerSpeed: upTo(1000),
		}
		vehicle.Vehicle.Wheels[0].Position, vehicle.Vehicle.Wheels[0].Radius = scatter(random, upTo(100)), max(upTo(100), 1e-3)
		avatar.Mass, vehicle.Mass, ground.Mass, ground.Climbable = mass(), mass(), mass(), true
		vehicle.Locked, vehicle.Inertia = physics.Axes(random.IntN(2)*random.IntN(64)), vec.XYZ(1, 1, 1).Scale([]float32{0, 0, 1e-20, 1e27}[random.IntN(4)])
		plank := at(solids[3], 0.5, 0.15, 4.2)
		plank.Mass = mass()
		s := physics.Settings{TickRate: []int{1, 60, 480}[seed%3], Gravity: &vec.Vec3{Y: -[]float32{0, 9.81, 9.81, 1e4}[seed%4]}}
		w := newWorld(t, s, avatar, vehicle, ground, plank, incline(0))
		for range 60 {
			steerAll(t, w, random)
			w.Step()
		}
		for b := range w.Bodies() {
			if !b.Pose().Finite() || !b.Velocity.Finite() || !b.AngularVelocity.Finite() {
				t.Fatalf("seed %d: %+v", seed, b)
			}
		}
		for _, wheel := range w.AppendWheels(nil, 2) {
			if !wheel.Pose.Finite() {
				t.Fatalf("seed %d: %+v", seed, wheel)
			}
		}
		w.Rebase()
		if loaded, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil); err != nil || loaded.Hash() != w.Hash() {
			t.Fatalf("seed %d: its keyframe gives %v, or another hash", seed, err)
		}
	}
}

func TestDrivingAndWalkingDoNotAllocate(t *testing.T) {
	w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{person(0, 0, 0), car(0, 0, 9), floor}, stairs(0.2, 0.5, false)...)...)
	step := func() {
		must(t, errors.Join(w.MoveAvatar(1, east(1)), w.DriveVehicle(2, physics.VehicleIntent{Throttle: 0.1})))
		w.Step()
	}
	for range 100 {
		step()
	}
	if count := testing.AllocsPerRun(50, step); count != 0 {
		t.Errorf("a step allocates %v times", count)
	}
}

// A client's copy is corrected now and then, each time from some other state.
func TestExactStatePredictsAvatarsAndVehicles(t *testing.T) {
	ladder := slab(-2, 0, -9, -1.8, 3, 9)
	ladder.Climbable = true
	for _, first := range []physics.BodyDef{person(0, 0, 0), car(0, 0, 20)} {
		defs := append([]physics.BodyDef{first, floor, ladder}, stairs(0.2, 0.4, false)...)
		server, client := newWorld(t, physics.Settings{}, defs...), newWorld(t, physics.Settings{}, defs...)
		for round := range uint64(60) {
			steerAll(t, client, rand.New(rand.NewPCG(round, 1)))
			client.Step()
			worldsync.Of(client).SetTick(int64(server.Tick()))
			must(t, worldsync.Of(client).LoadExact(worldsync.Of(server).AppendExact(nil, []uint64{1})))
			for range 20 {
				for _, w := range []*physics.World{server, client} {
					if round%10 < 6 {
						steerAll(t, w, rand.New(rand.NewPCG(round, 2)))
					}
					w.Step()
				}
				if got, want := worldsync.Of(client).AppendExact(nil, []uint64{1}), worldsync.Of(server).AppendExact(nil, []uint64{1}); !bytes.Equal(got, want) {
					t.Fatalf("tick %d: the client has %+v, and the server %+v", server.Tick(), body(t, client, me), body(t, server, me))
				}
			}
		}
	}
}

func TestPredictedAvatarRidesAFollower(t *testing.T) {
	deck := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Cylinder(5, 0.25), Position: vec.XYZ(0, -0.25, 0), AngularVelocity: vec.XYZ(0, 1, 0)}
	server, client := newWorld(t, physics.Settings{}, person(3, 0, 0), deck), newWorld(t, physics.Settings{}, person(3, 0, 0), deck)
	worldsync.Of(client).SetMode(2, worldsync.Follows)
	run(server, 1)
	must(t, worldsync.Of(client).LoadExact(worldsync.Of(server).AppendExact(nil, []uint64{1})))
	for range 200 {
		state, _ := worldsync.Of(server).State(2)
		worldsync.Of(client).SetState(2, state)
		run(server, 0.05)
		run(client, 0.05)
	}
	near(t, "place after 10 s", body(t, client, me).Position, body(t, server, me).Position, 0.002)
}

// BenchmarkDriven times a step of 64 avatars or cars that circle on a floor.
func BenchmarkDriven(b *testing.B) {
	for name, define := range map[string]func(x, y, z float32) physics.BodyDef{"avatars": person, "cars": car} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, physics.Settings{})
			for i := range 64 {
				def := define(float32(i%8*20-70), 0, float32(i/8*20-70))
				if def.Vehicle != nil {
					def.Vehicle.MaxSpeed = 4
				}
				add(b, w, def)
			}
			add(b, w, floor)
			for b.Loop() {
				sin, cos := vec.SinCos(float32(w.Tick()%377) / 60)
				var err error
				for id := physics.BodyID(1); id <= 64 && err == nil; id++ {
					if name == "cars" {
						err = w.DriveVehicle(id, physics.VehicleIntent{Throttle: 1, Steer: 1})
					} else {
						err = w.MoveAvatar(id, physics.AvatarIntent{Velocity: vec.XYZ(4*sin, 0, 4*cos)})
					}
				}
				must(b, err)
				w.Step()
			}
		})
	}
}
