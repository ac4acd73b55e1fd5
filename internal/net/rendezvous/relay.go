package rendezvous

import (
	"cmp"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"

	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/icemux"
)

const realm = "entrain"

var errNoRelay = errors.New("no relay can be had")

// ticket lets one guest open one relay, which carries datagrams to and from one host.
type ticket struct {
	name               string
	guest, host, local netip.Addr
	port               uint16 // once the relay is open
}

// relay is the STUN and TURN server. So that it is neither an open relay nor a reflector, it answers only addresses
// that TCP has verified, and forwards only between the guest and the host of a ticket.
type relay struct {
	server      *turn.Server
	connections *transport.ConnLimiter
	open        transport.ConnLimiter
	rate        int
	ports       [2]uint16
	log         *slog.Logger

	mu      sync.Mutex
	tickets map[string]*ticket
}

func newRelay(socket *net.UDPConn, connections *transport.ConnLimiter, config Config) (r *relay, err error) {
	r = &relay{connections: connections, rate: cmp.Or(config.RelayRate, DefaultRelayRate), ports: config.RelayPorts, log: config.Log, tickets: map[string]*ticket{}}
	r.open.Max = cmp.Or(config.MaxRelays, DefaultMaxRelays)
	r.open.PerAddress = config.MaxPerAddress
	isVerified := func(ip netip.Addr, _ int) bool { return r.connections.Has(ip) || r.open.Has(ip) }
	r.server, err = turn.NewServer(turn.ServerConfig{
		Realm: realm, LoggerFactory: icemux.Quiet, AuthHandler: r.authenticate,
		PacketConnConfigs: []turn.PacketConnConfig{{PacketConn: filteredConn{socket, isVerified, nil}, RelayAddressGenerator: r}},
	})
	return r, err
}

func (r *relay) close() error { return r.server.Close() }

func (r *relay) issue(guest, host, local netip.Addr) *ticket {
	t := &ticket{name: rand.Text(), guest: guest, host: host, local: local}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tickets[t.name] = t
	return t
}

// revoke deletes an unused ticket. One in use is deleted when its relay closes.
func (r *relay) revoke(t *ticket) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.port == 0 {
		delete(r.tickets, t.name)
	}
}

func (r *relay) portOf(t *ticket) uint16 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return t.port
}

func (r *relay) authenticate(request *turn.RequestAttributes) (user string, key []byte, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.tickets[request.Username]
	if t == nil || t.guest != ipOf(request.SrcAddr) {
		return "", nil, false
	}
	return t.name, turn.GenerateAuthKey(t.name, realm, t.name), true
}

// AllocatePacketConn implements turn.RelayAddressGenerator.
func (r *relay) AllocatePacketConn(config turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.tickets[config.UserID]
	if t == nil || t.port != 0 {
		return nil, nil, errNoRelay
	}
	leave, err := r.open.Acquire(t.guest)
	if err != nil {
		return nil, nil, err
	}
	socket, err := r.listen(t.local)
	if err != nil {
		leave()
		return nil, nil, err
	}
	t.port = socket.LocalAddr().(*net.UDPAddr).AddrPort().Port()
	r.log.Debug("relay opened", "guest", t.guest, "host", t.host)
	budget := rate.NewLimiter(rate.Limit(r.rate), r.rate)
	allows := func(ip netip.Addr, size int) bool { return ip == t.host && budget.AllowN(time.Now(), size) }
	return filteredConn{socket, allows, func() {
		leave()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.tickets, t.name)
	}}, socket.LocalAddr(), nil
}

func (r *relay) listen(ip netip.Addr) (socket *net.UDPConn, err error) {
	for port := int(r.ports[0]); port <= int(r.ports[1]); port++ {
		socket, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(port))))
		if err == nil {
			break
		}
	}
	return socket, err
}

// Validate implements turn.RelayAddressGenerator.
func (*relay) Validate() error { return nil }

// AllocateListener refuses to relay TCP.
func (*relay) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errNoRelay
}

// AllocateConn refuses to relay TCP.
func (*relay) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errNoRelay }

// filteredConn is a socket that silently drops, in both directions, the datagrams that allows rejects.
type filteredConn struct {
	net.PacketConn
	allows  func(peer netip.Addr, size int) bool
	onClose func()
}

func (s filteredConn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		size, from, err := s.PacketConn.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) || err == nil && s.allows(ipOf(from), size) {
			return size, from, err // any other error concerns one datagram, but pion would stop for good
		}
	}
}

func (s filteredConn) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if !s.allows(ipOf(to), len(datagram)) {
		return len(datagram), nil
	}
	return s.PacketConn.WriteTo(datagram, to)
}

func (s filteredConn) Close() error {
	if s.onClose != nil {
		s.onClose()
	}
	return s.PacketConn.Close()
}

func ipOf(addr net.Addr) netip.Addr { return addr.(*net.UDPAddr).AddrPort().Addr().Unmap() }
