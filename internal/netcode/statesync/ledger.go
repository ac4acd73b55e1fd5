package statesync

import (
	"bytes"
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// ledger holds the game's state as facts, each with a version, so that finding
// what a client lacks takes no encoding.
type ledger struct {
	facts   map[wire.Key]*fact
	version uint64 // the number of takes
	// public lists the facts that every client is told; publicVersion is that of their last change.
	public        []wire.Key
	publicVersion uint64
	stamps        stamps

	lastPublic []wire.Key
	keys       []uint64
	buffer     []byte
}

type fact struct {
	data          []byte
	version, seen uint64
}

func (l *ledger) take(m *match.Match) {
	l.version++
	if l.facts == nil {
		l.facts = map[wire.Key]*fact{}
	}
	l.public, l.lastPublic = l.lastPublic[:0], l.public
	seated := make(map[uint16]bool, len(m.Players()))
	for _, seat := range m.Seats() {
		seated[seat.Player] = true
		l.put(wire.Control, uint64(seat.Body), m.AppendControl(l.buffer[:0], seat.Body))
	}
	for _, o := range m.Owners() {
		l.put(wire.Control, uint64(o.Body), m.AppendControl(l.buffer[:0], o.Body))
	}
	l.keys = m.Keys(l.keys[:0], match.PerBody)
	for _, body := range l.keys {
		l.put(wire.BodyState, body, m.AppendRows(l.buffer[:0], match.PerBody, body))
	}
	l.publish(l.put(wire.SharedState, 0, m.AppendRows(l.buffer[:0], match.Shared, 0)))
	l.publish(l.put(wire.Gravity, 0, appendGravity(l.buffer[:0], m)))
	for _, p := range m.Players() {
		l.publish(l.put(wire.Roster, uint64(p.ID), p.Append(l.buffer[:0])))
		// A player's state goes where their bodies do.
		if state := l.put(wire.PlayerState, uint64(p.ID), m.AppendRows(l.buffer[:0], match.PerPlayer, uint64(p.ID))); !seated[p.ID] {
			l.publish(state)
		}
	}
	maps.DeleteFunc(l.facts, func(_ wire.Key, f *fact) bool { return f.seen != l.version })
	if !slices.Equal(l.public, l.lastPublic) {
		l.publicVersion = l.version
	}
}

// put records a fact, unless it is empty.
func (l *ledger) put(topic wire.Topic, id uint64, data []byte) wire.Key {
	key := wire.Key{Topic: topic, ID: id}
	l.buffer = data
	if len(data) == 0 {
		return key
	}
	f := l.facts[key]
	if f == nil || !bytes.Equal(f.data, data) {
		f = &fact{data: bytes.Clone(data), version: l.version}
		l.facts[key] = f
	}
	f.seen = l.version
	return key
}

func (l *ledger) publish(key wire.Key) {
	if f := l.facts[key]; f != nil && f.seen == l.version {
		l.public, l.publicVersion = append(l.public, key), max(l.publicVersion, f.version)
	}
}
