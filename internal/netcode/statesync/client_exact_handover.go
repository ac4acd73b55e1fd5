package statesync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
)

// maxStartWait is how long a body that has left the stream waits for a neighbourhood to start, since the server may refuse one.
const maxStartWait = time.Second

// awaitsNeighbourhood reports whether the client has a neighbourhood, or has asked for one. A body that leaves the stream may then be about to enter it.
func (r *Replica) awaitsNeighbourhood() bool {
	return r.exact.active || r.subscribed.Prediction == wire.PredictNearby
}

// isHandedOver reports whether all has come that would keep a lingering entity.
func (r *Replica) isHandedOver(id uint64, h handover) bool {
	switch {
	case !h.released && r.exact.active:
		return r.exact.confirmed >= h.tick
	case !h.released:
		return !r.awaitsNeighbourhood() || r.tick-h.tick > r.rate.Ticks(maxStartWait)
	}
	_, defined := r.definition(id)
	return r.complete > h.tick && (defined || r.tracks[id] == nil)
}

// InTransit reports whether an entity has left the stream or the neighbourhood, just as the other starts or stops, and has no known motion.
func (r *Replica) InTransit(id uint64) bool {
	_, lingering := r.exact.lingering[id]
	return lingering && !r.exact.active && r.tracks[id] == nil
}

// lingers reports whether an entity must stay in the world, though the client may lack its track or its definition.
func (r *Replica) lingers(id uint64) bool {
	_, found := r.exact.lingering[id]
	return found || r.exact.active && r.tracks[id] != nil
}

// endHandovers lets each lingering entity go, once the stream that should take it over has had its chance.
func (r *Replica) endHandovers() {
	x := &r.exact
	var released []uint64
	for id, h := range x.lingering {
		switch {
		case !r.isHandedOver(id, h):
		case h.released && r.tracks[id] == nil && x.active && x.confirmed < r.tick:
			// It may have been streamed and have entered again, by operations that the client has yet to reach.
			x.lingering[id] = handover{tick: r.tick}
		default:
			delete(x.lingering, id)
			r.revision++
			r.markEntity(id)
			if h.released {
				released = append(released, id)
			}
		}
	}
	r.markJointsOf(released)
}

// markJointsOf marks the joints that came with some held bodies. The stream may never name one, as when it has since broken.
func (r *Replica) markJointsOf(bodies []uint64) {
	if len(bodies) == 0 {
		return
	}
	slices.Sort(bodies)
	for joint := range r.match.World().Joints() {
		if containsID(bodies, uint64(joint.A)) || containsID(bodies, uint64(joint.B)) {
			r.markEntity(worldsync.Joint.ID(uint64(joint.ID)))
		}
	}
}
