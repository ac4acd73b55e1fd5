package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const (
	reconnectLimit = 2 * time.Minute
	goodbyeCopies  = 3 // copies, since nobody acknowledges one
)

// connection is one connection to the server. A client that loses it makes another.
type connection struct {
	link         *link.Conn
	helloSent    bool
	lastReceived time.Duration // when the last authentic packet came
	dropped      uint64        // by earlier sessions

	waited  time.Duration // for a handshake, while the client was running
	tried   time.Duration // of that, for other servers
	hasTime bool          // the client has been given a time

	downloading bool
	joining     bool // a Join is on its way
	joinedAt    time.Duration
	outbox      *mode.Outbox       // once welcomed
	netcode     mode.Client        // likewise
	replica     *statesync.Replica // likewise, but nil in rollback mode
	running     bool               // the netcode has started, and the clock is set

	manager managerState

	redirect *wire.Redirect // to obey at leaveAt
	leaveAt  time.Duration

	goodbye []byte // to send, once closed
}

func (c *Client) dial() error {
	conn, err := link.Dial(link.Config{Protocol: wire.Protocol, Random: c.config.Random, FirstCounter: wire.FirstCount, ServerKey: c.config.ServerKey})
	if err != nil {
		return err
	}
	c.conn = connection{link: conn, dropped: c.Stats().Dropped, hasTime: c.conn.hasTime}
	return nil
}

func (c *Client) reconnect() error {
	c.stats.Disconnects++
	c.status = Reconnecting
	c.inputs.forgetSent()
	return c.tryPeer()
}

// checkTimeouts notes the time, and acts on a silence. It runs before any datagram is
// read, so one that waited in a buffer while the process slept revives nothing.
func (c *Client) checkTimeouts(now time.Duration) {
	s := &c.conn
	if s.hasTime {
		s.waited += min(now-c.now, time.Second)
	}
	c.now, s.hasTime = now, true
	c.recordSilence()
	switch {
	case c.status == Closed:
	case s.link.Established():
		if now-s.lastReceived > wire.Timeout {
			c.fail(c.reconnect())
		}
	case c.status == Connecting && s.waited > c.config.JoinTimeout && s.link.ServerBusy():
		c.fail(errors.New("the server is turning connections away, because they come too fast; try again shortly"))
	case c.status == Connecting && s.waited > c.config.JoinTimeout:
		c.fail(fmt.Errorf("the server did not answer within %v", c.config.JoinTimeout))
	case c.status != Connecting && s.waited > reconnectLimit:
		c.fail(fmt.Errorf("the connection was lost, and the server did not answer again within %v", reconnectLimit))
	case len(c.route.peers) > 0 && s.waited-s.tried > max(peerTimeout, s.tried/2):
		c.fail(c.tryNextPeer())
	}
}

func (c *Client) receive(now time.Duration, datagram []byte) error {
	s := &c.conn
	payload, authentic := s.link.Receive(now, datagram)
	if authentic {
		c.lastReceived = now
		s.lastReceived = now
	}
	if s.link.Established() && !s.helloSent {
		s.helloSent, s.lastReceived, c.status = true, now, Joining
		c.config.ServerKey = s.link.ServerKey()
		if err := c.sendHello(now); err != nil {
			return err
		}
	}
	for data, ok := s.link.Message(); ok; data, ok = s.link.Message() {
		message, err := wire.Unmarshal(data)
		if err != nil {
			return fmt.Errorf("the server sent a %w", err)
		}
		if err := c.handle(now, message); err != nil {
			return err
		}
	}
	if closed, ok := errors.AsType[*link.ClosedError](s.link.Err()); ok {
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
	if len(payload) > 0 && s.netcode != nil {
		if err := s.netcode.Receive(now, payload); err != nil {
			return fmt.Errorf("the server sent a bad update: %w", err)
		}
	}
	return s.link.Err()
}

func (c *Client) queue(m wire.Message) error { return c.conn.link.Queue(wire.Marshal(m)) }

func (c *Client) flush(now time.Duration, send func([]byte)) {
	var report []byte
	if s := &c.conn; s.netcode != nil {
		report = s.outbox.Send(now, s.netcode.Fill)
	}
	conn := c.conn.link
	for datagram := conn.Poll(now, report); datagram != nil; datagram = conn.Poll(now, nil) {
		c.countBytes(&c.stats.BytesSent, datagram)
		send(datagram)
	}
	c.fail(conn.Err())
}

func (c *Client) sendGoodbye(send func([]byte)) {
	if c.conn.goodbye == nil {
		return
	}
	for range goodbyeCopies {
		c.countBytes(&c.stats.BytesSent, c.conn.goodbye)
		send(c.conn.goodbye)
	}
	c.conn.goodbye = nil
}
