package builtin

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// countyTours lead from the first village's square to a car, and into a yard of props.
var countyTours = []tour{{-905, -896, true}, {-896, -920, false}}

// The props start asleep, so nothing else would show one that floats or is sunk.
func TestCountysPropsAreAtRest(t *testing.T) {
	s := county()
	props := 0
	kept := s.Bodies[:0]
	for i, def := range s.Bodies {
		if def.Motion == physics.Dynamic && def.Vehicle == nil {
			props++
		}
		if def.Motion == physics.Static || i < 200 || i%97 == 0 {
			def.Asleep = false
			kept = append(kept, def)
		}
	}
	if props != 20_000 || len(s.Spawns) != 1024 || s.MaxPlayers != 1024 {
		t.Errorf("it has %d props, and %d spawn points for %d players", props, len(s.Spawns), s.MaxPlayers)
	}
	s.Bodies = kept
	w := must(s.Build())(t)
	for range 90 {
		w.Step()
	}
	for body := range w.Bodies() {
		if moved := body.Position.Sub(kept[body.ID-1].Position).Len(); body.Motion == physics.Dynamic && (moved > 0.03 || !body.Asleep) {
			t.Errorf("a %s at %v has moved %v m once woken; asleep: %v", body.Kind, body.Position, moved, body.Asleep)
		}
	}
	taken := map[vec.Vec3]bool{}
	for _, spawn := range s.Spawns {
		hit := must(w.CastRay(spawn.Position, vec.XYZ(0, -1, 0), physics.Query{}))(t)
		if hit.Body != 1 || taken[spawn.Position] {
			t.Fatalf("the spawn point at %v is shared, or not over the land", spawn.Position)
		}
		taken[spawn.Position] = true
	}
}
