package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

// tunnel is a route that serves one page at a time, since the server's datagrams do not identify the page.
// It is reused after the page closes, so that a reload needs no new hole punching.
type tunnel struct {
	route dial.Route // nil until it is found
	up    chan []byte
	down  chan transport.Datagram
	page  link.Addr // zero if it is free; the gateway's lock guards it
}

func newTunnel() *tunnel {
	return &tunnel{up: make(chan []byte, queue), down: make(chan transport.Datagram, queue)}
}

// probe connects, disconnects, and returns the server's key.
func (t *tunnel) probe(ctx context.Context, pinned []byte, timeout time.Duration) ([]byte, error) {
	c, err := t.connect(ctx, pinned, timeout)
	if err != nil {
		return nil, err
	}
	c.disconnect()
	return c.ServerKey(), nil
}

// dispatch passes each page's datagrams to its tunnel. Nil data means that the page has disconnected.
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
	for _, t := range g.tunnels {
		if t.page == page {
			t.page = link.Addr{}
		}
	}
}

func (g *Gateway) tunnelFor(ctx context.Context, page link.Addr) *tunnel {
	for _, owner := range []link.Addr{page, {}} {
		if i := slices.IndexFunc(g.tunnels, func(t *tunnel) bool { return t.page == owner }); i >= 0 {
			g.tunnels[i].page = page
			return g.tunnels[i]
		}
	}
	t := newTunnel()
	t.page = page
	g.tunnels = append(g.tunnels, t)
	g.running.Go(func() { g.forward(ctx, t) })
	return t
}

// forward moves a tunnel's datagrams both ways until ctx ends.
func (g *Gateway) forward(ctx context.Context, t *tunnel) {
	for {
		select {
		case datagram := <-t.up:
			if t.route != nil || g.findRoute(ctx, t) {
				t.route.Send(datagram)
			}
		case d := <-t.down:
			g.mu.Lock()
			page := t.page
			g.mu.Unlock()
			g.hub.Send(page, d.Data)
		case <-ctx.Done():
			if t.route != nil {
				t.route.Close()
			}
			return
		}
	}
}

func (g *Gateway) findRoute(ctx context.Context, t *tunnel) bool {
	route, err := g.config.Target.Open(ctx, t.down)
	if err != nil {
		g.config.Log.Warn("cannot connect another page", "error", err)
		for range len(t.up) {
			<-t.up
		}
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	t.route = route
	g.newest = route
	return true
}
