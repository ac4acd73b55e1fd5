package physics_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func ExampleWorld_SetForce() {
	w, _ := physics.NewWorld(physics.Settings{})
	rocket, _ := w.Add(physics.BodyDef{Shape: pill, Mass: 10})
	burn := physics.Force{Name: "engine", Direction: vec.XYZ(0, 1, 0), Magnitude: 300, Local: true, Until: w.Tick() + 60}
	if err := w.SetForce(rocket, burn); err != nil {
		fmt.Println(err)
	}
	for range 120 {
		w.Step()
	}
	b, _ := w.Body(rocket)
	fmt.Printf("climbing at %.1f m/s\n", b.Velocity.Y)
	// Output: climbing at 10.4 m/s
}

func TestRocketSpeedFollowsThrustOverMass(t *testing.T) {
	for _, rate := range []int{20, 60, 240} {
		for _, thrust := range []float32{1, 500} { // the first is too weak to outrun the usual wait for sleep
			rocket := physics.BodyDef{Shape: pill, Mass: 50, Rotation: vec.AxisAngle(vec.Vec3{Z: 1}, -vec.Pi/2)}
			rocket.Forces = []physics.Force{{Name: "engine", Vector: vec.Vec3{Y: thrust}, Local: true, At: &vec.Vec3{Y: -0.6}, Until: physics.Tick(4 * rate)}}
			w := newWorld(t, physics.Settings{TickRate: rate, Gravity: &vec.Vec3{}}, rocket)
			run(w, 4)
			gain := thrust / 50
			near(t, "the position", body(t, w, 1).Position, vec.Vec3{X: 8 * gain}, 8e-4*gain)
			run(w, 0.25)
			near(t, "the velocity after the burn", body(t, w, 1).Velocity, vec.Vec3{X: 4 * gain}, 4e-4*gain)
			if left := slices.Collect(w.Forces(1)); len(left) > 0 {
				t.Errorf("the burn is still listed: %v", left)
			}
		}
	}
}

func TestLastingForceAxesPointAndTorque(t *testing.T) {
	turned := vec.AxisAngle(vec.Vec3{Y: 1}, vec.Pi/2) // its X is the world's -Z
	for name, c := range map[string]struct {
		force                     physics.Force
		velocity, angularVelocity vec.Vec3 // gained per second by a cube of 6 kg, whose moments are 1
	}{
		"world":        {physics.Force{Vector: vec.Vec3{X: 6}}, vec.Vec3{X: 1}, vec.Vec3{}},
		"local":        {physics.Force{Direction: vec.Vec3{X: 9}, Magnitude: -6, Local: true}, vec.Vec3{Z: 1}, vec.Vec3{}},
		"at a point":   {physics.Force{Vector: vec.Vec3{Y: 6}, At: &vec.Vec3{X: 0.5}}, vec.Vec3{Y: 1}, vec.Vec3{X: 3}},
		"torque":       {physics.Force{Torque: vec.Vec3{X: 2}}, vec.Vec3{}, vec.Vec3{X: 2}},
		"local torque": {physics.Force{Torque: vec.Vec3{X: 2}, Local: true}, vec.Vec3{}, vec.Vec3{Z: -2}},
	} {
		w := newWorld(t, weightless, physics.BodyDef{Shape: cube, Mass: 6, Rotation: turned})
		c.force.Name = name
		must(t, w.SetForce(1, c.force))
		w.Step()
		near(t, name+": the acceleration", body(t, w, 1).Velocity.Scale(60), c.velocity, 1e-4)
		near(t, name+": the angular acceleration", body(t, w, 1).AngularVelocity.Scale(60), c.angularVelocity, 1e-4)
	}
}

func TestSettingTheSameForceLetsABodySleep(t *testing.T) {
	w := newWorld(t, physics.Settings{}, onFloor(at(cube, 0, 0.5, 0))...)
	lean := physics.Force{Name: "lean", Vector: vec.Vec3{X: 1000}, At: &vec.Vec3{Y: 0.1}}
	for range 120 {
		must(t, w.SetForce(2, lean))
		must(t, w.RemoveForce(2, "absent"))
		w.Step()
	}
	if awake(w) > 0 {
		t.Fatal("the crate is awake")
	}
	lean.At.Y = 0.2
	must(t, w.SetForce(2, lean))
	if awake(w) == 0 {
		t.Error("a changed force did not wake the crate")
	}
	run(w, 2)
	must(t, w.RemoveForce(2, "lean"))
	if awake(w) == 0 || len(slices.Collect(w.Forces(2))) > 0 {
		t.Error("removing the force did not wake the crate, or left it listed")
	}
}

