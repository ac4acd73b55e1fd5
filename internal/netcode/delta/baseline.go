package delta

import (
	"cmp"
	"slices"
)

// message is a set of records that arrives whole or not at all.
type message struct {
	serial      uint64 // counts a sender's messages from 1
	tick        int64
	records     []record // those in the baseline by id, and then the rest by id
	modelUpdate modelUpdate
	weight      int
}

// baseline is the sum of the messages that the receiver has acknowledged, up to some serial.
// Both ends build it alike, and code each message against it. Since a receiver never
// accepts a message that it has reported as missed, the serial alone names a baseline.
type baseline struct {
	serial  uint64
	tick    int64   // of the latest record in it
	entries []entry // by id
	model   model
}

// entry is a body's latest acknowledged record.
type entry struct {
	record
	motionHistory
	tick int64
}

// search returns the index of the first entry at or above id, looking from start on.
func (b *baseline) search(start int, id uint64) (index int, found bool) {
	low, high := start, len(b.entries)
	for middle := low; low < high; middle = (low + high) / 2 {
		if at := b.entries[middle].id; at == id {
			return middle, true
		} else if at < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, false
}

func (b *baseline) apply(m *message, k *kinematics) {
	if len(m.records) == 0 {
		return // The ends may differ on the tick of an empty message, which can be repeated.
	}
	b.tick = m.tick
	b.model.apply(m.modelUpdate)
	var fresh []entry
	anyGone, at := false, 0
	for i := range m.records {
		r := &m.records[i]
		if i > 0 && r.id < m.records[i-1].id {
			at = 0
		}
		var found bool
		at, found = b.search(at, r.id)
		if found {
			k.observe(&b.entries[at], r, m.tick)
			anyGone = anyGone || r.gone
			at++
		} else if !r.gone {
			fresh = append(fresh, entry{tick: m.tick})
			k.observe(&fresh[len(fresh)-1], r, m.tick)
		}
	}
	if anyGone {
		b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return e.gone })
	}
	b.insert(fresh)
}

// insert merges in entries with new ids, working from the back.
func (b *baseline) insert(fresh []entry) {
	slices.SortFunc(fresh, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	old := len(b.entries)
	b.entries = append(b.entries, fresh...)
	for len(fresh) > 0 {
		if last, to := len(fresh)-1, old+len(fresh)-1; old > 0 && b.entries[old-1].id > fresh[last].id {
			b.entries[to] = b.entries[old-1]
			old--
		} else {
			b.entries[to] = fresh[last]
			fresh = fresh[:last]
		}
	}
}

// messagePool keeps a few used messages for their memory.
type messagePool []*message

func (s *messagePool) get() *message {
	last := len(*s) - 1
	if last < 0 {
		return new(message)
	}
	m := (*s)[last]
	*s = (*s)[:last]
	return m
}

func (s *messagePool) put(m *message) {
	const most = 32
	if len(*s) < most {
		clear(m.records)
		m.records = m.records[:0]
		m.modelUpdate = m.modelUpdate.emptied()
		m.weight = 0
		*s = append(*s, m)
	}
}
