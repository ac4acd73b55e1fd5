package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/worldsync"
)

// comparison is a journal's working memory for one report.
type comparison struct {
	restingBefore map[BodyID]restingBody // the bodies of the old state's islands that are gone
	candidates    []BodyID               // the bodies that may have changed, apart from an avatar's intent; sorted
	exerted       []BodyID               // the bodies that have a cause, or may need one; sorted
	invalidated   []ownedPairKey         // sorted
	resentJoints  []*joint               // those on a body whose motion has changed
	replaced      []uint64               // entities that no edit can describe
	change        worldsync.Modification
	data          []byte // the unused part of the memory that changes' data are cut from
}

type restingBody struct {
	*body
	island *island
}

// ownedPairKey is a pair by a dynamic body of it, and the other.
type ownedPairKey struct{ owner, other BodyID }

// report reports how the world differs from the old state. Efforts are reported only before a step.
// A client must apply the changes in this order, since each is written against what it then has.
func (j *journal) report(beforeStep bool) {
	w := j.world
	if j.restored {
		j.restored = false
		j.start()
		j.listener.Restored()
	}
	if !quantize.Identical(w.settings.gravity, j.old.settings.gravity) {
		j.emit(worldsync.GravitySet, nil, false)
	}
	j.findCandidates()
	j.exerted = j.exerted[:0]
	if beforeStep {
		j.findExerted()
	}
	j.reportJoints()
	j.replaced = j.replaced[:0]
	j.reportBodies(beforeStep)
	j.reportSofts()
	j.reportReplaced()
}

// writer returns a writer for the next change's data.
func (j *journal) writer() bitpack.Writer {
	const chunk, usual = 16 << 10, 256 // bytes
	if cap(j.data) < usual {
		j.data = make([]byte, 0, chunk)
	}
	return *bitpack.NewWriter(j.data)
}

func (j *journal) emit(kind worldsync.ModificationKind, data []byte, moved bool, ids ...uint64) {
	if len(data) <= cap(j.data) {
		j.data = j.data[len(data):len(data)]
	}
	j.change = worldsync.Modification{Kind: kind, IDs: append(j.change.IDs[:0], ids...), Data: slices.Clip(data), Moved: moved}
	j.listener.Modified(&j.change)
}

func (j *journal) findCandidates() {
	w, old := j.world, &j.old
	j.candidates = j.candidates[:0]
	add := func(id BodyID) { j.candidates = append(j.candidates, id) }
	if !sameMemory(old.awake, w.awake) {
		eachDifferent(old.awake, w.awake, func(b *body) uint64 { return uint64(b.id) }, sameBits, func(b *body) { add(b.id) })
	}
	clear(j.restingBefore)
	old.resting.EachMissing(w.resting, func(resting *island) {
		for i := range resting.bodies {
			j.restingBefore[resting.bodies[i].id] = restingBody{&resting.bodies[i], resting}
			add(resting.bodies[i].id)
		}
	})
	w.resting.EachMissing(old.resting, func(resting *island) {
		for i := range resting.bodies {
			add(resting.bodies[i].id)
		}
	})
	w.features.avatars.eachDifference(&old.features.avatars.bodyTable, func(id BodyID) {
		if !sameButForIntent(w.features.avatars.find(id), old.features.avatars.find(id)) {
			add(id)
		}
	})
	w.features.vehicles.eachDifference(&old.features.vehicles.bodyTable, add)
	w.features.crushes.table.eachDifference(&old.features.crushes.table, add)
	reactionKey := func(r *softReaction) uint64 { return uint64(r.body) }
	eachDifferent(old.features.softs.reactions, w.features.softs.reactions, reactionKey, sameBits, func(r *softReaction) { add(r.body) })
	j.findInvalidated()
	for _, p := range j.invalidated {
		add(p.owner)
	}
	slices.Sort(j.candidates)
	j.candidates = slices.Compact(j.candidates)
}

