package lab

import (
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

const (
	// maxWatched is how many bodies are drawn on every tick, whether they move or not.
	maxWatched = 1024
	// parkedError, in metres, is the most by which a body that is no longer drawn can be off. It allows for the rounding in updates.
	parkedError = 0.002
)

// watchlist chooses the bodies that a sample draws: those that the client holds. Past maxWatched it parks
// any that rests where the server has it. A parked body's error counts in each sample, until either end changes the body.
type watchlist struct {
	ids     []physics.BodyID // ascending, after update
	changed map[physics.BodyID]bool

	parked         map[physics.BodyID]bool
	maxParkedError float64

	world   *physics.World // the client's
	tracker worldsync.Tracker
}

// note takes the bodies that have changed at either end.
func (l *watchlist) note(changed []worldsync.Entity, removed []uint64) {
	if l.changed == nil {
		l.changed = map[physics.BodyID]bool{}
		l.parked = map[physics.BodyID]bool{}
	}
	for i := range changed {
		if changed[i].Kind == worldsync.Body {
			l.changed[physics.BodyID(changed[i].ID)] = true
		}
	}
	for _, id := range removed {
		delete(l.parked, physics.BodyID(id))
	}
}

// update begins a sample.
func (l *watchlist) update(client *physics.World) {
	if l.world != client {
		l.world = client
		l.tracker = worldsync.Of(client).Track(nil)
		clear(l.parked)
	}
	l.note(l.tracker.Changes())
	known := len(l.ids)
	for id := range l.changed {
		delete(l.parked, id)
		if _, found := slices.BinarySearch(l.ids[:known], id); !found {
			l.ids = append(l.ids, id)
		}
	}
	slices.Sort(l.ids)
	if len(l.parked) == 0 {
		l.maxParkedError = 0
	}
}

// park reports whether a body that was just drawn so far off need not be drawn again.
func (l *watchlist) park(id physics.BodyID, metres float64) bool {
	if len(l.ids) <= maxWatched || l.changed[id] || metres > parkedError {
		return false
	}
	l.parked[id] = true
	l.maxParkedError = max(l.maxParkedError, metres)
	return true
}

// end ends a sample, which has kept some of the ids.
func (l *watchlist) end(kept []physics.BodyID) {
	l.ids = kept
	if len(l.changed) > maxWatched {
		l.changed = map[physics.BodyID]bool{} // a map that was once large stays slow to range over
	}
	clear(l.changed)
}
