package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// teller remembers which facts a client holds.
type teller struct {
	nearby, public told
	publicVersion  uint64
	nearbySum      uint64   // of stamps; 0 if the set must be rebuilt
	statics        []uint64 // as findStatics last left them
	updateRate     int
	untold         []happening
	news           wire.Facts
}

// told is a set of facts that is rebuilt by marking and sweeping.
type told struct {
	versions map[wire.Key]marked
	round    uint64
	marks    int
}

type marked struct{ version, round uint64 }

func (t *told) begin() {
	t.round, t.marks = t.round+1, 0
	if t.versions == nil {
		t.versions = map[wire.Key]marked{}
	}
}

// mark keeps a fact in the set, and reports whether this version is news.
func (t *told) mark(key wire.Key, version uint64) bool {
	old, had := t.versions[key]
	if old.round != t.round {
		t.marks++
	}
	t.versions[key] = marked{version, t.round}
	return !had || old.version != version
}

// sweep drops what was not marked, and appends it to dst as gone.
func (t *told) sweep(dst []wire.Fact) []wire.Fact {
	if t.marks == len(t.versions) {
		return dst
	}
	first := len(dst)
	for key, m := range t.versions {
		if m.round != t.round {
			dst = append(dst, wire.Fact{Key: key, Gone: true})
			delete(t.versions, key)
		}
	}
	slices.SortFunc(dst[first:], func(a, b wire.Fact) int { return compareKeys(a.Key, b.Key) })
	return dst
}

func compareKeys(a, b wire.Key) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID))
}

// tell queues the facts that the client lacks, then any new charge, which needs them.
func (d *downlink) tell() {
	if d.Backlog() > maxBacklog && len(d.untold) <= maxUntold {
		return
	}
	s, news := d.source, &d.news
	news.UpdateRate, news.Facts, news.Events = s.UpdateRate, news.Facts[:0], news.Events[:0]
	if d.publicVersion != s.ledger.publicVersion {
		d.publicVersion = s.ledger.publicVersion
		d.public.begin()
		for _, key := range s.ledger.public {
			d.tellFact(&d.public, key)
		}
		news.Facts = d.public.sweep(news.Facts)
	}
	d.tellNearby()
	for i := range d.untold {
		if e := &d.untold[i]; d.concerned(e) {
			if len(news.Events) == maxUntold {
				d.Queue(news)
				news.Facts, news.Events = news.Facts[:0], news.Events[:0]
			}
			part := slices.Index(s.Match().Rules().Parts(), e.Part)
			news.Events = append(news.Events, wire.Announcement{Tick: e.Tick, Part: uint8(part), Data: e.Data})
		}
	}
	d.untold = d.untold[:0]
	if len(news.Facts)+len(news.Events) > 0 || d.updateRate != s.UpdateRate {
		d.updateRate = s.UpdateRate
		d.Queue(news)
	}
	if d.newCharge != nil {
		d.Queue(d.newCharge)
		d.newCharge = nil
	}
}

func (d *downlink) tellNearby() {
	c, stamps := &d.source.census, d.source.currentStamps()
	d.findStatics(stamps)
	// Whether a new fixture is told depends on where the client looks, which no stamp covers.
	sum := stamps.removed + stamps.sum(d.sender.Interest()) + stamps.sum(d.statics)
	if sum == d.nearbySum && sum != 0 && len(c.newFixtures)+len(d.news.Facts) == 0 {
		return
	}
	d.nearbySum = sum
	if len(c.newFixtures) > 0 {
		d.nearbySum = 0
	}
	d.nearby.begin()
	for _, id := range c.removed {
		if key := (wire.Key{Topic: wire.Removed, ID: id}); d.nearby.mark(key, 0) {
			d.news.Facts = append(d.news.Facts, wire.Fact{Key: key})
		}
	}
	for _, i := range c.newFixtures {
		t := &c.things[i]
		_, known := d.nearby.versions[wire.Key{Topic: wire.Fixture, ID: t.ID}]
		if d.watches(t, known) {
			d.tellDefinition(wire.Fixture, t)
		}
	}
	for _, id := range d.sender.Interest() {
		if stamps.byThing[id] == 0 {
			continue // no fact goes with it
		}
		if i, ok := c.find(id); ok && !c.things[i].InBase {
			d.tellDefinition(wire.Definition, &c.things[i])
		}
		for _, joint := range c.joints[id] {
			d.tellDefinition(wire.Fixture, &c.things[joint])
		}
		d.tellGameState(id)
	}
	for _, id := range d.statics {
		d.tellGameState(id)
	}
	// A player's state passes between the two sets as they gain and lose bodies, and is not gone then.
	d.news.Facts = slices.DeleteFunc(d.nearby.sweep(d.news.Facts), func(f wire.Fact) bool {
		_, nearby := d.nearby.versions[f.Key]
		_, public := d.public.versions[f.Key]
		return f.Gone && (nearby || public)
	})
}

// findStatics lists the static bodies in the client's regions that have game state. No update names them.
func (d *downlink) findStatics(stamps *stamps) {
	d.statics = d.statics[:0]
	for _, i := range stamps.statics {
		t := &d.source.census.things[i]
		_, known := d.nearby.versions[wire.Key{Topic: wire.BodyState, ID: t.ID}]
		if d.watches(t, known) {
			d.statics = append(d.statics, t.ID)
		}
	}
}

// tellGameState tells of a body's state, who controls it, and that player's state.
func (d *downlink) tellGameState(body uint64) {
	d.tellFact(&d.nearby, wire.Key{Topic: wire.BodyState, ID: body})
	if seat, ok := d.source.Match().Seat(physics.BodyID(body)); ok {
		d.tellFact(&d.nearby, wire.Key{Topic: wire.PlayerState, ID: uint64(seat.Player)})
	}
	d.tellFact(&d.nearby, wire.Key{Topic: wire.Control, ID: body})
}

// watches reports whether a thing is in one of the client's regions, which grow a little for what it knows already.
func (d *downlink) watches(t *worldsync.Thing, known bool) bool {
	return d.view.Regions == nil || slices.ContainsFunc(d.view.Regions, func(r delta.Region) bool {
		if known {
			r.Radius *= 1 + delta.Hysteresis
		}
		return gap(t, r.Center, r.Center) <= r.Radius
	})
}

func (d *downlink) tellDefinition(topic wire.Topic, t *worldsync.Thing) {
	if key := (wire.Key{Topic: topic, ID: t.ID}); d.nearby.mark(key, t.Hash) {
		data := d.source.mirror.AppendDefinition(nil, t.ID, d.source.Match().Stage().Base())
		d.news.Facts = append(d.news.Facts, wire.Fact{Key: key, Data: data})
	}
}

func (d *downlink) tellFact(set *told, key wire.Key) {
	if f := d.source.ledger.facts[key]; f != nil && set.mark(key, f.version) {
		d.news.Facts = append(d.news.Facts, wire.Fact{Key: key, Data: f.data})
	}
}
