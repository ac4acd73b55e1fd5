package timeline

import (
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// EventStatus is what is known of an event.
type EventStatus uint8

// An event is first Predicted, and then either Confirmed or Cancelled.
const (
	Predicted EventStatus = iota
	Confirmed
	Cancelled
)

// EventUpdate is a change in an event's status.
type EventUpdate struct {
	ID     uint64
	Status EventStatus
	match.Event
}

// EventTracker removes the duplicates that resimulation causes. It reports each event once as predicted, and once as
// confirmed or cancelled.
type EventTracker struct {
	// Slack is how many ticks a rollback may move an event without making it another.
	Slack physics.Tick
	// Updates accumulates until the caller takes it.
	Updates []EventUpdate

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
func (a *EventTracker) Rewound(tick physics.Tick) {
	for i := range a.open {
		if a.open[i].Tick >= tick {
			a.open[i].undone = true
		}
	}
}

// Ran takes the events of a tick that has just run.
func (a *EventTracker) Ran(events []match.Event) {
	for _, e := range events {
		if e.Tick < a.confirmed { // replayed from a keyframe older than what was reported
			continue
		}
		if same := a.findUndone(e); same != nil {
			same.Event = e
			same.undone = false
			continue
		}
		a.lastID++
		a.open = append(a.open, openEvent{Event: e, id: a.lastID})
		a.Updates = append(a.Updates, EventUpdate{a.lastID, Predicted, e})
	}
}

// findUndone finds the undone event that e most likely is.
func (a *EventTracker) findUndone(e match.Event) (found *openEvent) {
	nearest := a.Slack + 1
	for i := range a.open {
		o := &a.open[i]
		if gap := max(o.Tick-e.Tick, e.Tick-o.Tick); o.undone && o.Part == e.Part && o.About == e.About && gap < nearest {
			found = o
			nearest = gap
		}
	}
	return found
}

// Confirm confirms or cancels the events before a tick. An undone event is cancelled only
// once it can no longer come back, so that it is never reported twice.
func (a *EventTracker) Confirm(tick physics.Tick) {
	a.confirmed = max(a.confirmed, tick)
	a.open = slices.DeleteFunc(a.open, func(o openEvent) bool {
		switch {
		case !o.undone && o.Tick < tick:
			a.Updates = append(a.Updates, EventUpdate{o.id, Confirmed, o.Event})
		case o.undone && o.Tick+a.Slack < tick:
			a.Updates = append(a.Updates, EventUpdate{o.id, Cancelled, o.Event})
		default:
			return false
		}
		return true
	})
}

// Abandon cancels every open event, and starts again on another history.
func (a *EventTracker) Abandon() {
	for _, o := range a.open {
		a.Updates = append(a.Updates, EventUpdate{o.id, Cancelled, o.Event})
	}
	a.open = nil
	a.confirmed = 0
}

// Final reports an event that is already confirmed when it arrives.
func (a *EventTracker) Final(e match.Event) {
	a.lastID++
	a.Updates = append(a.Updates, EventUpdate{a.lastID, Predicted, e}, EventUpdate{a.lastID, Confirmed, e})
}
