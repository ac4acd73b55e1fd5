package server

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/scene"
)

// Config is sector.Config.
type Config struct {
	Random         io.Reader
	Grace          time.Duration
	Key            []byte
	MaxConnections int
	MaxPerAddress  int
	FullRollback   bool
	Stopwatch      func() time.Duration

	Verify func(token string) (manager.Identity, error)
	Policy func(m *game.Match, c manager.Case) error
}

// Stats is sector.Stats.
type Stats struct {
	Connections              int
	BytesSent, BytesReceived uint64

	Malformed, Unknown, Replayed, Forged, Refused uint64

	Inputs, LateInputs, MovedInputs, RefusedInputs, Desyncs int

	Ticks  uint64
	Panics int

	Overloads    int
	LostTime     time.Duration
	CostlySpawns int
}

// Server hosts sectors behind one address.
type Server struct {
	config   Config
	listener *link.Listener
	sessions []*session // in order of arrival
	// wakes holds the time of each session's next flush. A busy server has a turn for each datagram,
	// so it cannot afford to visit every session each time.
	wakes   []time.Duration
	byConn  map[*link.Conn]*session
	joining joinQueue

	sectors    []*Sector
	panicked   []string     // the names of sectors that a panic has stopped
	registered []string     // the names of sectors that the supervisor can start
	peers      []string     // the addresses of the cluster's servers
	recordings []*recording // they outlast a sector that is unloaded

	now     time.Duration
	send    func(link.Addr, []byte) // of the Advance or Close in progress
	replies []reply                 // to send at the next Advance
	events  []Event
	stats   Stats
	inputs  mode.InputStats
	report  wire.Report // scratch, for parsing
	closed  bool
}

// reply is the listener's answer to a datagram that belongs to no connection yet.
type reply struct {
	to       link.Addr
	datagram []byte
}

const (
	maxReplies   = 4096
	defaultGrace = 90 * time.Second
)

