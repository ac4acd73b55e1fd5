package rollback

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// historyBeyondWindow is how long a client runs on unconfirmed, past the late
// window: enough for a round trip and a few lost heartbeats.
const historyBeyondWindow = 1750 * time.Millisecond

// Timing is a sector's spans, in ticks. Both ends derive it from the same two settings.
type Timing struct {
	Rate      clock.Rate
	Window    physics.Tick // how late an input may be and keep its tick
	History   physics.Tick // the most unconfirmed ticks that a client holds
	HashEvery physics.Tick
}

// NewTiming returns the spans for a tick rate and a late window.
func NewTiming(tickRate int, lateWindow time.Duration) Timing {
	rate := clock.Rate(tickRate)
	return Timing{
		Rate:      rate,
		Window:    rate.Ticks(lateWindow),
		History:   rate.Ticks(max(lateWindow+historyBeyondWindow, 2*time.Second)),
		HashEvery: rate.Ticks(wire.Heartbeat),
	}
}

// ticksAt returns what an update's time implies: the tick from which its entries
// count, the first unconfirmed tick, and the tick of its hash.
func (t Timing) ticksAt(at time.Duration) (base, confirmed, checkpoint physics.Tick) {
	base = t.Rate.Tick(at.Truncate(time.Millisecond))
	confirmed = max(base-t.Window, 0)
	return base, confirmed, confirmed - confirmed%t.HashEvery
}
