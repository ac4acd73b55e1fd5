// Package gateway lets a browser play on a server that only UDP reaches. It serves the page on this machine and
// forwards each WebSocket's datagrams still encrypted: only the page and the server hold the keys.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/dial"
	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/address"
	"github.com/entrain/entrain/internal/net/transport/tcp"
	"github.com/entrain/entrain/internal/net/transport/ws"
)

const (
	maxPages = 16
	queue    = 256 // datagrams
)

// Config sets up a [Gateway].
type Config struct {
	Target dial.Target
	Known  identity.KnownServers
	Listen netip.AddrPort
	Page   http.Handler
	Log    *slog.Logger
	// JoinTimeout is how long Open keeps trying to reach the server. Zero is 30 s.
	JoinTimeout time.Duration
}

// Gateway is safe for concurrent use.
type Gateway struct {
	config  Config
	addr    netip.AddrPort
	hub     *ws.Hub
	http    *http.Server
	stop    context.CancelFunc
	running sync.WaitGroup
	fetches chan struct{} // semaphore for downloads of art

	mu      sync.Mutex
	tunnels []*tunnel
	newest  dial.Route
}

// Open returns once the server has answered with the right key. The gateway runs until Close.
func Open(ctx context.Context, config Config) (*Gateway, error) {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(config.Listen))
	if err != nil {
		return nil, err
	}
	g := &Gateway{config: config, fetches: make(chan struct{}, maxFetches), addr: listener.Addr().(*net.TCPAddr).AddrPort()}
	first := newTunnel()
	if err := g.verifyServer(ctx, first); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot join %s: %w", config.Target.Name(), err), listener.Close())
	}
	ctx, g.stop = context.WithCancel(context.WithoutCancel(ctx))
	up := make(chan transport.Datagram)
	g.hub = ws.NewHub(up, ws.Config{
		MaxPeers: maxPages,
		Answer:   func(context.Context, ws.Remote, string) ws.Signal { return ws.Signal{Via: g.Via()} },
		OnLeave:  func(page link.Addr) { up <- transport.Datagram{From: page} },
	})
	g.tunnels = []*tunnel{first}
	g.newest = first.route
	g.running.Go(func() { g.forward(ctx, first) })
	g.running.Go(func() { g.dispatch(ctx, up) })

	routes := http.NewServeMux()
	routes.Handle("GET /ws", g.hub)
	routes.HandleFunc("GET /sectors", g.serveSectors)
	routes.HandleFunc("GET /art/{name}", g.serveArt)
	routes.HandleFunc("/", g.servePage)
	g.http = tcp.NewServer(routes, config.Log)
	g.running.Go(func() { _ = g.http.Serve(listener) })
	return g, nil
}

func (g *Gateway) verifyServer(ctx context.Context, t *tunnel) error {
	target := &g.config.Target
	finish, err := target.Trust(g.config.Known)
	if err != nil {
		return err
	}
	var left time.Duration
	t.route, left, err = target.OpenWithRetry(ctx, t.down, g.config.JoinTimeout)
	if err != nil {
		return err
	}
	target.Key, err = t.probe(ctx, target.Key, left)
	err = finish(target.Key, err)
	if err != nil {
		t.route.Close()
	}
	return err
}

// URL is where a browser finds the page.
func (g *Gateway) URL() string { return "http://" + address.Reachable(g.addr).String() + "/" }

// Via is "direct" or "relay".
func (g *Gateway) Via() string { return g.route().Via() }

// Close waits for the gateway's goroutines.
func (g *Gateway) Close() {
	_ = g.http.Close()
	g.hub.Close()
	g.stop()
	g.running.Wait()
}

func (g *Gateway) route() dial.Route {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.newest
}

func (g *Gateway) serveSectors(w http.ResponseWriter, _ *http.Request) {
	list := g.route().Sectors()
	if list == nil {
		list = []byte("[]")
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(list)
}

// servePage redirects to add the server's key to the URL, so that the page always pins it.
func (g *Gateway) servePage(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	key := identity.Format(g.config.Target.Key)
	if path := r.URL.Path; (path == "/" || path == "/index.html") && query.Get("key") != key {
		query.Set("key", key)
		http.Redirect(w, r, "/?"+query.Encode(), http.StatusFound)
		return
	}
	g.config.Page.ServeHTTP(w, r)
}
