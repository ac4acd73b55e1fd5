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
)

type button struct{ Down bool }

var (
	pressing = game.NewScheme("pressing", func(*game.Match, game.Control[button]) error { return nil })
	// regiving gives the scene's body to whoever joins, and so again after its restart.
	regiving = game.Register(game.Rules{Name: "regiving", Version: 1, Uses: []game.Part{pressing}, Tick: func(m *game.Match) error {
		if m.World().Tick() == 120 {
			m.Restart()
		}
		for player := range m.Joined() {
			return pressing.Give(m, player.ID, 1)
		}
		return nil
	}})
)

func TestAnInputStaysHeldWhenItsBodyIsGivenAgain(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		var pressed bool
		var last button
		result, err := lab.Run(t.Context(), lab.Config{
			Scene:   &scene.Scene{Name: "one", Game: regiving.Name(), Mode: mode, Bodies: []physics.BodyDef{{Shape: shape.Sphere(1)}}},
			Players: 1, Duration: 3 * time.Second, ChangesPerSecond: 20,
			Act: func(c *client.Client, _ *rand.Rand) error {
				if pressed || len(c.Controls()) == 0 {
					return nil
				}
				pressed = true
				return c.SetInput(1, button{true})
			},
			Check: func(m *game.Match) error { last, _ = pressing.Input(m, 1); return nil },
		})
		if err != nil || result.Err() != nil || !last.Down {
			t.Errorf("%s: after the restart the input is %+v: %v, %v", mode, last, err, result.Err())
		}
	}
}
