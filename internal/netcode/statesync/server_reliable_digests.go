package statesync

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// itemDigests digest, once for all clients, the items that go with each entity. While an entity's digest
// stays the same, so do its items. They cover every item that addNearby adds, except the
// definitions of static bodies.
type itemDigests struct {
	byEntity  map[uint64]uint64
	version   uint64 // counts the changes of byEntity
	additions uint64 // counts the keys added to it
	removed   uint64 // of the scene's static bodies that are gone
	// filter counts the keys of byEntity by their low bits. It saves most look-ups, since few entities have items.
	filter [digestFilterSize]int32

	controllers map[uint64]uint16 // each controlled body's player, as of the digests

	// gameState is the share of byEntity that the game's state has; spare is scratch for the next.
	gameState, spare map[uint64]uint64
}

const digestFilterSize = 1 << 13

func digest(topic wire.Topic, id, version uint64) uint64 {
	var data [16]byte
	binary.LittleEndian.PutUint64(data[:], id)
	binary.LittleEndian.PutUint64(data[8:], version)
	return xxh3.HashSeed(data[:], uint64(topic))
}

func (s *itemDigests) add(id, value uint64) {
	if value == 0 {
		return
	}
	s.version++
	old := s.byEntity[id]
	s.byEntity[id] = old + value
	switch {
	case old == 0:
		s.filter[id%digestFilterSize]++
		s.additions++
	case old+value == 0:
		s.filter[id%digestFilterSize]--
		delete(s.byEntity, id)
	}
}

// of returns an entity's digest, or 0 if no item goes with it.
func (s *itemDigests) of(id uint64) uint64 {
	if s.filter[id%digestFilterSize] == 0 {
		return 0
	}
	return s.byEntity[id]
}

// digestGameState brings the game state's share of the digests up to date.
func (index *worldIndex) digestGameState(state *reliableState, m *match.Match) {
	s := &index.digests
	old, next := s.gameState, s.spare
	if next == nil {
		next = map[uint64]uint64{}
	}
	clear(next)
	for key, item := range state.items {
		if key.Topic == wire.BodyState || key.Topic == wire.Control {
			next[key.ID] += digest(key.Topic, key.ID, item.version)
		}
	}
	if s.controllers == nil {
		s.controllers = map[uint64]uint16{}
	}
	clear(s.controllers)
	for _, controller := range m.Controllers() {
		s.controllers[uint64(controller.Body)] = controller.Player
		if item := state.items[wire.Key{Topic: wire.PlayerState, ID: uint64(controller.Player)}]; item != nil {
			next[uint64(controller.Body)] += digest(wire.PlayerState, uint64(controller.Player), item.version)
		}
	}
	for id, value := range next {
		index.addStateDigest(id, value-old[id])
	}
	for id, value := range old {
		if _, stays := next[id]; !stays {
			index.addStateDigest(id, -value)
		}
	}
	s.gameState = next
	s.spare = old
}

func (index *worldIndex) addStateDigest(id, change uint64) {
	if change == 0 {
		return
	}
	index.digests.add(id, change)
	if e := index.entities[id]; e != nil {
		index.updateStatic(e)
	}
}
