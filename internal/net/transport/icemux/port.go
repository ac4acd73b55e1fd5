package icemux

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/stun/v4"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

const (
	portQueue = 128 // datagrams
	maxRoutes = 16  // addresses of one peer
)

// An agent needs a local candidate of each family to check from. Peers are told the real addresses instead.
var (
	placeholder4 = netip.MustParseAddrPort("192.0.2.0:9")
	placeholder6 = netip.MustParseAddrPort("[2001:db8::]:9")
)

// Port is one agent's share of the socket: an ice.UDPMux.
//
// A connectivity check proves that the peer has the password, but not that its source address
// is real. So a port pins the first address to which it sends anything but STUN, and ignores
// all others. The DTLS cookie then validates that address.
type Port struct {
	Ufrag, Password string

	mux    *Mux
	v4, v6 *conn
	routes map[netip.AddrPort]link.Addr // where the agent has written; nil once closed
	pinned netip.AddrPort
}

func (p *Port) allows(peer netip.AddrPort) bool {
	if p.pinned.IsValid() {
		return peer == p.pinned
	}
	_, isKnown := p.routes[peer]
	return isKnown || p.routes != nil && len(p.routes) < maxRoutes
}

func (p *Port) connFor(ip netip.Addr) *conn {
	if ip.Is4() {
		return p.v4
	}
	return p.v6
}

// Conn is the port as a socket, for peers of ip's family.
func (p *Port) Conn(ip netip.Addr) net.PacketConn { return p.connFor(ip.Unmap()) }

// GetConn implements ice.UDPMux.
func (p *Port) GetConn(_ string, local net.Addr) (net.PacketConn, error) {
	return p.Conn(local.(*net.UDPAddr).AddrPort().Addr()), nil
}

// GetListenAddresses implements ice.UDPMux.
func (p *Port) GetListenAddresses() []net.Addr { return []net.Addr{p.v4.LocalAddr(), p.v6.LocalAddr()} }

// RemoveConnByUfrag implements ice.UDPMux. It does nothing, since the port's owner closes it.
func (p *Port) RemoveConnByUfrag(string) {}

// Close forgets the peer, and ends any read.
func (p *Port) Close() error {
	p.mux.mu.Lock()
	defer p.mux.mu.Unlock()
	delete(p.mux.byName, p.Ufrag)
	for peer := range p.routes {
		if p.mux.byPeer[peer] == p {
			delete(p.mux.byPeer, peer)
		}
	}
	p.routes = nil
	p.v4.stop()
	p.v6.stop()
	return nil
}

// conn is a port's net.PacketConn for one family. It has no deadlines: a write never waits, and Close ends a read.
type conn struct {
	port   *Port
	local  *net.UDPAddr
	inbox  chan transport.Datagram
	closed chan struct{}
	stop   func()
	latest link.Addr // of the datagram last read, which an agent answers before it reads on
}

func newConn(p *Port, local netip.AddrPort) *conn {
	c := &conn{port: p, local: net.UDPAddrFromAddrPort(local), inbox: make(chan transport.Datagram, portQueue), closed: make(chan struct{})}
	c.stop = sync.OnceFunc(func() { close(c.closed) })
	return c
}

func (c *conn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case d := <-c.inbox:
		c.port.mux.mu.Lock()
		defer c.port.mux.mu.Unlock()
		c.latest = d.From
		return copy(buffer, d.Data), net.UDPAddrFromAddrPort(d.From.IP), nil
	case <-c.closed:
		return 0, nil, io.EOF
	}
}

func (c *conn) WriteTo(datagram []byte, to net.Addr) (int, error) {
	peer := to.(*net.UDPAddr).AddrPort()
	if route, ok := c.route(netip.AddrPortFrom(peer.Addr().Unmap(), peer.Port()), stun.IsMessage(datagram)); ok {
		c.port.mux.send(route, datagram)
	}
	return len(datagram), nil
}

func (c *conn) route(peer netip.AddrPort, isSTUN bool) (link.Addr, bool) {
	p := c.port
	p.mux.mu.Lock()
	defer p.mux.mu.Unlock()
	if p.routes == nil || !p.allows(peer) {
		return link.Addr{}, false
	}
	route := link.Addr{IP: peer, Local: p.routes[peer].Local}
	if c.latest.IP == peer {
		route = c.latest
	}
	p.routes[peer] = route
	// A forged check from another peer's address must not take over that peer's datagrams.
	if owner := p.mux.byPeer[peer]; owner == nil || !owner.pinned.IsValid() {
		p.mux.byPeer[peer] = p
	}
	if !isSTUN {
		p.pinned = peer
	}
	return route, true
}

func (c *conn) Close() error                     { c.stop(); return nil }
func (c *conn) LocalAddr() net.Addr              { return c.local }
func (c *conn) SetDeadline(time.Time) error      { return nil }
func (c *conn) SetReadDeadline(time.Time) error  { return nil }
func (c *conn) SetWriteDeadline(time.Time) error { return nil }
