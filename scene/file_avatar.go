package scene

import (
	"time"

	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/physics"
)

func readAvatar(v *tomlfile.Value) physics.AvatarDef {
	return physics.AvatarDef{
		MaxSpeed:        readPositive(v.Get("max_speed")),
		MaxAcceleration: readPositive(v.Get("max_acceleration")),
		ResponseTime:    readSeconds(v.Get("response_time")),
		AirControl:      v.Get("air_control").FloatIn(0, 1),
		JumpSpeed:       readPositive(v.Get("jump_speed")),
		StepHeight:      readPositive(v.Get("step_height")),
		MaxSlope:        positive(v.Get("max_slope"), readAngle),
		ClimbSpeed:      readPositive(v.Get("climb_speed")),
		SwimSpeed:       readPositive(v.Get("swim_speed")),
		TurnSpeed:       positive(v.Get("turn_speed"), readRadians),
		CrouchHeight:    readPositive(v.Get("crouch_height")),
		CrouchSpeed:     readPositive(v.Get("crouch_speed")),
		Crouching:       v.Get("crouching").Bool(),
	}
}

func readVehicle(v *tomlfile.Value) physics.VehicleDef {
	return physics.VehicleDef{
		Wheels:       each(v.Require("wheels"), readWheel),
		Travel:       readPositive(v.Get("travel")),
		Frequency:    readPositive(v.Get("frequency")),
		DampingRatio: readPositive(v.Get("damping_ratio")),
		MaxSpeed:     readPositive(v.Get("max_speed")),
		Acceleration: readPositive(v.Get("acceleration")),
		Braking:      readPositive(v.Get("braking")),
		Coasting:     readPositive(v.Get("coasting")),
		Grip:         readPositive(v.Get("grip")),
		MaxSteer:     positive(v.Get("max_steer"), readAngle),
		SteerSpeed:   positive(v.Get("steer_speed"), readRadians),
	}
}

func readWheel(v *tomlfile.Value) physics.WheelDef {
	return physics.WheelDef{
		Position: readVector(v.Require("position")),
		Radius:   readPositive(v.Require("radius")),
		Steers:   v.Get("steers").Bool(),
		Drives:   v.Get("drives").Bool(),
	}
}

// positive is like readPositive, for a number in another form.
func positive(v *tomlfile.Value, read func(*tomlfile.Value) float32) float32 {
	x := read(v)
	if x <= 0 {
		v.Fail("must be above 0")
	}
	return x
}

// readSeconds reads a time above 0.
func readSeconds(v *tomlfile.Value) float32 {
	return float32(readDuration(v, time.Microsecond, time.Hour).Seconds())
}
