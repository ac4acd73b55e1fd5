package statesync

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// stamps digest, once for all clients, the facts that go with each thing.
// While their sum over a client's interest stays the same, it lacks none of them.
type stamps struct {
	version uint64 // of the ledger
	byThing map[uint64]uint64
	statics []int32 // the static bodies that have facts, as indices into the census
	removed uint64  // of the scene's static bodies that are gone
}

func stamp(topic wire.Topic, id, version uint64) uint64 {
	var data [16]byte
	binary.LittleEndian.PutUint64(data[:], id)
	binary.LittleEndian.PutUint64(data[8:], version)
	return xxh3.HashSeed(data[:], uint64(topic))
}

// take must cover every fact that tellNearby marks, but for new fixtures.
func (s *stamps) take(c *census, l *ledger, match *match.Match) {
	clear(s.byThing)
	if s.byThing == nil {
		s.byThing = map[uint64]uint64{}
	}
	s.version, s.removed = l.version, 0
	for _, id := range c.removed {
		s.removed += stamp(wire.Removed, id, 0)
	}
	for i := range c.things {
		if t := &c.things[i]; !t.InBase && moves(t) {
			s.byThing[t.ID] += stamp(wire.Definition, t.ID, t.Hash)
		}
	}
	for body, joints := range c.joints {
		for _, joint := range joints {
			s.byThing[body] += stamp(wire.Fixture, c.things[joint].ID, c.things[joint].Hash)
		}
	}
	for key, f := range l.facts {
		if key.Topic == wire.BodyState || key.Topic == wire.Control {
			s.byThing[key.ID] += stamp(key.Topic, key.ID, f.version)
		}
	}
	for _, seat := range match.Seats() {
		if f := l.facts[wire.Key{Topic: wire.PlayerState, ID: uint64(seat.Player)}]; f != nil {
			s.byThing[uint64(seat.Body)] += stamp(wire.PlayerState, uint64(seat.Player), f.version)
		}
	}
	s.statics = s.statics[:0]
	for i := range c.things {
		if t := &c.things[i]; isFixture(t) && s.byThing[t.ID] != 0 {
			s.statics = append(s.statics, int32(i))
		}
	}
}

// currentStamps returns those of the last update.
func (s *Source) currentStamps() *stamps {
	stamps := &s.ledger.stamps
	if stamps.version != s.ledger.version {
		stamps.take(&s.census, &s.ledger, s.Match())
	}
	return stamps
}

func (s *stamps) sum(things []uint64) (sum uint64) {
	for _, id := range things {
		sum += s.byThing[id]
	}
	return sum
}
