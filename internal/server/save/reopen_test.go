package save

import (
	"errors"
	"testing"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/scene"
)

// A command of format 1 has no lifetime.
func TestAGuestsSpawnOfFormat1GoesInAReplayButNotAsItsSaveOpens(t *testing.T) {
	for _, reopens := range []bool{false, true} {
		stage, err := match.OpenStage(&scene.Scene{Name: "void", Game: control.Game.Name()})
		if err != nil {
			t.Fatal(err)
		}
		m, startErr := match.Start(stage)
		order := match.Command{Request: manager.Request{Action: manager.Spawn, Name: "box"}, Player: 1, Limit: 1}
		spawn, entryErr := order.Entry()
		if err := errors.Join(startErr, entryErr, m.Step([]match.Entry{{Kind: match.Join, Player: 1}, spawn})); err != nil {
			t.Fatal(err)
		}
		box, spawned := m.World().Find("box")
		if reopens {
			Reopen(m, &handoff.Roster{})
		} else {
			err = m.Step([]match.Entry{{Tick: 1, Kind: match.Leave, Player: 1}})
		}
		if _, exists := m.World().Pose(box); !spawned || exists != reopens || err != nil {
			t.Errorf("reopened %v: the body was spawned: %v, and exists: %v; %v", reopens, spawned, exists, err)
		}
	}
}
