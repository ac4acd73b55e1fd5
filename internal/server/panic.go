package server

import (
	"fmt"

	"github.com/entrain/entrain/internal/panics"
)

// A panic leaves a sector's state half changed, so nothing of that sector runs again. The other
// sectors share only the listener with it, which game code never reaches.

// stopAfterPanic takes a sector off the server. Its sessions end at their next flush.
func (s *Server) stopAfterPanic(sector *Sector, p *panics.Panic) {
	s.removeSector(sector)
	s.panicked = append(s.panicked, sector.Name())
	s.stats.Panics++
	sector.emit(Event{Kind: Stopped, Reason: p.Error(), Value: p.Stack})
	for _, ses := range s.sessions {
		if ses.sector == sector {
			ses.abort(stoppedError(sector.Name()))
		}
	}
}

// stoppedError is what players are told. It leaves out the panic's text, which may hold secrets.
func stoppedError(name string) error {
	return fmt.Errorf("sector %q has stopped because of a fault in its game", name)
}
