package rollback

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/timeline"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
)

const (
	rebaseInterval = time.Second // the least time between rebases
	// The stream is kept this long past confirmation, whatever clients have
	// acknowledged: one that needs more is sent a keyframe.
	streamKept = 2 * wire.Timeout
	// maxStream keeps the kept indexes within reach of their short form.
	maxStream = 30000
)

// Leader is the server's timeline, and the stream of its entries.
type Leader struct {
	*timeline.Timeline
	timing Timing

	stream []sim.Entry
	first  int64 // the index of stream[0]

	announced physics.Tick // the tick of the last announced entry

	rebase   physics.Tick // of the last rebase announced; negative if none
	keyframe []byte       // of the last rebase confirmed
	keyTick  physics.Tick
}

// NewLeader starts the stream of a match.
func NewLeader(match *sim.Match, timing Timing) *Leader {
	return &Leader{
		Timeline: timeline.New(match, timeline.Options{HashEvery: timing.HashEvery, Keyframes: true}),
		timing:   timing,
		first:    wire.FirstCount,
		rebase:   -1,
	}
}

// end returns the index that the next entry will have.
func (l *Leader) end() int64 { return l.first + int64(len(l.stream)) }

func (l *Leader) accept(e sim.Entry) {
	l.Insert(e)
	l.stream = append(l.stream, e)
}

// Announce adds an entry of the server's own, at least lead ahead, so that no
// client need roll back for it. Announced entries act in order. It returns the tick.
func (l *Leader) Announce(e sim.Entry, lead time.Duration) physics.Tick {
	l.announced = max(l.announced, l.Tick()+l.timing.Rate.Ticks(lead))
	e.Tick = l.announced
	l.accept(e)
	return e.Tick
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

// Keyframe returns a recent keyframe, with the stream since. If there is none
// it announces a rebase, at most one a second, and the caller asks again later.
func (l *Leader) Keyframe(lead time.Duration) (*wire.Keyframe, bool) {
	interval := l.timing.Rate.Ticks(rebaseInterval)
	if l.keyframe == nil || l.Confirmed() > l.keyTick+interval {
		if l.rebase < 0 || l.Confirmed() > l.rebase+interval {
			l.rebase = l.Announce(sim.Entry{Kind: sim.Rebase}, lead)
		}
		return nil, false
	}
	since := slices.DeleteFunc(slices.Clone(l.stream), func(e sim.Entry) bool { return e.Tick < l.keyTick })
	for i := range since {
		since[i].Tick -= l.keyTick
	}
	return &wire.Keyframe{Tick: l.keyTick, Data: l.keyframe, Entries: since, Next: l.end()}, true
}

// Bookmark is Keyframe for a client that does not simulate: only the stream's place.
func (l *Leader) Bookmark() *wire.Keyframe { return &wire.Keyframe{Tick: l.Confirmed(), Next: l.end()} }
