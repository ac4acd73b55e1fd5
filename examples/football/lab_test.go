package football

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

func run(t *testing.T, config lab.Config) lab.Result {
	t.Helper()
	result, err := lab.Run(t.Context(), config)
	if err != nil || result.Err() != nil {
		t.Fatal(err, result.Err())
	}
	return result
}

func TestPlayersStayInSyncOnBadLinks(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		t.Run(string(mode), func(t *testing.T) {
			s := newScene()
			s.Mode = mode
			var driven float32
			lab.Test(t, 1, lab.Config{Scene: s, Players: 3, Duration: 8 * time.Second, Seed: 1, Check: func(m *game.Match) error {
				for car := range Driving.Bodies(m) {
					pose, _ := m.World().Pose(car)
					driven = max(driven, pose.Position.Sub(kickOffPose(car).Position).Len())
				}
				return nil
			}})
			if driven < 5 {
				t.Errorf("no player drove farther than %v m", driven)
			}
		})
	}
}

func TestBotsScoreForBothTeams(t *testing.T) {
	var announced [2]uint16
	done := errors.New("both teams have scored")
	_, err := lab.Run(t.Context(), lab.Config{
		Scene: newScene(), Players: 1, Client: client.Config{Spectate: true}, Duration: 10 * time.Minute,
		OnEvent: func(_ *client.Client, e client.Event) {
			if goal, ok := e.Value.(Goal); ok && e.Kind == client.Confirmed {
				announced[goal.Team]++
			}
		},
		Check: func(*game.Match) error {
			if announced[Blue] > 0 && announced[Orange] > 0 {
				return done
			}
			return nil
		},
	})
	if !errors.Is(err, done) {
		t.Errorf("the goals announced are %v: %v", announced, err)
	}
}

func TestTheSeventhPlayerWaitsForACar(t *testing.T) {
	links := make([]lab.Link, 7)
	links[1].Outages = []lab.Outage{{Start: 8 * time.Second, Length: time.Minute}}
	s := newScene()
	s.Physics.TickRate = 30 // assigning cars does not depend on it
	var lineUps []string
	run(t, lab.Config{Scene: s, Players: 7, Links: links, Duration: 15 * time.Second, Check: func(m *game.Match) error {
		var teams [2][]game.PlayerID
		for car, player := range Driving.Bodies(m) {
			teams[TeamOf(car)] = append(teams[TeamOf(car)], player)
		}
		if _, arrived := m.Player(7); arrived {
			lineUps = slices.Compact(append(lineUps, fmt.Sprint(teams)))
		}
		return nil
	}})
	if want := []string{"[[1 3 5] [2 4 6]]", "[[1 3 5] [7 4 6]]"}; !slices.Equal(lineUps, want) {
		t.Errorf("the teams were %v, want %v", lineUps, want)
	}
}

// A shot floats toward Blue's goal, over the keeper. A distant player receives
// the keeper's jump so late that their client has the ball in the net by then.
func TestAGoalThatARollbackCancelsIsNeverAnnounced(t *testing.T) {
	for _, c := range []struct {
		jumps bool
		heard []client.EventKind
		shown []uint16 // Orange's score, as it changes on their screen
	}{
		{false, []client.EventKind{client.Predicted, client.Confirmed}, []uint16{0, 1}},
		{true, []client.EventKind{client.Predicted, client.Cancelled}, []uint16{0, 1, 0}},
	} {
		s := newScene()
		ball, keeper := &s.Bodies[Ball-1], &s.Bodies[firstCar-1]
		ball.Position, ball.Velocity = vec.XYZ(0, 3, halfLength), vec.XYZ(0, 0, -12)
		ball.GravityScale, ball.LinearDamping = new(float32), 0
		keeper.Position = vec.XYZ(0, rideHeight, 1-halfLength)
		for car := firstCar + 1; car < firstCar+carCount; car++ {
			s.Bodies[car-1].Motion = physics.Static // nobody else may touch the ball
		}

		distant := func(player *client.Client) bool { return player.Stats().RoundTrip > 500*time.Millisecond }
		var heard []client.EventKind
		var shown []uint16
		run(t, lab.Config{
			Scene: s, Players: 3, Duration: 8 * time.Second, ChangesPerSecond: 100,
			Links: []lab.Link{{}, lab.Symmetric(lab.Path{Delay: 400 * time.Millisecond}), {}},
			Act: func(player *client.Client, _ *rand.Rand) error {
				if distant(player) {
					shown = slices.Compact(append(shown, Scoreboard.Get(player.Match()).Score[Orange]))
				}
				if at, _ := player.Drawn(Ball); player.Player() == 1 && c.jumps && at.Position.Z < 5-halfLength {
					return player.SetInput(firstCar, Input{Jump: true})
				}
				return nil
			},
			OnEvent: func(player *client.Client, e client.Event) {
				if _, ok := e.Value.(Goal); ok && distant(player) {
					heard = append(heard, e.Kind)
				}
			},
		})
		if !slices.Equal(heard, c.heard) || !slices.Equal(shown, c.shown) {
			t.Errorf("the keeper jumps: %v. The distant player heard %v and saw %v, want %v and %v", c.jumps, heard, shown, c.heard, c.shown)
		}
	}
}
