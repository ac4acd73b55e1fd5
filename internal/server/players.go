package server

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
	"github.com/entrain/entrain/internal/server/requests"
	"github.com/entrain/entrain/physics"
)

// maxJoinsPerTick lets players at one spawn point begin to move apart before more appear inside them.
const maxJoinsPerTick = 4

// player is a place in a sector. It outlives any one connection.
type player struct {
	requests.Player
	token   wire.Token  // the secret with which their client reconnects; no save holds it
	key     handoff.Key // the token's hash
	inputs  mode.InputSource
	session *session      // nil while away
	lostAt  time.Duration // when they became away

	joinTick       physics.Tick
	outsidePortals bool // their bodies have been clear of the portals since they last touched one
	ignoresPortals bool
	portalRefusal  string // why a sector has sent them back, until their client is told
}

func newPlayer(who game.Player, key handoff.Key, authenticated bool) *player {
	return &player{
		Player: requests.Player{Player: who, Authenticated: authenticated},
		key:    key,
		inputs: mode.InputSource{Player: uint16(who.ID)},
	}
}

// admitPlayer finds a client its old place, or makes a new one. The name in its token, if any, overrides the Join's.
func (s *Sector) admitPlayer(join *wire.Join, tokenName string) (*player, error) {
	if err := wire.CheckName(join.Name); err != nil {
		return nil, err
	}
	if join.Resume {
		if p := s.readmit(handoff.KeyOf(join.Token)); p != nil {
			p.token = join.Token
			return p, nil
		}
	}
	if !s.makeRoom() {
		return nil, fmt.Errorf("sector %q is full: it has %d players", s.Name(), s.maxPlayers)
	}
	var token wire.Token
	if _, err := io.ReadFull(s.server.config.Random, token[:]); err != nil {
		return nil, fmt.Errorf("the server cannot make a token: %w", err)
	}
	p := s.addPlayer(handoff.Transfer{Key: handoff.KeyOf(token), Name: cmp.Or(tokenName, join.Name), Authenticated: tokenName != ""})
	p.token = token
	return p, nil
}

// readmit returns the player with a key, who is in the match or has come through a portal, or nil.
func (s *Sector) readmit(key handoff.Key) *player {
	for _, p := range s.players {
		if p.key == key {
			s.resume(p)
			return p
		}
	}
	if incoming, ok := s.roster.current.TakeIncoming(key); ok {
		return s.addPlayer(incoming)
	}
	return nil
}

// resume readies a player for a new connection, and ends any that they still have.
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

// makeRoom reports whether there is a place for one more. A full sector removes the player who has been away longest.
func (s *Sector) makeRoom() bool {
	if len(s.players)+len(s.roster.current.Incoming) < s.maxPlayers {
		return true
	}
	var longest *player
	for _, p := range s.players {
		if p.Away && (longest == nil || p.lostAt < longest.lostAt) {
			longest = p
		}
	}
	if longest == nil {
		return false
	}
	s.removePlayer(longest, "their place went to a newcomer")
	return true
}

// addPlayer brings someone into the match, with the lowest free id.
func (s *Sector) addPlayer(t handoff.Transfer) *player {
	at := 0
	for at < len(s.players) && int(s.players[at].ID) == at+1 {
		at++
	}
	id := game.PlayerID(at + 1)
	p := newPlayer(game.Player{ID: id, Name: cmp.Or(t.Name, fmt.Sprint("Player ", id))}, t.Key, t.Authenticated)
	p.portalRefusal = t.Refusal
	s.players = slices.Insert(s.players, at, p)

	s.lastEntryTick = s.joins.schedule(s.nextEntryTick())
	entry := match.Entry{Kind: match.Join, Data: p.Name}
	if p.Authenticated {
		entry.Index = match.Authenticated
	}
	s.addPlayerEntry(p, entry, Event{Kind: Joined})
	p.joinTick = s.lastEntryTick
	if t.Arrival != "" {
		s.addEntry(match.Entry{Kind: match.Arrive, Player: uint16(id), Data: t.Arrival})
	}
	s.roster.current.AddResident(handoff.Resident{Player: uint16(id), Key: p.key, Authenticated: p.Authenticated})
	s.rosterChanged()
	return p
}

// joinSchedule picks the ticks on which players join.
type joinSchedule struct {
	// earliest is the tick after the last leave. On the tick of a leave, the rules could
	// not tell a new player from the one whose id they take.
	earliest physics.Tick
	tick     physics.Tick // of the last join
	count    int          // of joins on that tick
}

// schedule counts a join, and returns its tick: the first from a given one that can take it.
func (j *joinSchedule) schedule(tick physics.Tick) physics.Tick {
	tick = max(tick, j.earliest)
	if tick == j.tick && j.count == maxJoinsPerTick {
		tick++
	}
	if tick != j.tick {
		j.tick = tick
		j.count = 0
	}
	j.count++
	return tick
}

// markAway starts a player's grace period.
func (s *Sector) markAway(p *player, now time.Duration) {
	p.Away = true
	p.lostAt = now
	s.addPlayerEntry(p, match.Entry{Kind: match.Away}, Event{Kind: Lost})
}

// restartGrace gives the players of a sector that has just started their whole grace period.
func (s *Sector) restartGrace(now time.Duration) {
	for _, p := range s.players {
		p.lostAt = now
	}
}

func (s *Sector) removePlayer(p *player, reason string) {
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	s.addPlayerEntry(p, match.Entry{Kind: match.Leave}, Event{Kind: Left, Reason: reason})
	s.joins.earliest = s.lastEntryTick + 1
	s.roster.current.RemoveResident(uint16(p.ID))
	s.rosterChanged()
}

// expirePlayers removes those whose grace period has run out, and old transfers.
func (s *Sector) expirePlayers(now time.Duration) {
	grace := s.server.config.Grace
	for _, p := range slices.Backward(s.players) {
		if p.Away && now-p.lostAt >= grace {
			s.removePlayer(p, "they did not reconnect")
		}
	}
	tick := s.netcode.Tick()
	if s.roster.current.Expire(tick-s.rate.Ticks(grace), tick-s.rate.Ticks(requests.CallerTimeout)) {
		s.rosterChanged()
	}
}

// addPlayerEntry puts a change to a player in the stream, and reports it as an event.
func (s *Sector) addPlayerEntry(p *player, entry match.Entry, event Event) {
	entry.Player = uint16(p.ID)
	event.Tick = s.addEntry(entry)
	event.Player = p.Player.Player
	s.emit(event)
}