// findExerted finds the bodies that have a cause, or may need one. The old state may have their efforts already.
func (j *journal) findExerted() {
	w := j.world
	for id := range j.causes { //entrain:allow they are sorted below
		j.exerted = append(j.exerted, id)
	}
	for i := range w.awake {
		if b := &w.awake[i]; !isZero(b.force) || !isZero(b.torque) {
			j.exerted = append(j.exerted, b.id)
		}
	}
	j.exerted = append(j.exerted, w.features.avatars.ids...)
	for i, id := range w.features.vehicles.ids {
		if !sameBits(&w.features.vehicles.records[i].VehicleIntent, &VehicleIntent{}) {
			j.exerted = append(j.exerted, id)
		}
	}
	slices.Sort(j.exerted)
	j.exerted = slices.Compact(j.exerted)
}

// sameButForIntent reports whether two states of an avatar both exist, and differ at most in their intents.
func sameButForIntent(a, b *avatarState) bool {
	if a == nil || b == nil {
		return false
	}
	first, second := *a, *b
	first.setIntent(AvatarIntent{})
	second.setIntent(AvatarIntent{})
	return sameBits(&first, &second)
}

// reportBodies reports the candidates and the exerted bodies, in id order.
func (j *journal) reportBodies(beforeStep bool) {
	candidates := j.candidates
	for _, id := range j.exerted {
		for ; len(candidates) > 0 && candidates[0] < id; candidates = candidates[1:] {
			j.reportBody(candidates[0], beforeStep)
		}
		if len(candidates) > 0 && candidates[0] == id {
			continue
		}
		// It is as it was. If it is also as a wake would leave it, then it needs no edit, whatever its effort.
		if b := j.world.awakeOrNil(id); b != nil && b.stillTicks == 0 {
			j.reportCause(b)
		} else {
			j.reportBody(id, beforeStep)
		}
	}
	for _, id := range candidates {
		j.reportBody(id, beforeStep)
	}
}

// findInvalidated finds the pairs that have lost their cached manifolds, which is all that an edit does to a pair.
func (j *journal) findInvalidated() {
	w := j.world
	j.invalidated = j.invalidated[:0]
	if sameMemory(j.old.contacts.pairs, w.contacts.pairs) {
		return
	}
	for i := range w.contacts.pairs {
		p := &w.contacts.pairs[i]
		if p.flags&cached != 0 || !j.wasCached(p.pairKey) {
			continue
		}
		for _, id := range [...]BodyID{p.a, p.b} {
			if b := w.awakeOrNil(id); b != nil && b.def.Motion == Dynamic {
				j.invalidated = append(j.invalidated, ownedPairKey{id, p.other(id)})
			}
		}
	}
	slices.SortStableFunc(j.invalidated, func(p, q ownedPairKey) int { return cmp.Compare(p.owner, q.owner) })
}

func (j *journal) wasCached(k pairKey) bool {
	isCached := func(c *contactSet) bool {
		i, found := c.search(k)
		return found && c.pairs[i].flags&cached != 0
	}
	for _, id := range [...]BodyID{k.a, k.b} {
		if before := j.restingBefore[id]; before.island != nil && isCached(&before.island.contacts) {
			return true
		}
	}
	return isCached(&j.old.contacts)
}

// oldRecord returns a body's record in the old state, if it was there.
func (j *journal) oldRecord(id BodyID) (bodyRecord, bool) {
	if i, found := searchBodies(j.old.awake, id); found {
		return j.old.recordOf(&j.old.awake[i], false), true
	}
	if before, found := j.restingBefore[id]; found {
		return j.old.recordOf(before.body, true), true
	}
	if b, resting := j.world.lookup(id); resting != nil && j.old.resting.Get(resting.key()) == resting {
		return j.old.recordOf(b, true), true
	}
	return bodyRecord{}, false
}

