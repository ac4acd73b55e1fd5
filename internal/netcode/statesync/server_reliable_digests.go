package statesync

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// itemDigests digest, once for all clients, the facts that go with each thing.
// While their sum over a client's interest stays the same, it lacks none of them.
type itemDigests struct {
	version  uint64 // of the ledger
	byEntity map[uint64]uint64
	statics  []int32 // the static bodies that have facts, as indices into the census
	removed  uint64  // of the scene's static bodies that are gone
}

func digest(topic wire.Topic, id, version uint64) uint64 {
	var data [16]byte
	binary.LittleEndian.PutUint64(data[:], id)
	binary.LittleEndian.PutUint64(data[8:], version)
	return xxh3.HashSeed(data[:], uint64(topic))
}

// rebuild must cover every fact that addNearby marks, but for new fixtures.
func (s *itemDigests) rebuild(c *worldIndex, l *reliableState, match *match.Match) {
	clear(s.byEntity)
	if s.byEntity == nil {
		s.byEntity = map[uint64]uint64{}
	}
	s.version, s.removed = l.version, 0
	for _, id := range c.removed {
		s.removed += digest(wire.Removed, id, 0)
	}
	for i := range c.entities {
		if t := &c.entities[i]; !t.InBase && moves(t) {
			s.byEntity[t.ID] += digest(wire.Definition, t.ID, t.Hash)
		}
	}
	for body, joints := range c.joints {
		for _, joint := range joints {
			s.byEntity[body] += digest(wire.StaticDefinition, c.entities[joint].ID, c.entities[joint].Hash)
		}
	}
	for key, f := range l.items {
		if key.Topic == wire.BodyState || key.Topic == wire.Control {
			s.byEntity[key.ID] += digest(key.Topic, key.ID, f.version)
		}
	}
	for _, controller := range match.Controllers() {
		if f := l.items[wire.Key{Topic: wire.PlayerState, ID: uint64(controller.Player)}]; f != nil {
			s.byEntity[uint64(controller.Body)] += digest(wire.PlayerState, uint64(controller.Player), f.version)
		}
	}
	s.statics = s.statics[:0]
	for i := range c.entities {
		if t := &c.entities[i]; isStatic(t) && s.byEntity[t.ID] != 0 {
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
