package builtin

import (
	"testing"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/scene"
)

func TestAScenesWorkersReachItsMatchAndChangeNoBit(t *testing.T) {
	for _, name := range []string{"pyramid", "chains", "plaza"} {
		s := must(scene.Open(name))(t)
		s.Workers = 2
		alone, shared := start(t, name), must(game.Start(s))(t)
		step(t, alone, 10)
		step(t, shared, 10)
		if workers := shared.World().Workers(); workers != 2 || alone.Hash() != shared.Hash() {
			t.Errorf("%s: %d workers give the hash %x, and one gives %x", name, workers, shared.Hash(), alone.Hash())
		}
	}
}
