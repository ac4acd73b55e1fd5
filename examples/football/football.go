// Package football is car football for two teams of three, at 120 Hz with
// rollback. Bots drive the cars that no player has. It uses only the public API.
//
//	go run ./cmd/entrain serve football
package football

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Team is one of the two sides.
type Team uint8

// Blue defends the goal at -Z, and Orange that at +Z.
const (
	Blue Team = iota
	Orange
)

// Phase is a part of a match.
type Phase uint8

// The clock runs only during Playing.
const (
	KickOff     Phase = iota // the cars wait for a countdown
	Playing                  // until a goal, or until the clock has run out with one team ahead
	Celebrating              // after a goal
	FullTime                 // a new match follows
)

// Board is the state of a match. Its zero value is the start of one.
type Board struct {
	Score  [2]uint16 // by team
	Played uint32    // ticks on the clock
	Phase  Phase
	Paused uint16 // ticks spent in this phase, unless it is Playing
}

// Goal is a point for a team. A rollback can cancel it, so announce it only once it is confirmed.
type Goal struct {
	Team  Team
	Score [2]uint16 // with this goal
}

// Result is the score at full time.
type Result struct{ Score [2]uint16 }

// Hit is a car striking the ball, at a speed in m/s. The page makes sparks and a sound of it.
type Hit struct {
	Point vec.Vec3
	Speed float32
}

// Chat is a line of text for everyone.
type Chat struct{ Text string }

// The parts of the game.
var (
	Driving    = game.NewScheme("football-car", move)
	Scoreboard = game.NewShared[Board]("board")
	Cars       = game.NewPerBody[Car]("car")
	Goals      = game.NewEvent[Goal]("goal")
	Results    = game.NewEvent[Result]("result")
	Hits       = game.NewEvent[Hit]("hit")
)

// Game is the rules of football.
var Game = game.Register(game.Rules{
	Name: "football", Version: 1, Tick: tick, Page: "page",
	Uses: []game.Part{Driving, Scoreboard, Cars, bots, Goals, Results, Hits, game.NewMessage[Chat]("chat", game.ToEveryone)},
})

// Lengths of time, in seconds. The page's script has the first two as well.
const (
	matchTime       = 180
	countdownTime   = 3
	celebrationTime = 3
	fullTimePause   = 8
)

const hardHit = 4 // m/s

// ticks converts a time by the sector's rate, which --tick-rate can change.
func ticks(m *game.Match, seconds int) int { return seconds * m.World().Settings().TickRate }

func tick(m *game.Match) error {
	for id := Ball; id < firstCar+carCount; id++ {
		if body, ok := m.World().Body(id); !ok || !inStadium(body.Position) { // an admin can remove or teleport anything
			m.Restart()
			return nil
		}
	}
	for _, e := range m.World().ContactEvents() {
		if e.Began && e.A == Ball && e.Speed > hardHit {
			Hits.Emit(m, Hit{e.Point, e.Speed}, e.A, e.B)
		}
	}
	return errors.Join(assignCars(m), updatePhase(m), driveBots(m))
}

// updatePhase runs the clock, and takes the match from phase to phase.
func updatePhase(m *game.Match) (err error) {
	board := Scoreboard.Get(m)
	enter := func(phase Phase) { board.Phase, board.Paused = phase, 0 }
	waited := func(seconds int) bool {
		board.Paused++
		return int(board.Paused) >= ticks(m, seconds)
	}
	decided := int(board.Played) >= ticks(m, matchTime) && board.Score[Blue] != board.Score[Orange]

	switch board.Phase {
	case KickOff:
		if waited(countdownTime) {
			enter(Playing)
		}
	case Playing:
		ball, _ := m.World().Pose(Ball)
		if team, scored := scorer(ball.Position); scored {
			board.Score[team]++
			Goals.Emit(m, Goal{team, board.Score}, Ball)
			enter(Celebrating)
		} else if decided {
			Results.Emit(m, Result{board.Score})
			enter(FullTime)
		} else {
			board.Played++
		}
	case Celebrating:
		switch over := waited(celebrationTime); {
		case over && decided:
			Results.Emit(m, Result{board.Score})
			enter(FullTime)
		case over:
			enter(KickOff)
			err = lineUp(m)
		}
	case FullTime:
		if waited(fullTimePause) {
			board = Board{}
			err = lineUp(m)
		}
	}
	Scoreboard.Set(m, board)
	return err
}

// scorer returns the team that has scored, if the whole ball is over a goal line.
func scorer(ball vec.Vec3) (team Team, scored bool) {
	if ball.Z < 0 {
		team = Orange
	}
	return team, vec.Abs(ball.Z) > halfLength+ballRadius
}

// lineUp readies the ball and the cars for a kick-off. The cars stand a little differently each time.
func lineUp(m *game.Match) error {
	w := m.World()
	place := func(id physics.BodyID, pose vec.Pose) error {
		return errors.Join(w.Teleport(id, pose), w.SetVelocity(id, vec.Vec3{}), w.SetAngularVelocity(id, vec.Vec3{}))
	}
	err := place(Ball, vec.At(centreSpot))
	for car := firstCar; car < firstCar+carCount; car++ {
		pose := kickOffPose(car)
		pose.Position = pose.Position.AddScaled(vec.XYZ(4, 0, 0), m.RandomFloat()-0.5)
		err = errors.Join(err, place(car, pose))
		Cars.Set(m, car, Car{})
		bots.Set(m, car, bot{})
	}
	return err
}
