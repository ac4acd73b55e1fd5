// Package clock relates ticks to time, keeps a client's time in step with its
// server's, and limits rates. It never reads a real clock.
package clock

import (
	"math"
	"time"

	"github.com/entrain/entrain/physics"
)

// Never is the deadline of something that is not due.
const Never = time.Duration(math.MaxInt64)

// Rate is a number of ticks per second. A sector's time is 0 as tick 0 begins.
type Rate int64

// Tick returns the tick in progress at a time: the number of whole ticks in it.
func (r Rate) Tick(t time.Duration) physics.Tick {
	return physics.Tick(int64(t/time.Second)*int64(r) + int64(t%time.Second)*int64(r)/int64(time.Second))
}

// Ticks returns the fewest ticks that cover a span.
func (r Rate) Ticks(span time.Duration) physics.Tick {
	if span <= 0 {
		return 0
	}
	return r.Tick(span-1) + 1
}

// Time returns the first instant of a tick.
func (r Rate) Time(tick physics.Tick) time.Duration {
	seconds, rest := int64(tick)/int64(r), int64(tick)%int64(r)
	return time.Duration(seconds)*time.Second + time.Duration((rest*int64(time.Second)+int64(r)-1)/int64(r))
}
