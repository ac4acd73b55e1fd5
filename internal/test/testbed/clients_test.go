package testbed_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

var choosyGame = game.Register(game.Rules{
	Name: "choosy", Version: 1, Uses: arena.Parts, Tick: arena.Play,
	Clients: scene.Clients{Predict: "off", Remote: "simulate", ClockLead: new(false)},
})

var presentGame = game.Register(game.Rules{Name: "present", Version: 1, Uses: arena.Parts, Tick: arena.Play, Clients: scene.Clients{Draw: "present"}})

// behaviour is what a client can be seen to do.
type behaviour struct{ predicts, simulatesOthers, leads bool }

func behaviourOf(r *rig, n *testbed.Node) behaviour {
	r.run(time.Second)
	lateBefore := r.Server.Stats().LateInputs
	r.steer(n, arena.Input{X: game.Axis(r.Now.Seconds() / 100)})
	r.run(300 * ms)
	_ = n.SetRemoteFor(r.ball(n), client.Interpolate) // so that only prediction simulates it
	b := behaviour{predicts: n.Simulates(r.ball(n)), leads: r.Server.Stats().LateInputs == lateBefore}
	for body := range n.Match().World().Bodies() {
		if body.Mass > 0 && body.ID != r.ball(n) {
			b.simulatesOthers = b.simulatesOthers || n.Simulates(body.ID)
		}
	}
	return b
}

func TestClientsTakeTheirOwnSettingsThenTheScenesThenTheGames(t *testing.T) {
	chosen := scene.Clients{Predict: "off", Remote: "simulate", ClockLead: new(false)}
	usual := scene.Clients{Predict: "avatar", Remote: "interpolate", ClockLead: new(true)}
	for name, c := range map[string]struct {
		game   string
		scene  scene.Clients
		config client.Config
		want   behaviour
	}{
		"defaults":            {want: behaviour{predicts: true, simulatesOthers: true, leads: true}},
		"a named remote":      {scene: scene.Clients{Remote: "interpolate"}, want: behaviour{predicts: true, leads: true}},
		"the scene's":         {scene: chosen, want: behaviour{simulatesOthers: true}},
		"the game's":          {game: choosyGame.Name(), want: behaviour{simulatesOthers: true}},
		"scene before game":   {game: choosyGame.Name(), scene: usual, want: behaviour{predicts: true, leads: true}},
		"each on its own":     {game: choosyGame.Name(), scene: scene.Clients{Predict: "avatar"}, want: behaviour{predicts: true, simulatesOthers: true}},
		"client before scene": {scene: chosen, config: client.Config{Prediction: client.PredictAvatar, Remote: client.Snap, ClockLead: true}, want: behaviour{predicts: true, leads: true}},
		"client turns off":    {scene: usual, config: client.Config{Prediction: client.PredictNothing, NoClockLead: true}},
	} {
		t.Run(name, func(t *testing.T) {
			sc := penIn(scene.Authoritative)
			sc.Clients = c.scene
			if c.game != "" {
				sc.Game = c.game
			}
			r := newRig(t, sc)
			if got := behaviourOf(r, r.joinAs(c.config, roundTrip(100*ms))); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

// farBall is body 2. It drifts at 1 m/s, out of every player's reach.
const farBall = "[[body]]\nshape = { type = \"sphere\", radius = 0.5 }\nposition = [30, 5, 0]\nvelocity = [1, 0, 0]\ngravity_scale = 0\n"

func TestWhoChoosesWhenFarBodiesAreDrawn(t *testing.T) {
	for name, c := range map[string]struct {
		game, scene string
		config      client.Config
		present     bool
	}{
		"default":             {},
		"the scene's":         {scene: "present", present: true},
		"the game's":          {game: presentGame.Name(), present: true},
		"scene before game":   {game: presentGame.Name(), scene: "past"},
		"client before scene": {scene: "present", config: client.Config{Draw: client.DrawPast}},
		"a spectator":         {scene: "present", config: client.Config{Spectate: true}},
	} {
		t.Run(name, func(t *testing.T) {
			sc := onPlane(t, "", farBall)
			sc.Game = cmp.Or(c.game, arena.Game.Name())
			sc.Clients.Draw = c.scene
			r := newRig(t, sc)
			n := r.joinAs(c.config, roundTrip(200*ms))
			r.run(time.Second)
			n.Frame()
			drawn, _ := n.Drawn(2)
			ahead := drawn.Position.X - r.position(2).X
			if !n.Exact(2) || vec.Abs(ahead) < 0.05 || ahead > 0 != c.present {
				t.Errorf("the ball is drawn %v m ahead of the server's; exact: %v", ahead, n.Exact(2))
			}
		})
	}
}

func TestASpectatorHasTheServersBits(t *testing.T) {
	r := newRig(t, penIn(scene.Authoritative))
	link := netsim.Conditions{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.02}
	player, spectator := r.join(link), r.joinAs(client.Config{Spectate: true}, link)
	player.Bot = bot.New(1, 5)
	r.run(time.Second)
	ball, before := r.ball(player), spectator.Stats().CheckedTick
	start := r.position(ball)
	r.run(3 * time.Second)
	if stats := spectator.Stats(); !spectator.Exact(ball) || stats.CheckedTick <= before || stats.Desyncs > 0 || r.position(ball).Sub(start).Len() < 1 {
		t.Errorf("the ball went from %v to %v; exact: %v; %d desyncs up to tick %d", start, r.position(ball), spectator.Exact(ball), stats.Desyncs, stats.CheckedTick)
	}
}

func TestAClientCanReturnToTheSectorsSettings(t *testing.T) {
	sc := penIn(scene.Authoritative)
	sc.Clients = scene.Clients{Predict: "off", Remote: "simulate"}
	r := newRig(t, sc)
	n := r.join(roundTrip(100 * ms))
	r.must(n.SetPrediction(client.PredictAvatar))
	r.must(n.SetRemote(client.Linear))
	if got := behaviourOf(r, n); !got.predicts || got.simulatesOthers {
		t.Errorf("with its own settings, got %+v", got)
	}
	r.must(n.SetPrediction(0))
	r.must(n.SetRemote(0))
	if got := behaviourOf(r, n); got.predicts || !got.simulatesOthers {
		t.Errorf("with the sector's, got %+v", got)
	}
}

var confusedGame = game.Register(game.Rules{Name: "confused", Version: 1, Clients: scene.Clients{Remote: "guess"}})

func TestUnknownClientSettingsAreRefused(t *testing.T) {
	for want, sc := range map[string]*scene.Scene{
		`prediction is "all"`:       {Name: "a", Clients: scene.Clients{Predict: "all"}},
		`draw setting is "soon"`:    {Name: "c", Clients: scene.Clients{Draw: "soon"}},
		`remote setting is "guess"`: {Name: "b", Game: confusedGame.Name()},
	} {
		if _, err := testbed.New(sc, sector.Config{}, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := client.New(client.Config{ClockLead: true, NoClockLead: true}); err == nil {
		t.Error("a client may have the clock lead both on and off")
	}
}
