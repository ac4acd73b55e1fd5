package link

import "time"

const (
	minWindow   = 8 * maxChunk
	firstWindow = 16 * maxChunk
	burstTime   = 20 * time.Millisecond // sending may catch up by this much, so a caller may poll once a frame
	maxBackoff  = time.Second           // so that data moves again soon after an outage
	queueSlack  = 50 * time.Millisecond // delay over twice the least round trip that counts as a queue building up
)

// pacer measures the round trip, and from it decides how much may fly and how fast it leaves.
// Radio links lose packets with no congestion, so it backs off for heavy loss or a growing delay only.
type pacer struct {
	trip, spread, leastTrip time.Duration
	isMeasured              bool

	window, maxWindow int // bytes
	hasShrunk         bool
	next              time.Duration // when the next chunk may leave
	backoff           int           // timeouts since the last measurement
	backoffEnds       time.Duration

	// The current round, which lasts one round trip.
	roundEnds       time.Duration
	delivered, lost int // bytes
	wasFilled       bool
}

func newPacer(maxWindow int) pacer {
	return pacer{window: firstWindow, maxWindow: maxWindow, next: atOnce, backoffEnds: atOnce, roundEnds: atOnce}
}

func (p *pacer) measure(trip time.Duration) {
	if !p.isMeasured {
		p.trip, p.spread, p.leastTrip, p.isMeasured = trip, trip/4, trip, true
	}
	p.spread += ((p.trip - trip).Abs() - p.spread) / 4
	p.trip += (trip - p.trip) / 8
	p.leastTrip = min(p.leastTrip, trip)
	p.backoff = 0
}

// timeout is how long a chunk may go unacknowledged.
func (p *pacer) timeout() time.Duration {
	base := p.trip + max(4*p.spread, 10*time.Millisecond) + ackDelay
	return max(base, min(base<<max(p.backoff-1, 0), maxBackoff))
}

// reorderAllowance is by how much a chunk must have been overtaken to count as lost.
func (p *pacer) reorderAllowance() time.Duration { return max(p.trip/4, time.Millisecond) }

func (p *pacer) sent(now time.Duration, size, flying int) {
	p.next = max(p.next, now-burstTime) + p.trip*time.Duration(size)/time.Duration(p.window+p.window/4)
	p.wasFilled = p.wasFilled || 2*flying >= p.window
}

// timedOut counts the chunks that expire within one timeout as one event.
func (p *pacer) timedOut(now time.Duration) {
	if now < p.backoffEnds {
		return
	}
	p.backoff = min(p.backoff+1, 6)
	p.backoffEnds = now + p.timeout()
	if p.backoff > 1 {
		p.window = minWindow
	}
}

// adjust resizes the window once a round.
func (p *pacer) adjust(now time.Duration) {
	if now < p.roundEnds {
		return
	}
	switch {
	case p.lost > 2*maxChunk && p.lost > p.delivered/8, p.trip > 2*p.leastTrip+queueSlack:
		p.window, p.hasShrunk = p.window*3/4, true
	case p.wasFilled && p.hasShrunk:
		p.window += max(maxChunk, p.window/16)
	case p.wasFilled:
		p.window *= 2
	}
	p.window = min(max(p.window, minWindow), p.maxWindow)
	p.roundEnds, p.delivered, p.lost, p.wasFilled = now+p.trip, 0, 0, false
}
