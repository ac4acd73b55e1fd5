package server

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
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/requests"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// maxUnconfirmed bounds the entries of unconfirmed ticks that Feed, Restart and requests may add.
const maxUnconfirmed = 8192

// Sector is one simulated world, with its players.
type Sector struct {
	server    *Server
	offer     wire.Offer
	scene     []byte // the encoded stage
	art       *scene.Art
	rate      clock.Rate
	origin    time.Duration // the server's time at the sector's time 0
	startTick physics.Tick  // of this run
	pacing    pacing

	netcode       mode.Server
	manager       *requests.Manager
	recorders     []*record.Recorder
	lastEntryTick physics.Tick // of the server's own last entry
	revision      uint64       // the mode's, at the end of the last turn
	diagnosisRate clock.Bucket

	maxPlayers, maxSpectators int
	players                   []*player // by id
	spectators                []*session
	connections               int // sessions that have entered it, joined or not
	joins                     joinSchedule
	roster                    rosterLog
}

// Info is sector.Info.
type Info struct {
	Name, Game string
	Mode       scene.Mode
	TickRate   int
	Tick       physics.Tick
	Players    int
	MaxPlayers int
	Spectators int
	UpdateRate int
	Overloaded bool
}

// Name returns the name by which clients ask for the sector.
func (s *Sector) Name() string { return s.offer.Sector }

// Info describes the sector as it is now.
func (s *Sector) Info() Info {
	return Info{
		Name: s.Name(), Game: s.offer.Game, Mode: scene.Mode(s.offer.Mode.String()), TickRate: s.offer.TickRate,
		Tick: s.netcode.Tick(), Players: len(s.players), MaxPlayers: s.maxPlayers, Spectators: len(s.spectators),
		UpdateRate: s.netcode.UpdatesPerSecond(), Overloaded: s.pacing.overloaded,
	}
}

// Match returns the match at the server's present.
func (s *Sector) Match() *match.Match { return s.netcode.Match() }

func (s *Sector) rules() *match.Rules { return s.Match().Rules() }

// Feed puts outside data in the stream.
func (s *Sector) Feed(value any) error {
	index, part, err := s.rules().Typed(match.FeedType, reflect.TypeOf(value))
	if err != nil {
		return err
	}
	data, err := part.Layout.PackAny(value)
	if err != nil {
		return fmt.Errorf("feed %q: %w", part.Name, err)
	}
	_, err = s.tryAddEntry(match.Entry{Kind: match.Feed, Index: uint8(index), Data: data})
	return err
}

// Restart puts a restart in the stream.
func (s *Sector) Restart() error {
	_, err := s.tryAddEntry(match.Entry{Kind: match.Restart})
	return err
}

// everyone is sector.Everyone.
const everyone game.PlayerID = 0

// Send gives one of the game's messages to a player, or to everyone.
func (s *Sector) Send(to game.PlayerID, message any) error {
	custom, _, err := wire.NewCustom(s.rules(), message)
	if err != nil {
		return err
	}
	if to == everyone {
		s.broadcast(custom)
		return nil
	}
	for _, p := range s.players {
		if p.ID == to && p.session != nil {
			p.session.Queue(custom)
			return nil
		}
	}
	return fmt.Errorf("player %d is not connected to sector %q", to, s.Name())
}

func (s *Sector) broadcast(m *wire.Custom) {
	for _, p := range s.players {
		if p.session != nil {
			p.session.Queue(m)
		}
	}
	for _, ses := range s.spectators {
		ses.Queue(m)
	}
}

// confirm takes each tick's result once it is final. Only here does a tick affect the outside.
func (s *Sector) confirm(r *timeline.Result) {
	s.roster.confirmedThrough = r.Tick + 1
	for _, recorder := range s.recorders {
		recorder.Confirm(r)
	}
	s.manager.Confirm(r)
	for _, e := range r.Events {
		s.emit(Event{Kind: Announced, Tick: r.Tick, Name: e.Part.Name, Value: e.Value()})
	}
	if r.Err != nil {
		s.emit(Event{Kind: RulesFailed, Tick: r.Tick, Reason: r.Err.Error()})
	}
}

// runAllEntries runs ahead of the clock, until all of the server's own entries have acted.
func (s *Sector) runAllEntries() {
	s.netcode.Advance(max(s.lastEntryTick+1, s.netcode.Tick()), s.confirm)
}

func (s *Sector) nextEntryTick() physics.Tick {
	return max(s.lastEntryTick, s.netcode.Tick()+s.netcode.LeadTicks())
}

// addEntry puts an entry of the server's own in the stream, and returns its tick. Such entries act in the order added.
func (s *Sector) addEntry(e match.Entry) physics.Tick {
	s.lastEntryTick = s.nextEntryTick()
	e.Tick = s.lastEntryTick
	s.netcode.Accept(e)
	return e.Tick
}

// tryAddEntry is addEntry for an entry that can be refused.
func (s *Sector) tryAddEntry(e match.Entry) (physics.Tick, error) {
	if s.netcode.Waiting() >= maxUnconfirmed {
		return 0, fmt.Errorf("sector %q already has %d changes waiting to be confirmed", s.Name(), maxUnconfirmed)
	}
	return s.addEntry(e), nil
}
