package sector

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/supervisor"
	"github.com/entrain/entrain/physics"
)

// saveIntervals bounds what a restart must simulate, and where that cannot be done, how far behind it is.
var saveIntervals = record.Intervals{Keyframes: 5 * time.Second, States: time.Second / 4}

// namesListed is how many players a lobby can name.
const namesListed = 12

// room is a sector as a [supervisor.Sector].
type room Sector

func (r *room) sector() *Sector { return (*Sector)(r) }

func (r *room) Settings() supervisor.Settings {
	info := r.sector().Info()
	return supervisor.Settings{
		Name: info.Name, Game: info.Game, Mode: info.Mode, Engine: r.offer.Engine,
		TickRate: info.TickRate, UpdateRate: info.UpdateRate, MaxPlayers: info.MaxPlayers,
	}
}

func (r *room) Header() record.Header { return r.sector().header() }

func (r *room) Open(now time.Duration, save func(record.Record)) error {
	s, server := r.sector(), r.server
	if _, taken := server.Sector(s.Name()); taken {
		return fmt.Errorf("there is already a sector named %q", s.Name())
	}
	if save != nil {
		if _, err := s.tap(saveIntervals, save); err != nil {
			return err
		}
		s.markSaved(0)
	}
	// Sectors of one rate tick together, so the server wakes once for them all.
	server.now, s.origin = now, s.rate.Time(s.rate.Tick(now))-s.rate.Time(s.netcode.Tick())
	for _, p := range s.players {
		p.lostAt = now
	}
	server.sectors = append(server.sectors, s)
	s.emit(Event{Kind: Started, Tick: s.netcode.Tick()})
	s.takeOverRecordings()
	(*hall)(server).release(s.Name(), func(ses *session) { ses.proceed(now, s) })
	return nil
}

func (r *room) Finish() (record.Record, *handoff.Roster) {
	s := r.sector()
	s.closing = true
	s.netcode.Advance(max(s.lastEntryTick+1, s.netcode.Tick()), s.confirmed)
	spare, err := match.Start(s.netcode.Match().Stage())
	if err != nil {
		panic(err) // the stage has been started before
	}
	return record.CurrentState(s.netcode.Match(), spare), s.roster.Clone()
}

func (r *room) Close(reason string) {
	s, server := r.sector(), r.server
	if r.Stopped() {
		return
	}
	server.sectors = slices.DeleteFunc(slices.Clone(server.sectors), func(other *Sector) bool { return other == s })
	for _, ses := range server.sessions {
		if ses.sector != s {
			continue
		}
		ses.detach()
		ses.hangUp(server.now)
		ses.sector, ses.displaced, ses.follows, ses.watches = nil, true, "", nil
		if !ses.refused {
			ses.await(s.Name())
		}
	}
	s.emit(Event{Kind: PutAway, Tick: s.netcode.Tick(), Reason: reason})
}

func (r *room) Stopped() bool { return slices.Contains(r.server.stopped, r.offer.Sector) }

func (r *room) Confirmed() (physics.Tick, *handoff.Roster, bool) {
	return r.confirmedThrough, r.confirm(), len(r.desk.unsaved) > 0
}

func (r *room) Saved(through physics.Tick) { r.sector().markSaved(through) }

func (r *room) Roster() *handoff.Roster { return r.roster }

func (r *room) Receive(convoy handoff.Batch) { r.sector().receive(convoy) }

func (r *room) Acknowledge(to string, receipt uint64) {
	if r.roster.Acknowledge(to, receipt, r.netcode.Tick()) {
		r.sector().rosterChanged()
	}
}

func (r *room) Empty() bool {
	return len(r.players)+r.connections+len(r.roster.Guests)+len(r.roster.Departures) == 0
}

func (r *room) Occupancy() supervisor.Occupancy {
	c := supervisor.Occupancy{Tick: r.netcode.Tick(), Players: len(r.players), Spectators: len(r.spectators)}
	for _, p := range r.players {
		if !r.desk.access.NoGuests && len(c.Names) < namesListed {
			c.Names = append(c.Names, p.Name)
		}
	}
	return c
}
