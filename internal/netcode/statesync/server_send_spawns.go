package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// reliableSync remembers which reliable items a client holds. A spawn reaches a client as a
// Definition item, once the body is in its interest.
type reliableSync struct {
	nearby, public sentItems
	publicVersion  uint64
	nearbySum      uint64   // of digests; 0 if the set must be rebuilt
	statics        []uint64 // as findStatics last left them
	updateRate     int
	pendingEvents  []pendingEvent
	outgoing       wire.ReliableUpdate
}

// sentItems is a set of items that is rebuilt by marking and sweeping.
type sentItems struct {
	versions map[wire.Key]marked
	round    uint64
	marks    int
}

type marked struct{ version, round uint64 }

func (t *sentItems) begin() {
	t.round++
	t.marks = 0
	if t.versions == nil {
		t.versions = map[wire.Key]marked{}
	}
}

// mark keeps an item in the set, and reports whether this version is new.
func (t *sentItems) mark(key wire.Key, version uint64) bool {
	old, had := t.versions[key]
	if old.round != t.round {
		t.marks++
	}
	t.versions[key] = marked{version, t.round}
	return !had || old.version != version
}

// sweep drops what was not marked, and appends it to dst as gone.
func (t *sentItems) sweep(dst []wire.ReliableItem) []wire.ReliableItem {
	if t.marks == len(t.versions) {
		return dst
	}
	first := len(dst)
	for key, m := range t.versions {
		if m.round != t.round {
			dst = append(dst, wire.ReliableItem{Key: key, Gone: true})
			delete(t.versions, key)
		}
	}
	slices.SortFunc(dst[first:], func(a, b wire.ReliableItem) int { return compareKeys(a.Key, b.Key) })
	return dst
}

func compareKeys(a, b wire.Key) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID))
}

// sendReliable queues the items that the client lacks, then any new assignment, which needs them.
func (d *downlink) sendReliable() {
	if d.Backlog() > maxBacklog && len(d.pendingEvents) <= maxPendingEvents {
		return
	}
	s, outgoing := d.server, &d.outgoing
	outgoing.UpdateRate = s.UpdateRate
	outgoing.Items = outgoing.Items[:0]
	outgoing.Events = outgoing.Events[:0]
	if d.publicVersion != s.reliable.publicVersion {
		d.publicVersion = s.reliable.publicVersion
		d.public.begin()
		for _, key := range s.reliable.public {
			d.addItem(&d.public, key)
		}
		outgoing.Items = d.public.sweep(outgoing.Items)
	}
	d.addNearby()
	for i := range d.pendingEvents {
		if e := &d.pendingEvents[i]; d.isRelevant(e) {
			if len(outgoing.Events) == maxPendingEvents {
				d.Queue(outgoing)
				outgoing.Items = outgoing.Items[:0]
				outgoing.Events = outgoing.Events[:0]
			}
			part := slices.Index(s.Match().Rules().Parts(), e.Part)
			outgoing.Events = append(outgoing.Events, wire.GameEvent{Tick: e.Tick, Part: uint8(part), Data: e.Data})
		}
	}
	d.pendingEvents = d.pendingEvents[:0]
	if len(outgoing.Items)+len(outgoing.Events) > 0 || d.updateRate != s.UpdateRate {
		d.updateRate = s.UpdateRate
		d.Queue(outgoing)
	}
	if d.pendingAssignment != nil {
		d.Queue(d.pendingAssignment)
		d.pendingAssignment = nil
	}
}

func (d *downlink) addNearby() {
	index, digests := &d.server.index, d.server.currentDigests()
	d.findStatics(digests)
	// Whether a new static body is sent depends on where the client looks, which no digest covers.
	sum := digests.removed + digests.sum(d.sender.Interest()) + digests.sum(d.statics)
	if sum == d.nearbySum && sum != 0 && len(index.newStatics)+len(d.outgoing.Items) == 0 {
		return
	}
	d.nearbySum = sum
	if len(index.newStatics) > 0 {
		d.nearbySum = 0
	}
	d.nearby.begin()
	for _, id := range index.removed {
		if key := (wire.Key{Topic: wire.Removed, ID: id}); d.nearby.mark(key, 0) {
			d.outgoing.Items = append(d.outgoing.Items, wire.ReliableItem{Key: key})
		}
	}
	for _, i := range index.newStatics {
		e := &index.entities[i]
		_, known := d.nearby.versions[wire.Key{Topic: wire.StaticDefinition, ID: e.ID}]
		if d.inRegions(e, known) {
			d.addDefinition(wire.StaticDefinition, e)
		}
	}
	for _, id := range d.sender.Interest() {
		if digests.byEntity[id] == 0 {
			continue // no item goes with it
		}
		if i, ok := index.find(id); ok && !index.entities[i].InBase {
			d.addDefinition(wire.Definition, &index.entities[i])
		}
		for _, joint := range index.joints[id] {
			d.addDefinition(wire.StaticDefinition, &index.entities[joint])
		}
		d.addGameState(id)
	}
	for _, id := range d.statics {
		d.addGameState(id)
	}
	// A player's state passes between the two sets as they gain and lose bodies, and is not gone then.
	d.outgoing.Items = slices.DeleteFunc(d.nearby.sweep(d.outgoing.Items), func(item wire.ReliableItem) bool {
		_, nearby := d.nearby.versions[item.Key]
		_, public := d.public.versions[item.Key]
		return item.Gone && (nearby || public)
	})
}

// findStatics lists the static bodies in the client's regions that have game state. No update names them.
func (d *downlink) findStatics(digests *itemDigests) {
	d.statics = d.statics[:0]
	for _, i := range digests.statics {
		e := &d.server.index.entities[i]
		_, known := d.nearby.versions[wire.Key{Topic: wire.BodyState, ID: e.ID}]
		if d.inRegions(e, known) {
			d.statics = append(d.statics, e.ID)
		}
	}
}

// addGameState adds a body's state, who controls it, and that player's state.
func (d *downlink) addGameState(body uint64) {
	d.addItem(&d.nearby, wire.Key{Topic: wire.BodyState, ID: body})
	if controller, ok := d.server.Match().Controller(physics.BodyID(body)); ok {
		d.addItem(&d.nearby, wire.Key{Topic: wire.PlayerState, ID: uint64(controller.Player)})
	}
	d.addItem(&d.nearby, wire.Key{Topic: wire.Control, ID: body})
}

// inRegions reports whether an entity is in one of the client's regions, which grow a little for what it knows already.
func (d *downlink) inRegions(e *worldsync.Entity, known bool) bool {
	return d.view.Regions == nil || slices.ContainsFunc(d.view.Regions, func(r delta.Region) bool {
		if known {
			r.Radius *= 1 + delta.Hysteresis
		}
		return boxDistance(e, r.Center, r.Center) <= r.Radius
	})
}

func (d *downlink) addDefinition(topic wire.Topic, e *worldsync.Entity) {
	if key := (wire.Key{Topic: topic, ID: e.ID}); d.nearby.mark(key, e.Hash) {
		data := d.server.world.AppendDefinition(nil, e.ID, d.server.Match().Stage().Base())
		d.outgoing.Items = append(d.outgoing.Items, wire.ReliableItem{Key: key, Data: data})
	}
}

func (d *downlink) addItem(set *sentItems, key wire.Key) {
	if item := d.server.reliable.items[key]; item != nil && set.mark(key, item.version) {
		d.outgoing.Items = append(d.outgoing.Items, wire.ReliableItem{Key: key, Data: item.data})
	}
}
