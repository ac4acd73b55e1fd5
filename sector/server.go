package sector

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/scene"
)

// Addr says where a datagram came from, and so where its answer goes.
type Addr struct {
	IP     netip.AddrPort
	Stream uint64     // 0 for UDP; otherwise it numbers a connection such as a WebSocket
	Local  netip.Addr // the address it was sent to, if the socket has several
}

func (a Addr) String() string { return link.Addr(a).String() }

// Config sets up a server. The zero Config is good.
type Config struct {
	// Random gives keys and tokens. Nil is crypto/rand; only a simulation should set it.
	Random io.Reader
	// Grace is how long a player whose connection is lost keeps their place.
	// Zero is 90 s. A full sector gives the place to a newcomer sooner.
	Grace time.Duration
	// Key is the server's private key, of 32 bytes. Nil draws one, which no client can know beforehand.
	Key []byte
	// MaxConnections limits the clients of all sectors together. Zero is 4,096.
	MaxConnections int
	// MaxPerAddress limits those from one IPv4 address or IPv6 /64. Zero is 64, with no limit for
	// loopback. A negative number is no limit at all.
	MaxPerAddress int
	// FullRollback has a rollback simulate the whole world, and not just what it changes. The bits are the same.
	FullRollback bool
	// Stopwatch reads a clock that runs while the server works. With it, the server bounds the time that
	// each sector takes from the others, and reports overload. host.Serve sets one; a simulation needs none.
	Stopwatch func() time.Duration

	// Verify checks a token, and says whose it is; a token.Key has such a method. Nil refuses all tokens.
	Verify func(token string) (manager.Identity, error)
	// Policy, if set, has the last word on each request: nil grants it, and an error is the reason
	// for refusing. To leave one to the scene's rules, return the case's Verdict. Quotas still
	// apply. It must not change the match.
	Policy func(m *game.Match, c manager.Case) error
}

// Stats counts what a server has handled. Bytes are whole datagrams.
type Stats struct {
	Connections              int
	BytesSent, BytesReceived uint64

	// Datagrams that were dropped, by cause.
	Malformed, Unknown, Replayed, Forged, Refused uint64

	Inputs        int // accepted
	LateInputs    int // of those, for a tick that had run
	MovedInputs   int // of those, too late to keep their tick
	RefusedInputs int // too far ahead; also states that a client had no right to send
	Desyncs       int

	Ticks  uint64 // run, by all sectors
	Panics int    // each of which stopped a sector

	Overloads int           // times that a sector began to run slower than real time
	LostTime  time.Duration // that sectors did not simulate, because they were too far behind
	// CostlySpawns counts the spawned bodies that were made static, or removed if temporary, because they slowed their sector.
	CostlySpawns int
}

// Dropped returns the number of datagrams dropped for any cause.
func (s Stats) Dropped() uint64 { return s.Malformed + s.Unknown + s.Replayed + s.Forged + s.Refused }

// Server hosts sectors behind one address.
type Server struct {
	config   Config
	listener *link.Listener
	sectors  []*Sector
	stopped  []string   // the names of sectors that panicked
	sessions []*session // in order of arrival
	byConn   map[*link.Conn]*session
	catering

	now     time.Duration
	replies []reply // to send at the next Advance
	events  []Event
	stats   Stats
	inputs  mode.InputStats
	report  wire.Report
	closed  bool
}

type reply struct {
	to       Addr
	datagram []byte
}

const maxReplies = 4096

// NewServer returns a server with no sectors.
func NewServer(config Config) (*Server, error) {
	if config.Grace < 0 {
		return nil, fmt.Errorf("the grace period is %v; it must not be negative", config.Grace)
	}
	config.Grace = cmp.Or(config.Grace, 90*time.Second)
	if config.Random == nil {
		config.Random = rand.Reader
	}
	listener, err := link.Listen(link.Config{
		Protocol: wire.Protocol, Random: config.Random, FirstCounter: wire.FirstCount,
		Key: config.Key, MaxConns: config.MaxConnections, MaxPerAddress: config.MaxPerAddress,
	})
	if err != nil {
		return nil, err
	}
	return &Server{config: config, listener: listener, byConn: map[*link.Conn]*session{}}, nil
}

