package link

import (
	"net/netip"
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
)

// DefaultMaxPerAddress is what a zero Config.MaxPerAddress stands for.
const DefaultMaxPerAddress = 64

const (
	handshakesPerSecond = 500 // with halfOpenLifetime, this bounds the half-open connections
	// An address gets a burst of twice its connection limit, and then one handshake per interval.
	addressHandshakeInterval = 200 * time.Millisecond
)

var handshakeLimit = clock.Limit{Interval: time.Second / handshakesPerSecond, Burst: handshakesPerSecond}

// AddressLimit returns the prefix that counts as one address with ip, and its connection limit
// under a setting of Config.MaxPerAddress. A limit of 0 means none.
func AddressLimit(ip netip.Addr, setting int) (block netip.Prefix, limit int) {
	ip = ip.Unmap()
	bits := 64 // the smallest prefix that an IPv6 subscriber gets
	if ip.Is4() {
		bits = 32
	}
	block, _ = ip.Prefix(bits)
	switch {
	case !ip.IsValid() || setting < 0 || setting == 0 && ip.IsLoopback():
		return block, 0
	case setting > 0:
		return block, setting
	}
	return block, DefaultMaxPerAddress
}

// addressUsage counts one prefix's connections and handshakes. It is allocated only for a validated address.
type addressUsage struct {
	conns      int // half-open ones too
	handshakes clock.Bucket
}

// quota limits connections per address, and the rate of handshakes.
type quota struct {
	perAddress int
	handshakes clock.Bucket
	usage      map[netip.Prefix]*addressUsage
	sweptAt    time.Duration
}

// take counts a new connection against its address, or gives the cause for refusing it.
func (q *quota) take(now time.Duration, ip netip.Addr) (t *addressUsage, cause byte) {
	q.sweep(now)
	block, limit := AddressLimit(ip, q.perAddress)
	t = q.usage[block]
	if t == nil {
		t = &addressUsage{}
	}
	switch {
	case limit > 0 && t.conns >= limit:
		return nil, refusedAddress
	case limit > 0 && !t.handshakes.Take(now, clock.Limit{Interval: addressHandshakeInterval, Burst: 2 * limit}):
		return nil, refusedBusy
	case !q.handshakes.Take(now, handshakeLimit):
		return nil, refusedBusy
	}
	t.conns++
	q.usage[block] = t
	return t, 0
}

// sweep deletes the addresses that have no connections and a full token bucket.
func (q *quota) sweep(now time.Duration) {
	if now-q.sweptAt < halfOpenLifetime {
		return
	}
	q.sweptAt = now
	for block, t := range q.usage {
		if t.conns == 0 && t.handshakes.Full(now) {
			delete(q.usage, block)
		}
	}
}
