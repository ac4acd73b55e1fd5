package statesync

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// itemDigests digest, once for all clients, the items that go with each entity.
// While their sum over a client's interest stays the same, it lacks none of them.
type itemDigests struct {
	version  uint64 // of the reliableState
	byEntity map[uint64]uint64
	statics  []int32 // the static bodies that have items, as indices into the worldIndex
	removed  uint64  // of the scene's static bodies that are gone
}

func digest(topic wire.Topic, id, version uint64) uint64 {
	var data [16]byte
	binary.LittleEndian.PutUint64(data[:], id)
	binary.LittleEndian.PutUint64(data[8:], version)
	return xxh3.HashSeed(data[:], uint64(topic))
}

// rebuild must cover every item that addNearby marks, except new static bodies.
func (s *itemDigests) rebuild(index *worldIndex, state *reliableState, match *match.Match) {
	clear(s.byEntity)
	if s.byEntity == nil {
		s.byEntity = map[uint64]uint64{}
	}
	s.version = state.version
	s.removed = 0
	for _, id := range index.removed {
		s.removed += digest(wire.Removed, id, 0)
	}
	for i := range index.entities {
		if e := &index.entities[i]; !e.InBase && moves(e) {
			s.byEntity[e.ID] += digest(wire.Definition, e.ID, e.Hash)
		}
	}
	for body, joints := range index.joints {
		for _, joint := range joints {
			s.byEntity[body] += digest(wire.StaticDefinition, index.entities[joint].ID, index.entities[joint].Hash)
		}
	}
	for key, item := range state.items {
		if key.Topic == wire.BodyState || key.Topic == wire.Control {
			s.byEntity[key.ID] += digest(key.Topic, key.ID, item.version)
		}
	}
	for _, controller := range match.Controllers() {
		if item := state.items[wire.Key{Topic: wire.PlayerState, ID: uint64(controller.Player)}]; item != nil {
			s.byEntity[uint64(controller.Body)] += digest(wire.PlayerState, uint64(controller.Player), item.version)
		}
	}
	s.statics = s.statics[:0]
	for i := range index.entities {
		if e := &index.entities[i]; isStatic(e) && s.byEntity[e.ID] != 0 {
			s.statics = append(s.statics, int32(i))
		}
	}
}

// currentDigests returns those of the last update.
func (s *Server) currentDigests() *itemDigests {
	digests := &s.reliable.digests
	if digests.version != s.reliable.version {
		digests.rebuild(&s.index, &s.reliable, s.Match())
	}
	return digests
}

func (s *itemDigests) sum(entities []uint64) (sum uint64) {
	for _, id := range entities {
		sum += s.byEntity[id]
	}
	return sum
}
