package football

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Input is what a driver intends. Steer is positive to the right.
type Input struct {
	Throttle, Steer game.Axis
	Jump, Boost     bool
}

// Car is a car's state. Its zero value has a full tank.
type Car struct {
	Spent    float32 // the fraction of its boost that is used up
	Boosting bool
}

const (
	carMass    = 600 // kg
	rideHeight = 0.7 // m, of the car's origin

	// Accelerations, in m/s².
	gravity   = 13
	downforce = 12 // holds a car to the walls
	thrust    = 20 // of the boost; more than gravity
	cornering = 30 // the most that steering asks of the tyres

	// Speeds, in m/s.
	topSpeed   = 17
	boostSpeed = 27
	jumpSpeed  = 7.5

	// Fractions of the tank.
	burnRate   = 0.5  // a second
	refillRate = 0.12 // a second
	reserve    = 0.1  // needed to start boosting, so that an empty tank does not stutter

	wheelbase, maxSteer = 1.9, 0.55 // m, rad
	airTurnRate         = 3         // rad/s
)

var up, ahead = vec.XYZ(0, 1, 0), vec.XYZ(0, 0, 1)

func newCar() physics.BodyDef {
	vehicle := &physics.VehicleDef{
		Travel: 0.3, Frequency: 2.6, DampingRatio: 0.8, Grip: 2.2, MaxSteer: maxSteer, SteerSpeed: 5,
		MaxSpeed: topSpeed, Acceleration: 18, Braking: 30, Coasting: 3,
	}
	for _, corner := range [...]vec.Vec3{vec.XYZ(-1, 1, 1), vec.XYZ(1, 1, 1), vec.XYZ(-1, 1, -1), vec.XYZ(1, 1, -1)} {
		vehicle.Wheels = append(vehicle.Wheels, physics.WheelDef{
			Position: corner.Mul(vec.XYZ(0.9, -0.05, wheelbase/2)), Radius: 0.43, Steers: corner.Z > 0, Drives: true,
		})
	}
	return physics.BodyDef{
		Kind: "car", Shape: shape.Box(vec.XYZ(1.8, 0.8, 2.9)), Vehicle: vehicle,
		Mass: carMass, CenterOfMass: &vec.Vec3{Y: -0.55}, // so low that no turn rolls it over
		Material: &shape.Material{Friction: 0.05, FrictionCombine: shape.CombineMinimum},
	}
}

func move(m *game.Match, c game.Control[Input]) error {
	return drive(m, c.Body, c.Input, c.Input.Jump && !c.Previous.Jump)
}

// drive applies a car's input for the next step. Players and bots both use it, so neither has an advantage.
func drive(m *game.Match, id physics.BodyID, input Input, jump bool) error {
	w := m.World()
	car, _ := w.Body(id)
	if Scoreboard.Get(m).Phase == KickOff {
		return errors.Join(w.DriveVehicle(id, physics.VehicleIntent{Brake: 1}), boost(m, car, false))
	}
	speed := speedAhead(car)
	throttle, turn := float32(input.Throttle), float32(input.Steer)
	if input.Boost {
		throttle = 1
	}

	// The faster it goes, the less the wheels turn.
	lock := float32(cornering * wheelbase / maxSteer / vec.Max(float32(speed*speed), 1))
	intent := physics.VehicleIntent{Throttle: throttle, Steer: float32(turn * vec.Min(lock, 1))}
	if throttle*speed < -1 {
		intent.Throttle, intent.Brake = 0, 1
	}
	roof := car.Rotation.Rotate(up)
	ground, err := w.CastRay(car.Position, roof.Scale(-rideHeight-0.25), physics.Query{Ignore: id})
	err = errors.Join(err, w.DriveVehicle(id, intent), boost(m, car, input.Boost))
	switch {
	case ground.Body == 0:
		return errors.Join(err, w.SetAngularVelocity(id, rightingVelocity(car, turn, w.TimeStep())))
	case jump:
		return errors.Join(err, w.ApplyImpulse(id, roof.Scale(jumpSpeed*carMass)))
	}
	return errors.Join(err, w.ApplyForce(id, roof.Scale(-downforce*carMass)))
}

func speedAhead(car physics.Body) float32 { return car.Velocity.Dot(car.Rotation.Rotate(ahead)) }

// rightingVelocity eases an airborne car's angular velocity toward one that turns it upright and follows the steering.
func rightingVelocity(car physics.Body, turn, seconds float32) vec.Vec3 {
	const rightingRate, easeRate = 5, 12 // 1/s
	roof := car.Rotation.Rotate(up)
	about := roof.Cross(up)
	if roof.Y < 0 { // on its back, where that product fades: roll over
		about = about.AddScaled(car.Rotation.Rotate(ahead), 0.1).Unit()
	}
	wanted := about.Scale(rightingRate).AddScaled(up.Scale(-airTurnRate), turn)
	return car.AngularVelocity.Lerp(wanted, vec.Min(float32(easeRate*seconds), 1))
}

// boost burns or refills a car's tank.
func boost(m *game.Match, car physics.Body, wanted bool) error {
	w := m.World()
	state := Cars.Get(m, car.ID)
	state.Boosting = wanted && (state.Spent < 1-reserve || state.Boosting && state.Spent < 1)
	rate := float32(-refillRate)
	if state.Boosting {
		rate = burnRate
	}
	state.Spent = vec.Clamp(state.Spent+float32(rate*w.TimeStep()), 0, 1)
	Cars.Set(m, car.ID, state)

	if !state.Boosting || speedAhead(car) > boostSpeed {
		return nil
	}
	return w.ApplyForce(car.ID, car.Rotation.Rotate(ahead).Scale(thrust*carMass))
}
