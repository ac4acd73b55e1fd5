package sector

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/mode"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/wire"
)

// player is a place in a sector. It outlives any one connection.
type player struct {
	game.Player
	token   wire.Token
	sender  mode.Sender
	session *session      // nil while away
	lostAt  time.Duration // if away
	vouched bool          // their name is that in a token
	hasHeld bool          // they have been let grab or fly a body
}

// admit finds a client its old place, or makes a new one. The name in its token, if it has one, is its name.
func (s *Sector) admit(join *wire.Join, tokenName string) (*player, error) {
	if err := wire.CheckName(join.Name); err != nil {
		return nil, err
	}
	for _, p := range s.players {
		if join.Resume && subtle.ConstantTimeCompare(p.token[:], join.Token[:]) == 1 {
			s.resume(p)
			return p, nil
		}
	}
	if len(s.players) == s.maxPlayers && !s.evict() {
		return nil, fmt.Errorf("sector %q is full: it has %d players", s.Name(), s.maxPlayers)
	}
	at := 0 // the lowest free id is at+1
	for at < len(s.players) && int(s.players[at].ID) == at+1 {
		at++
	}
	p := &player{Player: game.Player{ID: game.PlayerID(at + 1), Name: cmp.Or(tokenName, join.Name)}, vouched: tokenName != ""}
	p.sender.Player = uint16(p.ID)
	if p.Name == "" {
		p.Name = fmt.Sprint("Player ", p.ID)
	}
	if _, err := io.ReadFull(s.server.config.Random, p.token[:]); err != nil {
		return nil, fmt.Errorf("the server cannot make a token: %w", err)
	}
	s.players = slices.Insert(s.players, at, p)
	entry := sim.Entry{Kind: sim.Join, Data: p.Name}
	if p.vouched {
		entry.Index = sim.Vouched
	}
	s.record(p, entry, Event{Kind: Joined})
	return p, nil
}

func (s *Sector) resume(p *player) {
	if old := p.session; old != nil {
		old.detach()
		old.refuse("the player has connected from elsewhere")
	}
	if p.Away {
		p.Away = false
		s.record(p, sim.Entry{Kind: sim.Back}, Event{Kind: Returned})
	}
}

// evict removes the player who has been away longest, if any is.
func (s *Sector) evict() bool {
	var longest *player
	for _, p := range s.players {
		if p.Away && (longest == nil || p.lostAt < longest.lostAt) {
			longest = p
		}
	}
	if longest != nil {
		s.remove(longest, "their place went to a newcomer")
	}
	return longest != nil
}

func (s *Sector) lose(p *player, now time.Duration) {
	p.Away, p.lostAt = true, now
	s.record(p, sim.Entry{Kind: sim.Away}, Event{Kind: Lost})
}

func (s *Sector) remove(p *player, reason string) {
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	s.record(p, sim.Entry{Kind: sim.Leave}, Event{Kind: Left, Reason: reason})
}

// expire removes those whose grace has run out.
func (s *Sector) expire(now time.Duration) {
	for i := len(s.players) - 1; i >= 0; i-- {
		if p := s.players[i]; p.Away && now-p.lostAt >= s.server.config.Grace {
			s.remove(p, "they did not reconnect")
		}
	}
}

// record puts a change to a player in the stream, and tells the server's caller.
func (s *Sector) record(p *player, entry sim.Entry, event Event) {
	entry.Player = uint16(p.ID)
	event.Player, event.Tick = p.Player, s.announce(entry)
	s.emit(event)
}
