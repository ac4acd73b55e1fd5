package statesync

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

const checkInterval = wire.Heartbeat

var (
	// mismatchLimit is the rate at which a client's checks can fail.
	mismatchLimit = clock.Limit{Interval: checkInterval, Burst: 4}
	// reloadLimit is how often a client can have entities sent again: by a repair, by starting its neighbourhood, or by
	// moving its viewpoint far. Each may rebase islands that others hold.
	reloadLimit = clock.Limit{Interval: 2 * time.Second, Burst: 4}
)

// checks compare the hashes of a client's entities with the server's, a range of ids at a time.
type checks struct {
	checkAt      physics.Tick
	nextID       uint64 // where the next range starts
	mismatch     *wire.Mismatch
	mismatchRate clock.Bucket
}

// reloads limits what a client's own messages can make the server send again. It outlasts a neighbourhood.
type reloads struct {
	reloadRate      clock.Bucket
	viewpointTravel float32      // m, since that last cost a reload
	refusedUntil    physics.Tick // it has no neighbourhood before then
}

// check follows a step, so that the client can compare without applying any later operation.
func (n *neighbourhood) check() {
	n.scheduleCheck()
	if len(n.held) == 0 {
		return
	}
	if n.mismatch != nil {
		n.sendHashes(n.mismatch.First)
		n.mismatch = nil
		return
	}
	first, ids := n.checkedRange(n.nextID)
	n.nextID = ids[len(ids)-1] + 1
	n.add(wire.Operation{Kind: wire.OpCheck, Index: first, Count: len(ids), Number: uint64(uint32(n.exact.sumOfHashes(ids)))}, unhurried)
}

// scheduleCheck gives the clients in one square of the map the same ticks, so that they share the hashing.
func (n *neighbourhood) scheduleCheck() {
	const side = 256 // m
	interval, center := n.server.rate.Ticks(checkInterval), n.regions[0].Center
	square := digest(0, uint64(int64(center.X+limits.MaxCoordinate)/side), uint64(int64(center.Z+limits.MaxCoordinate)/side))
	earliest := n.exact.tick + (interval+1)/2
	n.checkAt = earliest + (physics.Tick(square>>32)+interval-earliest%interval)%interval
}

// entityHash is an entity's hash after the last step.
type entityHash struct{ id, hash uint64 }

// sumOfHashes hashes only the entities that no other client's check has, in this tick.
func (e *exactServer) sumOfHashes(ids []uint64) (sum uint64) {
	known, merged := e.hashes, e.spareHashes[:0]
	for _, id := range ids {
		for ; len(known) > 0 && known[0].id <= id; known = known[1:] {
			merged = append(merged, known[0])
		}
		if len(merged) == 0 || merged[len(merged)-1].id != id {
			merged = append(merged, entityHash{id, e.server.world.EntityHash(id)})
		}
		sum += merged[len(merged)-1].hash
	}
	merged = append(merged, known...)
	e.hashes, e.spareHashes = merged, e.hashes
	return sum
}

// checkedRange returns the held entities of one check, from an id on. Past the last it starts again.
func (n *neighbourhood) checkedRange(from uint64) (first int, ids []uint64) {
	first, _ = n.search(from)
	if first == len(n.held) || len(n.held) <= wire.MaxChecked {
		first = 0
	}
	return first, n.held[first:min(first+wire.MaxChecked, len(n.held))]
}

// shortHash varies with the tick, so that a collision cannot hide a resting entity's difference twice.
func shortHash(world worldsync.World, id uint64, tick physics.Tick) uint16 {
	return uint16(digest(0, uint64(tick), world.EntityHash(id)))
}

func (n *neighbourhood) sendHashes(from uint64) {
	first, ids := n.checkedRange(from)
	var hashes []byte
	for _, id := range ids {
		hashes = binary.LittleEndian.AppendUint16(hashes, shortHash(n.server.world, id, n.exact.tick))
	}
	n.add(wire.Operation{Kind: wire.OpHashes, Index: first, Data: hashes}, prompt)
}

// handleMismatch takes a client's report of a failed check. The neighbourhood may be nil.
func (n *neighbourhood) handleMismatch(m *wire.Mismatch) {
	if n != nil && n.mismatchRate.Take(n.server.rate.Time(n.exact.tick), mismatchLimit) {
		n.mismatch = m
		n.checkAt = n.exact.tick
	}
}

// handleRepair sends some entities' islands again. The neighbourhood may be nil.
func (n *neighbourhood) handleRepair(m *wire.Repair) {
	if n != nil && n.allowsReload() {
		n.readmit(n.release(slices.DeleteFunc(m.IDs, func(id uint64) bool { return !n.holds(id) })))
	}
}

func (d *downlink) allowsReload() bool {
	return d.reloadRate.Take(d.server.rate.Time(d.server.Tick()), reloadLimit)
}

// subscribe takes a client's new subscription. A spectator that moves its viewpoint too fast loses its neighbourhood,
// and is streamed until it slows down. A reload is each half of the interest's radius that the viewpoint travels.
func (d *downlink) subscribe(m *wire.Subscription) {
	before := d.defaultRegion().Center
	d.subscription = *m
	d.viewpointTravel += d.defaultRegion().Center.Sub(before).Len()
	if radius := d.server.InterestRadius; radius > 0 && d.viewpointTravel > radius/2 {
		d.viewpointTravel = 0
		if !d.allowsReload() {
			d.refusedUntil = d.server.Tick() + d.server.rate.Ticks(reloadLimit.Interval)
		}
	}
}

// mayHaveNeighbourhood reports whether a client that asks for one may keep it or, at the cost of a reload, start it.
func (d *downlink) mayHaveNeighbourhood() bool {
	return d.server.Tick() >= d.refusedUntil && (d.neighbourhood != nil || d.allowsReload())
}