// New returns a server with no sectors.
func New(config Config) (*Server, error) {
	if config.Grace < 0 {
		return nil, fmt.Errorf("the grace period is %v; it must not be negative", config.Grace)
	}
	config.Grace = cmp.Or(config.Grace, defaultGrace)
	if config.Random == nil {
		config.Random = rand.Reader
	}
	if config.Stopwatch == nil {
		config.Stopwatch = func() time.Duration { return 0 }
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

// PublicKey returns the key that clients can pin.
func (s *Server) PublicKey() []byte { return s.listener.PublicKey() }

// Open starts a sector that no supervisor saves.
func (s *Server) Open(now time.Duration, sc *scene.Scene) (*Sector, error) {
	stage, err := match.OpenStage(sc)
	if err != nil {
		return nil, err
	}
	m, err := match.Start(stage)
	if err != nil {
		return nil, err
	}
	sector, err := newSector(s, sc, m)
	if err != nil {
		return nil, err
	}
	if _, taken := s.Sector(sector.Name()); taken || slices.Contains(s.registered, sector.Name()) {
		return nil, fmt.Errorf("there is already a sector named %q", sector.Name())
	}
	sector.origin = now
	s.sectors = append(s.sectors, sector)
	return sector, nil
}

// Sectors returns the open sectors. The slice must not be changed.
func (s *Server) Sectors() []*Sector { return s.sectors }

// Sector finds an open sector by name; "" is the first.
func (s *Server) Sector(name string) (*Sector, bool) {
	for _, sector := range s.sectors {
		if name == "" || name == sector.Name() {
			return sector, true
		}
	}
	return nil, false
}

// removeSector makes a new slice, since advanceSectors may be ranging over the old one.
func (s *Server) removeSector(sector *Sector) {
	s.sectors = slices.DeleteFunc(slices.Clone(s.sectors), func(other *Sector) bool { return other == sector })
}

// Receive gives a datagram to its session, which it starts if need be.
func (s *Server) Receive(now time.Duration, from link.Addr, datagram []byte) {
	if s.closed {
		return
	}
	s.now = now
	s.stats.BytesReceived += uint64(len(datagram))
	conn, payload, answer := s.listener.Receive(now, from, datagram)
	if answer != nil && len(s.replies) < maxReplies {
		s.replies = append(s.replies, reply{from, slices.Clone(answer)})
	}
	if conn == nil {
		return
	}
	ses := s.byConn[conn]
	if ses == nil {
		ses = &session{server: s, conn: conn, waitingSince: now, index: len(s.sessions)}
		s.byConn[conn] = ses
		s.sessions = append(s.sessions, ses)
		s.wakes = append(s.wakes, now)
	}
	defer s.chargeSector(ses, s.config.Stopwatch())
	ses.receive(now, payload)
}

// Advance runs the ticks that are due, and flushes the sessions.
func (s *Server) Advance(now time.Duration, send func(to link.Addr, datagram []byte)) {
	if s.closed {
		return
	}
	s.now = now
	s.send = send
	for _, r := range s.replies {
		s.sendDatagram(r.to, r.datagram)
	}
	s.replies = s.replies[:0]
	s.advanceSectors(now)
	anyEnded := false
	for i, wake := range s.wakes {
		if now >= wake && s.flushSession(s.sessions[i]) {
			anyEnded = true
		}
	}
	if anyEnded {
		s.removeEndedSessions()
	}
}

// flushSession reports whether the session has ended.
func (s *Server) flushSession(ses *session) bool {
	defer s.chargeSector(ses, s.config.Stopwatch())
	ended := ses.flush(s.now)
	if ended {
		ses.exitSector()
		s.listener.Remove(ses.conn)
		delete(s.byConn, ses.conn)
	}
	return ended
}

func (s *Server) removeEndedSessions() {
	kept := 0
	for i, ses := range s.sessions {
		if s.byConn[ses.conn] == ses {
			ses.index = kept
			s.sessions[kept] = ses
			s.wakes[kept] = s.wakes[i]
			kept++
		}
	}
	clear(s.sessions[kept:])
	s.sessions = s.sessions[:kept]
	s.wakes = s.wakes[:kept]
}

// wakeSessions has those of a sector flushed in this turn.
func (s *Server) wakeSessions(sector *Sector) {
	for i, ses := range s.sessions {
		if ses.sector == sector {
			s.wakes[i] = s.now
		}
	}
}

func (s *Server) sendDatagram(to link.Addr, datagram []byte) {
	s.stats.BytesSent += uint64(len(datagram))
	s.send(to, datagram)
}

// Deadline returns the time by which Advance should next be called.
func (s *Server) Deadline() time.Duration {
	if s.closed {
		return clock.Never
	}
	deadline := s.now + wire.Heartbeat
	if len(s.replies) > 0 {
		deadline = s.now
	}
	for _, sector := range s.sectors {
		deadline = min(deadline, sector.nextTickTime())
	}
	for _, wake := range s.wakes {
		deadline = min(deadline, wake)
	}
	return deadline
}

// Close sends every client the reason, and stops the server.
func (s *Server) Close(now time.Duration, reason string, send func(to link.Addr, datagram []byte)) {
	s.now = now
	s.send = send
	for _, ses := range s.sessions {
		ses.sendClose(reason)
	}
	s.closed = true
	s.sessions = nil
	s.wakes = nil
	s.byConn = nil
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	stats := s.stats
	stats.Connections = len(s.sessions)

	drops := s.listener.Drops()
	stats.Malformed += drops.Malformed
	stats.Refused += drops.Refused
	stats.Unknown = drops.Unknown
	stats.Replayed = drops.Replayed
	stats.Forged = drops.Forged

	stats.Inputs = s.inputs.Accepted
	stats.LateInputs = s.inputs.Late
	stats.MovedInputs = s.inputs.Moved
	stats.RefusedInputs = s.inputs.Refused
	return stats
}
