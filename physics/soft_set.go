package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

// softBody is a soft body as a world stores it. It is immutable while it rests.
type softBody struct {
	*softParams
	id      SoftID
	pins    []softPin // sorted by point; immutable
	defHash uint64    // of those three

	points     []soft.Point
	stillTicks uint8
	stepped    bool // a step has moved it since the last rebase, so it needs rounding
	resting    bool
	follows    bool // it rests, and is moved only by replication

	// While it rests: a hash of the fields above, and a box about what it may touch.
	hash uint64
	box  broadphase.Box
}

func (b *softBody) asleep() bool { return b.resting && !b.follows }

type softPin struct {
	point  int
	body   BodyID
	anchor vec.Vec3 // in the body's frame
}

// softReaction is the force that soft bodies put on a rigid one in the last step. It has no padding,
// since it is hashed as memory.
type softReaction struct {
	body          BodyID
	force, torque vec.Vec3
}

// softSet is the feature that holds a world's soft bodies.
type softSet struct {
	noHooks
	softIndex
	awake     []softBody     // sorted by id; each owns its points
	reactions []softReaction // sorted by body; a rebase drops them

	// The rest is not part of the state.
	restingIndex softRestingIndex
	softScratch
}

// softIndex is the part of a softSet that copies by assignment.
type softIndex struct {
	ids           idmap.Map[SoftID]
	count, points int
	initialIDs    uint32 // how many ids were allocated before the first step

	resting    idmap.Map[softBody]
	restingSum uint64
}

func (ss *softSet) search(id SoftID) (int, bool) {
	return slices.BinarySearchFunc(ss.awake, id, func(b softBody, id SoftID) int { return cmp.Compare(b.id, id) })
}

// get returns a soft body, or nil. The pointer lasts until one is added, removed, woken or put to sleep.
func (ss *softSet) get(id SoftID) *softBody {
	if i, found := ss.search(id); found {
		return &ss.awake[i]
	}
	return ss.resting.Get(uint64(id))
}

func (ss *softSet) checkLimits(def *SoftDef) error {
	if ss.count >= limits.MaxSofts {
		return fmt.Errorf("the world has %d soft bodies, which is the limit", limits.MaxSofts)
	}
	if total := ss.points + def.pointCount(); total > limits.MaxWorldSoftPoints {
		return fmt.Errorf("the world's soft bodies would have %d points; the limit is %d", total, limits.MaxWorldSoftPoints)
	}
	return nil
}

// insert adds a soft body, and takes over its points.
func (ss *softSet) insert(b softBody, resting bool) {
	ss.ids = ss.ids.With(uint64(b.id), new(b.id))
	ss.count++
	ss.points += len(b.points)
	b.resting = resting
	ss.put(b)
}

func (ss *softSet) delete(id SoftID) softBody {
	b := ss.take(id)
	ss.ids = ss.ids.With(uint64(id), nil)
	ss.count--
	ss.points -= len(b.points)
	return b
}

func (ss *softSet) deleteByID(id SoftID) {
	if ss.get(id) != nil {
		ss.delete(id)
	}
}

// put stores a soft body in ss.resting or ss.awake.
func (ss *softSet) put(b softBody) {
	if !b.resting {
		i, _ := ss.search(b.id)
		ss.awake = slices.Insert(ss.awake, i, b)
		return
	}
	ss.digest = ss.digest[:0]
	b.addTo(&ss.digest)
	b.hash, b.box = ss.digest.sum(), b.sweptBounds(0)
	ss.resting = ss.resting.With(uint64(b.id), new(b))
	ss.restingSum += b.hash
}

// take undoes put, and returns a soft body that owns its points.
func (ss *softSet) take(id SoftID) softBody {
	b := *ss.get(id)
	if i, awake := ss.search(id); awake {
		ss.awake = slices.Delete(ss.awake, i, i+1)
		return b
	}
	ss.resting = ss.resting.With(uint64(id), nil)
	ss.restingSum -= b.hash
	b.points = slices.Clone(b.points)
	return b
}

// change wakes a soft body, restarts its sleep timer, and applies an edit.
func (ss *softSet) change(id SoftID, edit func(*softBody)) {
	b := ss.take(id)
	b.resting, b.stillTicks = b.follows, 0
	edit(&b)
	ss.put(b)
}

