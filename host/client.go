package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/transport"
	"github.com/entrain/entrain/internal/transport/udp"
)

const clientQueue = 256 // datagrams, each way

// ClientConfig sets up a [Client]. The zero value is good.
type ClientConfig struct {
	// Client sets up the state machine.
	Client client.Config
	// Step, if set, runs on the loop before each advance, which makes it the place to set inputs and
	// to take events. It returns the latest time at which it wants to run again. An error closes the client.
	Step func(now time.Duration, c *client.Client) (next time.Duration, err error)
}

// Client plays on a server, through a UDP socket of its own. It is safe for concurrent use.
type Client struct {
	config ClientConfig
	loop   *loop
	core   *client.Client
	socket *udp.Socket
	server netip.AddrPort

	playing   chan struct{}
	hasPlayed bool
	err       error
}

// Join connects to the server at HOST:PORT, and returns once the client is playing. It fails if the
// server refuses or does not answer, or if ctx ends first. After that, the client runs until Close.
func Join(ctx context.Context, address string, config ClientConfig) (*Client, error) {
	server, err := resolve(ctx, address)
	if err != nil {
		return nil, err
	}
	if server.Port() == 0 {
		return nil, fmt.Errorf("the address %q needs the server's port, not 0", address)
	}
	c := &Client{config: config, loop: newLoop(clientQueue), server: reachable(server), playing: make(chan struct{})}
	if c.core, err = client.New(config.Client); err != nil {
		return nil, err
	}
	if c.socket, err = udp.Listen(localFor(c.server), c.loop.inbox, clientQueue); err != nil {
		return nil, fmt.Errorf("cannot open a UDP socket: %w", err)
	}
	go c.loop.run(c)
	select {
	case <-c.playing:
		return c, nil
	case <-c.loop.done:
		err = c.err
	case <-ctx.Done():
		c.loop.stop()
		err = context.Cause(ctx)
	}
	return nil, fmt.Errorf("cannot join %s: %w", address, err)
}

// localFor leaves the source address to the system, which may change it with the route. A client of
// this machine's own server stays out of the network's reach.
func localFor(server netip.AddrPort) netip.AddrPort {
	switch ip := server.Addr(); {
	case !ip.IsLoopback():
		return netip.AddrPort{}
	case ip.Is4():
		return reachable(netip.AddrPort{})
	}
	return netip.AddrPortFrom(netip.IPv6Loopback(), 0)
}

// Do runs a function on the loop and waits for it. The function must not block, keep what it is
// given, or call Do or Close. The only error is [ErrStopped].
func (c *Client) Do(call func(now time.Duration, c *client.Client)) error {
	return c.loop.do(func(now time.Duration) { call(now, c.core) })
}

// Stats returns the counts so far, or the final ones once the client has stopped.
func (c *Client) Stats() (stats client.Stats) {
	if c.loop.do(func(time.Duration) { stats = c.core.Stats() }) != nil {
		return c.core.Stats() // the loop has ended, so nothing changes it
	}
	return stats
}

// Done is closed once the client has stopped: by Close, by the server's goodbye or by an error.
// A lost connection does not stop it, until reconnecting fails.
func (c *Client) Done() <-chan struct{} { return c.loop.done }

// Close leaves the sector and waits for the client's goroutines. If the client had already stopped
// by itself, it returns the cause.
func (c *Client) Close() error {
	c.loop.stop()
	return c.err
}

func (c *Client) receive(now time.Duration, datagram transport.Datagram) {
	c.core.Receive(now, datagram.Data)
}

func (c *Client) advance(now time.Duration) (deadline time.Duration, ended bool) {
	next := time.Duration(math.MaxInt64)
	if c.config.Step != nil {
		if next, c.err = c.config.Step(now, c.core); c.err != nil {
			return 0, true
		}
	}
	c.core.Advance(now, c.send)
	if !c.hasPlayed && c.core.Status() == client.Playing {
		c.hasPlayed = true
		close(c.playing)
	}
	return min(next, c.core.Deadline()), c.core.Status() == client.Closed
}

func (c *Client) send(datagram []byte) { c.socket.Send(link.Addr{IP: c.server}, datagram) }

func (c *Client) finish(now time.Duration) {
	c.core.Close(now, c.send)
	if err := c.core.Err(); c.err == nil && (!c.hasPlayed || !errors.Is(err, client.ErrClosed)) {
		c.err = err
	}
	_ = c.socket.Close()
}
