package testbed

import (
	"github.com/entrain/entrain/internal/mirror"
	"github.com/entrain/entrain/internal/passage"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/steward"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// BuildAt makes a sector of a scene as if it had stood still until a tick. It is not yet open.
func BuildAt(server *sector.Server, sc *scene.Scene, tick physics.Tick) (steward.Room, error) {
	stage, err := sim.OpenStage(sc)
	if err != nil {
		return nil, err
	}
	match, err := sim.Start(stage)
	if err != nil {
		return nil, err
	}
	mirror.Of(match.World()).SetTick(int64(tick))
	return steward.HallOf(server).Build(sc, match, &passage.Ledger{})
}
