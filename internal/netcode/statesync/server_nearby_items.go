package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
)

// nearbyItems are the reliable items that a client has because of what is near it. Each goes with one or more
// bundles, and an update revisits only the bundles whose digests have changed.
type nearbyItems struct {
	versions map[wire.Key]referredItem
	bundles  []bundle // of the entities in interest that have items, by ascending id
	statics  bundle   // of all the static bodies
	source   bundleSource

	keys     []wire.Key // of the bundle that is being made
	released []wire.Key // of the bundles that this update has ended
	spare    []bundle
	ids      []uint64
	freeKeys [][]wire.Key
}

type referredItem struct {
	version uint64
	bundles int // that name it
}

// bundle is the items that go with an entity.
type bundle struct {
	id, digest uint64
	streamed   bool // so its items include definitions
	keys       []wire.Key
}

// bundleSource holds the versions of all that the entities' bundles were made from.
type bundleSource struct{ interest, digests, additions, neighbourhood, streamed uint64 }

// refer adds an item to the bundle that is being made, and reports whether this version is new.
func (t *nearbyItems) refer(key wire.Key, version uint64) bool {
	if t.versions == nil {
		t.versions = map[wire.Key]referredItem{}
	}
	old, had := t.versions[key]
	t.versions[key] = referredItem{version, old.bundles + 1}
	t.keys = append(t.keys, key)
	return !had || old.version != version
}

// takeKeys finishes the bundle that is being made.
func (t *nearbyItems) takeKeys() []wire.Key {
	keys := t.keys
	t.keys = nil
	if last := len(t.freeKeys) - 1; last >= 0 {
		t.keys = t.freeKeys[last]
		t.freeKeys = t.freeKeys[:last]
	}
	return keys
}

// end ends a bundle. Its items last until the sweep, since another may take them up.
func (t *nearbyItems) end(b *bundle) {
	t.released = append(t.released, b.keys...)
	t.freeKeys = append(t.freeKeys, b.keys[:0])
}

// sweep drops the items that no bundle names any more, and appends them to dst as gone.
func (t *nearbyItems) sweep(dst []wire.ReliableItem) []wire.ReliableItem {
	slices.SortFunc(t.released, compareKeys)
	for _, key := range t.released {
		item := t.versions[key]
		item.bundles--
		if item.bundles > 0 {
			t.versions[key] = item
			continue
		}
		delete(t.versions, key)
		dst = append(dst, wire.ReliableItem{Key: key, Gone: true})
	}
	t.released = t.released[:0]
	return dst
}

// addNearby adds the nearby items that the client lacks, and those that it is to forget.
func (d *downlink) addNearby() {
	d.updateStaticBundle()
	d.updateBundles()
	// A player's state passes between the two sets as they gain and lose bodies, and is not gone then.
	d.outgoing.Items = slices.DeleteFunc(d.nearby.sweep(d.outgoing.Items), func(item wire.ReliableItem) bool {
		if !item.Gone {
			return false
		}
		_, nearby := d.nearby.versions[item.Key]
		_, public := d.public.versions[item.Key]
		return nearby || public
	})
}

func (d *downlink) updateStaticBundle() {
	t := &d.nearby
	next := bundle{digest: d.server.index.digests.removed + d.findStatics(), streamed: d.neighbourhood == nil}
	if next.digest == t.statics.digest && next.streamed == t.statics.streamed {
		return
	}
	if next.streamed {
		d.addStatics()
	}
	for _, id := range d.stateStatics {
		d.addGameState(id)
	}
	next.keys = t.takeKeys()
	t.end(&t.statics)
	t.statics = next
}

func (d *downlink) updateBundles() {
	t, n, digests := &d.nearby, d.neighbourhood, &d.server.index.digests
	source := bundleSource{interest: d.sender.InterestVersion(), digests: digests.version, additions: digests.additions}
	if n != nil {
		source.neighbourhood = n.tag
		source.streamed = n.streamedVersion
	}
	if source == t.source {
		return
	}
	ids := d.sender.Interest()
	if source.interest == t.source.interest && source.additions == t.source.additions { // so no other entity has items
		t.ids = t.ids[:0]
		for i := range t.bundles {
			t.ids = append(t.ids, t.bundles[i].id)
		}
		ids = t.ids
	}
	t.source = source
	old, bundles := t.bundles, t.spare[:0]
	for _, id := range ids {
		digest := digests.of(id)
		if digest == 0 {
			continue // no item goes with it
		}
		for ; len(old) > 0 && old[0].id < id; old = old[1:] {
			t.end(&old[0])
		}
		streamed := n == nil || containsID(n.streamed, id)
		if len(old) > 0 && old[0].id == id && old[0].digest == digest && old[0].streamed == streamed {
			bundles = append(bundles, old[0])
			old = old[1:]
			continue
		}
		if streamed {
			d.addDefinitions(id)
		}
		d.addGameState(id)
		bundles = append(bundles, bundle{id, digest, streamed, t.takeKeys()})
	}
	for i := range old {
		t.end(&old[i])
	}
	t.spare = t.bundles
	t.bundles = bundles
}
