package link

import "time"

const (
	minWindow     = 8 * maxChunk
	initialWindow = 16 * maxChunk
	burstTime     = 20 * time.Millisecond // sending may catch up by this much, so a caller may poll once a frame
	maxBackoff    = time.Second           // so that data moves again soon after an outage
	queueSlack    = 50 * time.Millisecond // delay beyond twice the minimum RTT that counts as queueing
)

// pacer is the congestion controller. From the round-trip time (RTT) it sets the window of bytes in flight and the send
// rate. Radio links lose packets without congestion, so it backs off only for heavy loss or growing delay.
type pacer struct {
	rtt, rttVar, minRTT time.Duration
	isMeasured          bool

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
	return pacer{window: initialWindow, maxWindow: maxWindow, next: immediately, backoffEnds: immediately, roundEnds: immediately}
}

func (p *pacer) addRTTSample(rtt time.Duration) {
	if !p.isMeasured {
		p.rtt = rtt
		p.rttVar = rtt / 4
		p.minRTT = rtt
		p.isMeasured = true
	}
	p.rttVar += ((p.rtt - rtt).Abs() - p.rttVar) / 4
	p.rtt += (rtt - p.rtt) / 8
	p.minRTT = min(p.minRTT, rtt)
	p.backoff = 0
}

// timeout is how long a chunk may go unacknowledged.
func (p *pacer) timeout() time.Duration {
	base := p.rtt + max(4*p.rttVar, 10*time.Millisecond) + ackDelay
	return max(base, min(base<<max(p.backoff-1, 0), maxBackoff))
}

// reorderAllowance is how long before an acknowledged packet a chunk must have been sent to count as lost.
func (p *pacer) reorderAllowance() time.Duration { return max(p.rtt/4, time.Millisecond) }

func (p *pacer) sent(now time.Duration, size, inFlight int) {
	p.next = max(p.next, now-burstTime) + p.rtt*time.Duration(size)/time.Duration(p.window+p.window/4)
	p.wasFilled = p.wasFilled || 2*inFlight >= p.window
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
	case p.lost > 2*maxChunk && p.lost > p.delivered/8, p.rtt > 2*p.minRTT+queueSlack:
		p.window = p.window * 3 / 4
		p.hasShrunk = true
	case p.wasFilled && p.hasShrunk:
		p.window += max(maxChunk, p.window/16)
	case p.wasFilled:
		p.window *= 2
	}
	p.window = min(max(p.window, minWindow), p.maxWindow)
	p.roundEnds = now + p.rtt
	p.delivered = 0
	p.lost = 0
	p.wasFilled = false
}