// wake wakes a soft body that is asleep.
func (ss *softSet) wake(id SoftID) {
	if ss.get(id).asleep() {
		ss.change(id, func(*softBody) {})
	}
}

func (ss *softSet) fallAsleep(id SoftID) {
	b := ss.take(id)
	b.zeroVelocity()
	b.resting = true
	ss.put(b)
}

func (b *softBody) zeroVelocity() {
	for i := range b.points {
		b.points[i].Velocity = soft.Vector{}
	}
	b.stillTicks = 0
}

func (b *softBody) addTo(d *digest) {
	d.add(b.defHash)
	addSlice(d, b.points)
	addMemory(d, &b.stillTicks)
	addMemory(d, &b.stepped)
	addMemory(d, &b.resting)
	addMemory(d, &b.follows)
}

func (ss *softSet) copyFrom(from *features) {
	src := &from.softs
	ss.softIndex = src.softIndex
	ss.reactions = append(ss.reactions[:0], src.reactions...)
	ss.awake = slices.Grow(ss.awake[:0], len(src.awake))[:len(src.awake)]
	for i := range src.awake {
		ss.awake[i].assign(&src.awake[i])
	}
}

// size returns the bytes that the awake soft bodies take.
func (ss *softSet) size() int {
	total := sizeOf(ss.awake) + sizeOf(ss.reactions)
	for i := range ss.awake {
		total += sizeOf(ss.awake[i].points)
	}
	return total
}

func (ss *softSet) hash(d *digest) {
	if ss.count == 0 && ss.initialIDs == 0 && len(ss.reactions) == 0 {
		return
	}
	*d = append(*d, "softs"...)
	d.add(uint64(ss.initialIDs))
	d.add(ss.restingSum)
	addSlice(d, ss.reactions)
	for i := range ss.awake {
		ss.awake[i].addTo(d)
	}
}

func (ss *softSet) rebase() {
	ss.reactions = ss.reactions[:0]
	for i := range ss.awake {
		ss.awake[i].rebase()
	}
	for resting := range ss.resting.Values() {
		ss.rebaseOne(resting.id)
	}
}

func (ss *softSet) rebaseOne(id SoftID) {
	if old := ss.get(id); old != nil && old.stepped {
		b := ss.take(id)
		b.rebase()
		ss.put(b)
	}
}

func (b *softBody) rebase() {
	if !b.stepped {
		return
	}
	for i := range b.points {
		p := &b.points[i]
		p.Position = roundSoftPosition(p.Position)
		p.Velocity = soft.Widen(softVelocityGrid.Round(p.Velocity.Narrow()))
	}
	b.stepped = false
}

func (ss *softSet) beforeRemove(w *World, id BodyID) {
	ss.beforeChange(w, id)
	onBody := func(p softPin) bool { return p.body == id }
	unpin := func(b *softBody) { b.setPins(slices.DeleteFunc(slices.Clone(b.pins), onBody)) }
	for i := range ss.awake {
		if slices.ContainsFunc(ss.awake[i].pins, onBody) {
			unpin(&ss.awake[i])
		}
	}
	if ss.count > len(ss.awake) {
		ss.restingIndex.update(ss.resting)
		for _, follower := range ss.restingIndex.pinned[id] {
			ss.change(follower, unpin)
		}
	}
}

// beforeChange drops the reaction on a body, which may be about to become far lighter.
func (ss *softSet) beforeChange(w *World, id BodyID) {
	ss.removeReaction(id)
	if ss.count > len(ss.awake) {
		b, _ := w.lookup(id)
		ss.wakeNear(b)
	}
}

func (ss *softSet) removeReaction(id BodyID) {
	if i, found := ss.searchReactions(id); found {
		ss.reactions = slices.Delete(ss.reactions, i, i+1)
	}
}

// setReaction replaces the reaction on a body, or with nil removes it.
func (ss *softSet) setReaction(id BodyID, reaction *softReaction) {
	ss.removeReaction(id)
	if reaction != nil {
		i, _ := ss.searchReactions(id)
		ss.reactions = slices.Insert(ss.reactions, i, *reaction)
	}
}

func (ss *softSet) searchReactions(id BodyID) (int, bool) {
	return slices.BinarySearchFunc(ss.reactions, id, func(l softReaction, id BodyID) int { return cmp.Compare(l.body, id) })
}
