// Package icemux lets pion's ICE agents share the game's UDP socket.
//
// It replaces pion's UDPMuxDefault, which queues without limit, keeps any number of addresses for
// a peer, and cannot reply from the address that a request was sent to.
package icemux

import (
	"crypto/rand"
	"net/netip"
	"strings"
	"sync"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

// Quiet disables pion's logging to standard error, which any remote sender could trigger.
var Quiet logging.LoggerFactory = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

// Mux routes datagrams to ports. It is safe for concurrent use.
type Mux struct {
	send func(to link.Addr, datagram []byte)

	mu     sync.Mutex // also guards the ports' routes
	byName map[string]*Port
	byPeer map[netip.AddrPort]*Port
}

// New returns a mux that writes through send, which must not wait.
func New(send func(to link.Addr, datagram []byte)) *Mux {
	return &Mux{send: send, byName: map[string]*Port{}, byPeer: map[netip.AddrPort]*Port{}}
}

// Open returns a port for one agent, which must use the port's credentials.
func (m *Mux) Open() *Port {
	p := &Port{Ufrag: rand.Text()[:12], Password: rand.Text(), mux: m, routes: map[netip.AddrPort]link.Addr{}}
	p.v4 = newConn(p, placeholder4)
	p.v6 = newConn(p, placeholder6)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.byName[p.Ufrag] = p
	return p
}

// Receive reports whether a datagram is for some port. It never blocks, and keeps no state for unknown senders.
func (m *Mux) Receive(d transport.Datagram) bool {
	name, isCheck := targetUfrag(d.Data)
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.byPeer[d.From.IP]
	if isCheck {
		p = m.byName[name]
	}
	if p == nil || !p.allows(d.From.IP) {
		return false
	}
	select {
	case p.connFor(d.From.IP.Addr()).inbox <- d:
	default:
	}
	return true
}

// targetUfrag returns the ufrag that a connectivity check is for.
func targetUfrag(datagram []byte) (ufrag string, isCheck bool) {
	message := stun.Message{Raw: datagram}
	if !stun.IsMessage(datagram) || message.Decode() != nil || message.Type != stun.BindingRequest {
		return "", false
	}
	username, _ := message.Get(stun.AttrUsername)
	ufrag, _, _ = strings.Cut(string(username), ":")
	return ufrag, true
}
