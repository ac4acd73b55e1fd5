package rollback

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

const (
	// The stream is kept this long past confirmation, whatever clients have
	// acknowledged: one that needs more is sent a keyframe.
	streamKept = 2 * wire.Timeout
	// maxStream keeps the kept indexes within reach of their short form.
	maxStream = 30000
	// maxLead keeps one slow client from delaying everyone's joins.
	maxLead = 400 * time.Millisecond
)

// Server is the [mode.Server] of rollback mode: the server's timeline, and the stream of its entries.
type Server struct {
	*timeline.Timeline
	timing Timing
	budget rollbackBudget

	stream []match.Entry
	first  int64 // the index of stream[0]

	downlinks []*downlink

	rebase       physics.Tick // of the last rebase announced; negative if none
	keyframe     []byte       // of the last rebase confirmed
	keyframeTick physics.Tick
	flight       record.FlightRecorder
}

// NewServer starts the stream of a match. Full is as in [timeline.Options].
func NewServer(match *match.Match, timing Timing, full bool) *Server {
	options := timeline.Options{Full: full, HashEvery: timing.HashEvery, Keyframes: true, Keep: timing.Rate.Ticks(serverHistory)}
	return &Server{
		Timeline: timeline.New(match, options),
		timing:   timing,
		first:    wire.FirstCount,
		rebase:   -1,
	}
}

// end returns the index that the next entry will have.
func (s *Server) end() int64 { return s.first + int64(len(s.stream)) }

// Accept puts an entry in the stream.
func (s *Server) Accept(e match.Entry) {
	s.Insert(e)
	s.stream = append(s.stream, e)
}

// FirstOpenTick returns the first tick that is inside the late window, and that the server can afford to go back to.
func (s *Server) FirstOpenTick() physics.Tick { return max(s.Confirmed(), s.budget.open) }

// LeadTicks returns how far ahead an entry must be to reach every player before its
// tick, so that nobody rolls back for it.
func (s *Server) LeadTicks() physics.Tick {
	var lead time.Duration
	for _, d := range s.downlinks {
		if d.streaming && d.Player != 0 {
			lead = max(lead, d.Inbox.Lag+sendInterval)
		}
	}
	return s.timing.Rate.Ticks(min(lead, maxLead)) + 2
}

// Advance re-runs what late inputs have changed, runs up to a tick, and confirms
// what has left the late window, giving each such tick's result to visit.
func (s *Server) Advance(tick physics.Tick, visit func(*timeline.Result)) {
	tick = max(tick, s.Tick())
	s.Rewind()
	for s.Tick() < tick {
		s.Step()
	}
	s.Confirm(tick-s.timing.Window, func(r *timeline.Result) {
		if r.Keyframe != nil {
			s.keyframe = r.Keyframe
			s.keyframeTick = r.Tick
		}
		full := s.flight.Confirm(r, s.timing.Rate, serverHistory)
		if full {
			s.Rebase()
		}
		visit(r)
	})
	s.trimStream()
}

// trimStream drops the start of the stream, in batches so that it costs little.
func (s *Server) trimStream() {
	oldest := s.Confirmed() - s.timing.Rate.Ticks(streamKept)
	n := 0
	for n < len(s.stream) && (s.stream[n].Tick < oldest || len(s.stream)-n > maxStream && s.stream[n].Tick < s.Confirmed()) {
		if s.stream[n].Tick >= s.keyframeTick {
			s.keyframe = nil
		}
		n++
	}
	s.stream = s.stream[n:]
	s.first += int64(n)
}

// Revision grows with each new tick and each entry, since an entry is sent as soon as it is accepted.
func (s *Server) Revision() uint64 { return uint64(s.Tick()) + uint64(s.end()) }

// Exact is true: the mode depends on it.
func (s *Server) Exact() bool { return true }

// Rebase announces a rebase, unless one is yet to be confirmed.
func (s *Server) Rebase() {
	if s.rebase >= s.Confirmed() {
		return
	}
	tick := s.Tick()
	if len(s.downlinks) > 0 {
		tick += s.LeadTicks()
	}
	if s.rebase >= 0 {
		tick = max(tick, s.rebase+s.timing.Rate.Ticks(mode.RebaseInterval))
	}
	s.rebase = tick
	s.Accept(match.Entry{Tick: tick, Kind: match.Rebase})
}

// recentKeyframe returns a recent keyframe, with the stream since. If there is none
// it announces a rebase, and the caller asks again later.
func (s *Server) recentKeyframe() (*wire.Keyframe, bool) {
	if s.keyframe == nil || s.Confirmed() > s.keyframeTick+s.timing.Rate.Ticks(mode.RebaseInterval) {
		s.Rebase()
		return nil, false
	}
	since := slices.DeleteFunc(slices.Clone(s.stream), func(e match.Entry) bool { return e.Tick < s.keyframeTick })
	for i := range since {
		since[i].Tick -= s.keyframeTick
	}
	return &wire.Keyframe{Tick: s.keyframeTick, Data: s.keyframe, Entries: since, Next: s.end()}, true
}
