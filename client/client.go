package client

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/clock"
	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/timeline"
	"github.com/entrain/entrain/internal/wire"
)

// Config sets up a client. The zero Config joins the server's first sector.
type Config struct {
	// Name is shown to other players: at most 24 characters. "" lets the server choose.
	Name string
	// Sector names the sector to join.
	Sector string
	// InputDelay makes the player's own inputs act this much later, and so
	// makes their rollbacks that much shallower. Zero takes the sector's setting.
	InputDelay time.Duration
	// Repeats sends each input this many extra times, up to 8, for a link that loses much.
	Repeats int
	// Blend is how long a correction takes to fade from the picture. Zero is
	// 150 ms; a negative time shows corrections at once.
	Blend time.Duration
	// Light makes a client that sends inputs but does not simulate, and so has no match.
	Light bool
	// Random gives keys. Nil is crypto/rand; only a simulation should set it.
	Random io.Reader
}

const (
	maxRepeats = 8
	// idleStep is how often a client with nothing to send should still advance.
	idleStep = 20 * time.Millisecond
)

// Status is how far a client has come.
type Status uint8

// A client goes through these in order, except that it can return to Joining from Reconnecting.
const (
	Connecting   Status = iota // it has not heard from the server
	Joining                    // it is fetching the scene or the state
	Playing                    // it is in step with the sector
	Reconnecting               // it lost the connection, and is making another
	Closed                     // Err says why
)

func (s Status) String() string {
	return [...]string{"connecting", "joining", "playing", "reconnecting", "closed"}[min(s, Closed)]
}

// ErrClosed is the error of a client that its caller closed.
var ErrClosed = errors.New("the client is closed")

// Client is one player's connection to a sector, and their copy of its match.
type Client struct {
	config Config
	status Status
	err    error
	now    time.Duration
	stats  Stats
	played bool // it has been Playing

	session session

	// These outlive a session, so that a reconnection needs less and shows the last picture.
	offer    *wire.Offer
	rules    *sim.Rules
	stage    *sim.Stage // nil for a light client
	timing   rollback.Timing
	player   game.PlayerID
	token    wire.Token
	follower *rollback.Follower

	inputs    inputs
	picture   picture
	announcer timeline.Announcer
	events    []Event
	messages  clock.Bucket
}

// New returns a client that starts to connect at its first Advance.
func New(config Config) (*Client, error) {
	switch {
	case len(config.Sector) > sim.MaxNameSize:
		return nil, fmt.Errorf("a sector's name has at most %d bytes", sim.MaxNameSize)
	case config.InputDelay < 0 || config.InputDelay > wire.MaxInputDelay:
		return nil, fmt.Errorf("the input delay is %v; it can be from 0 to %v", config.InputDelay, wire.MaxInputDelay)
	case config.Repeats < 0 || config.Repeats > maxRepeats:
		return nil, fmt.Errorf("the number of repeats is %d; it can be from 0 to %d", config.Repeats, maxRepeats)
	}
	if err := wire.CheckName(config.Name); err != nil {
		return nil, err
	}
	if config.Random == nil {
		config.Random = rand.Reader
	}
	c := &Client{config: config, picture: picture{blend: cmp.Or(config.Blend, 150*time.Millisecond)}}
	if err := c.dial(); err != nil {
		return nil, err
	}
	return c, nil
}

// Status returns how far the client has come.
func (c *Client) Status() Status { return c.status }

// Err returns why the client is closed, or nil if it is not.
func (c *Client) Err() error { return c.err }

// Sector returns the name of the client's sector, once the server has answered.
func (c *Client) Sector() string {
	if c.offer == nil {
		return ""
	}
	return c.offer.Sector
}

// Player returns the client's id in the match, or 0 before it is admitted.
func (c *Client) Player() game.PlayerID { return c.player }

// Match returns the match as the client now predicts it, for reading. It is nil
// until the state arrives. A repair replaces it, so ask again after each Advance.
func (c *Client) Match() *game.Match {
	if c.follower == nil {
		return nil
	}
	return (*game.Match)(c.follower.Match())
}

// Receive takes a datagram from the server, which it does not keep.
func (c *Client) Receive(now time.Duration, datagram []byte) {
	if c.watch(now); c.status == Closed {
		return
	}
	c.count(&c.stats.BytesReceived, datagram)
	c.fail(c.receive(now, datagram))
}

// Advance sends what is due, and brings the match to the present, rolling back
// first if need be. A datagram is valid only during the call to send.
func (c *Client) Advance(now time.Duration, send func(datagram []byte)) {
	if c.watch(now); c.status == Closed {
		c.sayGoodbye(send)
		return
	}
	if !c.session.started {
		c.flush(now, send)
		return
	}
	present := c.session.uplink.Clock.Time(now) - c.inputDelay()
	late := c.follower != nil && c.follower.Stale() > 0
	c.stampInputs(now, present)
	c.flush(now, send)
	if !c.config.Light {
		c.simulate(now, present, late)
	}
}

func (c *Client) inputDelay() time.Duration { return cmp.Or(c.config.InputDelay, c.offer.InputDelay) }

// Deadline returns the time by which Advance should next be called.
func (c *Client) Deadline() time.Duration {
	switch {
	case c.status == Closed && c.session.goodbye == nil:
		return clock.Never
	case c.status == Closed || c.inputs.fresh:
		return c.now
	case c.session.uplink != nil:
		return min(c.now+idleStep, c.session.conn.Deadline(), c.session.uplink.Deadline())
	}
	return min(c.now+idleStep, c.session.conn.Deadline())
}

// Close leaves the sector at once.
func (c *Client) Close(now time.Duration, send func(datagram []byte)) {
	c.now = now
	c.fail(ErrClosed)
	c.sayGoodbye(send)
}

// fail closes the client with its first error. It ignores nil.
func (c *Client) fail(err error) {
	if err != nil && c.status != Closed {
		c.status, c.err = Closed, err
		c.session.goodbye = c.session.conn.Close(err.Error())
		c.announcer.Abandon()
	}
}
