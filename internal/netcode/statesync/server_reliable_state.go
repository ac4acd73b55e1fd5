package statesync

import (
	"bytes"
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// reliableState holds the game's state as facts, each with a version, so that finding
// what a client lacks takes no encoding.
type reliableState struct {
	items   map[wire.Key]*versionedItem
	version uint64 // the number of takes
	// public lists the facts that every client is told; publicVersion is that of their last change.
	public        []wire.Key
	publicVersion uint64
	digests       itemDigests

	lastPublic []wire.Key
	keys       []uint64
	buffer     []byte
}

type versionedItem struct {
	data          []byte
	version, seen uint64
}

func (l *reliableState) rebuild(m *match.Match) {
	l.version++
	if l.items == nil {
		l.items = map[wire.Key]*versionedItem{}
	}
	l.public, l.lastPublic = l.lastPublic[:0], l.public
	controlling := make(map[uint16]bool, len(m.Players()))
	for _, controller := range m.Controllers() {
		controlling[controller.Player] = true
		l.put(wire.Control, uint64(controller.Body), m.AppendControl(l.buffer[:0], controller.Body))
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
		l.publish(l.put(wire.PlayerName, uint64(p.ID), p.Append(l.buffer[:0])))
		// A player's state goes where their bodies do.
		if state := l.put(wire.PlayerState, uint64(p.ID), m.AppendRows(l.buffer[:0], match.PerPlayer, uint64(p.ID))); !controlling[p.ID] {
			l.publish(state)
		}
	}
	maps.DeleteFunc(l.items, func(_ wire.Key, f *versionedItem) bool { return f.seen != l.version })
	if !slices.Equal(l.public, l.lastPublic) {
		l.publicVersion = l.version
	}
}

// put records a fact, unless it is empty.
func (l *reliableState) put(topic wire.Topic, id uint64, data []byte) wire.Key {
	key := wire.Key{Topic: topic, ID: id}
	l.buffer = data
	if len(data) == 0 {
		return key
	}
	f := l.items[key]
	if f == nil || !bytes.Equal(f.data, data) {
		f = &versionedItem{data: bytes.Clone(data), version: l.version}
		l.items[key] = f
	}
	f.seen = l.version
	return key
}

func (l *reliableState) publish(key wire.Key) {
	if f := l.items[key]; f != nil && f.seen == l.version {
		l.public, l.publicVersion = append(l.public, key), max(l.publicVersion, f.version)
	}
}
