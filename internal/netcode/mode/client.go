package mode

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// Client is a mode's client half, for one connection. It keeps a match in step with the server's.
// All its times are local.
type Client interface {
	Outbox() *Outbox
	// Started reports whether enough has arrived to advance.
	Started() bool
	// Receive takes an unreliable payload.
	Receive(now time.Duration, payload []byte) error
	// Handle acts on a reliable message, and reports whether it is one for this mode.
	Handle(wire.Message) (handled bool, err error)
	// Fill adds the mode's part to a report.
	Fill(*wire.Report)

	// FirstOpenTick returns the first tick for which an input may still be given.
	FirstOpenTick() physics.Tick
	// PredictInput applies one of the player's inputs before the server confirms it.
	PredictInput(match.Entry)
	// InputDiffers reports whether the server holds another input for a controller than the wanted one.
	InputDiffers(controller match.Controller, wanted string) bool

	// Advance brings the match to the present, and has the host render it. An error ends the connection.
	Advance(now time.Duration, times clock.Times) error
}

// ClientConfig is what every mode's [Client] is made from.
type ClientConfig struct {
	Offer  *wire.Offer
	Rules  *match.Rules
	Stage  *match.Stage // nil for a light client, which does not simulate
	Player uint16       // 0 for a spectator

	Repeats     int // extra copies of each input; 0 is the mode's default
	NoClockLead bool
	Nearby      bool // the Join asked for an exact neighbourhood
	// The Join left at the local time JoinedAt. The Welcome came at WelcomedAt, and gave SectorTime.
	JoinedAt, WelcomedAt, SectorTime time.Duration

	// Stopwatch times the work of a client with a neighbourhood. If it is nil, the client never sheds load.
	Stopwatch func() time.Duration

	// These outlive the connection.
	Host     ClientHost
	Observer StepObserver
	Events   *timeline.EventTracker
	Stats    *ClientStats
}

// ClientHost is what a [Client] needs from package client.
type ClientHost interface {
	// Queue sends a reliable message.
	Queue(wire.Message) error
	// SetMatch replaces the match that the program sees.
	SetMatch(*match.Match)
	// Desynced reports that a check of hashes failed.
	Desynced(tick physics.Tick)
	// Render works out where bodies are drawn at a sector time, which lies in the match's last tick.
	Render(now, sectorTime time.Duration, times clock.Times)
}

// StepObserver sees a client's world as it is stepped, in order to draw it smoothly.
type StepObserver interface {
	// BeforeLastStep comes before the last tick of an advance.
	BeforeLastStep(*physics.World)
	// AfterStep comes after each tick. Corrected says that data from the server caused the advance to rewind.
	AfterStep(w *physics.World, corrected bool)
}

// ClientStats are the fields of client.Stats that a mode counts. They are documented there.
type ClientStats struct {
	Confirmed, Updated physics.Tick
	Corrections        int

	Rollbacks                 int
	RolledBack, RollbackDepth physics.Tick

	Simulated, Reused int64
	Work, AddedDelay  time.Duration
	Skips             int

	HashChecks       int
	CheckedTick      physics.Tick
	CheckedHash      uint64
	Desyncs, Repairs int
}

// RecordRollback counts a rollback of some ticks, unless there are none.
func (s *ClientStats) RecordRollback(depth physics.Tick) {
	if depth > 0 {
		s.Rollbacks++
		s.RolledBack += depth
		s.RollbackDepth = depth
	}
}
