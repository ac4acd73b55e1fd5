package netsim

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"
)

// MaxQueued is how many datagrams a pipe holds. It drops new ones beyond that, as a router would.
const MaxQueued = 8192

const reorderMin, reorderMax = time.Millisecond, 50 * time.Millisecond

// maxWait is how long a datagram queues behind a bandwidth cap.
const maxWait = 250 * time.Millisecond

type packet struct {
	arrival time.Duration
	data    []byte
}

// Pipe carries datagrams one way. It is not safe for concurrent use.
type Pipe struct {
	conditions  Conditions
	random      *rand.Rand
	queue       []packet      // by arrival
	lastInOrder time.Duration // arrival of the newest datagram that was not held
	busyUntil   time.Duration // when the bandwidth cap next has room

	inBurst    bool
	periodEnds time.Duration // of the current burst, or of the gap between two
}

// NewPipe returns an empty pipe. The conditions should have passed Validate.
func NewPipe(conditions Conditions, seed uint64) *Pipe {
	const never = math.MinInt64
	return &Pipe{conditions: conditions, random: rand.New(rand.NewPCG(seed, 0)), lastInOrder: never, busyUntil: never, periodEnds: never}
}

// Set changes the conditions for datagrams sent from now on.
func (p *Pipe) Set(conditions Conditions) { p.conditions = conditions }

// Send puts a copy of a datagram on its way.
func (p *Pipe) Send(now time.Duration, datagram []byte) {
	if p.loses(now) {
		return
	}
	if rate := time.Duration(p.conditions.BytesPerSecond); rate > 0 {
		if p.busyUntil > now+maxWait {
			return
		}
		now = max(now, p.busyUntil) + time.Duration(len(datagram))*time.Second/rate
		p.busyUntil = now
	}
	p.enqueue(now, datagram)
	if p.happens(p.conditions.Duplicate) {
		p.enqueue(now, datagram)
	}
}

// Receive returns the next datagram that has arrived by now. The caller may keep it.
func (p *Pipe) Receive(now time.Duration) ([]byte, bool) {
	if len(p.queue) == 0 || p.queue[0].arrival > now {
		return nil, false
	}
	data := p.queue[0].data
	p.queue[0] = packet{}
	p.queue = p.queue[1:]
	return data, true
}

// Deadline is when the next datagram arrives: math.MaxInt64 if none is on its way.
func (p *Pipe) Deadline() time.Duration {
	if len(p.queue) == 0 {
		return math.MaxInt64
	}
	return p.queue[0].arrival
}

func (p *Pipe) enqueue(now time.Duration, datagram []byte) {
	if len(p.queue) >= MaxQueued {
		return
	}
	c := &p.conditions
	delay := c.Delay + p.between(-c.Jitter, c.Jitter)
	if c.Trace != nil {
		delay += c.Trace.RoundTrip(now) / 2
	}
	arrival := max(now+max(delay, 0), p.lastInOrder)
	switch {
	case p.happens(c.LateShare):
		arrival += p.between(c.LateMin, c.LateMax)
	case p.happens(c.Reorder):
		arrival += p.between(reorderMin, reorderMax)
	default:
		p.lastInOrder = arrival
	}
	place := sort.Search(len(p.queue), func(i int) bool { return p.queue[i].arrival > arrival })
	p.queue = slices.Insert(p.queue, place, packet{arrival, bytes.Clone(datagram)})
}

// loses reports whether a datagram is lost. Bursts alternate with gaps, sized so that Loss is the share of time in bursts.
func (p *Pipe) loses(now time.Duration) bool {
	c := &p.conditions
	if c.Burst == 0 || c.Loss == 0 || c.Loss == 1 {
		return p.happens(c.Loss)
	}
	burst := max(c.Burst, time.Millisecond)
	gap := time.Duration(min(float64(burst)*(1-c.Loss)/c.Loss, float64(24*time.Hour)))
	if p.periodEnds < now-MaxDelay {
		p.inBurst = true
		p.periodEnds = now
	}
	for p.periodEnds <= now {
		mean := gap
		p.inBurst = !p.inBurst
		if p.inBurst {
			mean = burst
		}
		p.periodEnds += p.between(0, 2*mean)
	}
	return p.inBurst
}

func (p *Pipe) happens(chance float64) bool { return chance > 0 && p.random.Float64() < chance }

func (p *Pipe) between(low, high time.Duration) time.Duration {
	if high <= low {
		return low
	}
	return low + time.Duration(p.random.Uint64N(uint64(high-low)))
}
