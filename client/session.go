package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/wire"
)

const (
	reconnectLimit = 2 * time.Minute
	goodbyes       = 3 // copies, since nobody acknowledges one
)

// session is one connection to the server. A client that loses it makes another.
type session struct {
	conn    *link.Conn
	greeted bool
	heard   time.Duration // when the last authentic packet came
	dropped uint64        // by earlier sessions

	waited  time.Duration // for a handshake, while the client was running
	watched bool          // the client has been given a time

	downloading bool
	joining     bool // a Join is on its way
	joinedAt    time.Duration
	uplink      *rollback.Uplink // once welcomed
	started     bool             // a keyframe has come
	repairing   bool             // a Desync has gone, and no keyframe has come since

	goodbye []byte // to send, once closed
}

func (c *Client) dial() error {
	conn, err := link.Dial(link.Config{Protocol: wire.Protocol, Random: c.config.Random, FirstCounter: wire.FirstCount})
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
	return c.dial()
}

// watch notes the time, and acts on a silence. It runs before any datagram is
// read, so one that waited in a buffer while the process slept revives nothing.
func (c *Client) watch(now time.Duration) {
	s := &c.session
	if s.watched {
		s.waited += min(now-c.now, time.Second)
	}
	c.now, s.watched = now, true
	switch {
	case c.status == Closed:
	case s.conn.Established():
		if now-s.heard > wire.Timeout {
			c.fail(c.reconnect())
		}
	case c.status == Connecting && s.waited > wire.Timeout:
		c.fail(fmt.Errorf("the server did not answer within %v", wire.Timeout))
	case s.waited > reconnectLimit:
		c.fail(fmt.Errorf("the connection was lost, and the server did not answer again within %v", reconnectLimit))
	}
}

func (c *Client) receive(now time.Duration, datagram []byte) error {
	s := &c.session
	payload, authentic := s.conn.Receive(now, datagram)
	if authentic {
		s.heard = now
	}
	if s.conn.Established() && !s.greeted {
		s.greeted, s.heard, c.status = true, now, Joining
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
		if closed.Reason == wire.TimedOut {
			return c.reconnect()
		}
		return fmt.Errorf("the server closed the connection: %s", closed.Reason)
	}
	if len(payload) > 0 && s.uplink != nil {
		return c.update(now, payload)
	}
	return s.conn.Err()
}

func (c *Client) update(now time.Duration, payload []byte) error {
	s := &c.session
	progress, err := s.uplink.Receive(now, payload)
	if err != nil {
		return fmt.Errorf("the server sent a bad update: %w", err)
	}
	if !s.started || c.config.Light {
		return nil
	}
	c.inputs.saw(progress.Entries, uint16(c.player))
	corrected, err := c.follower.Learn(progress, s.uplink.Unacked())
	c.stats.Corrections += corrected
	return err
}

func (c *Client) queue(m wire.Message) error { return c.session.conn.Queue(wire.Marshal(m)) }

func (c *Client) flush(now time.Duration, send func([]byte)) {
	var report []byte
	if c.session.uplink != nil {
		report = c.session.uplink.Send(now)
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
