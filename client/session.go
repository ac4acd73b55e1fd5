package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

const (
	reconnectLimit = 2 * time.Minute
	goodbyes       = 3 // copies, since nobody acknowledges one
)

// follower is the part of a client that its sector's mode decides.
type follower interface {
	// started reports whether enough has arrived to advance.
	started() bool
	receive(now time.Duration, payload []byte) error
	// handle acts on a message, and reports whether it is one for this mode.
	handle(wire.Message) (bool, error)
	fill(*wire.Report)

	// open returns the first tick for which an input may still be given.
	open() physics.Tick
	guess(input match.Entry)
	// overrides reports whether the server holds another input for a seat than the wanted one.
	overrides(seat match.Seat, wanted string) bool

	// advance brings the match, and the picture, to the present.
	advance(now time.Duration, times clock.Times)
}

// session is one connection to the server. A client that loses it makes another.
type session struct {
	conn    *link.Conn
	greeted bool
	heard   time.Duration // when the last authentic packet came
	dropped uint64        // by earlier sessions

	waited  time.Duration // for a handshake, while the client was running
	tried   time.Duration // of that, for other servers
	watched bool          // the client has been given a time

	downloading bool
	joining     bool // a Join is on its way
	joinedAt    time.Duration
	outbox      *mode.Outbox // once welcomed
	follower    follower     // likewise
	running     bool         // the follower has started, and the clock is set

	talk talk

	redirect *wire.Redirect // to obey at leaveAt
	leaveAt  time.Duration

	goodbye []byte // to send, once closed
}

func (c *Client) dial() error {
	conn, err := link.Dial(link.Config{Protocol: wire.Protocol, Random: c.config.Random, FirstCounter: wire.FirstCount, ServerKey: c.config.ServerKey})
	if err != nil {
		return err
	}
	c.session = session{conn: conn, dropped: c.Stats().Dropped, watched: c.session.watched}
	return nil
}

func (c *Client) reconnect() error {
	c.stats.Disconnects++
	c.status = Reconnecting
	c.inputs.forgetSent()
	return c.tryPeer()
}

// watch notes the time, and acts on a silence. It runs before any datagram is
// read, so one that waited in a buffer while the process slept revives nothing.
func (c *Client) watch(now time.Duration) {
	s := &c.session
	if s.watched {
		s.waited += min(now-c.now, time.Second)
	}
	c.now, s.watched = now, true
	c.noteSilence()
	switch {
	case c.status == Closed:
	case s.conn.Established():
		if now-s.heard > wire.Timeout {
			c.fail(c.reconnect())
		}
	case c.status == Connecting && s.waited > c.config.JoinTimeout && s.conn.PutOff():
		c.fail(errors.New("the server is turning connections away, because they come too fast; try again shortly"))
	case c.status == Connecting && s.waited > c.config.JoinTimeout:
		c.fail(fmt.Errorf("the server did not answer within %v", c.config.JoinTimeout))
	case c.status != Connecting && s.waited > reconnectLimit:
		c.fail(fmt.Errorf("the connection was lost, and the server did not answer again within %v", reconnectLimit))
	case len(c.route.peers) > 0 && s.waited-s.tried > max(peerPatience, s.tried/2):
		c.fail(c.tryNextPeer())
	}
}

func (c *Client) receive(now time.Duration, datagram []byte) error {
	s := &c.session
	payload, authentic := s.conn.Receive(now, datagram)
	if authentic {
		c.heardAt = now
		s.heard = now
	}
	if s.conn.Established() && !s.greeted {
		s.greeted, s.heard, c.status = true, now, Joining
		c.config.ServerKey = s.conn.ServerKey()
		if err := c.greet(now); err != nil {
			return err
		}
	}
	for data, ok := s.conn.Message(); ok; data, ok = s.conn.Message() {
		message, err := wire.Unmarshal(data)
		if err != nil {
			return fmt.Errorf("the server sent a %w", err)
		}
		if err := c.handle(now, message); err != nil {
			return err
		}
	}
	if closed, ok := errors.AsType[*link.ClosedError](s.conn.Err()); ok {
		if closed.Reason == wire.Reloaded {
			c.stats.Disconnects-- // nothing was lost
		}
		if closed.Reason == wire.TimedOut || closed.Reason == wire.Reloaded {
			return c.reconnect()
		}
		if closed.Reason == wire.ShuttingDown && !c.played && s.waited < c.config.JoinTimeout {
			c.status = Connecting // it may only be restarting
			return c.tryNextPeer()
		}
		return fmt.Errorf("the server closed the connection: %s", closed.Reason)
	}
	if len(payload) > 0 && s.follower != nil {
		if err := s.follower.receive(now, payload); err != nil {
			return fmt.Errorf("the server sent a bad update: %w", err)
		}
	}
	return s.conn.Err()
}

func (c *Client) queue(m wire.Message) error { return c.session.conn.Queue(wire.Marshal(m)) }

func (c *Client) flush(now time.Duration, send func([]byte)) {
	var report []byte
	if s := &c.session; s.follower != nil {
		report = s.outbox.Send(now, s.follower.fill)
	}
	conn := c.session.conn
	for datagram := conn.Poll(now, report); datagram != nil; datagram = conn.Poll(now, nil) {
		c.count(&c.stats.BytesSent, datagram)
		send(datagram)
	}
	c.fail(conn.Err())
}

func (c *Client) sayGoodbye(send func([]byte)) {
	if c.session.goodbye == nil {
		return
	}
	for range goodbyes {
		c.count(&c.stats.BytesSent, c.session.goodbye)
		send(c.session.goodbye)
	}
	c.session.goodbye = nil
}
