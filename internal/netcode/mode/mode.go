// Package mode is what the three modes share: the interfaces by which a sector
// and a client use one, and the path of an input from a player into a match.
// A mode decides only what a server sends, and whom a node believes.
package mode

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// RebaseInterval is the least time between rebases.
const RebaseInterval = time.Second

// Server runs a sector's match on the server.
type Server interface {
	Match() *match.Match
	// Tick returns the next tick to run, and Open the first that can still take an entry.
	Tick() physics.Tick
	FirstOpenTick() physics.Tick
	// LeadTicks returns how many ticks ahead the server's own entries should be put.
	LeadTicks() physics.Tick
	// Accept adds an entry for an open tick; Waiting counts those not yet final.
	Accept(match.Entry)
	Waiting() int
	// Advance runs up to a tick, and gives visit each tick's result once it is final.
	Advance(tick physics.Tick, visit func(*timeline.Result))
	// Exact reports whether a keyframe and the entries since are expected to give the match again.
	Exact() bool
	// Rebase sees to it that a tick's result soon has a keyframe.
	Rebase()
	// Connect starts to serve a client.
	Connect(now time.Duration, c Connection) Downlink
}

// Connection is a connection, as a mode sees it.
type Connection struct {
	Peer
	Inbox  *Inbox
	Player uint16 // 0 for a spectator
	Light  bool   // it does not simulate
}

// Peer is the other end of a connection.
type Peer interface {
	// Emit sends an unreliable payload, and Queue a reliable message.
	Emit(payload []byte)
	Queue(wire.Message)
	// Backlog returns the bytes of reliable messages not yet acknowledged.
	Backlog() int
}

// Downlink decides what one client is sent, and when. All its times are the sector's.
type Downlink interface {
	// Receive acts on a report, once the client's Inbox has.
	Receive(now time.Duration, r *wire.Report)
	// Handle acts on a message, and reports whether it is one for this mode.
	Handle(wire.Message) bool
	// Send sends what is due. The keeper must have advanced to now.
	Send(now time.Duration)
	Deadline() time.Duration
	Close()
}

// StepObserver is shown a client's world as it is run, in order to draw it.
type StepObserver interface {
	// BeforeLastStep comes before the last tick of a run.
	BeforeLastStep(*physics.World)
	// AfterStep comes after each tick. Corrected says that the server's news caused the run.
	AfterStep(w *physics.World, corrected bool)
}
