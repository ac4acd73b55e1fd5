package sector

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/scene"
)

// Reload starts the sector of a scene's name afresh from that scene, and returns
// its successor. The old one's clients join that by themselves, as newcomers. If
// the scene cannot be served, the old sector goes on as it was.
func (s *Server) Reload(now time.Duration, sc *scene.Scene) (*Sector, error) {
	successor, err := startSector(s, now, sc)
	if err != nil {
		return nil, err
	}
	if slices.Contains(s.catered, sc.Name) {
		return nil, fmt.Errorf("sector %q is its host's to reload", sc.Name)
	}
	at := slices.IndexFunc(s.sectors, func(old *Sector) bool { return old.Name() == sc.Name })
	if at < 0 {
		return nil, fmt.Errorf("there is no sector named %q to reload", successor.Name())
	}
	s.now = now
	s.sectors[at].vacate(wire.Reloaded)
	s.sectors[at] = successor
	successor.takeOverRecordings()
	return successor, nil
}

// vacate removes the sector's players, and has each of its connections end with a goodbye at the next Advance.
func (s *Sector) vacate(reason string) {
	for _, ses := range s.server.sessions {
		if ses.sector == s {
			ses.detach()
			ses.doom, ses.wake = errors.New(reason), s.server.now
		}
	}
	for len(s.players) > 0 {
		s.remove(s.players[0], reason)
	}
}
