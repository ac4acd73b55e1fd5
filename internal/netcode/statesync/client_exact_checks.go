package statesync

import (
	"encoding/binary"
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// repairTimeout is how long a client waits for each answer of a repair, before it asks again.
const repairTimeout = 3 * time.Second

// exactChecks is the client's end of the checks of held entities.
type exactChecks struct {
	alarmed    bool         // a check has failed, and none of that range has passed since
	alarmedID  uint64       // the first of that range
	quietUntil physics.Tick // checks that fail before this tick are not reported again
	messages   []wire.Message
	alarms     []physics.Tick // not yet told to the program
}

// check compares the sum of some entities' hashes with the server's.
func (r *Replica) check(ids []uint64, want uint32) {
	x := &r.exact
	if len(ids) == 0 {
		return
	}
	sum := sumOfHashes(r.world, ids)
	r.stats.HashChecks++
	r.stats.CheckedTick = x.stepped
	r.stats.CheckedHash = sum
	switch {
	case uint32(sum) == want:
		if x.alarmed && ids[len(ids)-1] >= x.alarmedID {
			x.alarmed = false
			x.quietUntil = 0
			r.stats.Repairs++
		}
	case x.stepped >= x.quietUntil:
		if !x.alarmed {
			r.stats.Desyncs++
			x.alarms = append(x.alarms, x.stepped)
		}
		x.alarmed = true
		x.alarmedID = ids[0]
		x.quietUntil = x.stepped + r.rate.Ticks(repairTimeout)
		x.messages = append(x.messages, &wire.Mismatch{Tick: x.stepped, First: ids[0]})
	}
}

// compareHashes asks for the entities whose hashes differ from the server's.
func (r *Replica) compareHashes(ids []uint64, hashes []byte) {
	x, repair := &r.exact, new(wire.Repair)
	for i, id := range ids[:min(len(ids), wire.MaxChecked)] {
		if uint16(r.world.EntityHash(id)) != binary.LittleEndian.Uint16(hashes[2*i:]) {
			repair.IDs = append(repair.IDs, id)
		}
	}
	x.quietUntil = x.stepped + r.rate.Ticks(r.outbox.Clock.RoundTrip()+checkInterval)
	if len(repair.IDs) > 0 {
		x.messages = append(x.messages, repair)
	}
}
