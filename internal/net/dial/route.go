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
	// Sectors is the server's list of them, if finding the route brought one.
	Sectors() json.RawMessage
	// Close sends what is queued.
	Close()
}

// Open finds a route, and from then until its Close puts what arrives in inbox.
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

// OpenWithRetry tries Open until it works or the timeout has passed, which for zero is [wire.JoinTimeout]. An attempt that
// has begun may finish. It returns the time that is left for a handshake, and always leaves some.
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

// isWrongAddress tells a mistake from an outage.
func isWrongAddress(err error) bool {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return isLookup && lookup.IsNotFound || errors.Is(err, rendezvous.ErrNotAService)
}

// localFor leaves the source address to the system, which may change it with the route. A client of
// this machine's own server stays out of the network's reach.
func localFor(server netip.AddrPort) netip.AddrPort {
	switch ip := server.Addr(); {
	case !ip.IsLoopback():
		return netip.AddrPort{}
	case ip.Is4():
		return address.Reachable(netip.AddrPort{})
	}
	return netip.AddrPortFrom(netip.IPv6Loopback(), 0)
}

// udpRoute is a route to a server that has an address.
type udpRoute struct {
	socket *udp.Socket
	server netip.AddrPort
}

func (p udpRoute) Send(datagram []byte)   { p.socket.Send(link.Addr{IP: p.server}, datagram) }
func (udpRoute) Via() string              { return "direct" }
func (udpRoute) Sectors() json.RawMessage { return nil }
func (p udpRoute) Close()                 { _ = p.socket.Close() }
