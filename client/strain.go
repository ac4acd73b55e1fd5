package client

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/rollback"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// maxWork is how long one Advance goes on to new ticks, if it has a stopwatch.
const maxWork = 50 * time.Millisecond

func (c *Client) stopwatch() time.Duration {
	if c.config.Stopwatch == nil {
		return 0
	}
	return c.config.Stopwatch()
}

// govern acts on what an advance cost.
func (f *rollbackFollower) govern(now time.Duration, effort rollback.AdvanceCost) {
	f.stats.Work += effort.Work
	skip := f.governor.Record(now, effort)
	if delay := f.governor.TargetDelay(); delay != f.stats.AddedDelay {
		f.stats.AddedDelay = delay
		f.emit(Event{Kind: Slowed, Tick: f.match.Tick(), Value: delay})
	}
	if skip && !f.skipping && !f.repairing {
		f.skipping = true
		f.stats.Skips++
		f.emit(Event{Kind: Skipping, Tick: f.match.Tick(), Value: effort.Behind})
		f.fail(f.queue(&wire.KeyframeRequest{}))
	}
}
