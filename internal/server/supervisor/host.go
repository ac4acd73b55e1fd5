package supervisor

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// Host is a server, as its steward sees it.
type Host interface {
	// Register names the sectors that may be asked for, the default first. A client waits for one that is not open.
	Register(names []string)
	// Build makes a sector that is not yet open. It alone may run on any goroutine.
	Build(sc *scene.Scene, m *match.Match, roster *handoff.Roster) (Sector, error)

	// Awaited returns the sectors that clients wait for. Redirect and Refuse end the wait otherwise than by opening.
	Awaited() []string
	Redirect(sector, address string)
	Refuse(sector string, reason error)
	// Busy reports whether a client waits, or has yet to hear where to go.
	Busy() bool

	// SetPeers names the servers that a client may try if this one goes quiet.
	SetPeers(addresses []string)
	// Warn tells the operator.
	Warn(sector string, trouble error)
	// Replaced tells the operator what has been made of a sector's save.
	Replaced(sector, how string)
}

// Sector is a sector, as its steward sees it.
type Sector interface {
	Header() record.Header
	// Open starts the sector. If save is set, it is given the sector's records, and answers wait for Saved.
	Open(now time.Duration, save func(record.Record)) error
	// Finish makes all that has been announced happen, and returns the state then. Only Close may follow.
	Finish() (record.Record, *handoff.Roster)
	// Close stops the sector. Its clients wait for it again.
	Close(reason string)
	// Stopped reports whether it has panicked, and is gone.
	Stopped() bool

	// Confirmed returns the first tick that the records do not cover, and the ledger as of then, which
	// is a new value whenever it has changed. Urgent says that an answer waits for those records to be saved.
	Confirmed() (through physics.Tick, roster *handoff.Roster, urgent bool)
	Saved(through physics.Tick)

	// Roster returns the present one, for reading.
	Roster() *handoff.Roster
	Receive(handoff.Batch)
	Acknowledge(to string, ack uint64)

	// Empty reports whether nobody is in the sector, or on their way in or out.
	Empty() bool
	Settings() Settings
	Occupancy() Occupancy
}
