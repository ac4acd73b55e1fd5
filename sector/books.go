package sector

import (
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// books keeps a sector's ledger in step with its stream. A change to the ledger is confirmed with the
// last entry announced before it, so a save never has a player in the match and on their way as well.
type books struct {
	ledger *handoff.Ledger

	// These are kept only for a steward.
	through  physics.Tick    // the first tick not confirmed
	final    *handoff.Ledger // as of then
	editions []edition       // since, by tick
	closing  bool
}

type edition struct {
	tick   physics.Tick
	ledger *handoff.Ledger
}

// openBooks gives the sector a saved ledger, whose places are those of the match's players.
func (s *Sector) openBooks(saved *handoff.Ledger) {
	s.books = books{ledger: saved.Clone(), through: s.keeper.Tick(), final: saved}
	for _, place := range saved.Places {
		known, _ := s.Match().Player(game.PlayerID(place.Player))
		p := &player{Player: known, key: place.Key, vouched: place.Vouched}
		p.sender.Player = place.Player
		s.players = append(s.players, p)
	}
}

// noteLedger follows each change to the ledger, and the entry that goes with it.
func (s *Sector) noteLedger() {
	if s.final == nil {
		return
	}
	if n := len(s.editions); n > 0 && s.editions[n-1].tick == s.announced {
		s.editions = s.editions[:n-1]
	}
	s.editions = append(s.editions, edition{s.announced, s.ledger.Clone()})
}

func (b *books) confirm() *handoff.Ledger {
	for len(b.editions) > 0 && b.editions[0].tick < b.through {
		b.final, b.editions = b.editions[0].ledger, b.editions[1:]
	}
	return b.final
}
