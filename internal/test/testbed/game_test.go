package testbed_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func listen(n *testbed.Node) *[]client.Event {
	events := new([]client.Event)
	n.OnEvent = func(e client.Event) { *events = append(*events, e) }
	return events
}

func count(events []client.Event, kind client.EventKind) (n int) {
	for _, e := range events {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one that says %q", err, words)
	}
}

func TestEachEventIsPredictedOnceAndThenSettledOnce(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		for _, side := range []vec.Vec3{{X: 5}, {X: -5}, {Z: 5}, {Z: -5}} { // walls keep the balls meeting
			sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(11, 9, 11).AddScaled(side.Abs(), -2)), Position: side})
		}
		r := newRig(t, sc)
		link := netsim.Conditions{Delay: 90 * ms, Jitter: 20 * ms, Loss: 0.05}
		n := r.join(link)
		events := listen(n)
		r.wanderer(link)
		r.wanderer(link)
		r.run(12 * time.Second)
		r.converge()
		r.run(8 * time.Second) // until the balls rest

		stories := map[uint64][]client.EventKind{}
		var confirmed, announced []any
		for _, e := range *events {
			stories[e.ID] = append(stories[e.ID], e.Kind)
			if e.Kind == client.Confirmed {
				confirmed = append(confirmed, e.Value)
			}
		}
		for _, e := range r.kind(sector.Announced) {
			announced = append(announced, e.Value)
		}
		for id, story := range stories {
			if len(story) > 2 || story[0] != client.Predicted || len(story) == 2 && story[1] == client.Predicted {
				t.Errorf("event %d came as %v", id, story)
			}
		}
		for _, value := range confirmed {
			if !slices.Contains(announced, value) {
				t.Errorf("the client confirmed %v, which the server never announced", value)
			}
		}
		cancelled := count(*events, client.Cancelled)
		if len(confirmed) < max(len(announced)-2, 5) || (cancelled > 0) != (sc.Mode == scene.Rollback) {
			t.Errorf("of the server's %d events the client confirmed %d, and cancelled %d others", len(announced), len(confirmed), cancelled)
		}
	})
}

func TestMessagesArriveInOrderAndAsText(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, penIn(sc.Mode))
		link := netsim.Conditions{Delay: 40 * ms, Loss: 0.2, Reorder: 0.3, Duplicate: 0.2}
		speaker, spectator := r.joinAs(client.Config{Name: "Zoë <b>"}, link), r.joinAs(client.Config{Spectate: true}, link)
		heard := listen(spectator)
		var want []any
		for i := range 15 {
			line := arena.Chat{Text: strings.Repeat("é\n", 50*i)}
			r.must(speaker.Send(line))
			want = append(want, line)
		}
		r.await("the chat", 20*time.Second, func() bool { return len(*heard) == len(want) })
		r.must(r.Sector.Send(sector.Everyone, notice{"closing"}))
		r.converge()
		for i, value := range append(want, notice{"closing"}) {
			if e := (*heard)[i]; e.Value != value || (e.From.Name == "Zoë <b>") != (i < len(want)) {
				t.Errorf("message %d came as %+v", i, e)
			}
		}
		if got := len(r.kind(sector.Message)); got != len(want) || r.Sector.Info().Spectators != 1 || r.Sector.Info().Players != 1 {
			t.Errorf("the server heard %d messages, and is %+v", got, r.Sector.Info())
		}
		wantError(t, speaker.Send(notice{}), "only the server")
		wantError(t, speaker.Send(42), "no message of type int")
		wantError(t, speaker.Send(arena.Chat{Text: strings.Repeat("a", 5000)}), "limit of 4096")
		wantError(t, spectator.Send(arena.Chat{}), "not a player")
		var flood error
		for range 30 {
			flood = errors.Join(flood, speaker.Send(arena.Chat{}))
		}
		wantError(t, flood, "10 a second")
	})
}

func TestSpawnsRemovalsAndJointsSurviveBadLinksAndLateJoins(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, penIn(sc.Mode))
		r.must(r.Sector.Feed(puppetCommand{Verb: gadgets}))
		link := netsim.Conditions{Delay: 80 * ms, Jitter: 50 * ms, Loss: 0.1, Reorder: 0.2}
		first := r.wanderer(link)
		events := listen(first)
		for range 3 {
			r.wanderer(link)
			r.run(6 * time.Second)
		}
		r.converge()
		made := 0
		for _, e := range *events {
			if weight, ok := e.Value.(physics.BodyID); ok && e.Kind == client.Confirmed {
				made++
				_, here := first.Match().World().Body(weight)
				if _, there := r.Sector.Match().World().Body(weight); here != there {
					t.Errorf("the client has body %d: %v; the server: %v", weight, here, there)
				}
			}
		}
		if made < 5 {
			t.Errorf("only %d gadgets were made", made)
		}
	})
}

func TestATeleportPastASensorNeitherFiresNorGlides(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc = penIn(sc.Mode)
		sc.Bodies = sc.Bodies[:1]
		sc.Add(physics.BodyDef{Motion: physics.Static, Sensor: true, Shape: shape.Box(vec.XYZ(0.2, 1, 1)), Position: vec.XYZ(-4, 0.6, 0)})
		r := newRig(t, sc)
		owner, other := r.join(roundTrip(150*ms)), r.join(roundTrip(150*ms))
		ball := r.ball(owner)
		for frame := range 300 {
			if frame == 100 {
				r.must(r.Sector.Feed(puppetCommand{Verb: teleport, Body: ball, Vector: vec.XYZ(-5, 0.5, 0)}))
			}
			r.run(7 * ms)
			for _, n := range []*testbed.Node{owner, other} {
				n.Frame()
				pose, _ := n.Drawn(ball)
				if x := pose.Position.X; vec.Abs(x+3) > 0.01 && vec.Abs(x+5) > 0.01 || frame == 299 && x > -4 {
					t.Fatalf("in frame %d player %d draws the ball at %v", frame, n.Player(), pose.Position)
				}
			}
		}
		r.converge()
		if state.Get(other.Match()).Sensed > 0 {
			t.Error("the sensor fired")
		}
	})
}

