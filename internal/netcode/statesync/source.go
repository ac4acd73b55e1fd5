// Package statesync keeps clients in step by sending them state: the
// authoritative and relay modes. The server's [Source] runs the match and tells
// each client about the bodies in its interest; the client's [Replica] holds them.
//
// Motion travels in unreliable deltas, and all else as reliable facts. A client
// may also be given a charge: bodies that it simulates itself. In authoritative
// mode it only predicts them, and in relay mode the server believes it.
package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Settings are a sector's choices.
type Settings struct {
	Relay          bool
	UpdateRate     int           // a second, up to the tick rate
	InterestRadius float32       // m; 0 is no limit
	BytesPerSecond int           // for each client; 0 is no limit
	LagLimit       time.Duration // how far back a player's view of the world can be found

	// For relay mode.
	PassAuthority bool        // to whoever touches a body
	MaxSpeed      float32     // m/s; 0 is no limit
	Bounds        [2]vec.Vec3 // lowest and highest; both zero is no limit
}

// Source is the server's end. Nothing is rolled back: a late input acts as it
// arrives. History is kept only to find what players saw.
type Source struct {
	*timeline.Timeline
	Settings
	rate   clock.Rate
	mirror worldsync.World

	census  census
	ledger  ledger
	frame   *delta.Frame
	events  []happening  // since the last update
	updated physics.Tick // of the last update; 0 before the first

	downlinks []*downlink
	regions   map[uint16][]delta.Region   // that players watch, beside those round their bodies
	holders   map[physics.BodyID]*holding // in relay mode
	past      *match.Match                // scratch, for SeenBy

	lookedBack bool         // the rules have used SeenBy, whose answers are in no entry
	rebase     physics.Tick // of the last one; negative if none
}

// NewSource starts to run a match.
func NewSource(m *match.Match, settings Settings) (*Source, error) {
	past, err := match.Start(m.Stage())
	if err != nil {
		return nil, err
	}
	tickRate := m.World().Settings().TickRate
	options := timeline.Options{Full: true, HashEvery: clock.Rate(tickRate).Ticks(wire.Heartbeat), Keyframes: true}
	s := &Source{
		Timeline: timeline.New(m, options), Settings: settings, rebase: -1,
		rate: clock.Rate(tickRate), mirror: worldsync.Of(m.World()), past: past,
		frame:   delta.NewFrame(delta.DefaultPrecision(), tickRate),
		regions: map[uint16][]delta.Region{}, holders: map[physics.BodyID]*holding{},
	}
	s.census.start(m.Stage().Base())
	m.SetSight(s.seenBy)
	m.SetSeize(s.reclaim)
	return s, nil
}

// Open returns the present tick, since no earlier one is ever run again.
func (s *Source) Open() physics.Tick { return s.Tick() }

// Lead is 0: no client predicts the server's entries.
func (s *Source) Lead() physics.Tick { return 0 }

// Accept adds an entry for the present tick or a later one.
func (s *Source) Accept(e match.Entry) {
	s.Insert(e)
	if e.Kind == match.Leave {
		delete(s.regions, e.Player)
	}
}

// Exact is false in relay mode, whose owners' states are in no entry, on an engine that is
// not exact, and once the rules have looked into the past.
func (s *Source) Exact() bool {
	_, engine, _ := s.Match().Stage().Engine()
	return engine.Exact && !s.Relay && !s.lookedBack
}

// Rebase puts a rebase in the stream, unless one is waiting.
func (s *Source) Rebase() {
	switch {
	case s.rebase >= s.Tick():
		return
	case s.rebase < 0:
		s.rebase = s.Tick()
	default:
		s.rebase = max(s.Tick(), s.rebase+s.rate.Ticks(mode.RebaseInterval))
	}
	s.Insert(match.Entry{Tick: s.rebase, Kind: match.Rebase})
}

// SetRegions names the places that a player watches, beside those round their bodies.
func (s *Source) SetRegions(player uint16, regions []delta.Region) { s.regions[player] = regions }

// Advance runs up to a tick, and prepares the last update that falls due on the way.
func (s *Source) Advance(tick physics.Tick, visit func(*timeline.Result)) {
	for s.Tick() < tick {
		s.holdStalled()
		if s.wantsAccelerations() && s.nextUpdate(s.Tick()) <= s.Tick()+2 {
			s.census.noteVelocities(s.Match().World())
		}
		result := s.Step()
		if s.Match().Restarted() {
			s.census.restarts++
			clear(s.holders)
		}
		s.reclaimTeleported()
		if len(s.downlinks) > 0 {
			s.queueEvents(result.Events)
		}
		result.Inexact = !s.Exact()
		visit(result)
		if s.nextUpdate(s.Tick()-1) == s.Tick() && s.nextUpdate(s.Tick()) > tick && len(s.downlinks) > 0 {
			s.prepare()
		}
	}
	s.Confirm(tick-s.rate.Ticks(s.LagLimit)-1, nil)
}

// nextUpdate returns the first tick after one whose state is sent.
func (s *Source) nextUpdate(after physics.Tick) physics.Tick {
	ticks, updates := physics.Tick(s.rate), physics.Tick(s.UpdateRate)
	return ((after*updates/ticks+1)*ticks + updates - 1) / updates
}

func (s *Source) interval() time.Duration { return time.Second / time.Duration(s.UpdateRate) }

func (s *Source) wantsAccelerations() bool {
	for _, d := range s.downlinks {
		if delta.Detail(d.wish.Detail) == delta.Accelerations {
			return true
		}
	}
	return false
}

// prepare does the work of an update that all clients share, and each one's
// that must see the world at this very tick.
func (s *Source) prepare() {
	match := s.Match()
	s.updated = s.Tick()
	s.census.take(match, s.mirror)
	s.census.fill(s.frame, match.World())
	s.ledger.take(match)
	slack := s.nextUpdate(s.updated) - s.updated - 1
	for i, d := range s.downlinks {
		d.sendTick = s.updated
		if !d.due { // one that missed its last turn does not wait again
			d.sendTick += min(physics.Tick(i/sendsPerTick), slack)
		}
		d.prepare()
	}
	s.events = s.events[:0]
}

// seenBy finds the world as a player's client draws it, or nil if that is the present.
func (s *Source) seenBy(player uint16) *physics.World {
	for _, d := range s.downlinks {
		if d.Player != player || player == 0 {
			continue
		}
		// The rules run at the end of their tick, and an input is given in its middle.
		back := s.rate.Tick(min(d.behind, s.LagLimit) + s.rate.Time(1))
		if s.Past(max(s.Tick()-back, s.Confirmed()), s.past) {
			s.lookedBack = true
			return s.past.World()
		}
	}
	return nil
}
