package server

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/panics"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// A client joins in three steps. Its Hello names a sector, which is offered to it once that is open.
// It downloads the scene if it lacks it (upload.go). Then its Join makes it a member.

// hello offers a client the sector that it asks for, or has it wait for the supervisor to start that.
func (s *Server) hello(ses *session, m *wire.Hello) error {
	if m.Simulation != physics.SimulationVersion {
		return fmt.Errorf("the server runs simulation version %d and the client version %d; both need the same release",
			physics.SimulationVersion, m.Simulation)
	}
	s.sendPeers(ses)
	name := m.Sector
	if name == "" && len(s.registered) > 0 {
		name = s.registered[0]
	}
	sector, open := s.Sector(name)
	switch {
	case open:
		ses.enterSector(sector)
	case slices.Contains(s.panicked, name):
		return stoppedError(name)
	case slices.Contains(s.registered, name):
		s.joining.add(ses, name)
	default:
		return fmt.Errorf("the server has no sector %q; it has %q", name, s.sectorNames())
	}
	return nil
}

// sectorNames lists the sectors that are open, or can be started.
func (s *Server) sectorNames() []string {
	names := slices.Clone(s.registered)
	for _, sector := range s.sectors {
		if !slices.Contains(names, sector.Name()) {
			names = append(names, sector.Name())
		}
	}
	return names
}

func (s *Server) sendPeers(ses *session) {
	if len(s.peers) > 0 {
		ses.Queue(&wire.Peers{Addresses: s.peers})
	}
}

// joinQueue holds the sessions that wait for a sector which is not open.
type joinQueue struct{ sessions []*session }

func (q *joinQueue) add(ses *session, sector string) {
	ses.awaits = sector
	ses.waitingSince = ses.server.now
	q.sessions = append(q.sessions, ses)
}

func isWaiting(ses *session) bool { return ses.awaits != "" && ses.server.byConn[ses.conn] != nil }

// awaited returns the sector of each session that still waits.
func (q *joinQueue) awaited() []string {
	q.sessions = slices.DeleteFunc(q.sessions, func(ses *session) bool { return !isWaiting(ses) })
	var names []string
	for _, ses := range q.sessions {
		names = append(names, ses.awaits)
	}
	return names
}

// release ends the wait of each session that waits for a sector.
func (q *joinQueue) release(sector string, then func(*session)) {
	for _, ses := range q.sessions {
		if ses.awaits == sector && isWaiting(ses) {
			ses.awaits = ""
			then(ses)
		}
	}
}

// admit lets in those who wait for a sector that has just opened. One that was in its last run must connect again.
func (q *joinQueue) admit(now time.Duration, sector *Sector) {
	q.release(sector.Name(), func(ses *session) {
		defer panics.Catch(ses.recoverFrom)
		if ses.displaced {
			ses.redirect(&wire.Redirect{Sector: sector.Name()})
			return
		}
		ses.enterSector(sector)
		ses.readMessages(now)
	})
}

// join makes a session a member, unless its player has left through a portal. It ignores a Join for another scene.
func (s *Sector) join(now time.Duration, ses *session, m *wire.Join) error {
	if err := ses.requests.CheckAdmitted(); err != nil {
		return err
	}
	if m.SceneHash != s.offer.SceneHash {
		return nil
	}
	if m.Spectate {
		if len(s.spectators) >= s.maxSpectators {
			return fmt.Errorf("sector %q has room for %d spectators", s.Name(), s.maxSpectators)
		}
		startMember(now, ses, nil, m)
		return nil
	}
	key := handoff.KeyOf(m.Token)
	if destination, _ := s.roster.current.Locate(key); m.Resume && destination != "" {
		ses.transfer.start(ses, key)
		return nil
	}
	p, err := s.admitPlayer(m, ses.requests.TokenName())
	if err != nil {
		return err
	}
	p.ignoresPortals = m.NoPortals
	startMember(now, ses, p, m)
	return nil
}
