package sector

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/merge"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/scene"
)

// Reload gives the sector of a scene's name that scene's edits, as a saved world
// takes them, and returns its successor. The old one's clients join that by
// themselves, and keep their places. If the scene cannot be served or merged,
// the old sector goes on as it was.
func (s *Server) Reload(now time.Duration, sc *scene.Scene) (*Sector, error) {
	stage, err := match.OpenStage(sc)
	if err != nil {
		return nil, err
	}
	if slices.Contains(s.catered, sc.Name) {
		return nil, fmt.Errorf("sector %q is its host's to reload", sc.Name)
	}
	at := slices.IndexFunc(s.sectors, func(old *Sector) bool { return old.Name() == sc.Name })
	if at < 0 {
		return nil, fmt.Errorf("there is no sector named %q to reload", sc.Name)
	}
	old := s.sectors[at]
	// A trial finds a bad scene before the old sector runs ahead of the clock, through all that it has granted.
	if _, err := old.reloaded(now, sc, stage); err != nil {
		return nil, err
	}
	s.now = now
	old.netcode.Advance(max(old.lastEntryTick+1, old.netcode.Tick()), old.confirmed)
	successor, err := old.reloaded(now, sc, stage)
	if err != nil {
		return nil, err
	}
	old.endSessions(wire.Reloaded)
	s.sectors[at] = successor
	successor.takeOverRecordings()
	return successor, nil
}

// reloaded returns a sector with this one's match, merged onto a stage, and its players, who are away. It changes nothing in this one.
func (s *Sector) reloaded(now time.Duration, sc *scene.Scene, stage *match.Stage) (*Sector, error) {
	match, err := match.Load(s.netcode.Match().Stage(), s.netcode.Match().EncodeState())
	if err != nil {
		return nil, err
	}
	match, _, err = merge.Merge(match, stage)
	if err != nil {
		return nil, fmt.Errorf("sector %q cannot take the scene's edits: %w", sc.Name, err)
	}
	roster := s.roster.Clone()
	save.Reopen(match, roster)
	next, err := newSector(s.server, sc, match)
	if err != nil {
		return nil, err
	}
	next.restoreRoster(roster)
	next.confirmedRoster = nil // nothing saves it
	next.origin = now - next.rate.Time(next.netcode.Tick())
	for _, p := range next.players {
		p.lostAt = now
	}
	return next, nil
}

// endSessions has each of the sector's connections end with a goodbye at the next Advance.
func (s *Sector) endSessions(reason string) {
	for _, ses := range s.server.sessions {
		if ses.sector == s {
			ses.detach()
			ses.fatal, ses.wake = errors.New(reason), s.server.now
		}
	}
}
