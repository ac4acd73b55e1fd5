package lab_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var modes = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}

type dial struct{ Setting uint16 }

var (
	dialling = game.NewScheme("dialling", func(*game.Match, game.Control[dial]) error { return nil })
	// respawning gives body 1 to the first player, and teleports body 2 by 50 m at 2 s.
	respawning = game.Register(game.Rules{Name: "respawning", Version: 1, Uses: []game.Part{dialling}, Tick: func(m *game.Match) error {
		if m.World().Tick() == 60 {
			pose, _ := m.World().Pose(2)
			return m.World().Teleport(2, vec.At(pose.Position.Add(vec.XYZ(0, 50, 0))))
		}
		for player := range m.Joined() {
			if player.ID == 1 {
				return dialling.Give(m, player.ID, 1)
			}
		}
		return nil
	}})
)

// respawn is a match in which body 2 moves at 1 m/s, over a round trip of 200 ms.
func respawn(mode scene.Mode, outages ...lab.Outage) lab.Config {
	link := lab.Symmetric(lab.Path{Delay: 100 * ms})
	link.Outages = outages
	return lab.Config{
		Scene: &scene.Scene{
			Name: "respawn", Game: respawning.Name(), Mode: mode, Physics: physics.Settings{TickRate: 30, Gravity: &vec.Vec3{}},
			Bodies: []physics.BodyDef{
				{Shape: shape.Sphere(1)},
				{Motion: physics.Kinematic, Shape: shape.Sphere(1), Position: vec.XYZ(9, 0, 0), Velocity: vec.XYZ(1, 0, 0)},
			},
		},
		Players: 1, Duration: 4 * time.Second, Links: []lab.Link{link},
		Act: func(c *client.Client, random *rand.Rand) error {
			for _, control := range c.Controls() {
				return c.SetInput(control.Body, dial{uint16(random.Uint32())})
			}
			return nil
		},
	}
}

func play(t *testing.T, config lab.Config) lab.Result {
	t.Helper()
	result, err := lab.Run(t.Context(), config)
	if err != nil || result.Err() != nil {
		t.Fatalf("%s: %v, %v", config.Scene.Mode, err, result.Err())
	}
	return result
}

func TestARespawnIsNoDrawingError(t *testing.T) {
	for _, mode := range modes {
		config, raw, plotted := respawn(mode), float32(0), 0.0
		config.Observe = func(s lab.Sample) error {
			raw = max(raw, s.Drawn.Position.Sub(s.Body.Position).Len())
			return nil
		}
		config.Measure = func(i lab.Interval) { plotted = max(plotted, i.Error) }
		if r := play(t, config); raw < 49 || r.MaxError < 0.05 || r.MaxError > 0.3 || plotted != r.MaxError {
			t.Errorf("%s: drawn up to %v m away, which counts as %v m and is plotted as %v m", mode, raw, r.MaxError, plotted)
		}
	}
}

func TestARespawnThatAClientMissesIsAnError(t *testing.T) {
	if r := play(t, respawn(scene.Authoritative, lab.Outage{Start: 1500 * ms, Length: 2 * time.Second})); r.MaxError < 49 {
		t.Errorf("the worst error is %v m", r.MaxError)
	}
}

func TestAnOutageShowsInTheFigures(t *testing.T) {
	for _, mode := range modes {
		config := respawn(mode, lab.Outage{Start: 2 * time.Second, Length: time.Minute})
		config.Duration, config.ChangesPerSecond = 10*time.Second, 2
		r := play(t, config)
		// Most inputs are made in the outage, and wait for its end.
		if r.ServerInputSeconds < 3 || r.ServerInputSamples < 8 || r.Disconnects != 1 || r.LongestSilenceSeconds < 8 {
			t.Errorf("%s: %+v", mode, r)
		}
	}
}

func TestWhatWasNotMeasuredHasNoSamples(t *testing.T) {
	config := respawn(scene.Authoritative)
	config.Scene.Bodies[1].Motion, config.Scene.Bodies[1].Velocity = physics.Static, vec.Vec3{}
	if r := play(t, config); r.ErrorSamples+r.MovingSamples+r.InputSamples+r.ServerInputSamples != 0 || r.ClientsChecked != 1 || r.ClientsJoined != 1 {
		t.Errorf("%+v", r)
	}
}

func TestLightClientsAloneDoNotConverge(t *testing.T) {
	for _, mode := range modes {
		config := respawn(mode)
		config.Players, config.Client.Light = 2, true
		result, err := lab.Run(t.Context(), config)
		mustMatch(t, result.Err(), "nothing was compared: every client is light")
		if err != nil || result.Converged || result.ClientsChecked != 0 {
			t.Errorf("%s: %+v, %v", mode, result, err)
		}
	}
}

func TestTestChecksAMatchOfLightClients(t *testing.T) {
	for _, mode := range modes {
		config := respawn(mode)
		config.Players, config.Client.Light = 2, true
		lab.Test(t, 1, config)
	}
	config := respawn(scene.Authoritative)
	config.Players, config.Client.Light = 2, true
	config.Act = func(c *client.Client, _ *rand.Rand) error {
		if c.Match() == nil {
			return nil
		}
		return c.Match().World().Edit(2, func(d *physics.BodyDef) { d.Name = "planted" })
	}
	config.Client.Prediction = client.PredictNothing // so that no rewind undoes it
	var failed failure
	lab.Test(&failed, 1, config)
	mustMatch(t, failed.message, "player 1 has another definition of body 2")
}

func TestASyncTestOfNothingFails(t *testing.T) {
	config := respawn(scene.Rollback)
	config.Duration = ms
	mustMatch(t, lab.SyncTest(t.Context(), config), "nothing to run")
	config.Duration, config.Client.Sector = time.Second, "elsewhere"
	mustMatch(t, lab.SyncTest(t.Context(), config), "client 1: .*elsewhere")
}

func TestAnOutageHoldsUpAJoin(t *testing.T) {
	config := respawn(scene.Authoritative, lab.Outage{Length: time.Minute})
	if r := play(t, config); r.ClientsJoined != 0 || r.ClientsChecked != 1 || r.Disconnects != 0 {
		t.Errorf("%+v", r)
	}
	config.Client.JoinTimeout = 3 * time.Second
	result, _ := lab.Run(t.Context(), config)
	mustMatch(t, result.Err(), "client 1: the server did not answer")
}
