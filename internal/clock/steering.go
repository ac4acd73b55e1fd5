package clock

import (
	"slices"
	"time"
)

// Tuning.
const (
	samplesKept  = 15
	onTimeShare  = 0.8                    // of recent packets, that the lead would have brought in on time
	margin       = 2 * time.Millisecond   // added to the lead; stamps are in whole milliseconds
	slewDivisor  = 25                     // the clock runs at most 4% fast or slow
	jumpEvidence = 4                      // samples in a row that must call for a jump
	jumpError    = 150 * time.Millisecond // what slewing would take seconds to mend
)

// Steering runs a client's copy of a sector's time just far enough ahead that
// its packets arrive as the server reaches the time at which they left.
//
// It works from two kinds of sample, each the sector's time less the client's
// local time: Up, for a packet's arrival at the server less its departure, and
// Down, for a packet's departure from the server less its arrival. Neither
// depends on the steering, so there is no feedback to oscillate.
type Steering struct {
	up, down []time.Duration // oldest first
	offset   time.Duration   // steered time less local time
	target   time.Duration
	last     time.Duration // local time of the last call to Time
}

// Up adds a sample from a packet that the client sent.
func (s *Steering) Up(sample time.Duration) {
	first := len(s.up) == 0
	s.up = push(s.up, sample)
	if recent := s.up[max(len(s.up)-jumpEvidence, 0):]; first || len(recent) == jumpEvidence &&
		(slices.Min(recent) > s.offset+jumpError || slices.Max(recent) < s.offset-jumpError) {
		s.up = append(s.up[:0], recent...)
		s.offset = slices.Min(s.up) + margin
	}
	s.target = quantile(s.up, onTimeShare) + margin
}

// Down adds a sample from a packet that the server sent.
func (s *Steering) Down(sample time.Duration) { s.down = push(s.down, sample) }

// Settle moves the time straight to its target, for use before anyone is watching.
func (s *Steering) Settle() { s.offset = s.target }

// Time returns the steered time. Unless the link changes abruptly, it advances
// within a few percent of the local rate.
func (s *Steering) Time(now time.Duration) time.Duration {
	step := max(now-s.last, 0) / slewDivisor
	s.offset += min(max(s.target-s.offset, -step), step)
	s.last = now
	return now + s.offset
}

// Latest returns the newest samples, near which the next ones will lie.
func (s *Steering) Latest() (up, down time.Duration) {
	if len(s.up) == 0 || len(s.down) == 0 {
		return 0, 0
	}
	return s.up[len(s.up)-1], s.down[len(s.down)-1]
}

// RoundTrip returns the median of recent round trips.
func (s *Steering) RoundTrip() time.Duration {
	return max(quantile(s.up, 0.5)-quantile(s.down, 0.5), 0)
}

// Lag returns how far the steered time is past a packet's stamp, as it arrives.
func (s *Steering) Lag() time.Duration { return max(s.offset-quantile(s.down, 1-onTimeShare), 0) }

func push(samples []time.Duration, sample time.Duration) []time.Duration {
	if len(samples) == samplesKept {
		samples = slices.Delete(samples, 0, 1)
	}
	return append(samples, sample)
}

func quantile(samples []time.Duration, share float64) time.Duration {
	if len(samples) == 0 {
		return 0
	}
	var room [samplesKept]time.Duration
	sorted := append(room[:0], samples...)
	slices.Sort(sorted)
	return sorted[int(share*float64(len(sorted)-1))]
}
