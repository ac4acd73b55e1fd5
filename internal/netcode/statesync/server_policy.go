package statesync

import (
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// serverPolicy is all that differs between the authoritative and relay modes on the server.
type serverPolicy interface {
	// exact reports whether the entries alone determine the match.
	exact() bool
	beforeStep()
	afterStep()

	// wantOwn adds to d.wanted the player's own bodies that the client may simulate.
	wantOwn(d *downlink)
	// assignsTouched reports whether the client also simulates the loose bodies that its own touch.
	assignsTouched(d *downlink) bool
	// keepsTouched reports whether a touched body that is still moving stays with the client.
	keepsTouched(d *downlink, own []physics.BodyID, e *worldsync.Entity) bool
	// mayTake reports whether the client may have a loose body that another client may be simulating.
	mayTake(d *downlink, e *worldsync.Entity, withinReach bool) bool
	// assign gives the client d.wanted. It reports whether the assignment must be sent even if its bodies are the same.
	assign(d *downlink) (resend bool)
	// describe returns the message that assigns some bodies, with their present state.
	describe(bodies []physics.BodyID) *wire.Assignment

	// receiveOwned takes the states that a client reports for its bodies.
	receiveOwned(d *downlink, ack *wire.StateAck)
	disconnect(d *downlink)
}
