package testbed_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/cli/bot"
	_ "github.com/entrain/entrain/internal/cli/builtin" // the scene "harbour"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

// Bots start at the curtain, by a car, at the jelly and in the sea. Each but the
// first joins late, into whatever the others have set going.
func TestHarbourRollsBackAndTakesLateJoiners(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			sc, _ := scene.Lookup("harbour")
			sc.Spawns = []vec.Pose{vec.At(vec.XYZ(0.8, 0.9, 7.4)), vec.At(vec.XYZ(8.5, 0.9, 12.5)), vec.At(vec.XYZ(-4.5, 0.9, 11.1)), vec.At(vec.XYZ(-1, 1, -8))}
			r := newRigWith(t, sc, sector.Config{}, seed)
			for i := range uint64(4) {
				r.add(client.Config{}, netsim.Conditions{Delay: 50 * ms, Jitter: 10 * ms, Loss: 0.05}).Bot = bot.New(4*seed+i, 6)
				r.run(1100 * ms)
			}
			if seed == 0 {
				r.must(r.Sector.Restart())
			}
			r.run(time.Second)
			r.converge()
			for _, n := range r.Nodes {
				if stats := n.Stats(); stats.Rollbacks == 0 || len(n.Controls()) != 1 {
					t.Errorf("player %d has the controls %v, and %+v", n.Player(), n.Controls(), stats)
				}
			}
		})
	}
}
