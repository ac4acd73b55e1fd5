package rollback

import (
	"time"

	"github.com/entrain/entrain/internal/clock"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
)

// Tally counts the inputs that a leader was sent.
type Tally struct {
	Accepted int
	Late     int // of those, for a tick that had run
	Moved    int // of those, put on a later tick than they named
	Refused  int
}

// Intake takes one player's inputs into the stream. It outlives their connections.
type Intake struct {
	Player uint16
	next   [sim.SeatNumbers]physics.Tick // for each seat, the first tick free of an input
	rate   clock.Bucket
}

// take puts an input into the stream, or refuses it. It reports whether the
// sender guessed its fate rightly.
func (in *Intake) take(l *Leader, input wire.Input, tally *Tally) (asSent bool) {
	named := wire.Expand(input.Tick, l.Tick())
	tick := named
	if tick < l.Confirmed() {
		tick = l.Tick()
	}
	// A press and its release never share a tick, even when both were moved.
	tick = max(tick, in.next[input.Seat])
	if tick > l.Tick()+l.timing.History+l.timing.Rate.Ticks(wire.MaxInputDelay) {
		tally.Refused++
		return false
	}
	tally.Accepted++
	if tick != named {
		tally.Moved++
	}
	if named < l.Tick() {
		tally.Late++
	}
	in.next[input.Seat] = tick + 1
	l.accept(sim.Entry{Tick: tick, Kind: sim.Input, Player: in.Player, Index: input.Seat, Data: input.Data})
	return tick == named
}

// allows reports whether the player's rate has room for one more input.
func (in *Intake) allows(now time.Duration) bool {
	return in.rate.Take(now, wire.InputLimit.Bunched(wire.Heartbeat))
}
