package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

// tunnel is a route for one page at a time, since the server's datagrams do not say which they are for.
// It outlasts the page, so that a reload need not punch again.
type tunnel struct {
	route dial.Route // nil until it is found
	up    chan []byte
	down  chan transport.Datagram
	page  link.Addr // zero if it is free; the gateway's lock guards it
}

func newTunnel() *tunnel {
	return &tunnel{up: make(chan []byte, queue), down: make(chan transport.Datagram, queue)}
}

// probe shakes hands and leaves, and returns the server's key.
func (l *tunnel) probe(ctx context.Context, pinned []byte, timeout time.Duration) ([]byte, error) {
	c, err := l.connect(ctx, pinned, timeout)
	if err != nil {
		return nil, err
	}
	c.disconnect()
	return c.ServerKey(), nil
}

// dispatch puts the pages' datagrams in their lanes. One with nil data says that its page has gone.
func (g *Gateway) dispatch(ctx context.Context, up <-chan transport.Datagram) {
	for {
		select {
		case <-ctx.Done():
			return
		case d := <-up:
			g.mu.Lock()
			if d.Data == nil {
				g.releaseTunnel(d.From)
			} else {
				select {
				case g.tunnelFor(ctx, d.From).up <- d.Data:
				default:
				}
			}
			g.mu.Unlock()
		}
	}
}

func (g *Gateway) releaseTunnel(page link.Addr) {
	for _, l := range g.tunnels {
		if l.page == page {
			l.page = link.Addr{}
		}
	}
}

func (g *Gateway) tunnelFor(ctx context.Context, page link.Addr) *tunnel {
	for _, holder := range []link.Addr{page, {}} {
		if i := slices.IndexFunc(g.tunnels, func(l *tunnel) bool { return l.page == holder }); i >= 0 {
			g.tunnels[i].page = page
			return g.tunnels[i]
		}
	}
	l := newTunnel()
	l.page, g.tunnels = page, append(g.tunnels, l)
	g.running.Go(func() { g.forward(ctx, l) })
	return l
}

// forward runs a lane until ctx ends.
func (g *Gateway) forward(ctx context.Context, l *tunnel) {
	for {
		select {
		case datagram := <-l.up:
			if l.route != nil || g.findRoute(ctx, l) {
				l.route.Send(datagram)
			}
		case d := <-l.down:
			g.mu.Lock()
			page := l.page
			g.mu.Unlock()
			g.hub.Send(page, d.Data)
		case <-ctx.Done():
			if l.route != nil {
				l.route.Close()
			}
			return
		}
	}
}

func (g *Gateway) findRoute(ctx context.Context, l *tunnel) bool {
	route, err := g.config.Target.Open(ctx, l.down)
	if err != nil {
		g.config.Log.Warn("cannot connect another page", "error", err)
		for range len(l.up) {
			<-l.up
		}
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	l.route, g.newest = route, route
	return true
}
