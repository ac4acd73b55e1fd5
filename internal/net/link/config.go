package link

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
)

// DefaultMaxConns is what a zero Config.MaxConns stands for.
const DefaultMaxConns = 4096

const maxMaxConns = 1 << 20 // keeps the 24-bit connection ids sparse

// Config sets up either end.
type Config struct {
	// Protocol is the version of everything spoken over the link. The ends must agree on it.
	Protocol uint16
	// Random gives keys and ids: crypto/rand.Reader, except in a simulation.
	Random io.Reader
	// FirstCounter numbers this end's first packet and chunk, so that tests can start near a wrap.
	FirstCounter uint64
	// MaxConns limits a listener's connections.
	MaxConns int
	// MaxPerAddress limits those from one IPv4 address or IPv6 /64, half-open ones included. Zero is
	// DefaultMaxPerAddress, with no limit for loopback. A negative number is no limit at all.
	MaxPerAddress int
	// Key is a listener's private key. If it is nil, one is generated from Random.
	Key []byte
	// ServerKey, if set, is the only public key that a client accepts from the server.
	ServerKey []byte
}

func (c Config) validate() error {
	switch {
	case c.Random == nil:
		return errors.New("link: Config.Random is nil; use crypto/rand.Reader")
	case c.FirstCounter > maxFirstCounter:
		return fmt.Errorf("link: the first counter is %d; at most 2^62 is allowed", c.FirstCounter)
	case c.MaxConns < 0 || c.MaxConns > maxMaxConns:
		return fmt.Errorf("link: MaxConns is %d; it must be from 0 to %d", c.MaxConns, maxMaxConns)
	case c.Key != nil && len(c.Key) != KeySize:
		return fmt.Errorf("link: the private key has %d bytes, not %d", len(c.Key), KeySize)
	case c.ServerKey != nil && len(c.ServerKey) != KeySize:
		return fmt.Errorf("link: the server's key has %d bytes, not %d", len(c.ServerKey), KeySize)
	}
	return nil
}

// Addr says where a datagram came from, and so where its answer goes.
type Addr struct {
	IP     netip.AddrPort
	Stream uint64     // 0 for UDP; otherwise it numbers a WebSocket or a data channel
	Local  netip.Addr // the address it was sent to, if the socket has several
}

func (a Addr) String() string {
	if a.Stream == 0 {
		return a.IP.String()
	}
	return fmt.Sprintf("%v (stream %d)", a.IP, a.Stream)
}

// Drops counts discarded datagrams by cause.
type Drops struct {
	Malformed uint64 `json:"malformed"` // of no known kind, or of the wrong size or layout
	Unknown   uint64 `json:"unknown"`   // for a connection that does not exist
	Replayed  uint64 `json:"replayed"`  // seen before, or too old to tell
	Forged    uint64 `json:"forged"`    // failed authentication
	Refused   uint64 `json:"refused"`   // hellos of another version, or past a limit
}

// Total is the sum over all causes.
func (d Drops) Total() uint64 { return d.Malformed + d.Unknown + d.Replayed + d.Forged + d.Refused }

// receiveResult says whether a datagram was accepted, or why it was dropped.
type receiveResult uint8

const (
	accepted receiveResult = iota
	malformed
	unknown
	replayed
	forged
	refused
)

func (d *Drops) count(v receiveResult) {
	switch v {
	case accepted:
	case malformed:
		d.Malformed++
	case unknown:
		d.Unknown++
	case replayed:
		d.Replayed++
	case forged:
		d.Forged++
	case refused:
		d.Refused++
	}
}
