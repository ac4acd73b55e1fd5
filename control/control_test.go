package control_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

const yard = `
spawn = [{ position = [0, 0.9, 0] }]
[[body]]
motion = "static"
shape = { type = "box", size = [120, 2, 120] }
position = [0, -1, 0]
`

// player is alone in a match, whose scene has been through the form in which clients get it.
type player struct {
	*testing.T
	match *match.Match
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func join(t *testing.T, text string, more ...physics.BodyDef) player {
	t.Helper()
	s, err := scene.Parse("yard.toml", []byte(yard+text))
	must(t, err)
	s.Bodies = append(s.Bodies, more...)
	stage, err := match.OpenStage(s)
	must(t, err)
	data, hash := stage.Encode()
	stage, err = match.DecodeStage(data, hash, stage.Rules())
	must(t, err)
	m, err := match.Start(stage)
	must(t, err)
	must(t, m.Step([]match.Entry{{Kind: match.Join, Player: 1, Data: "player"}}))
	return player{t, m}
}

func steering(t *testing.T, scheme string) player {
	t.Helper()
	return join(t, fmt.Sprintf("[player]\ncontrol = %q", scheme))
}

func (p player) body() physics.Body {
	b, _ := p.match.World().Body(p.match.Controllers()[0].Body)
	return b
}

// hold keeps up an input for a time, sending it again to any new body as the page does.
func hold[I any](p player, seconds float32, input I) physics.Body {
	p.Helper()
	for range max(1, int(60*seconds)) {
		controller := p.match.Controllers()[0]
		data, err := fields.Append(p.match.Rules().Parts()[controller.Scheme].Layout, nil, &input)
		must(p.T, err)
		must(p.T, p.match.Step([]match.Entry{{Tick: p.match.Tick(), Kind: match.Input, Player: 1, Index: controller.Number, Data: string(data)}}))
	}
	return p.body()
}

func near(t *testing.T, what string, got, want vec.Vec3, tolerance float32) {
	t.Helper()
	if !(got.Sub(want).Len() <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func wantAsleep(t *testing.T, b physics.Body) {
	t.Helper()
	if !b.Asleep {
		t.Errorf("left alone it is awake, at %v and moving at %v", b.Position, b.Velocity)
	}
}

func TestIntendedVelocity(t *testing.T) {
	p := steering(t, "intended-velocity")
	near(t, "velocity after a tick", hold(p, 0, control.Stick{X: 1}).Velocity, vec.XYZ(0.5, 0, 0), 0.01)
	near(t, "walking velocity", hold(p, 1, control.Stick{X: 1}).Velocity, vec.XYZ(4, 0, 0), 0.01)
	near(t, "running velocity", hold(p, 1, control.Stick{Z: -1, Boost: true}).Velocity, vec.XYZ(0, 0, -6), 0.01)
	if b := hold(p, 0.5, control.Stick{Jump: true}); b.Position.Y < 2.1 {
		t.Errorf("it jumped to %v", b.Position)
	}
	wantAsleep(t, hold(p, 2, control.Stick{}))
}

func TestIntendedPosition(t *testing.T) {
	p, target := steering(t, "intended-position"), vec.XYZ(8, 0.9, -6)
	for range 240 {
		if b := hold(p, 0, control.Destination{Target: target, Go: true}); b.Position.X > target.X+0.005 {
			t.Fatalf("it overshot to %v", b.Position)
		}
	}
	near(t, "place", p.body().Position, target, 0.012)
	wantAsleep(t, hold(p, 1, control.Destination{Target: target, Go: true}))
	wantAsleep(t, hold(p, 1, control.Destination{}))
	near(t, "velocity toward the absurd", hold(p, 1, control.Destination{Target: vec.XYZ(3e38, 0, 0), Go: true}).Velocity, vec.XYZ(6, 0, 0), 0.01)
}

func TestDirectVelocity(t *testing.T) {
	const puck = "[player]\ncontrol = 'direct-velocity'\nbody = { shape = { type = 'box', size = [1, 1.8, 1] }, material.friction_combine = 'minimum', material.friction = 0 }"
	for _, p := range []player{steering(t, "direct-velocity"), join(t, puck)} {
		near(t, "velocity after a tick", hold(p, 0, control.Stick{X: 1, Boost: true}).Velocity, vec.XYZ(6, 0, 0), 0.02)
		near(t, "velocity a tick after letting go", hold(p, 0, control.Stick{}).Velocity, vec.Vec3{}, 0.02)
		wantAsleep(t, hold(p, 1, control.Stick{}))
	}
}

func TestButtons(t *testing.T) {
	p := steering(t, "buttons")
	near(t, "velocity forward", hold(p, 1, control.Keys{Forward: true}).Velocity, vec.XYZ(0, 0, 4), 0.01)
	near(t, "velocity to the right", hold(p, 1, control.Keys{Right: true}).Velocity, vec.XYZ(-4, 0, 0), 0.01)
	hold(p, 0.5, control.Keys{TurnLeft: true})
	near(t, "velocity back, after turning", hold(p, 1, control.Keys{Back: true}).Velocity, vec.XYZ(vec.Sin(1.5), 0, vec.Cos(1.5)).Scale(-4), 0.01)
	wantAsleep(t, hold(p, 2, control.Keys{Forward: true, Back: true}))
}

func TestForces(t *testing.T) {
	b := hold(steering(t, "forces"), 1, control.Thrust{Y: 1, TurnY: -1})
	near(t, "velocity", b.Velocity, vec.XYZ(0, 15-9.81, 0), 0.01)
	near(t, "spin", b.AngularVelocity, vec.XYZ(0, -20*(1-vec.Exp(-1)), 0), 0.1)
}

func TestDriving(t *testing.T) {
	p := steering(t, "driving")
	near(t, "heading", hold(p, 4, control.Stick{X: -1}).Velocity.Unit(), vec.XYZ(-1, 0, 0), 0.02)
	wantAsleep(t, hold(p, 4, control.Stick{Jump: true}))
	b := hold(p, 2, control.Stick{X: 1, Z: 0.3})
	near(t, "heading in reverse", b.Velocity.Unit(), vec.XYZ(1, 0, 0.3).Unit(), 0.1)
	near(t, "nose in reverse", b.Rotation.Rotate(vec.XYZ(0, 0, -1)), b.Velocity.Unit(), 0.1)
}

func TestWalkGivesTheTemplateAndBringsItBack(t *testing.T) {
	p := join(t, "[player.body]\nshape = { type = 'sphere', radius = 0.9 }\nmass = 7\navatar.max_speed = 60")
	first := p.body()
	if first.Mass != 7 || first.Owner != 1 || first.Kind != "avatar" {
		t.Errorf("the player got %+v", first)
	}
	for p.body().Teleports == 0 && p.match.Tick() < 600 {
		hold(p, 0, control.Stick{X: 1})
	}
	if b := p.body(); b.ID != first.ID || b.Position != first.Position || b.Teleports != 1 {
		t.Errorf("after running off the edge it is %+v", b)
	}
	must(t, p.match.Step([]match.Entry{{Tick: p.match.Tick(), Kind: match.Leave, Player: 1}}))
	if bodies, _ := p.match.World().Count(); bodies != 1 {
		t.Errorf("%d bodies remain", bodies)
	}
}

func TestTimedForcesActAgainAfterARestart(t *testing.T) {
	const rocket = "shape = { type = 'sphere', radius = 0.5 }\nmass = 1\ngravity_scale = 0\nforces = [{ name = 'jet', vector = [0, 6, 0], until = 30 }]\n"
	p := join(t, "[[body]]\nposition = [20, 5, 0]\n"+rocket+"[player]\ncontrol = 'forces'\n[player.body]\n"+rocket)
	velocities := func() (own, other vec.Vec3) {
		for range 60 {
			must(t, p.match.Step(nil))
		}
		b, _ := p.match.World().Body(2)
		return p.body().Velocity, b.Velocity
	}
	own, other := velocities()
	near(t, "the scene's body", other, vec.XYZ(0, 3, 0), 1e-3)
	near(t, "the player's body", own, vec.XYZ(0, 2.9, 0), 1e-3)
	must(t, p.match.Step([]match.Entry{{Tick: p.match.Tick(), Kind: match.Restart}}))
	ownAgain, otherAgain := velocities()
	near(t, "the scene's body after a restart", otherAgain, other, 0)
	near(t, "the player's body after a restart", ownAgain, own, 0)
}

func TestLiftsKeepTheirTimetable(t *testing.T) {
	p := join(t, `
[[body]]
name = "lift"
motion = "kinematic"
shape = { type = "box", size = [3, 0.2, 3] }
position = [0, -0.1, 0]
[[lift]]
body = "lift"
to = [0, 3.9, 0]
time = 2
pause = 1`)
	for range 3 {
		for _, height := range []float32{0, 2, 4, 4, 2, 0} {
			near(t, "the rider's place", hold(p, 1, control.Stick{}).Position, vec.XYZ(0, 0.9+height, 0), 0.01)
		}
	}
}

func TestUseGetsInAndOutOfAVehicle(t *testing.T) {
	car := control.Car()
	car.Position = vec.XYZ(5, 0.54, 0)
	p, used := join(t, "[player]", car), []bool{}
	for range 2 {
		hold(p, 0, control.Stick{Use: true})
		_, pressed := control.Used((*game.Match)(p.match), 1)
		used = append(used, pressed)
	}
	if !slices.Equal(used, []bool{true, false}) {
		t.Errorf("held out of reach, Use gave %v", used)
	}
	hold(p, 1, control.Stick{X: 1})
	if b := hold(p, 1, control.Stick{Use: true}); b.Kind != "car" {
		t.Fatalf("with Use held beside the car, the player has %+v", b)
	}
	hold(p, 1, control.Stick{Z: 1})
	parked := hold(p, 2, control.Stick{Jump: true})
	b := hold(p, 2, control.Stick{Use: true})
	near(t, "place after getting out", b.Position, vec.XYZ(parked.Position.X+1.5, 0.9, parked.Position.Z), 0.05)
	if bodies, _ := p.match.World().Count(); b.Kind != "avatar" || bodies != 3 || len(p.match.Controllers()) != 1 {
		t.Errorf("the player has %+v, of %d bodies", b, bodies)
	}
}

func TestCarStaysOnItsWheels(t *testing.T) {
	p := steering(t, "driving")
	for i := range 900 {
		sin, cos := vec.SinCos(float32(i / 90 * 2))
		if b := hold(p, 0, control.Stick{X: game.Axis(sin), Z: game.Axis(cos), Boost: true}); b.Rotation.Rotate(vec.XYZ(0, 1, 0)).Y < 0.95 {
			t.Fatalf("tick %d: swerving at %v m/s, it tips at %v", i, b.Velocity.Len(), b.Position)
		}
	}
}
