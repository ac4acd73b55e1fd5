package sector

import (
	"fmt"
	"reflect"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// maxWaiting bounds the entries of unconfirmed ticks that Feed, Restart and requests may bring about.
const maxWaiting = 8192

// Sector is one simulated world, with its players.
type Sector struct {
	server *Server
	offer  wire.Offer
	scene  []byte // the encoded stage
	art    *scene.Art
	rate   clock.Rate
	origin time.Duration // the server's time at the sector's time 0

	pacing      pacing
	effort      match.EffortMeter
	readsPaidAt time.Duration // when its share of time will have covered the reads so far

	netcode       mode.Server
	source        *statesync.Server // the keeper, unless the mode is rollback
	changes       uint64            // counts the advances that ran a tick, or found a new entry to stream
	waiting       int               // the entries not yet final at the last advance
	lastEntryTick physics.Tick      // of the server's own last entry
	taps          []*record.Recorder
	inquiries     clock.Bucket
	desk          desk
	rosterLog
	afterLastLeave physics.Tick // the one after the last leave
	joinTick       physics.Tick // of the last join
	joins          int          // on that tick
	startTick      physics.Tick // at which it started
	connections    int          // connections

	maxPlayers, maxSpectators int
	players                   []*player // by id
	spectators                []*session
}

// Info describes a sector.
type Info struct {
	Name       string       `json:"name"`
	Game       string       `json:"game"`
	Mode       scene.Mode   `json:"mode"`
	TickRate   int          `json:"tick_rate"`
	Tick       physics.Tick `json:"tick"`
	Players    int          `json:"players"`
	MaxPlayers int          `json:"max_players"`
	Spectators int          `json:"spectators"`
	UpdateRate int          `json:"update_rate"` // 0 in rollback mode
	// Overloaded says that it cannot run its ticks in real time.
	Overloaded bool `json:"overloaded,omitzero"`
}

// Name returns the name by which clients ask for the sector.
func (s *Sector) Name() string { return s.offer.Sector }

// Info describes the sector as it is now.
func (s *Sector) Info() Info {
	info := Info{
		Name: s.Name(), Game: s.offer.Game, Mode: scene.Mode(s.offer.Mode.String()), TickRate: s.offer.TickRate,
		Tick: s.netcode.Tick(), Players: len(s.players), MaxPlayers: s.maxPlayers, Spectators: len(s.spectators),
		Overloaded: s.pacing.overloaded,
	}
	if s.source != nil {
		info.UpdateRate = s.source.UpdateRate
	}
	return info
}

// Match returns the match at the server's present, for reading. A late input may still change it.
func (s *Sector) Match() *game.Match { return (*game.Match)(s.netcode.Match()) }

// Feed brings outside data into the match. Its type must be one of the game's feeds.
func (s *Sector) Feed(value any) error {
	index, part, err := s.rules().Typed(match.FeedType, reflect.TypeOf(value))
	if err != nil {
		return err
	}
	data, err := part.Layout.PackAny(value)
	if err != nil {
		return fmt.Errorf("feed %q: %w", part.Name, err)
	}
	return s.tryAddEntry(match.Entry{Kind: match.Feed, Index: uint8(index), Data: data})
}

// Restart starts the match again, as [game.Match.Restart] does.
func (s *Sector) Restart() error { return s.tryAddEntry(match.Entry{Kind: match.Restart}) }

func (s *Sector) tryAddEntry(e match.Entry) error {
	if s.netcode.Waiting() >= maxWaiting {
		return fmt.Errorf("sector %q already has %d changes waiting to be confirmed", s.Name(), maxWaiting)
	}
	s.addEntry(e)
	return nil
}

// Everyone addresses a message to all of a sector's players and spectators.
const Everyone game.PlayerID = 0

// Send gives a message to one player or to [Everyone]. Its type must be one of
// the game's messages. Players who are away miss it.
func (s *Sector) Send(to game.PlayerID, message any) error {
	custom, _, err := wire.NewCustom(s.rules(), message)
	if err != nil {
		return err
	}
	if !s.deliver(to, custom) && to != Everyone {
		return fmt.Errorf("player %d is not connected to sector %q", to, s.Name())
	}
	return nil
}

func (s *Sector) deliver(to game.PlayerID, m *wire.Custom) (delivered bool) {
	for _, p := range s.players {
		if p.session != nil && (to == Everyone || to == p.ID) {
			p.session.Queue(m)
			delivered = true
		}
	}
	for _, ses := range s.spectators {
		if to == Everyone {
			ses.Queue(m)
		}
	}
	return delivered
}

func (s *Sector) rules() *match.Rules { return s.netcode.Match().Rules() }

func (s *Sector) advance(now time.Duration, r round) {
	tick, waiting := s.netcode.Tick(), s.netcode.Waiting()
	s.runDueTicks(now, r)
	if s.netcode.Tick() != tick || s.source == nil && waiting != s.waiting {
		s.changes++
	}
	s.waiting = s.netcode.Waiting()
	s.expire(now)
	s.desk.forgetAbsent(now)
}

func (s *Sector) confirmed(r *timeline.Result) {
	s.confirmedThrough = r.Tick + 1
	for _, tap := range s.taps {
		tap.Confirm(r)
	}
	s.settle(r.Tick)
	for _, e := range r.Events {
		s.emit(Event{Kind: Announced, Tick: r.Tick, Name: e.Part.Name, Value: e.Value()})
	}
	if r.Err != nil {
		s.emit(Event{Kind: RulesFailed, Tick: r.Tick, Reason: r.Err.Error()})
	}
	if s.source != nil {
		s.watchPortals()
	}
}

func (s *Sector) emit(e Event) {
	e.Sector = s.Name()
	s.server.emit(e)
}

func (s *Sector) nextEntryTick() physics.Tick {
	return max(s.lastEntryTick, s.netcode.Tick()+s.netcode.LeadTicks())
}

// addEntry adds an entry of the server's own, and returns its tick. Such entries act in order.
func (s *Sector) addEntry(e match.Entry) physics.Tick {
	s.lastEntryTick = s.nextEntryTick()
	e.Tick = s.lastEntryTick
	s.netcode.Accept(e)
	return e.Tick
}
