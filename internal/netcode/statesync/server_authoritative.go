package statesync

import (
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// keptDistance, in metres from a player's own bodies, is where a touched body stays predicted while it moves.
const keptDistance = 8

// authoritativeServer is the [serverPolicy] of authoritative mode. The server simulates every
// body. A client only predicts those assigned to it, so several clients may have the same one.
type authoritativeServer struct{ *Server }

func (authoritativeServer) exact() bool          { return true }
func (authoritativeServer) beforeStep()          {}
func (authoritativeServer) afterStep()           {}
func (authoritativeServer) disconnect(*downlink) {}

// wantOwn leaves out a body in a jointed island, which is not predicted.
func (s authoritativeServer) wantOwn(d *downlink) {
	index := s.index
	for _, body := range index.controlled[d.Player] {
		if e := index.entities[uint64(body)]; e != nil && !e.Static && e.group == nil {
			d.want(body)
		}
	}
}

func (authoritativeServer) assignsTouched(d *downlink) bool {
	return d.subscription.Prediction == wire.PredictTouched
}

func (authoritativeServer) keepsTouched(d *downlink, own []physics.BodyID, e *worldsync.Entity) bool {
	return d.reaches(own, e, keptDistance)
}

func (authoritativeServer) mayTake(*downlink, *worldsync.Entity, bool) bool { return true }

// assign resends the exact state to a client that mispredicted, once a round trip has passed since it last went.
func (s authoritativeServer) assign(d *downlink) (resend bool) {
	return d.needsExact && s.Tick() > d.assignedAt+s.rate.Ticks(d.Inbox.Lag+s.interval())
}

func (s authoritativeServer) describe(bodies []physics.BodyID) *wire.Assignment {
	m := &wire.Assignment{Tick: s.Tick()}
	var ids []uint64
	for _, body := range bodies {
		m.Grants = append(m.Grants, wire.Grant{Body: body})
		ids = append(ids, uint64(body))
	}
	if len(ids) > 0 {
		m.Exact = s.world.AppendExact(nil, ids)
	}
	return m
}

// receiveOwned refuses any state, since no client owns a body.
func (authoritativeServer) receiveOwned(d *downlink, ack *wire.StateAck) {
	if len(ack.Owned) > 0 {
		d.Inbox.Stats.Refused++
	}
}
