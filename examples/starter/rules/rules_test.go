package rules

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

// The lab plays whole matches on virtual time, over bad links, and fails unless all the players end up agreeing.
func TestCoinsAreTakenInEveryMode(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		t.Run(string(mode), func(t *testing.T) {
			s, _ := scene.Lookup(Name)
			s.Mode = mode
			var best int32
			lab.Test(t, 3, lab.Config{Scene: s, Act: chaseCoin, Check: func(m *game.Match) error {
				for player := range m.Players() {
					best = max(best, scores.Get(m, player.ID).Points)
				}
				return nil
			}})
			if best == 0 {
				t.Error("nobody took a coin")
			}
		})
	}
}

func chaseCoin(c *client.Client, random *rand.Rand) error {
	for _, control := range c.Controls() {
		w := c.Match().World()
		coin, _ := w.Find("coin")
		from, _ := w.Pose(control.Body)
		to, _ := w.Pose(coin)
		way := to.Position.Sub(from.Position).ClampLen(1)
		if err := c.SetInput(control.Body, Input{X: game.Axis(way.X), Z: game.Axis(way.Z), Jump: random.IntN(20) == 0}); err != nil {
			return err
		}
	}
	return nil
}