func (j *journal) reportBody(id BodyID, beforeStep bool) {
	w := j.world
	old, existed := j.oldRecord(id)
	b, resting := w.lookup(id)
	if existed && old.def.Motion == Static || b != nil && b.def.Motion == Static {
		wasScene := j.IsSceneStatic(uint64(id))
		j.classifyStatic(id)
		switch isScene := j.IsSceneStatic(uint64(id)); {
		case isScene:
			delete(j.causes, id)
			if !wasScene {
				j.emit(worldsync.StaticFound, nil, false, uint64(id))
			}
			return
		case wasScene:
			j.emit(worldsync.StaticLost, nil, false, uint64(id))
			existed = false
		}
	}
	switch {
	case b == nil:
		delete(j.causes, id)
		j.emit(worldsync.Removed, nil, false, uint64(id))
		return
	case !existed:
		j.emit(worldsync.Added, nil, true, uint64(id))
	case resting != nil && j.old.resting.Get(resting.key()) != resting:
		j.replaced = append(j.replaced, resting.key())
	case b.label.hash != old.label.hash || b.def.hash != old.def.inStance(b.def.isCrouching()).hash:
		j.replaced = append(j.replaced, uint64(id))
	default:
		j.reportEdit(new(w.recordOf(b, resting != nil)), &old, beforeStep)
	}
	if beforeStep {
		j.reportCause(b)
	}
}

// reportEdit reports how a body differs from its old record, unless its effort explains that.
func (j *journal) reportEdit(r, old *bodyRecord, beforeStep bool) {
	expected := *old
	if beforeStep {
		b, _ := j.world.lookup(r.id)
		expected.expect(new(j.world.effortOf(b)))
	}
	if expected.resting && !r.resting && j.restingBefore[r.id].island.key() != uint64(r.id) {
		expected.resting = false // the island's first body wakes it
	}
	first, anyInvalidated := slices.BinarySearchFunc(j.invalidated, r.id, func(p ownedPairKey, id BodyID) int { return cmp.Compare(p.owner, id) })
	if r.resting == expected.resting && r.same(&expected.body) && r.sameFeatures(&expected) && !anyInvalidated {
		return
	}
	out := j.writer()
	out.Bool(!r.resting)
	out.Bool(r.def.isCrouching())
	new(newRecordCoder()).write(&out, r, old)
	for _, p := range j.invalidated[first:] {
		if p.owner != r.id {
			break
		}
		out.Bool(true)
		writeExactID(&out, p.other)
	}
	out.Bool(false)
	j.emit(worldsync.Edited, out.Data(), r.pose != old.pose, uint64(r.id))
}

func (j *journal) reportCause(b *body) {
	c := cause{effort: j.world.effortOf(b)}
	if moved, found := j.moved[b.id]; found && !sameBits(&c.effort, &moved.unmoved) {
		c.mover = uint32(moved.player)
		c.unmoved = moved.unmoved
	}
	old := j.causes[b.id]
	was := orDefault(old, cause{})
	if sameBits(&c, &was) {
		return
	}
	out := j.writer()
	c.write(&out, &was)
	switch {
	case sameBits(&c, &cause{}):
		delete(j.causes, b.id)
	case old == nil:
		j.causes[b.id] = new(c)
	default:
		*old = c
	}
	j.emit(worldsync.Caused, out.Data(), false, uint64(b.id))
}

func (j *journal) Cause(id uint64) []byte {
	c := j.causes[BodyID(id)]
	if c == nil {
		return nil
	}
	var out bitpack.Writer
	c.write(&out, &cause{})
	return out.Data()
}

func (j *journal) reportReplaced() {
	slices.Sort(j.replaced)
	for _, id := range slices.Compact(j.replaced) {
		ids := j.AppendIsland(nil, id)
		if len(ids) == 0 {
			ids = append(ids, id)
		}
		out := j.writer()
		j.emit(worldsync.Replaced, j.appendEntitySet(out.Data(), ids, true), true, ids...)
	}
}
