package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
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
