package dial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/rendezvous"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/address"
	"github.com/entrain/entrain/internal/net/transport/udp"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const (
	queue      = 256 // datagrams
	retryDelay = time.Second
)

// Route carries datagrams to one server. It is safe for concurrent use.
type Route interface {
	// Send never waits.
	Send(datagram []byte)
	// Via is "direct" or "relay".
	Via() string
	// Sectors is the server's list of sectors, or nil unless the rendezvous supplied it.
	Sectors() json.RawMessage
	// Close sends what is queued.
	Close()
}

// Open finds a route, which delivers incoming datagrams to inbox until it is closed.
func (t Target) Open(ctx context.Context, inbox chan<- transport.Datagram) (Route, error) {
	server, err := address.Resolve(ctx, t.Address)
	if err != nil {
		return nil, err
	}
	server = address.Reachable(server)
	if t.Room != "" {
		return rendezvous.Dial(ctx, server, t.Room, inbox)
	}
	socket, err := udp.Listen(localFor(server), inbox, queue)
	if err != nil {
		return nil, fmt.Errorf("cannot open a UDP socket: %w", err)
	}
	return udpRoute{socket, server}, nil
}

// OpenWithRetry calls Open until it succeeds or the timeout passes; zero means [wire.JoinTimeout]. An attempt in
// progress is not cut short. It returns the time left for a handshake, which is always positive.
func (t Target) OpenWithRetry(ctx context.Context, inbox chan<- transport.Datagram, timeout time.Duration) (route Route, left time.Duration, err error) {
	return retry(ctx, cmp.Or(timeout, wire.JoinTimeout), func() (Route, error) { return t.Open(ctx, inbox) })
}

func retry(ctx context.Context, timeout time.Duration, open func() (Route, error)) (Route, time.Duration, error) {
	for began := time.Now(); ; {
		route, err := open()
		left := timeout - time.Since(began).Truncate(time.Second)
		switch {
		case err == nil:
			return route, max(left, min(timeout, wire.Timeout)), nil
		case isWrongAddress(err) || left < retryDelay:
			return nil, 0, err
		}
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
			return nil, 0, fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
}

// isWrongAddress reports whether an error is permanent, so that retrying is pointless.
func isWrongAddress(err error) bool {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return isLookup && lookup.IsNotFound || errors.Is(err, rendezvous.ErrNotAService)
}

// localFor returns the address to bind. For a loopback server that is loopback, so that the socket is not exposed.
// Otherwise it is the wildcard, so that the system can change the source address with the route.
func localFor(server netip.AddrPort) netip.AddrPort {
	switch ip := server.Addr(); {
	case !ip.IsLoopback():
		return netip.AddrPort{}
	case ip.Is4():
		return address.Reachable(netip.AddrPort{})
	}
	return netip.AddrPortFrom(netip.IPv6Loopback(), 0)
}

// udpRoute sends straight to the server's address.
type udpRoute struct {
	socket *udp.Socket
	server netip.AddrPort
}

func (p udpRoute) Send(datagram []byte)   { p.socket.Send(link.Addr{IP: p.server}, datagram) }
func (udpRoute) Via() string              { return "direct" }
func (udpRoute) Sectors() json.RawMessage { return nil }
func (p udpRoute) Close()                 { _ = p.socket.Close() }
