package match

import (
	"encoding/binary"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// RebaseEntries returns the entries that rebase some entities, by ascending id, at a tick.
func RebaseEntries(tick physics.Tick, ids []uint64) (entries []Entry) {
	for len(ids) > 0 {
		var data []byte
		var last uint64
		for len(ids) > 0 && len(data)+binary.MaxVarintLen64 <= MaxCommandSize {
			data = binary.AppendUvarint(data, ids[0]-last)
			last = ids[0]
			ids = ids[1:]
		}
		entries = append(entries, Entry{Tick: tick, Kind: RebaseEntities, Data: string(data)})
	}
	return entries
}

// rebase applies a tick's rebases. It ignores whatever is malformed in an entry.
func (m *Match) rebase(entries []Entry) {
	if HasRebase(entries) {
		m.keyframer.Rebase()
		return
	}
	var ids []uint64
	for _, e := range entries {
		if e.Kind != RebaseEntities {
			continue
		}
		var id uint64
		for data := []byte(e.Data); len(data) > 0; {
			gap, size := binary.Uvarint(data)
			if size <= 0 {
				break
			}
			id += gap
			ids = append(ids, id)
			data = data[size:]
		}
	}
	if len(ids) > 0 {
		slices.Sort(ids)
		worldsync.Of(m.world).RebaseEntities(slices.Compact(ids))
	}
}
