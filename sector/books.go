package sector

import (
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// rosterLog keeps a sector's ledger in step with its stream. A change to the ledger is confirmed with the
// last entry announced before it, so a save never has a player in the match and on their way as well.
type rosterLog struct {
	roster *handoff.Roster

	// These are kept only for a steward.
	confirmedThrough physics.Tick    // the first tick not confirmed
	confirmedRoster  *handoff.Roster // as of then
	rosterVersions   []rosterVersion // since, by tick
	closing          bool
}

type rosterVersion struct {
	tick   physics.Tick
	roster *handoff.Roster
}

// restoreRoster gives the sector a saved ledger, whose places are those of the match's players.
func (s *Sector) restoreRoster(saved *handoff.Roster) {
	s.rosterLog = rosterLog{roster: saved.Clone(), confirmedThrough: s.netcode.Tick(), confirmedRoster: saved}
	for _, place := range saved.Places {
		known, _ := s.Match().Player(game.PlayerID(place.Player))
		p := &player{Player: known, key: place.Key, authenticated: place.Vouched}
		p.sender.Player = place.Player
		s.players = append(s.players, p)
	}
}

// rosterChanged follows each change to the ledger, and the entry that goes with it.
func (s *Sector) rosterChanged() {
	if s.confirmedRoster == nil {
		return
	}
	if n := len(s.rosterVersions); n > 0 && s.rosterVersions[n-1].tick == s.lastEntryTick {
		s.rosterVersions = s.rosterVersions[:n-1]
	}
	s.rosterVersions = append(s.rosterVersions, rosterVersion{s.lastEntryTick, s.roster.Clone()})
}

func (b *rosterLog) confirm() *handoff.Roster {
	for len(b.rosterVersions) > 0 && b.rosterVersions[0].tick < b.confirmedThrough {
		b.confirmedRoster, b.rosterVersions = b.rosterVersions[0].roster, b.rosterVersions[1:]
	}
	return b.confirmedRoster
}
