package statesync

import (
	"encoding/binary"
	"slices"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

const checkInterval = wire.Heartbeat

// repairLimit is above the rate at which a client's checks can fail: each leads to a Mismatch and a Repair.
var repairLimit = clock.Limit{Interval: checkInterval / 2, Burst: 4}

// checks compare the hashes of a client's entities with the server's, a range of ids at a time.
type checks struct {
	checkAt    physics.Tick
	nextID     uint64 // where the next range starts
	mismatch   *wire.Mismatch
	repairRate clock.Bucket
}

// check follows a step, so that the client can compare without applying any later operation.
func (n *neighbourhood) check() {
	n.checkAt = n.exact.tick + n.server.rate.Ticks(checkInterval)
	if n.Light || len(n.held) == 0 {
		return
	}
	if n.mismatch != nil {
		n.sendHashes(n.mismatch.First)
		n.mismatch = nil
		return
	}
	first, ids := n.checkedRange(n.nextID)
	n.nextID = ids[len(ids)-1] + 1
	n.add(wire.Operation{Kind: wire.OpCheck, Index: first, Count: len(ids), Number: uint64(uint32(sumOfHashes(n.server.world, ids)))}, unhurried)
}

// checkedRange returns the held entities of one check, from an id on. Past the last it starts again.
func (n *neighbourhood) checkedRange(from uint64) (first int, ids []uint64) {
	first, _ = n.search(from)
	if first == len(n.held) || len(n.held) <= wire.MaxChecked {
		first = 0
	}
	return first, n.held[first:min(first+wire.MaxChecked, len(n.held))]
}

func sumOfHashes(world worldsync.World, ids []uint64) (sum uint64) {
	for _, id := range ids {
		sum += world.EntityHash(id)
	}
	return sum
}

func (n *neighbourhood) sendHashes(from uint64) {
	first, ids := n.checkedRange(from)
	var hashes []byte
	for _, id := range ids {
		hashes = binary.LittleEndian.AppendUint16(hashes, uint16(n.server.world.EntityHash(id)))
	}
	n.add(wire.Operation{Kind: wire.OpHashes, Index: first, Data: hashes}, prompt)
}

// handleMismatch takes a client's report of a failed check. The neighbourhood may be nil.
func (n *neighbourhood) handleMismatch(m *wire.Mismatch) {
	if n.allowsRepair() {
		n.mismatch = m
		n.checkAt = n.exact.tick
	}
}

// handleRepair sends some entities' islands again. The neighbourhood may be nil.
func (n *neighbourhood) handleRepair(m *wire.Repair) {
	if n.allowsRepair() {
		n.readmit(n.release(slices.DeleteFunc(m.IDs, func(id uint64) bool { return !n.holds(id) })))
	}
}

func (n *neighbourhood) allowsRepair() bool {
	return n != nil && n.repairRate.Take(n.server.rate.Time(n.exact.tick), repairLimit)
}
