package scene

import (
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const anAvatar = `
[[body]]
shape = { type = "capsule", radius = 0.3, half_height = 0.6 }
avatar.max_speed = 1
avatar.max_acceleration = 2
avatar.response_time = "250ms"
avatar.air_control = 0.5
avatar.jump_speed = 3
avatar.step_height = 0.1
avatar.max_slope = "45deg"
avatar.climb_speed = 4
avatar.swim_speed = 5
avatar.turn_speed = 6
avatar.crouch_height = 1
avatar.crouch_speed = 7
avatar.crouching = true
`

const aCart = `
[[body]]
shape = { type = "box", size = [1, 1, 2] }
[body.vehicle]
wheels = [{ position = [1, 2, 3], radius = 0.5, steers = true, drives = true }]
travel = 1
frequency = 2
damping_ratio = 3
max_speed = 4
acceleration = 5
braking = 6
coasting = 7
grip = 8
max_steer = 0.5
steer_speed = 9
`

func TestAvatarsAndVehicles(t *testing.T) {
	bodies := parse(t, anAvatar+aCart).Bodies
	wantEqual(t, *bodies[0].Avatar, physics.AvatarDef{
		MaxSpeed: 1, MaxAcceleration: 2, ResponseTime: 0.25, AirControl: 0.5, JumpSpeed: 3,
		StepHeight: 0.1, MaxSlope: vec.Pi / 4, ClimbSpeed: 4, SwimSpeed: 5, TurnSpeed: 6,
		CrouchHeight: 1, CrouchSpeed: 7, Crouching: true,
	})
	wantEqual(t, *bodies[1].Vehicle, physics.VehicleDef{
		Wheels: []physics.WheelDef{{Position: vec.XYZ(1, 2, 3), Radius: 0.5, Steers: true, Drives: true}},
		Travel: 1, Frequency: 2, DampingRatio: 3, MaxSpeed: 4, Acceleration: 5, Braking: 6, Coasting: 7, Grip: 8, MaxSteer: 0.5, SteerSpeed: 9,
	})
	wantEveryField(t, *bodies[0].Avatar)
	wantEveryField(t, *bodies[1].Vehicle)
	wantEveryField(t, bodies[1].Vehicle.Wheels...)
}

func TestPlayersAndLifts(t *testing.T) {
	const aLift = "[[lift]]\nbody = 'ball'\nto = [0, 9, 0]\n"
	got := parse(t, aBall+"motion = 'kinematic'\nposition = [0, 1, 0]\n"+aLift+"time = 2\npause = '1s'\n"+
		"[player]\ncontrol = 'buttons'\nbody = { shape = { type = 'sphere', radius = 1 }, avatar = {} }")
	wantEqual(t, got.Game, "walk")
	wantEqual(t, got.Play, Play{
		Control: "buttons", Body: &physics.BodyDef{Shape: got.Bodies[0].Shape, Avatar: &physics.AvatarDef{}},
		Lifts: []Lift{{Body: 1, From: vec.XYZ(0, 1, 0), To: vec.XYZ(0, 9, 0), Time: 2 * time.Second, Pause: time.Second}},
	})
	for text, want := range map[string]string{
		"[player]\ncontrol = 'butons'":                           `"buttons"`,
		"[player.body]\nshape = { type = 'sphere', radius = 1 }": "needs an avatar",
		aLift + "time = 2":                                       "only a kinematic body",
		"motion = 'kinematic'\n" + aLift + "time = '1ms'":        "the most is 200",
		"avatar.max_slope = 45":                                  "45deg",
		"avatar.step_height = 0":                                 "above 0",
		"avatar.max_speed = 900":                                 "avatar max speed is 900",
		"vehicle = {}":                                           `"wheels"`,
	} {
		if _, err := Parse("test.toml", []byte(aBall+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", text, err, want)
		}
	}
}
