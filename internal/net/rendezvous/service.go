package rendezvous

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/address"
	"github.com/entrain/entrain/internal/net/transport/tcp"
	"github.com/entrain/entrain/internal/net/transport/ws"
	"github.com/entrain/entrain/internal/netcode/clock"
)

// Defaults of a [Config].
const (
	DefaultMaxConnections = 4096
	DefaultMaxRelays      = 256
	DefaultRelayRate      = 1 << 20
)

// offerLimit is how fast guests may come to one room.
var offerLimit = clock.Limit{Interval: time.Second / 10, Burst: 100}

// Config sets up a [Service]. A zero limit is its default.
type Config struct {
	Listen netip.AddrPort // for both TCP and UDP
	// MaxConnections limits hosts, plus guests who are still connecting.
	MaxConnections int
	MaxRelays      int
	// MaxPerAddress applies to each of those two, and has the meaning of link.Config.MaxPerAddress.
	MaxPerAddress int
	RelayRate     int       // bytes a second through one relay, both ways together
	RelayPorts    [2]uint16 // the first and the last; zero leaves them to the system
	Log           *slog.Logger
}

// Service introduces guests to hosts, and relays between those who cannot connect. It is safe for concurrent use.
type Service struct {
	log         *slog.Logger
	addr        netip.AddrPort
	began       time.Time
	connections transport.ConnLimiter
	relay       *relay
	http        *http.Server
	alive       context.Context
	stop        context.CancelFunc
	handlers    sync.WaitGroup

	mu        sync.Mutex
	rooms     map[string]*room
	lastGuest uint64
}

// room is a registered host. The service's lock guards offers and guests.
type room struct {
	conn   signalConn
	hostIP netip.Addr
	offers clock.Bucket
	guests map[uint64]chan signal
}

// Serve returns once the service is listening. It runs until Close.
func Serve(config Config) (*Service, error) {
	listener, socket, err := address.Bind(config.Listen)
	if err != nil {
		return nil, err
	}
	s := &Service{log: config.Log, addr: listener.Addr().(*net.TCPAddr).AddrPort(), began: time.Now(), rooms: map[string]*room{}}
	s.connections.Max = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	s.connections.PerAddress = config.MaxPerAddress
	s.relay, err = newRelay(socket, &s.connections, config)
	if err != nil {
		return nil, errors.Join(err, listener.Close(), socket.Close())
	}
	routes := http.NewServeMux()
	routes.Handle("GET /host", s.accept(s.serveHost))
	routes.Handle("GET /join/{room}", s.accept(s.serveGuest))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.http = tcp.NewServer(routes, s.log)
	s.alive, s.stop = context.WithCancel(context.Background())
	s.handlers.Go(func() {
		defer s.stop()
		_ = s.http.Serve(tcp.LimitedListener{TCPListener: listener, Limiter: &s.connections})
	})
	return s, nil
}

// Addr is the address that the service is bound to.
func (s *Service) Addr() netip.AddrPort { return s.addr }

// Done is closed once the service is stopping: by Close, or because its port failed.
func (s *Service) Done() <-chan struct{} { return s.alive.Done() }

// Close ends every room and relay. Games that connected directly go on.
func (s *Service) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	err := s.http.Close()
	s.handlers.Wait()
	return errors.Join(err, s.relay.close())
}

// accept runs serve on a WebSocket, and passes its error to the caller as a refusal.
func (s *Service) accept(serve func(sc signalConn, r *http.Request, remote netip.Addr) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		isOpen := s.alive.Err() == nil
		if isOpen {
			s.handlers.Add(1)
			defer s.handlers.Done()
		}
		s.mu.Unlock()
		if !isOpen {
			return
		}
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return // Accept has answered with the reason
		}
		defer conn.CloseNow()
		conn.SetReadLimit(maxSignal)
		remote, _ := netip.ParseAddrPort(r.RemoteAddr)
		if err := serve(signalConn{conn}, r, remote.Addr().Unmap()); err != nil {
			_ = signalConn{conn}.send(s.alive, signal{Refusal: err.Error()})
		}
	}
}

func (s *Service) serveHost(sc signalConn, _ *http.Request, remote netip.Addr) error {
	hello, err := sc.expect(s.alive)
	if err != nil {
		return err
	}
	name := RoomOf(hello.Secret)
	own := &room{conn: sc, hostIP: remote, guests: map[uint64]chan signal{}}
	s.openRoom(name, own)
	defer s.closeRoom(name, own)
	if err := sc.send(s.alive, signal{Room: name}); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(s.alive)
	defer stop()
	s.handlers.Go(func() { defer stop(); ws.KeepAlive(ctx, sc.Conn) })
	for {
		answer, err := sc.receive(ctx)
		if err != nil {
			return err
		}
		s.mu.Lock()
		select {
		case own.guests[answer.Guest] <- answer:
		default:
		}
		s.mu.Unlock()
	}
}

// openRoom replaces any room of the same name, which a host that reconnects leaves behind.
func (s *Service) openRoom(name string, r *room) {
	s.mu.Lock()
	earlier := s.rooms[name]
	s.rooms[name] = r
	s.mu.Unlock()
	if earlier != nil {
		_ = earlier.conn.CloseNow()
	}
	s.log.Debug("room opened", "host", r.hostIP) // never its name, which is half of an invite
}

func (s *Service) closeRoom(name string, r *room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rooms[name] == r {
		delete(s.rooms, name)
	}
}

func (s *Service) serveGuest(sc signalConn, r *http.Request, remote netip.Addr) error {
	host, id, answers, err := s.addGuest(r.PathValue("room"))
	if err != nil {
		return err
	}
	defer func() { s.mu.Lock(); delete(host.guests, id); s.mu.Unlock() }()
	local := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).AddrPort().Addr().Unmap()
	ticket := s.relay.issue(remote, host.hostIP, local)
	defer s.relay.revoke(ticket)
	if err := sc.send(s.alive, signal{Ticket: ticket.name}); err != nil {
		return err
	}
	offer, err := sc.expect(s.alive)
	if err != nil {
		return err
	}
	// The host sends only to the address that TCP has verified, and to the relay. It learns others from the guest's ICE checks.
	verified := slices.DeleteFunc(offer.Candidates, func(c netip.AddrPort) bool { return c.Addr().Unmap() != remote })
	offer = signal{Guest: id, Ufrag: offer.Ufrag, Password: offer.Password, Candidates: verified, RelayPort: s.relay.portOf(ticket)}
	if len(offer.Ufrag)+len(offer.Password) > 512 {
		return errors.New("the credentials are too long")
	}
	if host.conn.send(s.alive, offer) != nil {
		return errNoHost
	}
	select {
	case answer := <-answers:
		return sc.send(s.alive, answer)
	case <-time.After(signalTime / 2):
	case <-s.alive.Done():
	}
	return errors.New("the host does not answer the rendezvous")
}

var errNoHost = errors.New("nobody is hosting this invite: the server has stopped, or the invite is wrong")

func (s *Service) addGuest(name string) (r *room, id uint64, answers chan signal, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r = s.rooms[name]
	if r == nil {
		return nil, 0, nil, errNoHost
	}
	if !r.offers.Take(time.Since(s.began), offerLimit) {
		return nil, 0, nil, errors.New("too many guests are arriving at once; try again shortly")
	}
	s.lastGuest++
	answers = make(chan signal, 1)
	r.guests[s.lastGuest] = answers
	return r, s.lastGuest, answers, nil
}
