package statesync

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// repairTimeout is how long a client waits for each answer of a repair, before it asks again.
const repairTimeout = 3 * time.Second

// exactChecks is the client's end of the checks of held entities.
type exactChecks struct {
	alarmed    bool         // a check has failed, and none of that range has passed since
	alarmedIDs idRange      // that range
	quietUntil physics.Tick // checks that fail before this tick are not reported again
	messages   []wire.Message
	alarms     []physics.Tick // not yet told to the program
}

// idRange is the ids from one to another, both included.
type idRange struct{ low, high uint64 }

// rangeOf returns the ids that a check of some held entities speaks for. The first and the last checks reach to the ends.
func (x *exactState) rangeOf(ids []uint64) idRange {
	covered := idRange{ids[0], ids[len(ids)-1]}
	if covered.low == x.held[0] {
		covered.low = 0
	}
	if covered.high == x.held[len(x.held)-1] {
		covered.high = math.MaxUint64
	}
	return covered
}

// check compares the sum of some entities' hashes with the server's.
func (r *Replica) check(ids []uint64, want uint32) {
	x := &r.exact
	if len(ids) == 0 {
		return
	}
	var sum uint64
	for _, id := range ids {
		sum += r.world.EntityHash(id)
	}
	r.stats.HashChecks++
	r.stats.CheckedTick = x.stepped
	r.stats.CheckedHash = sum
	covered := x.rangeOf(ids)
	switch {
	case uint32(sum) == want:
		if x.alarmed && covered.low <= x.alarmedIDs.high && covered.high >= x.alarmedIDs.low {
			x.alarmed = false
			x.quietUntil = 0
			r.stats.Repairs++
		}
	case x.stepped >= x.quietUntil:
		if !x.alarmed {
			r.stats.Desyncs++
			x.alarms = append(x.alarms, x.stepped)
		}
		x.messages = append(x.messages, &wire.Mismatch{Tick: x.stepped, First: ids[0], Again: x.alarmed})
		x.alarmed = true
		x.alarmedIDs = covered
		x.quietUntil = x.stepped + r.rate.Ticks(repairTimeout)
	}
}

// compareHashes asks for the entities whose hashes differ from the server's.
func (r *Replica) compareHashes(ids []uint64, hashes []byte) {
	x, repair := &r.exact, new(wire.Repair)
	for i, id := range ids[:min(len(ids), wire.MaxChecked)] {
		if shortHash(r.world, id, x.stepped) != binary.LittleEndian.Uint16(hashes[2*i:]) {
			repair.IDs = append(repair.IDs, id)
		}
	}
	x.quietUntil = x.stepped + r.rate.Ticks(r.outbox.Clock.RoundTrip()+checkInterval)
	if len(repair.IDs) > 0 {
		x.messages = append(x.messages, repair)
	}
}
