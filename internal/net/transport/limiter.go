package transport

import (
	"net/netip"
	"sync"

	"github.com/entrain/entrain/internal/net/link"
)

// ConnLimiter counts connections, in all and by address, and keeps them within limits. It is safe for concurrent use.
type ConnLimiter struct {
	// Max limits the total.
	Max int
	// PerAddress has the meaning of link.Config.MaxPerAddress.
	PerAddress int

	mu      sync.Mutex
	total   int
	byBlock map[netip.Prefix]int
}

// Acquire counts a connection until release is called, which is idempotent. It
// fails with link.ErrServerFull or link.ErrAddressLimit.
func (c *ConnLimiter) Acquire(ip netip.Addr) (release func(), err error) {
	block, limit := link.AddressLimit(ip, c.PerAddress)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case limit > 0 && c.byBlock[block] >= limit:
		return nil, link.ErrAddressLimit
	case c.total >= c.Max:
		return nil, link.ErrServerFull
	case c.byBlock == nil:
		c.byBlock = map[netip.Prefix]int{}
	}
	c.total++
	c.byBlock[block]++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.total--
		c.byBlock[block]--
		if c.byBlock[block] == 0 {
			delete(c.byBlock, block)
		}
	}), nil
}

// Total is how many connections there are.
func (c *ConnLimiter) Total() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total
}

// Has reports whether there is a connection from an address's block.
func (c *ConnLimiter) Has(ip netip.Addr) bool {
	block, _ := link.AddressLimit(ip, 0)
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byBlock[block] > 0
}
