package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const clientQueue = 256 // datagrams, each way

// ClientConfig sets up a [Client]. The zero value is good.
type ClientConfig struct {
	// Client sets up the state machine.
	Client client.Config
	// KnownServers names a file in which to remember the key of each server on first use, and check it
	// after that. It does not apply to loopback, nor where an invite, a token or Client pins a key.
	KnownServers string
	// Step, if set, runs on the loop before each advance, which makes it the place to set inputs and
	// to take events. It returns the latest time at which it wants to run again. An error closes the client.
	Step func(now time.Duration, c *client.Client) (next time.Duration, err error)
}

// Client plays on a server, through a UDP socket of its own. It is safe for concurrent use.
type Client struct {
	config ClientConfig
	loop   *loop
	core   *client.Client
	route  dial.Route
	server string // where the route leads, if the client has been redirected

	playing   chan struct{}
	hasPlayed bool
	serverKey []byte // set before playing is closed
	err       error
}

// Join connects to a server, given as HOST:PORT or as its [Server.Invite], and returns once the client is
// playing. It fails if the server refuses, if it cannot be reached within [client.Config.JoinTimeout], or if
// ctx ends first. After that, the client runs until Close.
func Join(ctx context.Context, server string, config ClientConfig) (*Client, error) {
	target, err := dial.Parse(server)
	if err != nil {
		return nil, err
	}
	c := &Client{config: config, loop: newLoop(clientQueue), playing: make(chan struct{})}
	if err := c.join(ctx, target); err != nil {
		return nil, fmt.Errorf("cannot join %s: %w", target.Name(), err)
	}
	return c, nil
}

func (c *Client) join(ctx context.Context, target dial.Target) error {
	config := c.config.Client
	for _, pinned := range [][]byte{config.ServerKey, wire.PinnedKey(config.Token)} {
		if target.Key == nil {
			target.Key = pinned
		}
	}
	settle, err := target.Trust(identity.KnownServers(c.config.KnownServers))
	if err != nil {
		return err
	}
	if config.ServerKey == nil {
		config.ServerKey = target.Key
	}
	if start := time.Now(); config.Stopwatch == nil {
		config.Stopwatch = func() time.Duration { return time.Since(start) }
	}
	if _, err := client.New(config); err != nil { // a wrong setting must not wait for a route
		return err
	}
	c.route, config.JoinTimeout, err = target.OpenWithRetry(ctx, c.loop.inbox, config.JoinTimeout)
	if err != nil {
		return err
	}
	c.core, err = client.New(config)
	if err != nil {
		c.route.Close()
		return err
	}
	go c.loop.run(c)
	select {
	case <-c.playing:
		err = settle(c.serverKey, nil)
	case <-c.loop.done:
		err = settle(nil, c.err)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		c.loop.stop()
	}
	return err
}

// Relayed reports whether the client's datagrams pass through a rendezvous's relay.
func (c *Client) Relayed() (relayed bool) {
	read := func(time.Duration) { relayed = c.route.Via() == "relay" }
	stopped := c.loop.do(read)
	if stopped != nil {
		read(0) // the loop has ended, so nothing changes it
	}
	return relayed
}

// Do runs a function on the loop and waits for it. The function must not block, keep what it is
// given, or call Do or Close. The only error is [ErrStopped].
func (c *Client) Do(call func(now time.Duration, c *client.Client)) error {
	return c.loop.do(func(now time.Duration) { call(now, c.core) })
}

// Stats returns the counts so far, or the final ones once the client has stopped.
func (c *Client) Stats() (stats client.Stats) {
	stopped := c.loop.do(func(time.Duration) { stats = c.core.Stats() })
	if stopped != nil {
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
		next, c.err = c.config.Step(now, c.core)
		if c.err != nil {
			return 0, true
		}
	}
	c.core.Advance(now, c.send)
	if !c.hasPlayed && c.core.Status() == client.Playing {
		c.hasPlayed = true
		c.serverKey = c.core.ServerKey()
		close(c.playing)
	}
	return min(next, c.core.Deadline()), c.core.Status() == client.Closed
}

// send follows the client from one server of a cluster to another. If there is no route, the datagram is lost.
func (c *Client) send(datagram []byte) {
	if server := c.core.Server(); server != c.server {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		route, err := dial.Target{Address: server}.Open(ctx, c.loop.inbox)
		if err != nil {
			return
		}
		c.route.Close()
		c.route = route
		c.server = server
	}
	c.route.Send(datagram)
}

func (c *Client) finish(now time.Duration) {
	c.core.Close(now, c.route.Send)
	if err := c.core.Err(); c.err == nil && (!c.hasPlayed || !errors.Is(err, client.ErrClosed)) {
		c.err = err
	}
	c.route.Close()
}
