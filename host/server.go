package host

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/transport"
	"github.com/entrain/entrain/internal/transport/udp"
	"github.com/entrain/entrain/internal/transport/ws"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

const (
	serverQueue = 4096 // datagrams, each way
	farewell    = "the server is shutting down"
)

// ServerConfig sets up a [Server]. The zero value is good.
type ServerConfig struct {
	// Listen is HOST:PORT, for both TCP and UDP. Empty is [DefaultAddress], and port 0 picks a free one.
	Listen string
	// Sector sets up the state machine.
	Sector sector.Config
	// Page answers every HTTP path but /ws, /healthz and /sectors. Nil answers 404.
	Page http.Handler
	// Log hears of arrivals, departures and faults. Nil is slog.Default.
	Log *slog.Logger
	// OnEvent, if set, runs on the loop for each event. It must not block, nor call Do or Close.
	OnEvent func(now time.Duration, server *sector.Server, event sector.Event)
}

// Server hosts sectors on a port. It is safe for concurrent use.
type Server struct {
	config  ServerConfig
	loop    *loop
	core    *sector.Server
	journal *journal
	socket  *udp.Socket
	hub     *ws.Hub
	http    *http.Server
	serving sync.WaitGroup
	err     error // why HTTP failed
}

// Serve opens a sector for each scene, and returns once players can join. The server runs until Close.
func Serve(config ServerConfig, scenes ...*scene.Scene) (*Server, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	address, err := resolve(context.Background(), cmp.Or(config.Listen, DefaultAddress))
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, loop: newLoop(serverQueue)}
	if s.core, err = sector.NewServer(config.Sector); err != nil {
		return nil, err
	}
	for _, sc := range scenes {
		if _, err := s.core.Open(s.loop.now(), sc); err != nil {
			return nil, err
		}
	}
	listener, socket, err := bind(address, s.loop.inbox)
	if err != nil {
		return nil, err
	}
	s.socket, s.hub, s.journal = socket, ws.NewHub(s.loop.inbox, link.DefaultMaxConns), newJournal(config.Log)
	s.http = s.newHTTPServer()
	s.serving.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.err = err
			s.loop.signalStop()
		}
	})
	go s.loop.run(s)
	return s, nil
}

// Addr is the address that the server is bound to.
func (s *Server) Addr() netip.AddrPort { return s.socket.Addr() }

// URL is where a browser on this machine finds the page.
func (s *Server) URL() string { return "http://" + reachable(s.Addr()).String() + "/" }

// Do runs a function on the loop, between ticks, and waits for it. The function must not block, keep
// what it is given, or call Do or Close. The only error is [ErrStopped].
func (s *Server) Do(call func(now time.Duration, server *sector.Server)) error {
	return s.loop.do(func(now time.Duration) { call(now, s.core) })
}

// Done is closed once the server has stopped: by Close, or because its port failed.
func (s *Server) Done() <-chan struct{} { return s.loop.done }

// Close tells the players, frees the port and waits for the server's goroutines. If the server had
// already stopped by itself, it returns the cause.
func (s *Server) Close() error {
	s.loop.stop()
	return s.err
}

func (s *Server) receive(now time.Duration, datagram transport.Datagram) {
	s.core.Receive(now, sector.Addr(datagram.From), datagram.Data)
}

func (s *Server) advance(now time.Duration) (deadline time.Duration, ended bool) {
	s.core.Advance(now, s.send)
	for _, event := range s.core.Events() {
		s.journal.note(now, event)
		if s.config.OnEvent != nil {
			s.config.OnEvent(now, s.core, event)
		}
	}
	return s.core.Deadline(), false
}

func (s *Server) send(to sector.Addr, datagram []byte) {
	if to.Stream == 0 {
		s.socket.Send(link.Addr(to), datagram)
	} else {
		s.hub.Send(link.Addr(to), datagram)
	}
}

func (s *Server) finish(now time.Duration) {
	s.core.Close(now, farewell, s.send)
	_, _ = s.socket.Close(), s.http.Close()
	s.hub.Close()
	s.serving.Wait()
	s.journal.close()
	stats := s.core.Stats()
	s.config.Log.Info("stopped", "bytes_sent", stats.BytesSent, "bytes_received", stats.BytesReceived,
		"dropped", stats.Dropped(), "unsent", s.socket.Unsent()+s.hub.Unsent(), "desyncs", stats.Desyncs)
}
