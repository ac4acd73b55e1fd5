package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

const (
	// maxNewTime is about the most that one Advance moves the confirmed tick, or the present, so that a
	// client which is far behind still draws frames and answers the server.
	maxNewTime = 500 * time.Millisecond
	// maxWork is how long one Advance goes on to new ticks, by the stopwatch.
	maxWork = 50 * time.Millisecond

	loadWindow = 500 * time.Millisecond
	// The fractions of its time that a client spends on simulating: it asks for less above the first,
	// aims at the second, and asks for more below the third.
	highLoad, targetLoad, lowLoad = 0.4, 0.3, 0.2
	// The windows in a row that call for a change. One slow frame, as at a join, does not.
	highWindows, lowWindows = 2, 4
	// maxPatience is the most windows between two tries at more than the client is known to manage.
	maxPatience = 128
	// minCapacity leaves a player their own body and what it touches.
	minCapacity = 8
)

// workMeter counts and bounds the work of a client's neighbourhood.
type workMeter struct {
	stopwatch func() time.Duration
	began     time.Duration // this Advance, by the stopwatch
	behind    bool          // it left operations that were ready

	counted *physics.History
	work    physics.Work // of that history, as far as the statistics have it
}

// countWork brings the statistics up to date, and returns the time that this Advance has taken.
func (r *Replica) countWork() time.Duration {
	m := &r.meter
	if history := r.exact.history; history != nil {
		if history != m.counted {
			m.counted = history
			m.work = physics.Work{}
		}
		work := history.Work()
		r.stats.Simulated += work.Simulated - m.work.Simulated
		r.stats.Reused += work.Reused - m.work.Reused
		m.work = work
	}
	return m.stopwatch() - m.began
}

// hasCaughtUpEnough reports whether this Advance should confirm no more ticks.
func (r *Replica) hasCaughtUpEnough() bool {
	x := &r.exact
	return x.active && x.stepped > x.confirmed && (x.stepped-x.confirmed >= r.rate.Ticks(maxNewTime) || r.countWork() > maxWork)
}

// checkpointAt stands in for the server's checkpoint at a tick short of it. It takes the inputs as having been on time,
// but no more of them than the server has acknowledged in a later one.
func (r *Replica) checkpointAt(tick physics.Tick, later checkpoint) checkpoint {
	applied := wire.FirstCount + r.number
	for _, input := range r.inputs[r.applied:] {
		if input.Tick >= tick || int16(later.applied-applied) <= 0 {
			break
		}
		applied++
	}
	return checkpoint{tick: tick, applied: applied}
}

// limitPrediction returns the tick to predict up to, given the one that is wanted. It is asked before each step.
func (r *Replica) limitPrediction(target physics.Tick) physics.Tick {
	x, tick := &r.exact, r.match.Tick()
	if tick >= x.reached && (r.meter.behind || r.countWork() > maxWork) {
		return tick + 1
	}
	return min(target, max(x.reached, x.confirmed)+r.rate.Ticks(maxNewTime))
}

// capacityGovernor works out how many awake entities a client can simulate.
type capacityGovernor struct {
	capacity int // 0 is no limit

	// The present window.
	started   bool
	since     time.Duration
	confirmed physics.Tick // at its start
	awake     int          // likewise
	work      time.Duration

	high, low int // windows in a row
	patience  int // the low windows before the next try
}

// adjust takes a window's load, and the awake entities that caused it.
func (g *capacityGovernor) adjust(load float64, awake int) {
	g.high++
	g.low++
	if load <= highLoad {
		g.high = 0
	}
	if load >= lowLoad {
		g.low = 0
	}
	affordable := int(min(float64(awake)*targetLoad/max(load, 1e-6), wire.MaxHeld))
	switch {
	case g.high >= highWindows && (g.capacity == 0 || affordable < g.capacity):
		if g.capacity == 0 || awake <= g.capacity { // else the server has yet to act on the last limit
			g.patience = min(max(2*g.patience, lowWindows), maxPatience)
		}
		g.capacity = max(affordable, minCapacity)
	case g.capacity == 0 || g.low < lowWindows:
	case affordable > g.capacity:
		g.capacity = affordable
		g.low = 0
	case g.low >= g.patience:
		// The next island may be large, and a few bodies say little about the cost of many.
		g.capacity *= 2
		g.low = 0
	}
	if g.capacity >= wire.MaxHeld {
		g.capacity = 0
		g.patience = 0
	}
}

// govern takes the work of an Advance, and tells the server when the client's capacity changes.
func (c *Client) govern(now time.Duration) error {
	g, x := &c.governor, &c.exact
	work := c.countWork()
	if !x.active {
		g.started = false
		return nil
	}
	c.stats.Work += work
	was := g.capacity
	if span := now - g.since; !g.started || span >= loadWindow {
		awake := c.countAwake()
		if c.meter.behind { // it has less time than the work needs
			span = min(span, c.rate.Time(max(x.confirmed-g.confirmed, 1)))
		}
		if g.started {
			g.adjust(g.work.Seconds()/span.Seconds(), max(awake, g.awake))
		}
		g.started = true
		g.since = now
		g.confirmed = x.confirmed
		g.awake = awake
		g.work = 0
	}
	g.work += work // it was done after now
	if g.capacity == was {
		return nil
	}
	return c.config.Host.Queue(&wire.Capacity{Awake: g.capacity})
}

func (r *Replica) countAwake() (count int) {
	r.world.EachAwake(func(id uint64, _ worldsync.State) {
		if r.Holds(id) {
			count++
		}
	})
	return count
}
