package testbed_test

import (
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

var choosyGame = game.Register(game.Rules{
	Name: "choosy", Version: 1, Uses: arena.Parts, Tick: arena.Play,
	Clients: scene.Clients{Predict: "off", Remote: "simulate", ClockLead: new(false)},
})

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
