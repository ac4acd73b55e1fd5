package physics

import (
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/idmap"
)

// keyframer implements [worldsync.Keyframer]. It keeps what [World.AppendKeyframe] works out afresh
// each time, and updates that for the bodies that have changed. None of it is part of the state.
type keyframer struct {
	world, base *World
	rebased     idmap.Map[island] // islands that need no rebase
	visited     int

	// The rest is made by the first keyframe.
	context    *keyframeContext // as a keyframe begins
	baseShapes map[uint64]int   // a copy of context.shapeIndex
	changes    bodyChanges
	keyframeDiff
}

func (w syncWorld) Keyframer(base worldsync.Physics) worldsync.Keyframer {
	return &keyframer{world: w.World, base: baseWorld(base)}
}

func (k *keyframer) Visited() int { return k.visited }

// Rebase shows [World.Rebase] only the resting islands that need it.
func (k *keyframer) Rebase() { k.world.journal.rebase(nil, k.rebase) }

func (k *keyframer) rebase() {
	w := k.world
	all := w.resting
	var due idmap.Map[island]
	all.EachMissing(k.rebased, func(resting *island) {
		k.visited += len(resting.bodies)
		if resting.needsRebase() {
			due = due.With(resting.key(), resting)
		}
	})
	w.resting = due
	w.rebaseAll()
	for resting := range w.resting.Values() {
		all = all.With(resting.key(), resting)
	}
	w.resting = all
	k.rebased = all
}

func (k *keyframer) AppendKeyframe(dst []byte) []byte {
	if k.context == nil {
		k.start()
	}
	k.update()
	k.visited += len(k.edited) + len(k.added)
	writer := keyframeWriter{keyframeContext: *k.context, keyframeDiff: k.keyframeDiff}
	dst = writer.append(dst, k.world, k.base)
	k.forgetDefinitions(writer.definitions)
	return dst
}

// start begins from the base, so that the first update finds how the world differs from it.
func (k *keyframer) start() {
	base := &k.base.state
	k.context = new(newKeyframeContext(base))
	k.baseShapes = maps.Clone(k.context.shapeIndex)
	k.fingerprint = base.fingerprint()
	k.bodies = slices.Clone(k.context.baseBodies)
	k.changes.next(base)
	k.updateTouching(idmap.Map[island]{}, base.resting)
}

func (k *keyframer) updateTouching(old, current idmap.Map[island]) {
	old.EachMissing(current, func(resting *island) {
		if len(resting.contacts.pairs) > 0 {
			k.touching = k.touching.With(resting.key(), nil)
		}
	})
	current.EachMissing(old, func(resting *island) {
		if len(resting.contacts.pairs) > 0 {
			k.touching = k.touching.With(resting.key(), resting)
		}
	})
}

// update brings the lists in line with the world.
func (k *keyframer) update() {
	k.updateTouching(k.changes.resting, k.world.resting)
	ids := k.changes.next(&k.world.state)
	k.visited += len(ids)
	changed := func(id BodyID) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}
	baseBodies := k.context.baseBodies
	k.edited = slices.DeleteFunc(k.edited, func(i int) bool { return changed(baseBodies[i].id) })
	k.added = slices.DeleteFunc(k.added, changed)

	var fresh []listedBody
	anyGone := false
	for _, id := range ids {
		b, exists := k.listed(id)
		if i, known := searchListed(k.bodies, id); known {
			k.bodies[i] = b
			anyGone = anyGone || !exists
		} else if exists {
			fresh = append(fresh, b)
		}
		i, inBase := searchListed(baseBodies, id)
		switch {
		case inBase && (!exists || !b.sameAs(&baseBodies[i])):
			k.edited = append(k.edited, i)
		case !inBase && exists:
			k.added = append(k.added, id)
		}
	}
	if anyGone {
		k.bodies = slices.DeleteFunc(k.bodies, func(b listedBody) bool { return b.def == nil })
	}
	k.bodies = mergeSorted(k.bodies, fresh, compareListed)
	slices.Sort(k.edited)
	slices.Sort(k.added)
}

// listed returns a body of the world, or only its id if it is gone.
func (k *keyframer) listed(id BodyID) (listed listedBody, exists bool) {
	listed.id = id
	b, resting := k.world.lookup(id)
	if b != nil {
		listed.body = *b
	}
	if resting != nil {
		listed.island = resting.bodies[0].id
	}
	return listed, b != nil
}

// forgetDefinitions takes the definitions that a keyframe added out of the maps, which its writer shared.
func (k *keyframer) forgetDefinitions(all []*definition) {
	for _, d := range all[len(k.context.definitions):] {
		delete(k.context.definitionIndex, d.hash)
		shape := d.givenGeometry().Hash()
		if index, inBase := k.baseShapes[shape]; inBase {
			k.context.shapeIndex[shape] = index
		} else {
			delete(k.context.shapeIndex, shape)
		}
	}
}
