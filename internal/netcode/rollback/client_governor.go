package rollback

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
)

const (
	governorWindow = 500 * time.Millisecond

	// The fractions of its time that a client may spend on simulating. The gap
	// between them keeps a step down in delay from calling for a step up.
	highLoad, lowLoad = 0.4, 0.2
	lowLoadWindows    = 4 // of low load in a row, for each step down

	delayStep = 20 * time.Millisecond
	// The delay changes by running the match slower or faster, by one part in these.
	slowDownDivisor, speedUpDivisor = 5, 25

	// maxBehind is more than the age of any keyframe as it arrives.
	maxBehind = 2 * time.Second
)

// loadGovernor sheds work for a client that is too slow. Running less far ahead of
// the server's updates makes every rollback shallower, at the price of input
// delay. If the client loses ground even so, it must skip to a keyframe.
type loadGovernor struct {
	target, delay time.Duration

	started     bool
	since, last time.Duration // the start of this window, and the last Record
	work        time.Duration
	rolledBack  bool
	wasBehind   time.Duration // at the start of the window
	lowWindows  int
}

// advanceCost describes one advance of a client.
type advanceCost struct {
	Work       time.Duration // spent on simulating
	RolledBack bool
	Behind     time.Duration // how far short of its goal the match was left
	Lag        time.Duration // how far ahead of the server's updates it would run with no added delay
}

// Delay returns how much input delay to add.
func (g *loadGovernor) Delay() time.Duration { return g.delay }

// TargetDelay returns what Delay is moving toward.
func (g *loadGovernor) TargetDelay() time.Duration { return g.target }

// Record takes each advance, and reports whether the client should skip to a keyframe.
func (g *loadGovernor) Record(now time.Duration, e advanceCost) (skip bool) {
	if !g.started {
		g.started = true
		g.since = now
		g.last = now
	}
	passed := now - g.last
	g.delay += min(max(g.target-g.delay, -passed/speedUpDivisor), passed/slowDownDivisor)
	g.last = now
	if now-g.since >= governorWindow {
		skip = g.adjust(now-g.since, e)
		g.since = now
		g.work = 0
		g.rolledBack = false
		g.wasBehind = e.Behind
	}
	// This work is done after now, so it falls in the next window.
	g.work += e.Work
	g.rolledBack = g.rolledBack || e.RolledBack
	return skip
}

func (g *loadGovernor) adjust(span time.Duration, e advanceCost) (skip bool) {
	load := g.work.Seconds() / span.Seconds()
	g.lowWindows++
	if load > lowLoad {
		g.lowWindows = 0
	}
	switch {
	case load > highLoad && g.rolledBack:
		// Past the lag and the wait for a packet, there is no rollback left to save.
		g.target = min(g.target+max(delayStep, e.Lag/4), max(e.Lag+sendInterval, g.target), wire.MaxInputDelay)
	case g.lowWindows == lowLoadWindows:
		g.target = max(g.target-max(delayStep, g.target/4), 0)
		g.lowWindows = 0
	}
	gaining := g.wasBehind-e.Behind > span/2
	return load > highLoad && min(e.Behind, g.wasBehind) > maxBehind && !gaining
}

// shedLoad gives the governor what an advance cost, and acts on its decisions.
func (c *Client) shedLoad(now time.Duration, cost advanceCost) error {
	stats := c.config.Stats
	stats.Work += cost.Work
	skip := c.governor.Record(now, cost)
	if delay := c.governor.TargetDelay(); delay != stats.AddedDelay {
		stats.AddedDelay = delay
		c.options.Listener.Slowed(c.timeline.Tick(), delay)
	}
	if !skip || c.skipping || c.repairing {
		return nil
	}
	c.skipping = true
	stats.Skips++
	c.options.Listener.Skipping(c.timeline.Tick(), cost.Behind)
	return c.config.Host.Queue(&wire.KeyframeRequest{})
}