func TestHoveringBodyFallsWhenItsForceEnds(t *testing.T) {
	drone := physics.BodyDef{Shape: cube, Mass: 1, Forces: []physics.Force{{Name: "rotor", Vector: vec.Vec3{Y: 9.81}, Until: 180}}}
	w := newWorld(t, physics.Settings{}, drone)
	run(w, 4)
	near(t, "the velocity", body(t, w, 1).Velocity, vec.Vec3{Y: -9.81}, 1e-3)
}

func TestBadForcesAreRefused(t *testing.T) {
	nan, up := float32(math.NaN()), vec.Vec3{Y: 1}
	w := newWorld(t, weightless, at(cube, 0, 0, 0))
	for i := range limits.MaxForcesPerBody {
		must(t, w.SetForce(1, physics.Force{Name: fmt.Sprint(i), Until: 1}))
	}
	before := w.Hash()
	for want, force := range map[string]physics.Force{
		"needs a name":                  {Vector: up},
		"vector is":                     {Name: "a", Vector: vec.Vec3{X: nan}},
		"magnitude is NaN":              {Name: "a", Direction: up, Magnitude: nan},
		"torque is":                     {Name: "a", Torque: vec.Vec3{Z: 2 * limits.MaxForce}},
		"its point is":                  {Name: "a", At: &vec.Vec3{X: nan}},
		"both a vector and a direction": {Name: "a", Vector: up, Direction: up},
		"but no direction":              {Name: "a", Magnitude: 1},
		"end tick is -1":                {Name: "a", Until: -1},
		"the limit is 64":               {Name: "a"},
	} {
		if err := w.SetForce(1, force); err == nil || !strings.Contains(err.Error(), want) || w.Hash() != before {
			t.Errorf("the error is %v, want one that says %q and changes nothing", err, want)
		}
	}
	if err := (physics.BodyDef{Shape: cube, Forces: []physics.Force{{Name: "a"}, {Name: "a"}}}).Check(); err == nil || !strings.Contains(err.Error(), "two forces") {
		t.Errorf("the error for a repeated name is %v", err)
	}
	if !errors.Is(w.SetForce(9, physics.Force{Name: "a"}), physics.ErrNoBody) || !errors.Is(w.RemoveForce(9, "a"), physics.ErrNoBody) {
		t.Error("a missing body is not reported")
	}
	w.Step()
	must(t, w.SetForce(1, physics.Force{Name: "in the room of those that ended"}))
}

func TestForcesAndLiquidsAreReplicatedAndSpareFollowers(t *testing.T) {
	motor := physics.Force{Name: "motor", Vector: vec.Vec3{X: 500}, Local: true}
	server, client := newWorld(t, physics.Settings{}, sea(physics.Liquid{Current: vec.Vec3{Z: 1}}), raft), newWorld(t, physics.Settings{})
	must(t, server.SetForce(2, motor))
	for id := range uint64(2) {
		must(t, worldsync.Of(client).LoadDefinition(id+1, worldsync.Of(server).AppendDefinition(nil, id+1, nil), nil))
	}
	run(server, 1)
	run(client, 1)
	near(t, "the client's raft", body(t, client, 2).Position, body(t, server, 2).Position, 0)

	worldsync.Of(client).SetMode(2, worldsync.FollowsAndTouches)
	before := body(t, client, 2)
	motor.Vector.X = 900
	must(t, client.SetForce(2, motor))
	run(client, 1)
	after := body(t, client, 2)
	near(t, "the follower's velocity", after.Velocity, before.Velocity, 0)
	if after.Motion != physics.Dynamic || worldsync.Of(client).Mode(2) != worldsync.FollowsAndTouches {
		t.Errorf("setting a force made the follower %v, in mode %v", after.Motion, worldsync.Of(client).Mode(2))
	}
}

func TestTimedForcesCountFromAReset(t *testing.T) {
	rocket := physics.BodyDef{Shape: cube, Mass: 1, Forces: []physics.Force{
		{Name: "boost", Vector: vec.XYZ(6, 0, 0), Until: 40}, {Name: "spent", Vector: vec.XYZ(0, 0, 6), Until: 5}, {Name: "lift", Vector: vec.XYZ(0, 1, 0)},
	}}
	parked := rocket
	parked.Position.Z, parked.Asleep = 50, true
	for _, ticks := range [][2]int{{0, 100}, {0, 20}, {10, 100}, {10, 0}} {
		base, w := newWorld(t, weightless, rocket, parked), newWorld(t, weightless, rocket, parked)
		run(base, float32(ticks[0])/60)
		run(w, float32(ticks[1])/60)
		w.Reset(base)
		if !body(t, w, 2).Asleep {
			t.Errorf("%v: the reset woke a body", ticks)
		}
		for _, each := range []*physics.World{w, base} {
			must(t, each.Wake(2))
			run(each, 1)
		}
		for id := physics.BodyID(1); id <= 2; id++ {
			near(t, "the velocity after a reset", body(t, w, id).Velocity, body(t, base, id).Velocity, 0)
		}
	}
}
