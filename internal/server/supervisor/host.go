package supervisor

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// Host is what the supervisor needs of its server.
type Host interface {
	// Register names the sectors that may be asked for, the default first. A client waits for one that is not open.
	Register(names []string)
	// Build makes a sector that is not yet open. It alone may run on any goroutine.
	Build(sc *scene.Scene, m *match.Match, roster *handoff.Roster) (Sector, error)

	// Awaited returns the sectors that clients wait for. The wait ends when the sector opens, or by Redirect or Refuse.
	Awaited() []string
	Redirect(sector, address string)
	Refuse(sector string, reason error)
	// Busy reports whether a client waits, or has yet to receive its redirect.
	Busy() bool

	// SetPeers names the servers that a client may try if this one goes quiet.
	SetPeers(addresses []string)
	// Warn logs a problem for the operator.
	Warn(sector string, problem error)
	// Replaced logs how a sector's save was replaced, such as by a merge.
	Replaced(sector, how string)
}

// Sector is what the supervisor needs of a sector.
type Sector interface {
	Header() record.Header
	// Open starts the sector. If save is set, it is given the sector's records, and answers wait for Saved.
	Open(now time.Duration, save func(record.Record)) error
	// Finish runs every tick that has an entry, and returns the final state. Only Close may follow.
	Finish() (record.Record, *handoff.Roster)
	// Close stops the sector. Its clients wait for it again.
	Close(reason string)
	// Stopped reports whether it has panicked, and is gone.
	Stopped() bool

	// Confirmed returns the first tick that the records do not cover, and the roster as of then, which
	// is a new value whenever it has changed. Urgent says that an answer waits for those records to be saved.
	Confirmed() (through physics.Tick, roster *handoff.Roster, urgent bool)
	Saved(through physics.Tick)

	// Roster returns the current roster, which the caller must not change.
	Roster() *handoff.Roster
	Receive(handoff.Batch)
	Acknowledge(to string, ack uint64)

	// Empty reports whether nobody is in the sector, or on their way in or out.
	Empty() bool
	Settings() Settings
	Occupancy() Occupancy
}
