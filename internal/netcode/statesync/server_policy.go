package statesync

import (
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// serverPolicy is all that differs between the authoritative and relay modes on the server.
type serverPolicy interface {
	// exact reports whether the entries alone determine the match.
	exact() bool
	// hasNeighbourhoods reports whether a client may simulate the islands in its interest with the server's bits.
	hasNeighbourhoods() bool
	beforeStep()
	afterStep()

	// want adds to d.wanted the bodies that the client may simulate.
	want(d *downlink)
	// assign gives the client d.wanted. It reports whether the assignment must be sent even if its bodies are the same.
	assign(d *downlink) (resend bool)
	// describe returns the message that assigns some bodies, with their present state.
	describe(bodies []physics.BodyID) *wire.Assignment

	// receiveOwned takes the states that a client reports for its bodies.
	receiveOwned(d *downlink, ack *wire.StateAck)
	disconnect(d *downlink)
}
