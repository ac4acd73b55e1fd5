package link

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"hash"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"
)

const ms = time.Millisecond

func seeded(seed uint64) *rand.ChaCha8 { return rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}) }

func port(n uint16) Addr { return Addr{IP: netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), n)} }

type flight struct {
	at   time.Duration
	isUp bool
	data []byte
}

// pair is a client and a listener on virtual time, with a faulty network between them.
type pair struct {
	t               testing.TB
	now             time.Duration
	listener        *Listener
	client, server  *Conn
	random          *rand.Rand
	delay, jitter   time.Duration
	loss, duplicate float64
	flights         []flight
	bytes           int
	transcript      hash.Hash
}

func newPair(t testing.TB, seed uint64, server, client Config) *pair {
	t.Helper()
	server.Random, client.Random = seeded(seed), seeded(seed+1)
	p := &pair{t: t, random: rand.New(rand.NewPCG(seed, 0)), transcript: sha256.New()}
	var err error
	p.listener, err = Listen(server)
	if err != nil {
		t.Fatal(err)
	}
	p.client, err = Dial(client)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// connected returns a pair whose ends are both established, with nothing on its way.
func connected(t testing.TB, config Config) *pair {
	t.Helper()
	p := newPair(t, 1, config, config)
	p.queue(p.client, nil)
	p.settle()
	if _, ok := p.server.Message(); !ok {
		t.Fatal("the first message did not arrive")
	}
	return p
}

func (p *pair) queue(c *Conn, message []byte) {
	p.t.Helper()
	if err := c.Queue(message); err != nil {
		p.t.Fatal(err)
	}
}

func (p *pair) send(isUp bool, datagram []byte) {
	if len(datagram) > MaxDatagram || datagram[0] < 4 || datagram[0] > 15 {
		p.t.Fatalf("sent %d bytes that start with %d", len(datagram), datagram[0])
	}
	p.bytes += len(datagram)
	p.transcript.Write(datagram)
	for again := true; again; again = p.random.Float64() < p.duplicate {
		if p.random.Float64() < p.loss {
			continue
		}
		at := p.now + p.delay + time.Duration(p.random.Int64N(int64(p.jitter)+1))
		i, _ := slices.BinarySearchFunc(p.flights, at, func(f flight, at time.Duration) int { return cmp.Or(cmp.Compare(f.at, at), -1) })
		p.flights = slices.Insert(p.flights, i, flight{at, isUp, bytes.Clone(datagram)})
	}
}

// step moves to the next deadline or arrival, and reports whether there was one.
func (p *pair) step() bool {
	next := p.client.Deadline()
	if p.server != nil {
		next = min(next, p.server.Deadline())
	}
	if len(p.flights) > 0 {
		next = min(next, p.flights[0].at)
	}
	if next == never {
		return false
	}
	p.now = max(p.now, next)
	for len(p.flights) > 0 && p.flights[0].at <= p.now {
		f := p.flights[0]
		p.flights = p.flights[1:]
		if !f.isUp {
			p.client.Receive(p.now, f.data)
		} else if c, _, reply := p.listener.Receive(p.now, port(1), f.data); c != nil {
			p.server = c
		} else if reply != nil {
			p.send(false, reply)
		}
	}
	for _, c := range []*Conn{p.client, p.server} {
		if c == nil || c.Deadline() > p.now {
			continue
		}
		for datagram := c.Poll(p.now, nil); datagram != nil; datagram = c.Poll(p.now, nil) {
			p.send(c == p.client, datagram)
		}
		if c.Deadline() <= p.now {
			p.t.Fatalf("at %v there is nothing to send, yet the deadline is %v", p.now, c.Deadline())
		}
	}
	return true
}

// settle runs until both ends fall silent.
func (p *pair) settle() {
	p.t.Helper()
	for limit := p.now + 10*time.Minute; p.step(); {
		if p.now > limit {
			p.t.Fatal("the link never fell silent")
		}
	}
}

func drain(c *Conn) (messages [][]byte) {
	for message, ok := c.Message(); ok; message, ok = c.Message() {
		messages = append(messages, message)
	}
	return messages
}

func noiseBytes(random *rand.Rand, size int) []byte {
	data := make([]byte, size)
	_, _ = seeded(random.Uint64()).Read(data)
	return data
}
