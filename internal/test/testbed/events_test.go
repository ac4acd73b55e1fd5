package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/scene"
)

const (
	firstNoisyTick = 120
	noisyTicks     = 40
	noisesPerTick  = 400
)

var (
	noises = game.NewEvent[int32]("noise")
	noisy  = game.Register(game.Rules{Name: "noisy", Version: 1, Uses: []game.Part{noises}, Tick: func(m *game.Match) error {
		if tick := int32(m.World().Tick()) - firstNoisyTick; tick >= 0 && tick < noisyTicks {
			for i := range int32(noisesPerTick) {
				noises.Emit(m, tick*noisesPerTick+i)
			}
		}
		return nil
	}})
)

func TestNoEventIsDropped(t *testing.T) {
	for name, outage := range map[string]time.Duration{"healthy": 0, "choked": time.Second} {
		t.Run(name, func(t *testing.T) {
			inEachMode(t, func(t *testing.T, sc *scene.Scene) {
				sc.Game, sc.Updates.Rate = noisy.Name(), 10
				r := managedRig(t, sc)
				node, heard := r.joinAs(client.Config{}, nearby), int32(0)
				node.OnEvent = func(e client.Event) {
					if e.Kind == client.Confirmed && e.Value == heard {
						heard++
					}
				}
				r.await("the first event", 5*time.Second, func() bool { return r.Sector.Info().Tick >= firstNoisyTick })
				node.SetLink(cut)
				r.run(outage)
				node.SetLink(nearby)
				r.run(5 * time.Second)
				if heard != noisyTicks*noisesPerTick {
					t.Errorf("the client heard %d events in order, of %d", heard, noisyTicks*noisesPerTick)
				}
			}, stateModes...)
		})
	}
}
