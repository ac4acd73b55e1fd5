package lab_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// pushing is a match in which a player walks east into a crate, from 1 s on, over a round trip of 150 ms.
func pushing(mode scene.Mode, crate physics.BodyDef) lab.Config {
	crate.Name = "crate"
	crate.Shape = shape.Box(vec.XYZ(1, 1, 3))
	crate.Position = vec.XYZ(0, 0.5, 0)
	return lab.Config{
		Scene: &scene.Scene{
			Name: "pushing", Game: control.Game.Name(), Mode: mode, Spawns: []vec.Pose{vec.At(vec.XYZ(-3, 0.9, 0))},
			Bodies: []physics.BodyDef{{Motion: physics.Static, Shape: shape.Plane()}, crate},
		},
		Players: 1, Duration: 4 * time.Second, ChangesPerSecond: 30, Links: []lab.Link{lab.Symmetric(lab.Path{Delay: 75 * ms})},
		Act: func(c *client.Client, _ *rand.Rand) error {
			if controls := c.Controls(); len(controls) > 0 && c.Stats().Tick > 60 {
				return c.SetInput(controls[0].Body, control.Stick{X: 1})
			}
			return nil
		},
	}
}

func TestOverlapIsWhatTheScreenShows(t *testing.T) {
	loose := physics.BodyDef{Mass: 20, Locked: physics.AngularAxes}
	config := pushing(scene.Authoritative, loose)
	config.Client.Remote = client.Interpolate
	// The avatar's radius is 0.35 m, and the crate's half-width 0.5 m.
	var crateX, deepest float32
	config.Observe = func(s lab.Sample) error {
		if s.Own {
			deepest = max(deepest, 0.85-max(s.Drawn.Position.X-crateX, crateX-s.Drawn.Position.X))
		} else {
			crateX = s.Drawn.Position.X
		}
		return nil
	}
	got := play(t, config).MaxOverlap
	if deepest < 0.3 || !got.Measured || got.Metres < float64(deepest)-0.01 || got.Metres > float64(deepest)+0.01 {
		t.Errorf("the overlap is %+v, but the drawn positions give %v m", got, deepest)
	}
	for name, config := range map[string]lab.Config{
		"rollback": pushing(scene.Rollback, loose),
		"a sensor": pushing(scene.Authoritative, physics.BodyDef{Motion: physics.Static, Sensor: true}),
		"filtered": pushing(scene.Authoritative, physics.BodyDef{Motion: physics.Static, Filter: shape.Filter{Ignore: 1}}),
	} {
		if got := play(t, config).MaxOverlap; !got.Measured || got.Metres > 0.03 {
			t.Errorf("%s: the overlap is %+v, want none", name, got)
		}
	}
}

// gliding gives body 1 to the first player.
var gliding = game.Register(game.Rules{Name: "gliding", Version: 1, Uses: []game.Part{dialling}, Tick: func(m *game.Match) error {
	for player := range m.Joined() {
		return dialling.Give(m, player.ID, 1)
	}
	return nil
}})

func TestOwnErrorIsTheDistanceFromTheFinalPlace(t *testing.T) {
	glide := func(mode scene.Mode, config client.Config) lab.Distance {
		return play(t, lab.Config{
			Scene: &scene.Scene{
				Name: "gliding", Game: gliding.Name(), Mode: mode, Physics: physics.Settings{Gravity: &vec.Vec3{}},
				Bodies: []physics.BodyDef{{Shape: shape.Sphere(1), Velocity: vec.XYZ(1, 0, 0)}},
			},
			Players: 1, Duration: 6 * time.Second, Client: config, Links: []lab.Link{lab.Symmetric(lab.Path{Delay: 100 * ms})},
		}).OwnError
	}
	if got := glide(scene.Rollback, client.Config{}); got != (lab.Distance{Measured: true}) {
		t.Errorf("alone in rollback mode, the error is %+v", got)
	}
	if got := glide(scene.Authoritative, client.Config{}); !got.Measured || got.Metres > 0.02 {
		t.Errorf("predicted, the error is %+v", got)
	}
	// At 1 m/s, a body shown at its latest state is half a round trip, and up to two ticks, behind the server.
	got := glide(scene.Authoritative, client.Config{Prediction: client.PredictNothing, Remote: client.Snap})
	if got.Metres < 0.095 || got.Metres > 0.14 {
		t.Errorf("not predicted, the error is %+v, want a little over 0.1 m", got)
	}
}

// Without a clock lead each input reaches the server late, and it runs those ticks again. Only that last run is final.
func TestOwnErrorIsAgainstTheServersLastRun(t *testing.T) {
	config := pushing(scene.Rollback, physics.BodyDef{Mass: 20})
	config.Client.NoClockLead = true
	config.Act = nil
	if got := play(t, config).OwnError; !got.Measured || got.Metres > 0.003 {
		t.Errorf("the error is %+v, though every input kept its tick", got)
	}
	config.Scene.LateWindow = ms
	if got := play(t, config).OwnError; got.Metres < 0.01 {
		t.Errorf("the error is %+v, though the server moved the inputs", got)
	}
}

func TestAPlayerWithNoBodyHasNoFigures(t *testing.T) {
	config := pushing(scene.Rollback, physics.BodyDef{})
	config.Duration = 2 * time.Second
	keys := func() (count int) {
		text, err := json.Marshal(play(t, config))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(string(text), `"own_error"`) + strings.Count(string(text), `"max_overlap"`)
	}
	if got := keys(); got != 2 {
		t.Errorf("with a body, the JSON has %d of the two keys", got)
	}
	config.Scene.Game = ""
	if got := keys(); got != 0 {
		t.Errorf("with none, it has %d", got)
	}
}
