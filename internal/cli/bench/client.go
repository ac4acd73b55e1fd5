package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// ClientCost is what one client spends on keeping up with a sector full of busy players, at 60 frames a second.
type ClientCost struct {
	Scene             string  `json:"scene"`
	Players           int     `json:"players"`
	RoundTripSeconds  float64 `json:"round_trip_seconds"`
	FrameSeconds      float64 `json:"frame_seconds"` // CPU time, on average
	Cores             float64 `json:"cores"`
	RerunPerFrame     float64 `json:"rerun_ticks_per_frame"`
	SimulatedPerFrame float64 `json:"simulated_bodies_per_frame"`
	ReusedPerFrame    float64 `json:"reused_bodies_per_frame"`
	HashChecks        int     `json:"hash_checks"`
}

// MeasureClient plays a rollback match on virtual time, with every player 150 ms from the server.
func MeasureClient(ctx context.Context, name string, players int, span time.Duration) (ClientCost, error) {
	const roundTrip, frame, warmUp = 150 * time.Millisecond, time.Second / 60, 3 * time.Second
	cost := ClientCost{Scene: name, Players: players, RoundTripSeconds: roundTrip.Seconds()}
	s, err := scene.Open(name)
	if err != nil {
		return cost, err
	}
	s.Mode = scene.Rollback
	bed, err := testbed.New(s, sector.Config{}, 1)
	if err != nil {
		return cost, err
	}
	for i := range players {
		n, err := bed.Add(client.Config{Light: i > 0}, netsim.Conditions{Delay: roundTrip / 2})
		if err != nil {
			return cost, err
		}
		n.Bot = bot.New(uint64(i), changesPerSecond)
		n.Bot.View = bed.Sector.Match
		n.Suspended = i == 0 // it runs only in the frames below
		if err := bed.Run(frame); err != nil {
			return cost, err
		}
	}
	measured := bed.Nodes[0]
	frames := int(span / frame)
	var before client.Stats
	var spent time.Duration
	for i := -int(warmUp / frame); i < frames; i++ {
		if err := errors.Join(bed.Run(frame), ctx.Err()); err != nil {
			return cost, err
		}
		if i == 0 {
			before = measured.Stats()
			spent = 0
		}
		start := cpuTime()
		measured.Frame()
		spent += cpuTime() - start
	}
	after := measured.Stats()
	if measured.Status() != client.Playing || after.Desyncs > 0 || len(slices.Collect(measured.Match().Players())) != players {
		return cost, fmt.Errorf("the client ended %v, after %d desyncs, or lacks some of the %d players", measured.Status(), after.Desyncs, players)
	}
	cost.FrameSeconds = spent.Seconds() / float64(frames)
	cost.Cores = spent.Seconds() / span.Seconds()
	cost.RerunPerFrame = float64(after.RolledBack-before.RolledBack) / float64(frames)
	cost.HashChecks = after.HashChecks
	cost.SimulatedPerFrame = float64(after.Simulated-before.Simulated) / float64(frames)
	cost.ReusedPerFrame = float64(after.Reused-before.Reused) / float64(frames)
	return cost, nil
}
