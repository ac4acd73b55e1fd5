package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// A body counts as touched early, if it could be touched before an assignment reaches the client.
const (
	minReach = 0.3 // m
	maxReach = 4   // m
)

// wantTouched adds the loose bodies within reach of the player's own, those that
// they touch in turn, and those that it had before and that have not come to rest.
func (s *relayServer) wantTouched(d *downlink) {
	entities, own := s.index.entities, len(d.wanted)
	world := s.Match().World()
	for _, id := range d.findCandidates() {
		if e := entities[id]; d.inInterest(physics.BodyID(id)) && d.reaches(d.wanted[:own], &e.Entity) && s.mayTake(d, e, true) {
			d.want(physics.BodyID(id))
		}
	}
	for _, body := range d.touched {
		e := entities[uint64(body)]
		if e != nil && !e.Asleep && s.mayTake(d, e, false) {
			d.want(body)
		}
	}
	for next := own; next < len(d.wanted); next++ {
		for contact := range world.Contacts(d.wanted[next]) {
			if e := entities[uint64(contact.Other)]; e != nil && s.mayTake(d, e, false) {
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

// reaches reports whether one of some bodies is within reach of an entity.
func (d *downlink) reaches(bodies []physics.BodyID, e *worldsync.Entity) bool {
	lookahead := float32((d.Inbox.Lag + 2*d.server.interval()).Seconds())
	return slices.ContainsFunc(bodies, func(body physics.BodyID) bool {
		own := d.server.index.entities[uint64(body)]
		if own == nil {
			return false
		}
		reach := min(minReach+lookahead*own.Velocity.Sub(e.Velocity).Len(), maxReach)
		return boxDistance(e, own.Min, own.Max) <= reach
	})
}

// mayTake reports whether an entity is a loose body that the client may simulate. Its present owner
// keeps it, unless only the other client is within reach of it.
func (s *relayServer) mayTake(d *downlink, e *entity, withinReach bool) bool {
	body, _ := s.Match().World().Body(physics.BodyID(e.ID))
	if e.Kind != worldsync.Body || e.group != nil || body.Motion != physics.Dynamic || body.Sensor || !d.mayOwn(body.ID) {
		return false
	}
	o := s.owners[body.ID]
	return o == nil || o.owner == d || withinReach && !o.owner.reaches(s.index.controlled[o.owner.Player], &e.Entity)
}
