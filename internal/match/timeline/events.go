package timeline

import (
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// Verdict is what is known of an event.
type Verdict uint8

// An event is first Predicted, and then either Confirmed or Cancelled.
const (
	Predicted Verdict = iota
	Confirmed
	Cancelled
)

// Notice is news of an event.
type Notice struct {
	ID      uint64
	Verdict Verdict
	match.Event
}

// Announcer turns the events of ticks that run many times into two notices each.
type Announcer struct {
	// Slack is how many ticks a rollback may move an event without making it another.
	Slack physics.Tick
	// Notices collects the news, for the caller to take.
	Notices []Notice

	open      []openEvent
	lastID    uint64
	confirmed physics.Tick
}

type openEvent struct {
	match.Event
	id     uint64
	undone bool // its tick was rewound, and it has not happened again
}

// Rewound notes that every tick from one on will run again.
func (a *Announcer) Rewound(tick physics.Tick) {
	for i := range a.open {
		if a.open[i].Tick >= tick {
			a.open[i].undone = true
		}
	}
}

// Ran takes the events of a tick that has just run.
func (a *Announcer) Ran(events []match.Event) {
	for _, e := range events {
		if e.Tick < a.confirmed { // replayed from a keyframe older than what was announced
			continue
		}
		if same := a.undoneTwin(e); same != nil {
			same.Event, same.undone = e, false
			continue
		}
		a.lastID++
		a.open = append(a.open, openEvent{Event: e, id: a.lastID})
		a.Notices = append(a.Notices, Notice{a.lastID, Predicted, e})
	}
}

// undoneTwin finds the undone event that e most likely is.
func (a *Announcer) undoneTwin(e match.Event) (twin *openEvent) {
	nearest := a.Slack + 1
	for i := range a.open {
		o := &a.open[i]
		if gap := max(o.Tick-e.Tick, e.Tick-o.Tick); o.undone && o.Part == e.Part && o.About == e.About && gap < nearest {
			twin, nearest = o, gap
		}
	}
	return twin
}

// Confirm settles the events before a tick. An undone event is cancelled only
// once it can no longer come back, so that it is never announced twice.
func (a *Announcer) Confirm(tick physics.Tick) {
	a.confirmed = max(a.confirmed, tick)
	a.open = slices.DeleteFunc(a.open, func(o openEvent) bool {
		switch {
		case !o.undone && o.Tick < tick:
			a.Notices = append(a.Notices, Notice{o.id, Confirmed, o.Event})
		case o.undone && o.Tick+a.Slack < tick:
			a.Notices = append(a.Notices, Notice{o.id, Cancelled, o.Event})
		default:
			return false
		}
		return true
	})
}

// Abandon cancels every open event, and starts again on another history.
func (a *Announcer) Abandon() {
	for _, o := range a.open {
		a.Notices = append(a.Notices, Notice{o.id, Cancelled, o.Event})
	}
	a.open, a.confirmed = nil, 0
}

// Final announces an event that is certain when first heard of.
func (a *Announcer) Final(e match.Event) {
	a.lastID++
	a.Notices = append(a.Notices, Notice{a.lastID, Predicted, e}, Notice{a.lastID, Confirmed, e})
}
