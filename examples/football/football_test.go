package football

import (
	"testing"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// offline is a match with no network, which a test may change directly.
type offline struct {
	*game.Match
	t *testing.T
}

func start(t *testing.T, board Board) offline {
	m, err := game.Start(newScene())
	if err != nil {
		t.Fatal(err)
	}
	Scoreboard.Set(m, board)
	return offline{m, t}
}

func (m offline) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m offline) body(id physics.BodyID) physics.Body {
	body, _ := m.World().Body(id)
	return body
}

// expect runs so many ticks, and compares the board.
func (m offline) expect(steps int, want Board) {
	m.t.Helper()
	for range steps {
		m.check(m.Step())
	}
	if got := Scoreboard.Get(m.Match); got != want {
		m.t.Fatalf("the board is %+v, want %+v", got, want)
	}
}

func (m offline) putInGoal(scorer Team) {
	m.check(m.World().Teleport(Ball, vec.At(scorer.side(vec.XYZ(0, 2, halfLength+3)))))
}

func TestAGoalLeadsToAKickOff(t *testing.T) {
	m := start(t, Board{})
	m.expect(countdownTime*120+200, Board{Phase: Playing, Played: 200})
	m.putInGoal(Orange)
	m.expect(1, Board{Phase: Celebrating, Played: 200, Score: [2]uint16{0, 1}})
	m.expect(celebrationTime*120+100, Board{Phase: KickOff, Paused: 100, Played: 200, Score: [2]uint16{0, 1}})
	if at := m.body(Ball).Position; at.Sub(centreSpot).Len() > 0.05 {
		t.Errorf("the ball is at %v", at)
	}
	for car := firstCar; car < firstCar+carCount; car++ {
		if at := m.body(car).Position; at.Sub(kickOffPose(car).Position).Len() > 2.1 || Cars.Get(m.Match, car).Spent != 0 {
			t.Errorf("car %d is at %v, with %+v", car, at, Cars.Get(m.Match, car))
		}
	}
}

func TestFullTimeLeadsToANewMatch(t *testing.T) {
	const end = matchTime * 120
	m := start(t, Board{Phase: Playing, Played: end - 5, Score: [2]uint16{2, 1}})
	m.expect(6, Board{Phase: FullTime, Played: end, Score: [2]uint16{2, 1}})
	m.expect(fullTimePause*120, Board{})

	m = start(t, Board{Phase: Playing, Played: end - 5}) // a draw goes on until the next goal
	m.expect(25, Board{Phase: Playing, Played: end + 20})
	m.putInGoal(Blue)
	m.expect(1+celebrationTime*120, Board{Phase: FullTime, Played: end + 20, Score: [2]uint16{1, 0}})
}

func TestLosingTheBallRestartsTheMatch(t *testing.T) {
	m := start(t, Board{Phase: Playing})
	m.check(m.World().Remove(Ball))
	m.expect(2, Board{Paused: 1})
	if m.body(Ball).ID != Ball {
		t.Error("there is still no ball")
	}
}

func TestTheStadiumIsClosed(t *testing.T) {
	m := start(t, Board{})
	onlyStadium := physics.Query{Accept: func(id physics.BodyID) bool { return id < Ball }}
	for _, from := range []vec.Vec3{{Y: 9}, {X: 3, Y: 2, Z: 42}, {X: -20, Y: 3, Z: -33}} {
		for range 2000 {
			way := vec.XYZ(m.RandomFloat()-0.5, m.RandomFloat()-0.5, m.RandomFloat()-0.5).Unit()
			if hit, err := m.World().CastRay(from, way.Scale(200), onlyStadium); err != nil || hit.Body == 0 {
				t.Fatalf("a ray from %v along %v gets out: %v", from, way, err)
			}
		}
	}
}

// driveAlone drives one car alone across the pitch for so many ticks, and shows it after each.
func driveAlone(t *testing.T, rotation vec.Quat, steps int, input Input, see func(physics.Body, Car)) {
	m := start(t, Board{Phase: Playing})
	m.check(m.World().Teleport(firstCar, vec.Pose{Position: vec.XYZ(-20, rideHeight, 10), Rotation: rotation}))
	for step := range steps {
		m.check(drive(m.Match, firstCar, input, input.Jump && step == 0))
		m.World().Step()
		see(m.body(firstCar), Cars.Get(m.Match, firstCar))
	}
}

func TestCars(t *testing.T) {
	across := vec.AxisAngle(up, vec.Pi/2)
	for _, c := range []struct {
		name          string
		input         Input
		ticks         int
		speed, height [2]float32 // ranges for the most that it reaches
	}{
		{"climb the wall", Input{Throttle: 1}, 480, [2]float32{topSpeed - 1, topSpeed + 1}, [2]float32{10, height}},
		{"boost", Input{Boost: true}, 200, [2]float32{boostSpeed - 1, boostSpeed + 1}, [2]float32{0, rideHeight + 0.1}},
		{"jump", Input{Jump: true}, 200, [2]float32{jumpSpeed - 1, jumpSpeed + 1}, [2]float32{2.2, 3.1}},
	} {
		var speed, top float32
		driveAlone(t, across, c.ticks, c.input, func(car physics.Body, _ Car) {
			speed, top = max(speed, car.Velocity.Len()), max(top, car.Position.Y)
		})
		if speed < c.speed[0] || speed > c.speed[1] || top < c.height[0] || top > c.height[1] {
			t.Errorf("%s: it reached %v m/s and %v m, want %v and %v", c.name, speed, top, c.speed, c.height)
		}
	}

	burned := 0
	driveAlone(t, across, 300, Input{Boost: true}, func(_ physics.Body, state Car) {
		if state.Boosting {
			burned++
		}
	})
	if burned < 239 || burned > 241 {
		t.Errorf("a tank lasted %d ticks, want 2 s", burned)
	}

	var roof vec.Vec3
	driveAlone(t, vec.AxisAngle(ahead, vec.Pi), 240, Input{}, func(car physics.Body, _ Car) { roof = car.Rotation.Rotate(up) })
	if roof.Y < 0.99 {
		t.Errorf("2 s after landing on its back, a car's roof faces %v", roof)
	}
}
