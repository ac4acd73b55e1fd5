package delta

import "time"

// budget is a token bucket of bytes, whose rate falls below the limit while the link seems congested.
type budget struct {
	limit, rate float64 // bytes a second; 0 is no budget
	bytes       float64 // negative in debt
	refill      float64 // what the last update added
	filled      time.Duration

	round        round
	minRoundTrip time.Duration // the round trip without queues
	lastTrip     time.Duration // the shortest of the round before
	roundTrip    time.Duration // the latest
}

// round gathers the acknowledgements between two decisions.
type round struct {
	start          time.Duration
	minRoundTrip   time.Duration
	arrived, bytes int
	sent, lost     int // messages; these two run on until they are a large enough sample
}

const (
	burst           = 0.05 // s of unused budget that can be saved up
	roundLength     = 200 * time.Millisecond
	longQueue       = 40 * time.Millisecond
	lossSample      = 24  // messages
	heavyLoss       = 0.2 // less is taken for noise on the link
	backOff         = 0.85
	recovery        = 1.06 // a round
	minRateFraction = 1.0 / 32
	minRate         = 1000 // bytes a second
)

func (b *budget) fill(now time.Duration, limit int) {
	elapsed := (now - b.filled).Seconds()
	if limit > 0 {
		limit = max(limit, minRate)
	}
	if wanted := float64(max(limit, 0)); b.limit == 0 {
		b.limit = wanted
		b.rate = wanted
		b.bytes = 0
		elapsed = burst
	} else if wanted != b.limit {
		b.limit, b.rate = wanted, max(float64(wanted*float64(b.rate/b.limit)), min(wanted, minRate))
	}
	b.filled = now
	b.refill = float64(b.rate * min(max(elapsed, 0), 1))
	b.bytes = min(b.bytes+b.refill, max(float64(b.rate*burst), b.refill))
}

// whileInDebt is the most bytes that an update may cost then. It is less than a refill, so every debt ends.
func (b *budget) whileInDebt() int { return int(min(float64(b.refill*0.9), maxRoom)) }

// spend counts an update. One without bodies must be sent even if the budget is too small for that.
func (b *budget) spend(bytes int, empty bool) {
	if empty {
		bytes = min(bytes, b.whileInDebt())
	}
	b.bytes -= float64(bytes)
}

func (b *budget) recordLoss() { b.round.sent, b.round.lost = b.round.sent+1, b.round.lost+1 }

func (b *budget) recordArrival(roundTrip time.Duration, bytes int) {
	r := &b.round
	if r.arrived == 0 || roundTrip < r.minRoundTrip {
		r.minRoundTrip = roundTrip
	}
	if b.minRoundTrip == 0 || roundTrip < b.minRoundTrip {
		b.minRoundTrip = max(roundTrip, 1)
	}
	r.sent++
	r.arrived++
	r.bytes += bytes
	b.roundTrip = roundTrip
}

// adjustRate moves the rate once a round.
func (b *budget) adjustRate(now time.Duration) {
	r := &b.round
	elapsed := now - r.start
	if elapsed < roundLength || r.arrived == 0 {
		return
	}
	queue := r.minRoundTrip - b.minRoundTrip
	lossy := r.sent >= lossSample && float64(r.lost) > float64(heavyLoss*float64(r.sent))
	switch {
	case lossy || queue > longQueue && r.minRoundTrip >= b.lastTrip:
		delivered := float64(float64(r.bytes) / elapsed.Seconds())
		b.rate = max(float64(backOff*min(b.rate, max(delivered, float64(b.rate/2)))), float64(b.limit*minRateFraction), minRate)
	case queue <= longQueue:
		b.rate = min(float64(b.rate*recovery)+float64(b.limit/200), b.limit)
	}
	// A delay that backing off does not remove belongs to the route.
	b.minRoundTrip += queue / 16
	b.lastTrip = r.minRoundTrip
	r.start = now
	r.arrived = 0
	r.bytes = 0
	if r.sent >= lossSample {
		r.sent, r.lost = 0, 0
	}
}
