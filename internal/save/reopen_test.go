package save

import (
	"errors"
	"testing"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/passage"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/scene"
)

// An order of format 1 has no lifetime.
func TestAGuestsSpawnOfFormat1GoesInAReplayButNotAsItsSaveOpens(t *testing.T) {
	for _, reopens := range []bool{false, true} {
		stage, err := sim.OpenStage(&scene.Scene{Name: "void", Game: control.Game.Name()})
		if err != nil {
			t.Fatal(err)
		}
		match, startErr := sim.Start(stage)
		order := sim.Order{Request: manager.Request{Action: manager.Spawn, Name: "box"}, Player: 1, Limit: 1}
		spawn, entryErr := order.Entry()
		if err := errors.Join(startErr, entryErr, match.Step([]sim.Entry{{Kind: sim.Join, Player: 1}, spawn})); err != nil {
			t.Fatal(err)
		}
		box, spawned := match.World().Find("box")
		if reopens {
			Reopen(match, &passage.Ledger{})
		} else {
			err = match.Step([]sim.Entry{{Tick: 1, Kind: sim.Leave, Player: 1}})
		}
		if _, exists := match.World().Pose(box); !spawned || exists != reopens || err != nil {
			t.Errorf("reopened %v: the body was spawned: %v, and exists: %v; %v", reopens, spawned, exists, err)
		}
	}
}
