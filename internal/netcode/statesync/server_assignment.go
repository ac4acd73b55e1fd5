package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// assignment records which bodies a client simulates.
type assignment struct {
	assigned          []physics.BodyID // ascending
	pendingAssignment *wire.Assignment // to be sent
	assignedAt        physics.Tick
	needsExact        bool
	grants            uint16 // made so far, in relay mode
	wanted            []physics.BodyID
	candidates        []uint64
	touched           []physics.BodyID // the assigned bodies that are not the player's own
}

// updateAssignment chooses the client's bodies, and prepares to send them if they have changed or the mode asks.
func (d *downlink) updateAssignment() {
	policy := d.server.policy
	d.wanted = d.wanted[:0]
	if d.subscription.Prediction != wire.PredictNothing && !d.Light && d.Player != 0 && d.neighbourhood == nil {
		policy.want(d)
	}
	slices.Sort(d.wanted)
	resend := policy.assign(d)
	if !resend && slices.Equal(d.wanted, d.assigned) {
		return
	}
	d.assigned = append(d.assigned[:0], d.wanted...)
	d.assignedAt = d.server.Tick()
	d.needsExact = false
	d.pendingAssignment = policy.describe(d.assigned)
}

// mayOwn reports whether a body is no other player's: by ownership that the rules gave, or else by control.
// One that is grabbed or flown stays with the server, whose requests move it.
func (d *downlink) mayOwn(body physics.BodyID) bool {
	match := d.server.Match()
	if match.Holder(body) != 0 {
		return false
	}
	if owner := match.Owner(body); owner != 0 {
		return owner == d.Player
	}
	controller, controlled := match.Controller(body)
	return !controlled || controller.Player == d.Player
}

func (d *downlink) want(body physics.BodyID) {
	if len(d.wanted) < wire.MaxAssigned && !slices.Contains(d.wanted, body) {
		d.wanted = append(d.wanted, body)
	}
}
