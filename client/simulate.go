package client

import (
	"time"

	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
)

// tickAt returns the tick that a time lies in, counting its last instant and not its first.
func (c *Client) tickAt(t time.Duration) physics.Tick { return c.timing.Rate.Ticks(t) - 1 }

// simulate runs the match to the end of the tick that the present lies in. The
// picture is drawn inside that tick, so an input stamped with it shows at once.
// Late says that news from the server, not only such an input, calls for a rewind.
func (c *Client) simulate(now, present time.Duration, late bool) {
	f := c.follower
	target := max(min(c.tickAt(present)+1, f.Horizon()), f.Tick())
	if depth := f.Stale(); late {
		c.stats.Rollbacks++
		c.stats.RolledBack += depth
		c.stats.RollbackDepth = depth
	}
	if f.Rewind(); f.Tick() < target {
		c.announcer.Rewound(f.Tick())
	}
	world := f.Match().World()
	for f.Tick() < target {
		if f.Tick() == target-1 {
			c.picture.beforeLastTick(world)
		}
		c.announcer.Ran(f.Step().Events)
		if f.Tick() == c.picture.tick && (late || c.picture.replaced) {
			c.picture.corrected(world)
		}
	}
	rate := c.timing.Rate
	c.picture.present(world, now, float32(present-rate.Time(target-1))/float32(rate.Time(1)))

	f.Settle(c.checked)
	c.announcer.Confirm(f.Confirmed())
	c.collectNotices()
	if p, ok := f.Match().Player(uint16(c.player)); ok && !p.Away && c.status == Joining {
		c.status = Playing
	}
}

// checked raises one alarm for a difference, however many hashes show it.
func (c *Client) checked(check rollback.Check) {
	if c.session.repairing {
		return
	}
	c.stats.HashChecks++
	c.stats.CheckedTick, c.stats.CheckedHash = check.Tick, check.Hash
	if !check.Agrees {
		c.stats.Desyncs++
		c.session.repairing = true
		c.emit(Event{Kind: Desynced, Tick: check.Tick})
		c.fail(c.queue(&wire.Desync{Tick: check.Tick}))
	}
}
