package delta

import (
	"cmp"
	"slices"
)

// message is a set of records that arrives whole or not at all.
type message struct {
	serial      uint64 // counts a sender's messages from 1
	tick        int64
	records     []record // those in the ledger by id, and then the rest by id
	modelUpdate modelUpdate
	weight      int
}

// baseline is the sum of the messages that the receiver has acknowledged, up to some serial.
// Both ends build it alike, and code each message against it. Since a receiver never
// accepts a message that it has reported as missed, the serial alone names a ledger.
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
func (l *baseline) search(start int, id uint64) (index int, found bool) {
	low, high := start, len(l.entries)
	for middle := low; low < high; middle = (low + high) / 2 {
		if at := l.entries[middle].id; at == id {
			return middle, true
		} else if at < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, false
}

func (l *baseline) apply(m *message, k *kinematics) {
	if len(m.records) == 0 {
		return // The ends may differ on the tick of an empty message, which can be repeated.
	}
	l.tick = m.tick
	l.model.apply(m.modelUpdate)
	var fresh []entry
	anyGone, at := false, 0
	for i := range m.records {
		r := &m.records[i]
		if i > 0 && r.id < m.records[i-1].id {
			at = 0
		}
		var found bool
		at, found = l.search(at, r.id)
		if found {
			k.observe(&l.entries[at], r, m.tick)
			anyGone, at = anyGone || r.gone, at+1
		} else if !r.gone {
			fresh = append(fresh, entry{tick: m.tick})
			k.observe(&fresh[len(fresh)-1], r, m.tick)
		}
	}
	if anyGone {
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return e.gone })
	}
	l.insert(fresh)
}

// insert merges in entries with new ids, working from the back.
func (l *baseline) insert(fresh []entry) {
	slices.SortFunc(fresh, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	old := len(l.entries)
	l.entries = append(l.entries, fresh...)
	for len(fresh) > 0 {
		if last, to := len(fresh)-1, old+len(fresh)-1; old > 0 && l.entries[old-1].id > fresh[last].id {
			l.entries[to], old = l.entries[old-1], old-1
		} else {
			l.entries[to], fresh = fresh[last], fresh[:last]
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
		m.records, m.modelUpdate, m.weight = m.records[:0], m.modelUpdate.emptied(), 0
		*s = append(*s, m)
	}
}
