package gateway

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// serverConn is the gateway's own connection to the server, over a tunnel that no page is using.
type serverConn struct {
	*link.Conn
	tunnel              *tunnel
	began, lastReceived time.Time
	timeout             time.Duration // the longest silence
}

// connect performs the handshake. A nil pinned key accepts any server.
func (t *tunnel) connect(ctx context.Context, pinned []byte, timeout time.Duration) (*serverConn, error) {
	conn, err := link.Dial(link.Config{Protocol: wire.Protocol, Random: rand.Reader, FirstCounter: wire.FirstCount, ServerKey: pinned})
	c := &serverConn{conn, t, time.Now(), time.Now(), timeout}
	for err == nil && !c.Established() {
		err = c.exchange(ctx)
	}
	return c, err
}

// exchange sends what is due, and waits for one datagram or until more is due.
func (c *serverConn) exchange(ctx context.Context) error {
	for datagram := c.Poll(time.Since(c.began), nil); datagram != nil; datagram = c.Poll(time.Since(c.began), nil) {
		c.tunnel.route.Send(datagram)
	}
	select {
	case d := <-c.tunnel.down:
		if _, authentic := c.Receive(time.Since(c.began), d.Data); authentic {
			c.lastReceived = time.Now()
		}
	case <-time.After(min(c.Deadline()-time.Since(c.began), wire.Heartbeat)):
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if c.Err() == nil && time.Since(c.lastReceived) > c.timeout {
		return fmt.Errorf("the server did not answer within %v", c.timeout)
	}
	return c.Err()
}

func (c *serverConn) disconnect() {
	if goodbye := c.Close(""); goodbye != nil {
		c.tunnel.route.Send(goodbye)
	}
}
