package sector

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/panics"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

func init() {
	supervisor.HallOf = func(server any) supervisor.Host { return (*hall)(server.(*Server)) }
}

// hall is a server as a [supervisor.Host].
type hall Server

// catering is what a steward has told its server.
type catering struct {
	catered []string   // the sectors that it can start
	peers   []string   // the servers of the cluster
	waiting []*session // for a sector that is not open

	recorders []*recording // they outlast a sector that is put away
}

// transit is how far a session has come on its way to a sector, or from one.
type transit struct {
	awaits     string      // the sector that it waits for; until then its messages wait too
	displaced  bool        // the sector that it was in has closed, or its player has left it; its messages are dropped
	follows    handoff.Key // the player who has left
	redirected bool
	toldAt     physics.Tick // if so, for one that follows
}

func (h *hall) Register(names []string) { h.catered = names }

func (h *hall) Build(sc *scene.Scene, match *match.Match, roster *handoff.Roster) (supervisor.Sector, error) {
	s, err := newSector((*Server)(h), sc, match)
	if err != nil {
		return nil, err
	}
	s.restoreRoster(roster)
	return (*room)(s), nil
}

func (h *hall) Awaited() (names []string) {
	h.waiting = slices.DeleteFunc(h.waiting, func(ses *session) bool { return ses.awaits == "" || h.byConn[ses.conn] == nil })
	for _, ses := range h.waiting {
		names = append(names, ses.awaits)
	}
	return names
}

func (h *hall) Redirect(sector, address string) {
	h.release(sector, func(ses *session) { ses.redirect(&wire.Redirect{Sector: sector, Address: address}) })
}

func (h *hall) Refuse(sector string, reason error) {
	h.release(sector, func(ses *session) { ses.refuse(reason.Error()) })
}

func (h *hall) release(sector string, then func(*session)) {
	for _, ses := range h.waiting {
		if ses.awaits == sector && h.byConn[ses.conn] != nil {
			ses.awaits = ""
			then(ses)
		}
	}
}

func (h *hall) Busy() bool {
	return slices.ContainsFunc(h.sessions, func(ses *session) bool { return ses.awaits != "" || ses.redirected })
}

func (h *hall) SetPeers(addresses []string) {
	if slices.Equal(h.peers, addresses) {
		return
	}
	h.peers = addresses
	for _, ses := range h.sessions {
		if !ses.refused && (ses.sector != nil || ses.awaits != "") {
			ses.tellPeers()
		}
	}
}

func (h *hall) Warn(sector string, trouble error) {
	(*Server)(h).emit(Event{Kind: Trouble, Sector: sector, Reason: trouble.Error()})
}

func (h *hall) Replaced(sector, how string) {
	(*Server)(h).emit(Event{Kind: SaveReplaced, Sector: sector, Reason: how})
}

func (ses *session) tellPeers() {
	if peers := ses.server.peers; len(peers) > 0 {
		ses.Queue(&wire.Peers{Addresses: peers})
	}
}

// enter offers a client the sector that it has asked for, or has it wait for that.
func (ses *session) enter(name string) error {
	s := ses.server
	if name == "" && len(s.catered) > 0 {
		name = s.catered[0]
	}
	sector, open := s.Sector(name)
	switch {
	case open:
		ses.visit(sector)
	case slices.Contains(s.stopped, name):
		return stoppedError(name)
	case slices.Contains(s.catered, name):
		ses.await(name)
	default:
		names := slices.Clone(s.catered)
		for _, other := range s.sectors {
			if !slices.Contains(names, other.Name()) {
				names = append(names, other.Name())
			}
		}
		return fmt.Errorf("the server has no sector %q; it has %q", name, names)
	}
	return nil
}

func (ses *session) await(name string) {
	ses.awaits, ses.began = name, ses.server.now
	ses.server.waiting = append(ses.server.waiting, ses)
}

// proceed goes on with a session whose sector has opened here. One that was displaced starts again.
func (ses *session) proceed(now time.Duration, sector *Sector) {
	defer panics.Catch(ses.recoverFrom)
	if ses.displaced {
		ses.redirect(&wire.Redirect{Sector: sector.Name()})
		return
	}
	ses.visit(sector)
	ses.readMessages(now)
}

func (ses *session) visit(sector *Sector) {
	ses.sector = sector
	sector.connections++
	ses.Queue(&sector.offer)
}

// redirect ends a session as a refusal does.
func (ses *session) redirect(m *wire.Redirect) {
	ses.Queue(m)
	ses.redirected, ses.refused, ses.refusedAt = true, true, ses.server.now
}
