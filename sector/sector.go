package sector

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/timeline"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

const (
	defaultLateWindow = 250 * time.Millisecond
	defaultMaxPlayers = 64
	mostPlayers       = 256

	// maxCatchUp is the most time that one Advance simulates. A server that is
	// further behind lets the sector's time slip, and its clients follow.
	maxCatchUp = 250 * time.Millisecond
	// maxLead bounds how far ahead the server's own entries are announced, so
	// that one slow client cannot delay everyone's joins.
	maxLead = 400 * time.Millisecond
	// maxWaiting bounds the entries of unconfirmed ticks that Feed and Restart may bring about.
	maxWaiting = 8192
)

// Sector is one simulated world, with its players.
type Sector struct {
	server *Server
	offer  wire.Offer
	scene  []byte // the encoded stage
	timing rollback.Timing
	leader *rollback.Leader
	origin time.Duration // the server's time at the sector's time 0

	maxPlayers int
	players    []*player // by id
}

// Info describes a sector.
type Info struct {
	Name       string       `json:"name"`
	Game       string       `json:"game"`
	Mode       string       `json:"mode"`
	TickRate   int          `json:"tick_rate"`
	Tick       physics.Tick `json:"tick"`
	Players    int          `json:"players"`
	MaxPlayers int          `json:"max_players"`
}

func newSector(server *Server, now time.Duration, sc *scene.Scene) (*Sector, error) {
	stage, err := sim.OpenStage(sc)
	if err != nil {
		return nil, err
	}
	rules := stage.Rules()
	if err := checkSettings(sc, rules); err != nil {
		return nil, fmt.Errorf("scene %q: %w", sc.Name, err)
	}
	match, err := sim.Start(stage)
	if err != nil {
		return nil, err
	}
	s := &Sector{server: server, origin: now, maxPlayers: cmp.Or(sc.MaxPlayers, defaultMaxPlayers)}
	s.offer = wire.Offer{
		Sector: sc.Name, Scene: sc.Name, Game: rules.Name(), GameVersion: rules.Version(), Fingerprint: rules.Fingerprint(),
		TickRate:   match.World().Settings().TickRate,
		LateWindow: wholeMillis(cmp.Or(sc.LateWindow, defaultLateWindow)),
		InputDelay: wholeMillis(sc.InputDelay),
	}
	s.scene, s.offer.SceneHash = stage.Encode()
	s.timing = rollback.NewTiming(s.offer.TickRate, s.offer.LateWindow)
	s.leader = rollback.NewLeader(match, s.timing)
	return s, nil
}

// wholeMillis rounds up to what an offer can say.
func wholeMillis(d time.Duration) time.Duration {
	return (d + time.Millisecond - 1).Truncate(time.Millisecond)
}

func checkSettings(sc *scene.Scene, rules *sim.Rules) error {
	switch {
	case sc.Name == "" || len(sc.Name) > sim.MaxNameSize:
		return fmt.Errorf("a sector's name has 1 to %d bytes", sim.MaxNameSize)
	case sc.Mode != "" && sc.Mode != "rollback":
		return fmt.Errorf("the mode is %q; the only mode is rollback", sc.Mode)
	case sc.MaxPlayers < 0 || sc.MaxPlayers > mostPlayers:
		return fmt.Errorf("it allows %d players; the limit is %d", sc.MaxPlayers, mostPlayers)
	case sc.LateWindow < 0 || sc.LateWindow > wire.MaxLateWindow:
		return fmt.Errorf("the late window is %v; it can be up to %v", sc.LateWindow, wire.MaxLateWindow)
	case sc.InputDelay < 0 || sc.InputDelay > wire.MaxInputDelay:
		return fmt.Errorf("the input delay is %v; it can be up to %v", sc.InputDelay, wire.MaxInputDelay)
	}
	for _, p := range rules.Parts() {
		if p.Role == sim.ServerOnly {
			return fmt.Errorf("game %q has the server-only state %q, but in rollback mode every client holds all state", rules.Name(), p.Name)
		}
	}
	return nil
}

// Name returns the name by which clients ask for the sector.
func (s *Sector) Name() string { return s.offer.Sector }

// Info describes the sector as it is now.
func (s *Sector) Info() Info {
	return Info{
		Name: s.Name(), Game: s.offer.Game, Mode: "rollback", TickRate: s.offer.TickRate,
		Tick: s.leader.Tick(), Players: len(s.players), MaxPlayers: s.maxPlayers,
	}
}

// Match returns the match at the server's present, for reading. A late input may still change it.
func (s *Sector) Match() *game.Match { return (*game.Match)(s.leader.Match()) }

// Feed brings outside data into the match. Its type must be one of the game's feeds.
func (s *Sector) Feed(value any) error {
	index, part, err := s.rules().Typed(sim.FeedType, reflect.TypeOf(value))
	if err != nil {
		return err
	}
	data, err := part.Layout.PackAny(value)
	if err != nil {
		return fmt.Errorf("feed %q: %w", part.Name, err)
	}
	return s.request(sim.Entry{Kind: sim.Feed, Index: uint8(index), Data: data})
}

// Restart starts the match again, as [game.Match.Restart] does.
func (s *Sector) Restart() error { return s.request(sim.Entry{Kind: sim.Restart}) }

func (s *Sector) request(e sim.Entry) error {
	if s.leader.Waiting() >= maxWaiting {
		return fmt.Errorf("sector %q already has %d changes waiting to be confirmed", s.Name(), maxWaiting)
	}
	s.announce(e)
	return nil
}

// Everyone addresses a message to all of a sector's players.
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
			p.session.queue(m)
			delivered = true
		}
	}
	return delivered
}

func (s *Sector) rules() *sim.Rules { return s.leader.Match().Rules() }

// time converts the server's time to the sector's.
func (s *Sector) time(now time.Duration) time.Duration { return now - s.origin }

func (s *Sector) nextTick() time.Duration { return s.origin + s.timing.Rate.Time(s.leader.Tick()+1) }

func (s *Sector) advance(now time.Duration) {
	s.origin += max(now-s.nextTick()-maxCatchUp, 0)
	s.leader.Advance(s.timing.Rate.Tick(s.time(now)), s.confirmed)
	s.expire(now)
}

func (s *Sector) confirmed(r *timeline.Result) {
	for _, e := range r.Events {
		s.emit(Event{Kind: Announced, Tick: r.Tick, Name: e.Part.Name, Value: e.Value()})
	}
	if r.Err != nil {
		s.emit(Event{Kind: RulesFailed, Tick: r.Tick, Reason: r.Err.Error()})
	}
}

func (s *Sector) emit(e Event) {
	e.Sector = s.Name()
	s.server.emit(e)
}

func (s *Sector) announce(e sim.Entry) physics.Tick { return s.leader.Announce(e, s.lead()) }

// lead returns how far ahead an entry must be to reach every client before its tick.
func (s *Sector) lead() time.Duration {
	var lead time.Duration
	for _, p := range s.players {
		if p.session != nil && p.session.downlink.Streaming() {
			lead = max(lead, p.session.downlink.Lag()+rollback.SendInterval)
		}
	}
	return min(lead, maxLead) + 2*s.timing.Rate.Time(1)
}
