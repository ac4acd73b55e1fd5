package football

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// bot is what a bot remembers. Bots are part of the rules: they roll back, and in rollback mode cost no traffic.
type bot struct {
	Stalled float32 // seconds for which it has tried to move and failed
	Backing float32 // seconds for which it will still reverse
	Jumping bool
}

var bots = game.NewPerBody[bot]("bot")

// driveBots chooses the next step's input for each car that has no player.
func driveBots(m *game.Match) (err error) {
	w := m.World()
	ball, _ := w.Body(Ball)
	for id := firstCar; id < firstCar+carCount; id++ {
		if _, taken := m.Controller(id); taken {
			continue
		}
		car, _ := w.Body(id)
		memory := bots.Get(m, id)
		var input Input
		if Scoreboard.Get(m).Phase == Playing {
			input = memory.unstick(chooseInput(w, car, ball), car, w.TimeStep())
		}
		err = errors.Join(err, drive(m, id, input, input.Jump && !memory.Jumping))
		memory.Jumping = input.Jump
		bots.Set(m, id, memory)
	}
	return err
}

// chooseInput has the team's best placed car attack, the next follow up, and the last keep goal.
func chooseInput(w *physics.World, car, ball physics.Body) Input {
	team := TeamOf(car.ID)
	rank := 0
	for id := firstCar + physics.BodyID(team); id < firstCar+carCount; id += 2 {
		if mate, _ := w.Body(id); attackCost(mate, ball) < attackCost(car, ball) {
			rank++
		}
	}
	at := team.side(ball.Position)
	switch rank {
	case 0:
		return attack(car, ball)
	case 1:
		return waitAt(car, team.side(vec.XYZ(float32(at.X*0.3), 0, vec.Max(at.Z-18, 10-halfLength))))
	}
	return waitAt(car, team.side(vec.XYZ(vec.Clamp(at.X, -4, 4), 0, vec.Max(at.Z-45, 3-halfLength))))
}

// attackCost is how far a car is from striking the ball, in metres, with more for facing away or being on its wrong side.
func attackCost(car, ball physics.Body) float32 {
	toBall := ball.Position.Sub(car.Position)
	beyond := vec.Max(-TeamOf(car.ID).side(toBall).Z, 0)
	return toBall.Len() + beyond + float32(4*vec.Abs(bearing(car, ball.Position)))
}

// attack comes round behind the ball, and drives through it toward the goal.
func attack(car, ball physics.Body) Input {
	distance := horizontal(ball.Position.Sub(car.Position)).Len()
	falling := fallTime(ball)
	intercept := horizontal(ball.Position.AddScaled(ball.Velocity, vec.Min(vec.Max(float32(distance/boostSpeed), falling), 1.2)))
	shot := TeamOf(car.ID).side(vec.XYZ(0, 0, halfLength+2)).Sub(intercept).Unit()
	approach := horizontal(intercept.Sub(car.Position)).Unit()
	aligned := approach.Dot(shot)

	runUp := vec.Clamp(float32(distance*(1-aligned)), ballRadius, 8)
	target := intercept.AddScaled(shot, -runUp)
	if aligned < 0 { // pass beside the ball, or it would go the wrong way
		target = target.AddScaled(shot.Scale(approach.Dot(shot)).Sub(approach).Unit(), 4)
	}
	input := steer(car, target)
	early := car.Velocity.Len()*falling > horizontal(intercept.Sub(car.Position)).Len()
	if early && input.Throttle > 0 {
		input.Throttle = axis(-speedAhead(car), 0.1)
	}
	input.Boost = !early && aligned > 0.5 && vec.Abs(bearing(car, target)) < 0.2
	input.Jump = aligned > 0 && distance < 6 && ball.Position.Y > 2.6 && ball.Position.Y < 5
	return input
}

// fallTime is how many seconds the ball will be out of reach overhead.
func fallTime(ball physics.Body) float32 {
	const reach = 3 // m
	if ball.Position.Y < reach {
		return 0
	}
	rise := ball.Velocity.Y
	return float32((rise + vec.Sqrt(float32(rise*rise)+float32(2*gravity*(ball.Position.Y-reach)))) / gravity)
}

// waitAt drives to a place, and stops there.
func waitAt(car physics.Body, place vec.Vec3) Input {
	distance := horizontal(place.Sub(car.Position)).Len()
	if distance < 4 {
		return Input{Throttle: axis(-speedAhead(car), 0.1)}
	}
	input := steer(car, place)
	input.Boost = distance > 30 && vec.Abs(bearing(car, place)) < 0.2
	return input
}

// steer drives toward a point, kept on the pitch, and slows for a sharp turn.
func steer(car physics.Body, target vec.Vec3) Input {
	limit := vec.XYZ(halfWidth-2, 0, halfLength-1)
	target = target.Min(limit).Max(limit.Neg())
	if vec.Abs(car.Position.Z) > halfLength-rampRadius && vec.Abs(car.Position.X) < goalHalfWidth && car.Position.Y < 1 {
		target.X = vec.Clamp(target.X, 2-goalHalfWidth, goalHalfWidth-2) // leave a goal by its mouth
	}
	angle := bearing(car, target)
	input := Input{Throttle: 1, Steer: axis(-angle, 4)}
	if vec.Abs(angle) > 1 && speedAhead(car) > 11 {
		input.Throttle = -1
	}
	return input
}

func axis(value, gain float32) game.Axis { return game.Axis(vec.Clamp(float32(value*gain), -1, 1)) }

// unstick backs a car away from whatever has stopped it.
func (b *bot) unstick(input Input, car physics.Body, seconds float32) Input {
	b.Stalled += seconds
	if input.Throttle < 1 || car.Velocity.Len() > 1.5 {
		b.Stalled = 0
	}
	if b.Stalled > 0.6 {
		b.Stalled = 0
		b.Backing = 0.7
	}
	b.Backing = vec.Max(b.Backing-seconds, 0)
	if b.Backing > 0 {
		return Input{Throttle: -1, Steer: -input.Steer}
	}
	return input
}

// bearing is the angle from a car's nose to a point, in radians to its left.
func bearing(car physics.Body, point vec.Vec3) float32 {
	local := car.Pose().Unapply(point)
	return vec.Atan2(local.X, local.Z)
}

func horizontal(v vec.Vec3) vec.Vec3 { return vec.XYZ(v.X, 0, v.Z) }
