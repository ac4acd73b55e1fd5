package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// A body counts as touched early, if it could be touched before an assignment reaches the client.
const (
	minReach = 0.3 // m
	maxReach = 4   // m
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
	if d.subscription.Prediction != wire.PredictNothing && !d.Light && d.Player != 0 {
		policy.wantOwn(d)
		own := len(d.wanted)
		if policy.assignsTouched(d) {
			d.wantTouched()
		}
		d.touched = append(d.touched[:0], d.wanted[own:]...)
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

// wantTouched adds the loose bodies within reach of the player's own, those that
// they touch in turn, and those that it had before and that have not come to rest.
func (d *downlink) wantTouched() {
	s, entities, own := d.server, d.server.index.entities, len(d.wanted)
	world := s.Match().World()
	for _, id := range d.findCandidates() {
		if e := entities[id]; d.inInterest(physics.BodyID(id)) && d.reaches(d.wanted[:own], &e.Entity, 0) && d.mayTake(e, true) {
			d.want(physics.BodyID(id))
		}
	}
	for _, body := range d.touched {
		e := entities[uint64(body)]
		if e != nil && !e.Asleep && s.policy.keepsTouched(d, d.wanted[:own], &e.Entity) && d.mayTake(e, false) {
			d.want(body)
		}
	}
	for next := own; next < len(d.wanted); next++ {
		for contact := range world.Contacts(d.wanted[next]) {
			if e := entities[uint64(contact.Other)]; e != nil && d.mayTake(e, false) {
				d.want(contact.Other)
			}
		}
	}
}

// findCandidates returns, by id, the moving entities that may be within reach of the wanted bodies.
func (d *downlink) findCandidates() []uint64 {
	const rounding = 0.1 // m; more than a frame's positions are out by
	index := d.server.index
	d.candidates = d.candidates[:0]
	for _, body := range d.wanted {
		e := index.entities[uint64(body)]
		d.candidates = index.frame.AppendTouching(d.candidates, delta.Region{Center: e.Pose.Position, Radius: e.radius() + maxReach + rounding})
	}
	slices.Sort(d.candidates)
	return slices.Compact(d.candidates)
}

// reaches reports whether one of some bodies is within reach of an entity, or within atLeast metres.
func (d *downlink) reaches(bodies []physics.BodyID, e *worldsync.Entity, atLeast float32) bool {
	lookahead := float32((d.Inbox.Lag + 2*d.server.interval()).Seconds())
	return slices.ContainsFunc(bodies, func(body physics.BodyID) bool {
		own := d.server.index.entities[uint64(body)]
		if own == nil {
			return false
		}
		reach := min(minReach+lookahead*own.Velocity.Sub(e.Velocity).Len(), maxReach)
		return boxDistance(e, own.Min, own.Max) <= max(reach, atLeast)
	})
}

// mayTake reports whether an entity is a loose body that the client may simulate.
func (d *downlink) mayTake(e *entity, withinReach bool) bool {
	s := d.server
	body, _ := s.Match().World().Body(physics.BodyID(e.ID))
	if e.Kind != worldsync.Body || e.group != nil || body.Motion != physics.Dynamic || body.Sensor || !d.mayOwn(body.ID) {
		return false
	}
	return s.policy.mayTake(d, &e.Entity, withinReach)
}
