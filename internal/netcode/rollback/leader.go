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

// Leader is the server's timeline, and the stream of its entries.
type Leader struct {
	*timeline.Timeline
	timing Timing
	budget budget

	stream []match.Entry
	first  int64 // the index of stream[0]

	downlinks []*downlink

	rebase   physics.Tick // of the last rebase announced; negative if none
	keyframe []byte       // of the last rebase confirmed
	keyTick  physics.Tick
	flight   record.Flight
}

// NewLeader starts the stream of a match. Full is as in [timeline.Options].
func NewLeader(match *match.Match, timing Timing, full bool) *Leader {
	options := timeline.Options{Full: full, HashEvery: timing.HashEvery, Keyframes: true, Keep: timing.Rate.Ticks(serverMemory)}
	return &Leader{
		Timeline: timeline.New(match, options),
		timing:   timing,
		first:    wire.FirstCount,
		rebase:   -1,
	}
}

// end returns the index that the next entry will have.
func (l *Leader) end() int64 { return l.first + int64(len(l.stream)) }

// Accept puts an entry in the stream.
func (l *Leader) Accept(e match.Entry) {
	l.Insert(e)
	l.stream = append(l.stream, e)
}

// Open returns the first tick that is inside the late window, and that the server can afford to go back to.
func (l *Leader) Open() physics.Tick { return max(l.Confirmed(), l.budget.open) }

// Lead returns how far ahead an entry must be to reach every player before its
// tick, so that nobody rolls back for it.
func (l *Leader) Lead() physics.Tick {
	var lead time.Duration
	for _, d := range l.downlinks {
		if d.streaming && d.Player != 0 {
			lead = max(lead, d.Inbox.Lag+sendInterval)
		}
	}
	return l.timing.Rate.Ticks(min(lead, maxLead)) + 2
}

// Advance re-runs what late inputs have changed, runs up to a tick, and confirms
// what has left the late window, giving each such tick's result to visit.
func (l *Leader) Advance(tick physics.Tick, visit func(*timeline.Result)) {
	tick = max(tick, l.Tick())
	for l.Rewind(); l.Tick() < tick; {
		l.Step()
	}
	l.Confirm(tick-l.timing.Window, func(r *timeline.Result) {
		if r.Keyframe != nil {
			l.keyframe, l.keyTick = r.Keyframe, r.Tick
		}
		if full := l.flight.Confirm(r, l.timing.Rate, serverMemory); full {
			l.Rebase()
		}
		visit(r)
	})
	l.forget()
}

// forget drops the start of the stream, in batches so that it costs little.
func (l *Leader) forget() {
	oldest := l.Confirmed() - l.timing.Rate.Ticks(streamKept)
	n := 0
	for n < len(l.stream) && (l.stream[n].Tick < oldest || len(l.stream)-n > maxStream && l.stream[n].Tick < l.Confirmed()) {
		if l.stream[n].Tick >= l.keyTick {
			l.keyframe = nil
		}
		n++
	}
	l.stream, l.first = l.stream[n:], l.first+int64(n)
}

// Exact is true: the mode rests on it.
func (l *Leader) Exact() bool { return true }

// Rebase announces a rebase, unless one is yet to be confirmed.
func (l *Leader) Rebase() {
	if l.rebase >= l.Confirmed() {
		return
	}
	tick := l.Tick()
	if len(l.downlinks) > 0 {
		tick += l.Lead()
	}
	if l.rebase >= 0 {
		tick = max(tick, l.rebase+l.timing.Rate.Ticks(mode.RebaseInterval))
	}
	l.rebase = tick
	l.Accept(match.Entry{Tick: tick, Kind: match.Rebase})
}

// recentKeyframe returns a recent keyframe, with the stream since. If there is none
// it announces a rebase, and the caller asks again later.
func (l *Leader) recentKeyframe() (*wire.Keyframe, bool) {
	if l.keyframe == nil || l.Confirmed() > l.keyTick+l.timing.Rate.Ticks(mode.RebaseInterval) {
		l.Rebase()
		return nil, false
	}
	since := slices.DeleteFunc(slices.Clone(l.stream), func(e match.Entry) bool { return e.Tick < l.keyTick })
	for i := range since {
		since[i].Tick -= l.keyTick
	}
	return &wire.Keyframe{Tick: l.keyTick, Data: l.keyframe, Entries: since, Next: l.end()}, true
}