// PublicKey is what clients can pin, as their ServerKey.
func (s *Server) PublicKey() []byte { return s.listener.PublicKey() }

// Open starts a sector, named as its scene. A client that names none joins the first.
func (s *Server) Open(now time.Duration, sc *scene.Scene) (*Sector, error) {
	sector, err := startSector(s, now, sc)
	if err != nil {
		return nil, err
	}
	if _, taken := s.Sector(sector.Name()); taken || slices.Contains(s.catered, sector.Name()) {
		return nil, fmt.Errorf("there is already a sector named %q", sector.Name())
	}
	s.sectors = append(s.sectors, sector)
	return sector, nil
}

// Sectors returns the sectors, in the order opened.
func (s *Server) Sectors() []*Sector { return slices.Clone(s.sectors) }

// Sector finds a sector by name; "" is the first.
func (s *Server) Sector(name string) (*Sector, bool) {
	for _, sector := range s.sectors {
		if name == "" || name == sector.Name() {
			return sector, true
		}
	}
	return nil, false
}

// Receive takes a datagram, which it does not keep. Any answer goes at the next Advance.
func (s *Server) Receive(now time.Duration, from Addr, datagram []byte) {
	if s.closed {
		return
	}
	s.now = now
	s.stats.BytesReceived += uint64(len(datagram))
	conn, payload, answer := s.listener.Receive(now, link.Addr(from), datagram)
	if answer != nil && len(s.replies) < maxReplies {
		s.replies = append(s.replies, reply{from, slices.Clone(answer)})
	}
	if conn == nil {
		return
	}
	ses := s.byConn[conn]
	if ses == nil {
		ses = &session{server: s, conn: conn, began: now}
		s.byConn[conn], s.sessions = ses, append(s.sessions, ses)
	}
	began := s.stopwatch()
	ses.receive(now, payload)
	ses.charge(began)
}

// Advance runs the ticks that are due, as far as each sector's time slice allows, and
// sends what is due. A datagram is valid only during the call to send.
func (s *Server) Advance(now time.Duration, send func(to Addr, datagram []byte)) {
	if s.closed {
		return
	}
	s.now = now
	send = s.counted(send)
	for _, r := range s.replies {
		send(r.to, r.datagram)
	}
	s.replies = s.replies[:0]
	s.advanceSectors(now)
	s.sessions = slices.DeleteFunc(s.sessions, func(ses *session) bool {
		if !ses.due(now) {
			return false
		}
		defer ses.charge(s.stopwatch())
		if ses.flush(now, send) {
			return false
		}
		ses.hangUp(now)
		if ses.sector != nil {
			ses.sector.connections--
		}
		s.listener.Remove(ses.conn)
		delete(s.byConn, ses.conn)
		return true
	})
}

func (s *Server) counted(send func(Addr, []byte)) func(Addr, []byte) {
	return func(to Addr, datagram []byte) {
		s.stats.BytesSent += uint64(len(datagram))
		send(to, datagram)
	}
}

// Deadline returns the time by which Advance should next be called. Call it
// after each batch of Receives, too.
func (s *Server) Deadline() time.Duration {
	if s.closed {
		return clock.Never
	}
	deadline := s.now + wire.Heartbeat
	if len(s.replies) > 0 {
		deadline = s.now
	}
	for _, sector := range s.sectors {
		deadline = min(deadline, sector.nextTick())
	}
	for _, ses := range s.sessions {
		deadline = min(deadline, ses.wake)
	}
	return deadline
}

// Close tells every client why the server is stopping, and stops it.
func (s *Server) Close(now time.Duration, reason string, send func(to Addr, datagram []byte)) {
	for _, ses := range s.sessions {
		ses.goodbye(reason, s.counted(send))
	}
	s.now, s.closed, s.sessions, s.byConn = now, true, nil, nil
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	stats, drops := s.stats, s.listener.Drops()
	stats.Connections = len(s.sessions)
	stats.Malformed += drops.Malformed
	stats.Refused += drops.Refused
	stats.Unknown, stats.Replayed, stats.Forged = drops.Unknown, drops.Replayed, drops.Forged
	stats.Inputs, stats.LateInputs = s.inputs.Accepted, s.inputs.Late
	stats.MovedInputs, stats.RefusedInputs = s.inputs.Moved, s.inputs.Refused
	return stats
}
