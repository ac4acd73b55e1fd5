package sector

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/panics"
)

// A panic leaves a sector's state half changed, so nothing of that sector runs again. The other
// sectors share only the listener with it, which game code never reaches.

func (s *Server) advanceSector(now time.Duration, r round, sector *Sector) {
	defer panics.Catch(func(p *panics.Panic) { s.stopAfterPanic(sector, p) })
	before := sector.netcode.Tick()
	sector.advance(now, r)
	s.stats.Ticks += uint64(sector.netcode.Tick() - before)
}

// stopAfterPanic takes a sector off the server. Its sessions end at their next flush.
func (s *Server) stopAfterPanic(sector *Sector, p *panics.Panic) {
	s.sectors = slices.DeleteFunc(slices.Clone(s.sectors), func(other *Sector) bool { return other == sector })
	s.stopped = append(s.stopped, sector.Name())
	s.stats.Panics++
	s.emit(Event{Kind: Stopped, Sector: sector.Name(), Reason: p.Error(), Value: p.Stack})
	for _, ses := range s.sessions {
		if ses.sector == sector {
			ses.fatal, ses.wake = stoppedError(sector.Name()), s.now
		}
	}
}

// stoppedError keeps the panic's own words, which may hold anything, from the players.
func stoppedError(name string) error {
	return fmt.Errorf("sector %q has stopped because of a fault in its game", name)
}

// recoverFrom deals with a panic during a session's work, which may run the game's code: its policy, or
// the decoding of its messages.
func (ses *session) recoverFrom(p *panics.Panic) {
	if ses.sector != nil {
		ses.server.stopAfterPanic(ses.sector, p)
		return
	}
	ses.fatal = errors.New("the server failed on a message from this client")
	ses.server.emit(Event{Kind: Refused, Address: ses.conn.Addr().IP, Reason: p.Error()})
}
