// Package testbed runs a real server and real clients on virtual time, over
// simulated links. One seed gives one result.
package testbed

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// resolution is the shortest step of virtual time.
const resolution = 100 * time.Microsecond

// Bed is a server with one sector, and its clients.
type Bed struct {
	Now    time.Duration
	Server *sector.Server
	Sector *sector.Sector
	Nodes  []*Node
	// OnEvent, if set, is given each of the server's events.
	OnEvent func(sector.Event)
	// OnTick, if set, is called as the server finishes each tick.
	OnTick func()
	// Stopwatch, if set, times the server's work into Work, and each client's into its own.
	Stopwatch func() time.Duration
	Work      time.Duration
	// Timeout is how long each stage of Converge waits for the clients to agree with the server.
	Timeout time.Duration

	byAddr         map[sector.Addr]*Node // a cache
	random         *rand.ChaCha8
	arrivals       []arrival // at the server, at this instant
	reference      reference
	interestRadius float32
	err            error
}

type arrival struct {
	from     sector.Addr
	datagram []byte
}

// New starts a server on a scene.
func New(sc *scene.Scene, config sector.Config, seed uint64) (*Bed, error) {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	b := &Bed{Timeout: 30 * time.Second, byAddr: map[sector.Addr]*Node{}, random: rand.NewChaCha8(key)}
	config.Random = b.random
	var err error
	b.Server, err = sector.NewServer(config)
	if err != nil {
		return nil, err
	}
	b.Sector, err = b.Server.Open(0, sc)
	if err != nil {
		return nil, err
	}
	m := (*match.Match)(b.Sector.Match())
	b.interestRadius = sc.Updates.InterestRadius
	m.SetOnConfirmed(b.reference.addEntry)
	b.reference.match, err = match.Start(m.Stage())
	return b, err
}

// Add starts a client, whose link has the same conditions each way.
func (b *Bed) Add(config client.Config, conditions netsim.Conditions) (*Node, error) {
	if err := conditions.Validate(); err != nil {
		return nil, err
	}
	config.Random = b.random
	c, err := client.New(config)
	if err != nil {
		return nil, err
	}
	n := &Node{
		Client: c, Light: config.Light || config.Console, bed: b,
		tolerance: config.Tolerance, extrapolation: cmp.Or(config.MaxExtrapolation, statesync.DefaultExtrapolation),
		Up: netsim.NewPipe(conditions, b.random.Uint64()), Down: netsim.NewPipe(conditions, b.random.Uint64()),
		Addr:  sector.Addr{IP: netip.AddrPortFrom(netip.IPv6Loopback(), uint16(len(b.Nodes)+1))},
		epoch: time.Duration(b.random.Uint64() % uint64(time.Hour)),
	}
	b.Nodes = append(b.Nodes, n)
	return n, nil
}

// Run lets time pass. It returns the first error of a bot.
func (b *Bed) Run(span time.Duration) error {
	for end := b.Now + span; b.Now < end; {
		b.Now = min(max(b.next(), b.Now+resolution), end)
		b.serve()
		for _, n := range b.Nodes {
			n.run()
		}
	}
	return b.err
}

// RunUntil lets time pass until done, or for at most a limit, and reports whether it is done.
func (b *Bed) RunUntil(limit time.Duration, done func() bool) bool {
	for end := b.Now + limit; !done(); {
		if b.Now >= end || b.Run(5*time.Millisecond) != nil {
			return false
		}
	}
	return true
}

func (b *Bed) next() time.Duration {
	next := b.Server.Deadline()
	for _, n := range b.Nodes {
		next = min(next, n.Up.Deadline())
		if !n.Suspended {
			next = min(next, n.due, n.Down.Deadline())
		}
	}
	return next
}

func (b *Bed) serve() {
	b.arrivals = b.arrivals[:0]
	for _, n := range b.Nodes {
		for datagram, ok := n.Up.Receive(b.Now); ok; datagram, ok = n.Up.Receive(b.Now) {
			b.arrivals = append(b.arrivals, arrival{n.Addr, datagram})
		}
	}
	if len(b.arrivals) == 0 && b.Now < b.Server.Deadline() {
		return
	}
	world := b.Sector.Match().World()
	before := world.Tick()
	b.timed(&b.Work, func() { // once for all, since reading the stopwatch can cost more than a datagram
		for _, a := range b.arrivals {
			b.Server.Receive(b.Now, a.from, a.datagram)
		}
		b.Server.Advance(b.Now, b.Send)
	})
	if b.OnTick != nil && world.Tick() > before {
		b.OnTick()
	}
	for _, e := range b.Server.Events() {
		if b.OnEvent != nil {
			b.OnEvent(e)
		}
	}
}

func (b *Bed) timed(total *time.Duration, work func()) {
	if b.Stopwatch == nil {
		work()
		return
	}
	start := b.Stopwatch()
	work()
	*total += b.Stopwatch() - start
}

// Send puts a datagram of the server's on the link to an address.
func (b *Bed) Send(to sector.Addr, datagram []byte) {
	n := b.byAddr[to]
	if n == nil || n.Addr != to { // a test may change a node's address
		i := slices.IndexFunc(b.Nodes, func(n *Node) bool { return n.Addr == to })
		if i < 0 {
			return
		}
		n = b.Nodes[i]
		b.byAddr[to] = n
	}
	n.Down.Send(b.Now, datagram)
}