func TestARestartReachesEveryone(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, sc)
		n := r.join(roundTrip(100 * ms))
		r.steer(n, arena.Input{X: 1})
		r.run(3 * time.Second)
		fallen, scored := r.position(topCrate), arena.Scores.Get(n.Match(), n.Player())
		r.must(r.Sector.Restart())
		r.converge()
		top, _ := n.Drawn(topCrate)
		if after := arena.Scores.Get(n.Match(), n.Player()); fallen.Y > 2 || top.Position.Y < 2.4 || scored.Points == 0 || after.Points != 0 {
			t.Errorf("the top crate went from %v to %v, and the score from %v to %v", fallen, top.Position, scored, after)
		}
		if at := r.position(r.ball(n)); at.Sub(sc.Spawns[0].Position).Len() > 0.01 {
			t.Errorf("the new ball is at %v", at)
		}
	})
}

var secret = game.Register(game.Rules{Name: "secret", Version: 1, Uses: []game.Part{hand}, Tick: func(m *game.Match) error {
	hand.Set(m, 52)
	return nil
}})

var hand = game.NewServerOnly[int]("hand")

func TestServerOnlyStateStaysThere(t *testing.T) {
	sc := pen()
	sc.Game = secret.Name()
	_, err := testbed.New(sc, sector.Config{}, 1)
	wantError(t, err, `server-only state "hand"`)

	sc.Mode = scene.Authoritative
	r := newRig(t, sc)
	if n := r.join(roundTrip(0)); hand.Get(n.Match()) != 0 || hand.Get(r.Sector.Match()) != 52 {
		t.Error("the client holds the hand, or the server does not")
	}
}

func TestMistakesAreToldInWords(t *testing.T) {
	sc := pen()
	sc.MaxPlayers, sc.MaxSpectators = 2, -1
	r := newRig(t, sc)
	a, b := r.join(roundTrip(20*ms)), r.join(roundTrip(20*ms))
	r.run(100 * ms)
	wantError(t, a.SetInput(r.ball(b), arena.Input{}), "does not control body")
	wantError(t, a.SetInput(r.ball(a), arena.Input{Z: game.Axis(math.NaN())}), "Input.Z is NaN")
	wantError(t, a.SetInput(r.ball(a), "left"), "not a arena.Input")
	wantError(t, r.Sector.Feed(1.5), "no feed of type float64")
	wantError(t, r.Sector.SetUpdateRate(30), "rollback mode")
	_, err := client.New(client.Config{Name: "two\nlines"})
	wantError(t, err, "control characters")

	for words, n := range map[string]*testbed.Node{
		"is full":               r.add(client.Config{}, roundTrip(20*ms)),
		"room for 0 spectators": r.add(client.Config{Spectate: true}, roundTrip(20*ms)),
		`no sector "moon"`:      r.add(client.Config{Sector: "moon"}, roundTrip(20*ms)),
		"did not answer":        r.add(client.Config{JoinTimeout: 5 * time.Second}, cut),
	} {
		r.await("an error", 6*time.Second, func() bool { return n.Err() != nil })
		wantError(t, n.Err(), words)
	}
	r.Server.Close(r.Now, "it is bedtime", r.Send)
	r.run(100 * ms)
	wantError(t, a.Err(), "it is bedtime")
}

func TestAClientThatLacksTheGamePlaysUnpredictedWhereStateIsSent(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		rules := game.Rules{Name: fmt.Sprint("rare ", rareGames.Add(1)), Uses: arena.Parts, Tick: arena.Play}
		sc.Game = game.Register(rules).Name()
		r := newRig(t, sc)
		player := r.wanderer(roundTrip(40 * ms))
		game.Register(rules) // a game that is registered twice cannot be used from then on
		n := r.add(client.Config{}, roundTrip(40*ms))
		r.run(time.Second)
		r.must(player.Send(arena.Chat{Text: "hello"}))
		r.run(2 * time.Second)
		if sc.Mode == scene.Rollback {
			wantError(t, n.Err(), "needs every client to run its game")
			return
		}
		ball, heard := r.ball(n), listen(n)
		from, _ := r.Sector.Match().World().Body(ball)
		r.must(n.SetInput(ball, json.RawMessage(`{"X": 1}`)))
		r.must(n.SendJSON("chat", json.RawMessage(`{"Text": "from afar"}`)))
		r.run(30 * ms)
		early, _ := n.Match().World().Body(ball)
		r.run(970 * ms)
		if to, _ := r.Sector.Match().World().Pose(ball); to.Position.X < from.Position.X+1 || early.Velocity.X > from.Velocity.X+0.1 {
			t.Errorf("its ball went from %v to %v, and at %v before the server could answer", from.Position, to.Position, early.Velocity)
		}
		if !slices.ContainsFunc(*heard, func(e client.Event) bool { return fmt.Sprintf("%s", e.Value) == `{"Text":"from afar"}` }) {
			t.Errorf("it heard only %v", *heard)
		}
		r.must(n.SetInput(ball, json.RawMessage(`{}`)))
		r.converge()
	})
}

var rareGames atomic.Int32
