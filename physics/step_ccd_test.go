package physics_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var (
	bullet = shape.Sphere(0.025)
	pane   = shape.Box(vec.XYZ(0.02, 40, 40))
)

func TestBulletPassesNoWall(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for name, wall := range map[string]physics.BodyDef{
		"static":           {Shape: pane, Motion: physics.Static},
		"kinematic":        {Shape: pane, Motion: physics.Kinematic, Velocity: vec.XYZ(-20, 0, 0)},
		"mesh":             {Shape: sheet(40, 20), Motion: physics.Static, Rotation: vec.Between(vec.XYZ(0, 1, 0), vec.XYZ(-1, 0, 0))},
		"mesh from behind": {Shape: sheet(40, 20), Motion: physics.Static, Rotation: vec.Between(vec.XYZ(0, 1, 0), vec.XYZ(1, 0, 0))},
		"dynamic":          {Shape: pane},
		"asleep":           {Shape: pane, Asleep: true},
	} {
		through := wall.Rotation.Unit().Unrotate(vec.XYZ(1, 0, 0))
		for i := range 120 {
			shot := physics.BodyDef{
				Shape:    []*shape.Shape{bullet, shape.Box(vec.XYZ(0.05, 0.05, 0.05)), shape.Capsule(0.02, 0.1)}[i%3],
				Position: vec.XYZ(-8, 0, 0).Add(scatter(random, 3)), Rotation: randomPose(random).Rotation,
				Velocity: vec.XYZ(200, 0, 0).Add(scatter(random, 20)), AngularVelocity: scatter(random, 30),
				Material: &shape.Material{Friction: 0.5, Restitution: float32(i % 2)},
			}
			w, hits := newWorld(t, weightless, wall, shot), 0
			for range 6 {
				w.Step()
				hits += len(w.ContactEvents())
				if side := body(t, w, 1).Pose().Unapply(body(t, w, 2).Position); side.Dot(through) > 0 {
					t.Fatalf("%s wall: shot %d is at %v on tick %d", name, i, side, w.Tick())
				}
			}
			if hits == 0 {
				t.Errorf("%s wall: shot %d made no event", name, i)
			}
		}
	}
}

func TestRicochetsStayInTheRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	lively := &shape.Material{Restitution: 1}
	w := newWorld(t, physics.Settings{})
	for _, axis := range []vec.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}} {
		add(t, w, physics.BodyDef{Motion: physics.Static, Shape: pane, Position: axis, Rotation: vec.Between(vec.XYZ(1, 0, 0), axis), Material: lively})
	}
	for range 20 {
		add(t, w, physics.BodyDef{Shape: bullet, Position: scatter(random, 0.9), Velocity: scatter(random, 1).Unit().Scale(200), Material: lively})
	}
	for range 200 {
		w.Step()
		for b := range w.Bodies() {
			if p := b.Position.Abs(); max(p.X, p.Y, p.Z) > 1 {
				t.Fatalf("body %d is at %v on tick %d", b.ID, b.Position, w.Tick())
			}
		}
	}
}

func TestBulletIgnoresWhatItOnlyPasses(t *testing.T) {
	post := physics.BodyDef{Shape: ball, Motion: physics.Static}
	for step := range 20 {
		velocity := vec.XYZ(140, 140, 0)
		w := newWorld(t, weightless, post, physics.BodyDef{Shape: bullet, Position: vec.XYZ(-4, -3.2, 0).AddScaled(velocity, float32(step)/1200), Velocity: velocity})
		run(w, 0.1)
		near(t, "velocity", body(t, w, 2).Velocity, velocity, 0)
	}
}

func TestSensorEvents(t *testing.T) {
	visit := []physics.SensorEvent{{Sensor: 2, Body: 1, Entered: true}, {Sensor: 2, Body: 1}}
	for name, c := range map[string]struct {
		visitor, sensor physics.Motion
		speed           float32
		teleport        bool
		want            []physics.SensorEvent
	}{
		"slow":             {physics.Dynamic, physics.Static, 5, false, visit},
		"fast":             {physics.Dynamic, physics.Static, 200, false, visit},
		"kinematic":        {physics.Kinematic, physics.Static, 5, false, visit},
		"both kinematic":   {physics.Kinematic, physics.Kinematic, 5, false, visit},
		"a dynamic sensor": {physics.Dynamic, physics.Dynamic, 5, false, visit},
		"teleported past":  {physics.Dynamic, physics.Static, 5, true, nil},
	} {
		velocity := vec.XYZ(c.speed, 0, 0)
		w := newWorld(t, weightless,
			physics.BodyDef{Shape: ball, Motion: c.visitor, Position: vec.XYZ(-5, 0, 0), Velocity: velocity},
			physics.BodyDef{Shape: pane, Motion: c.sensor, Sensor: true})
		var got []physics.SensorEvent
		for tick := range 120 {
			if c.teleport && tick == 50 {
				must(t, w.Teleport(1, vec.At(vec.XYZ(1, 0, 0))))
			}
			w.Step()
			got = append(got, w.SensorEvents()...)
			if len(w.ContactEvents()) > 0 {
				t.Errorf("%s: got contact events %v", name, w.ContactEvents())
			}
		}
		if b := body(t, w, 1); !slices.Equal(got, c.want) || b.Velocity != velocity || (b.Teleports == 1) != c.teleport {
			t.Errorf("%s: got events %v for %+v", name, got, b)
		}
	}
}

func TestSleeperStaysInItsSensor(t *testing.T) {
	w := shelf(t, physics.Dynamic)
	sensor := add(t, w, physics.BodyDef{Shape: ball, Motion: physics.Static, Sensor: true, Position: vec.XYZ(9, 1, 0)})
	events := 0
	for range 120 {
		w.Step()
		events += len(w.SensorEvents())
	}
	if inside := slices.Collect(w.Sensed(sensor)); events != 1 || awake(w) > 0 || !slices.Equal(inside, []physics.BodyID{5}) {
		t.Errorf("%d events, %d awake, and the sensor holds %v", events, awake(w), inside)
	}
	must(t, w.Remove(sensor))
	w.Step()
	if !slices.Equal(w.SensorEvents(), []physics.SensorEvent{{Sensor: sensor, Body: 5}}) {
		t.Errorf("after removal, got events %v", w.SensorEvents())
	}
}
