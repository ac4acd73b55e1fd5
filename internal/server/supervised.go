package server

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// saveIntervals bounds how much a restart must simulate and, where it cannot simulate, how much it loses.
var saveIntervals = record.Intervals{Keyframes: 5 * time.Second, States: time.Second / 4}

// maxListedNames is how many players a lobby shows by name.
const maxListedNames = 12

// Supervised returns the server as its supervisor sees it.
func (s *Server) Supervised() supervisor.Host { return supervisedServer{s} }

type supervisedServer struct{ *Server }

func (s supervisedServer) Register(names []string) { s.registered = names }

func (s supervisedServer) Build(sc *scene.Scene, m *match.Match, roster *handoff.Roster) (supervisor.Sector, error) {
	sector, err := newSector(s.Server, sc, m)
	if err != nil {
		return nil, err
	}
	sector.restoreRoster(roster)
	sector.roster.confirmed = roster
	return supervisedSector{sector}, nil
}

func (s supervisedServer) Awaited() []string { return s.joining.awaited() }

func (s supervisedServer) Redirect(sector, address string) {
	s.joining.release(sector, func(ses *session) { ses.redirect(&wire.Redirect{Sector: sector, Address: address}) })
}

func (s supervisedServer) Refuse(sector string, reason error) {
	s.joining.release(sector, func(ses *session) { ses.refuse(reason.Error()) })
}

func (s supervisedServer) Busy() bool {
	return slices.ContainsFunc(s.sessions, func(ses *session) bool { return ses.awaits != "" || ses.redirected })
}

func (s supervisedServer) SetPeers(addresses []string) {
	if slices.Equal(s.peers, addresses) {
		return
	}
	s.peers = addresses
	for _, ses := range s.sessions {
		if !ses.ending && (ses.sector != nil || ses.awaits != "") {
			s.sendPeers(ses)
		}
	}
}

func (s supervisedServer) Warn(sector string, trouble error) {
	s.emit(Event{Kind: Trouble, Sector: sector, Reason: trouble.Error()})
}

func (s supervisedServer) Replaced(sector, how string) {
	s.emit(Event{Kind: SaveReplaced, Sector: sector, Reason: how})
}

// supervisedSector is a sector as a [supervisor.Sector].
type supervisedSector struct{ *Sector }

func (s supervisedSector) Header() record.Header { return s.header() }

func (s supervisedSector) Open(now time.Duration, save func(record.Record)) error {
	server := s.server
	if _, taken := server.Sector(s.Name()); taken {
		return fmt.Errorf("there is already a sector named %q", s.Name())
	}
	if save != nil {
		if _, err := s.addRecorder(saveIntervals, save); err != nil {
			return err
		}
		s.manager.MarkSaved(0)
	}
	server.now = now
	// Sectors of one rate tick together, so the server wakes once for them all.
	s.origin = s.rate.Time(s.rate.Tick(now)) - s.rate.Time(s.netcode.Tick())
	s.restartGrace(now)
	server.sectors = append(server.sectors, s.Sector)
	s.emit(Event{Kind: Started, Tick: s.netcode.Tick()})
	s.takeOverRecordings()
	server.joining.admit(now, s.Sector)
	return nil
}

func (s supervisedSector) Finish() (record.Record, *handoff.Roster) {
	s.runAllEntries()
	scratch, err := match.Start(s.Match().Stage())
	if err != nil {
		panic(err) // the stage has been started before
	}
	return record.CurrentState(s.Match(), scratch), s.roster.current.Clone()
}

func (s supervisedSector) Close(reason string) {
	if s.Stopped() {
		return
	}
	s.server.removeSector(s.Sector)
	for _, ses := range s.server.sessions {
		if ses.sector != s.Sector {
			continue
		}
		ses.detach()
		ses.exitSector()
		ses.sector = nil
		ses.requests = nil
		ses.transfer = transfer{}
		ses.displaced = true
		if !ses.ending {
			s.server.joining.add(ses, s.Name())
		}
	}
	s.emit(Event{Kind: PutAway, Tick: s.netcode.Tick(), Reason: reason})
}

func (s supervisedSector) Stopped() bool { return slices.Contains(s.server.panicked, s.Name()) }

func (s supervisedSector) Confirmed() (through physics.Tick, roster *handoff.Roster, urgent bool) {
	return s.roster.confirmedThrough, s.roster.latestConfirmed(), s.manager.AwaitsSave()
}

func (s supervisedSector) Saved(through physics.Tick) { s.manager.MarkSaved(through) }

func (s supervisedSector) Roster() *handoff.Roster { return s.roster.current }

func (s supervisedSector) Receive(batch handoff.Batch) { s.receiveTransfers(batch) }

func (s supervisedSector) Acknowledge(to string, ack uint64) {
	if s.roster.current.Acknowledge(to, ack, s.netcode.Tick()) {
		s.rosterChanged()
	}
}

func (s supervisedSector) Empty() bool {
	roster := s.roster.current
	return len(s.players)+s.connections+len(roster.Incoming)+len(roster.Departures) == 0
}

func (s supervisedSector) Settings() supervisor.Settings {
	info := s.Info()
	return supervisor.Settings{
		Name: info.Name, Game: info.Game, Mode: info.Mode, Engine: s.offer.Engine,
		TickRate: info.TickRate, UpdateRate: info.UpdateRate, MaxPlayers: info.MaxPlayers,
	}
}

// Occupancy names players only if anyone could join and see them.
func (s supervisedSector) Occupancy() supervisor.Occupancy {
	occupancy := supervisor.Occupancy{Tick: s.netcode.Tick(), Players: len(s.players), Spectators: len(s.spectators)}
	if s.manager.AdmitsGuests() {
		for _, p := range s.players[:min(len(s.players), maxListedNames)] {
			occupancy.Names = append(occupancy.Names, p.Name)
		}
	}
	return occupancy
}
