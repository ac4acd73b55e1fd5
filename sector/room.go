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

// savingPace bounds what a restart must simulate, and where that cannot be done, how far behind it is.
var savingPace = record.Pace{Keyframes: 5 * time.Second, States: time.Second / 4}

// namesListed is how many players a lobby can name.
const namesListed = 12

// room is a sector as a [supervisor.Room].
type room Sector

func (r *room) sector() *Sector { return (*Sector)(r) }

func (r *room) Terms() supervisor.Terms {
	info := r.sector().Info()
	return supervisor.Terms{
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
		if _, err := s.tap(savingPace, save); err != nil {
			return err
		}
		s.markSaved(0)
	}
	// Sectors of one rate tick together, so the server wakes once for them all.
	server.now, s.origin = now, s.rate.Time(s.rate.Tick(now))-s.rate.Time(s.keeper.Tick())
	for _, p := range s.players {
		p.lostAt = now
	}
	server.sectors = append(server.sectors, s)
	s.emit(Event{Kind: Started, Tick: s.keeper.Tick()})
	s.takeOverRecordings()
	(*hall)(server).release(s.Name(), func(ses *session) { ses.proceed(now, s) })
	return nil
}

func (r *room) Finish() (record.Record, *handoff.Ledger) {
	s := r.sector()
	s.closing = true
	s.keeper.Advance(max(s.announced+1, s.keeper.Tick()), s.confirmed)
	spare, err := match.Start(s.keeper.Match().Stage())
	if err != nil {
		panic(err) // the stage has been started before
	}
	return record.Present(s.keeper.Match(), spare), s.ledger.Clone()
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
	s.emit(Event{Kind: PutAway, Tick: s.keeper.Tick(), Reason: reason})
}

func (r *room) Stopped() bool { return slices.Contains(r.server.stopped, r.offer.Sector) }

func (r *room) Confirmed() (physics.Tick, *handoff.Ledger, bool) {
	return r.through, r.confirm(), len(r.desk.unsaved) > 0
}

func (r *room) Saved(through physics.Tick) { r.sector().markSaved(through) }

func (r *room) Ledger() *handoff.Ledger { return r.ledger }

func (r *room) Receive(convoy handoff.Convoy) { r.sector().receive(convoy) }

func (r *room) Settle(to string, receipt uint64) {
	if r.ledger.Settle(to, receipt, r.keeper.Tick()) {
		r.sector().noteLedger()
	}
}

func (r *room) Empty() bool {
	return len(r.players)+r.visits+len(r.ledger.Guests)+len(r.ledger.Departures) == 0
}

func (r *room) Company() supervisor.Company {
	c := supervisor.Company{Tick: r.keeper.Tick(), Players: len(r.players), Spectators: len(r.spectators)}
	for _, p := range r.players {
		if !r.desk.access.NoGuests && len(c.Names) < namesListed {
			c.Names = append(c.Names, p.Name)
		}
	}
	return c
}
