package sector

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// player is a place in a sector. It outlives any one connection.
type player struct {
	game.Player
	key           handoff.Key
	token         wire.Token // whose key that is; no save holds it
	sender        mode.InputSource
	session       *session      // nil while away
	lostAt        time.Duration // if away
	authenticated bool          // their name is that in a token
	hasHeld       bool          // they have been let grab or fly a body
	holds         []heldBody    // those that rest on a scope

	enteredAt physics.Tick
	outside   bool   // their bodies have been clear of the portals since they last touched one
	stays     bool   // portals do not take them
	barred    string // why a sector has sent them back, until they are told
}

// admit finds a client its old place, or makes a new one. The name in its token, if it has one, is its name.
func (s *Sector) admit(join *wire.Join, tokenName string) (*player, error) {
	if err := wire.CheckName(join.Name); err != nil {
		return nil, err
	}
	if p := s.readmit(join); p != nil {
		p.token = join.Token
		return p, nil
	}
	if s.full() && !s.evict() {
		return nil, fmt.Errorf("sector %q is full: it has %d players", s.Name(), s.maxPlayers)
	}
	var token wire.Token
	if _, err := io.ReadFull(s.server.config.Random, token[:]); err != nil {
		return nil, fmt.Errorf("the server cannot make a token: %w", err)
	}
	p := s.addPlayer(handoff.Traveller{Key: handoff.KeyOf(token), Name: cmp.Or(tokenName, join.Name), Vouched: tokenName != ""})
	p.token = token
	return p, nil
}

// readmit finds the place that a client has kept, or the traveller who waits for it.
func (s *Sector) readmit(join *wire.Join) *player {
	if !join.Resume {
		return nil
	}
	key := handoff.KeyOf(join.Token)
	for _, p := range s.players {
		if p.key == key {
			s.resume(p)
			return p
		}
	}
	if t, ok := s.roster.TakeIncoming(key); ok {
		return s.addPlayer(t)
	}
	return nil
}

func (s *Sector) full() bool { return len(s.players)+len(s.roster.Guests) >= s.maxPlayers }

// addPlayer brings someone into the match.
func (s *Sector) addPlayer(t handoff.Traveller) *player {
	at := 0 // the lowest free id is at+1
	for at < len(s.players) && int(s.players[at].ID) == at+1 {
		at++
	}
	p := &player{Player: game.Player{ID: game.PlayerID(at + 1), Name: t.Name}, key: t.Key, authenticated: t.Vouched, barred: t.Barred}
	p.sender.Player = uint16(p.ID)
	if p.Name == "" {
		p.Name = fmt.Sprint("Player ", p.ID)
	}
	// On the tick of a leave, the rules could not tell the newcomer from the one whose id they take.
	s.players, s.lastEntryTick = slices.Insert(s.players, at, p), max(s.lastEntryTick, s.afterLastLeave)
	s.staggerJoin()
	entry := match.Entry{Kind: match.Join, Data: p.Name}
	if p.authenticated {
		entry.Index = match.Authenticated
	}
	s.addPlayerEntry(p, entry, Event{Kind: Joined})
	p.enteredAt = s.lastEntryTick
	if t.Arrival != "" {
		s.addEntry(match.Entry{Kind: match.Arrive, Player: uint16(p.ID), Data: t.Arrival})
	}
	s.roster.AddResident(handoff.Resident{Player: uint16(p.ID), Key: p.key, Vouched: p.authenticated})
	s.rosterChanged()
	return p
}

// maxJoinsPerTick lets newcomers at one spawn point begin to part before more appear in them.
const maxJoinsPerTick = 4

// staggerJoin counts a join, and moves it to a later tick if this one is full.
func (s *Sector) staggerJoin() {
	tick := s.nextEntryTick()
	if tick == s.joinTick && s.joins == maxJoinsPerTick {
		tick++
	}
	if tick != s.joinTick {
		s.joinTick, s.joins = tick, 0
	}
	s.joins++
	s.lastEntryTick = tick
}

func (s *Sector) resume(p *player) {
	if old := p.session; old != nil {
		old.detach()
		old.refuse("the player has connected from elsewhere")
	}
	if p.Away {
		p.Away = false
		s.addPlayerEntry(p, match.Entry{Kind: match.Back}, Event{Kind: Returned})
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
		s.removePlayer(longest, "their place went to a newcomer")
	}
	return longest != nil
}

func (s *Sector) markAway(p *player, now time.Duration) {
	p.Away, p.lostAt = true, now
	s.addPlayerEntry(p, match.Entry{Kind: match.Away}, Event{Kind: Lost})
}

func (s *Sector) removePlayer(p *player, reason string) {
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	s.addPlayerEntry(p, match.Entry{Kind: match.Leave}, Event{Kind: Left, Reason: reason})
	s.roster.RemoveResident(uint16(p.ID))
	s.afterLastLeave = s.lastEntryTick + 1
	s.rosterChanged()
}

// expire removes those whose grace has run out.
func (s *Sector) expire(now time.Duration) {
	s.expireConsoles(now)
	for i := len(s.players) - 1; i >= 0; i-- {
		if p := s.players[i]; p.Away && now-p.lostAt >= s.server.config.Grace {
			s.removePlayer(p, "they did not reconnect")
		}
	}
	if tick := s.netcode.Tick(); s.roster.Expire(tick-s.rate.Ticks(s.server.config.Grace), tick-s.rate.Ticks(callerKept)) {
		s.rosterChanged()
	}
}

// addPlayerEntry puts a change to a player in the stream, and tells the server's caller.
func (s *Sector) addPlayerEntry(p *player, entry match.Entry, event Event) {
	entry.Player = uint16(p.ID)
	event.Player, event.Tick = p.Player, s.addEntry(entry)
	s.emit(event)
}
