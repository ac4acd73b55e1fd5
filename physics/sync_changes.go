package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/idmap"
)

// bodyChanges finds the bodies that may differ between two looks at a state. Resting islands are
// immutable, so one that is still at the same address has not changed.
type bodyChanges struct {
	resting idmap.Map[island]
	awake   []BodyID
	ids     []BodyID
}

// next returns, in order, the bodies that were or are awake, and those of islands that have come or gone.
// The slice lasts until the next call.
func (c *bodyChanges) next(s *state) []BodyID {
	c.ids = append(c.ids[:0], c.awake...)
	c.awake = c.awake[:0]
	for i := range s.awake {
		c.awake = append(c.awake, s.awake[i].id)
	}
	if c.resting == s.resting && slices.Equal(c.ids, c.awake) {
		return c.ids
	}
	c.ids = append(c.ids, c.awake...)
	add := func(resting *island) {
		for i := range resting.bodies {
			c.ids = append(c.ids, resting.bodies[i].id)
		}
	}
	c.resting.EachMissing(s.resting, add)
	s.resting.EachMissing(c.resting, add)
	c.resting = s.resting
	slices.Sort(c.ids)
	c.ids = slices.Compact(c.ids)
	return c.ids
}

// entityTracker implements [worldsync.Tracker].
type entityTracker struct {
	world, base *World

	bodies       bodyChanges
	joints       idmap.Map[joint]
	restingSofts idmap.Map[softBody]
	awakeSofts   []SoftID

	baseShapes  shapeIndex
	reducedBase *World // scratch, which holds at most one of the base's bodies

	changed  []worldsync.Entity
	removed  []uint64
	attached []uint64
	softIDs  []SoftID
}

func (w syncWorld) Track(base worldsync.Physics) worldsync.Tracker {
	return &entityTracker{world: w.World, base: baseWorld(base), reducedBase: new(World)}
}

func (w syncWorld) EachAwake(visit func(id uint64, s worldsync.State)) {
	for i := range w.awake {
		visit(uint64(w.awake[i].id), w.awake[i].syncState(nil))
	}
}

// maxSpareEntities bounds the unused room that a tracker keeps after a large change, such as its first.
const maxSpareEntities = 4096

func (t *entityTracker) Changes() (changed []worldsync.Entity, removed []uint64) {
	if cap(t.changed) > 2*len(t.changed)+maxSpareEntities {
		t.changed = nil
	}
	t.changed = t.changed[:0]
	t.removed = t.removed[:0]
	t.attached = t.attached[:0]
	t.addBodies()
	t.addJoints()
	t.addSofts()
	for i := range t.changed {
		e := &t.changed[i]
		e.InBase = e.Hash == syncWorld{t.base}.DefinitionHash(e.ID)
	}
	return t.changed, t.removed
}

func (t *entityTracker) addBodies() {
	w := t.world
	ids := t.bodies.next(&w.state)
	t.changed = slices.Grow(t.changed, len(ids))
	for _, id := range ids {
		b, resting := w.lookup(id)
		if b == nil {
			t.removed = append(t.removed, uint64(id))
			continue
		}
		box := b.def.geometry.Bounds(b.pose)
		t.changed = append(t.changed, worldsync.Entity{
			ID: uint64(id), Hash: w.bodyHash(b), Static: b.def.Motion == Static,
			Min: box.Min, Max: box.Max, State: b.syncState(resting),
		})
	}
}

func (t *entityTracker) addJoints() {
	joints := t.world.features.joints.byID
	t.joints.EachMissing(joints, func(j *joint) {
		if joints.Get(uint64(j.id)) == nil {
			t.removed = append(t.removed, worldsync.Joint.ID(uint64(j.id)))
		}
	})
	joints.EachMissing(t.joints, func(j *joint) {
		start := len(t.attached)
		for _, id := range j.bodies() {
			if id != 0 {
				t.attached = append(t.attached, uint64(id))
			}
		}
		t.changed = append(t.changed, worldsync.Entity{
			ID: worldsync.Joint.ID(uint64(j.id)), Kind: worldsync.Joint, Hash: j.hash | 1, Filter: !j.Constrains(), Attached: t.attached[start:],
		})
	})
	t.joints = joints
}

func (t *entityTracker) addSofts() {
	softs := &t.world.features.softs
	t.softIDs = append(t.softIDs[:0], t.awakeSofts...)
	t.awakeSofts = t.awakeSofts[:0]
	for i := range softs.awake {
		t.awakeSofts = append(t.awakeSofts, softs.awake[i].id)
	}
	t.softIDs = append(t.softIDs, t.awakeSofts...)
	add := func(b *softBody) { t.softIDs = append(t.softIDs, b.id) }
	t.restingSofts.EachMissing(softs.resting, add)
	softs.resting.EachMissing(t.restingSofts, add)
	t.restingSofts = softs.resting
	slices.Sort(t.softIDs)
	for _, id := range slices.Compact(t.softIDs) {
		if b := softs.get(id); b != nil {
			t.addSoft(b)
		} else {
			t.removed = append(t.removed, worldsync.SoftBody.ID(uint64(id)))
		}
	}
}

func (t *entityTracker) addSoft(b *softBody) {
	start := len(t.attached)
	for _, pin := range b.pins {
		if pin.body != 0 {
			t.attached = append(t.attached, uint64(pin.body))
		}
	}
	slices.Sort(t.attached[start:])
	box := b.box
	if !b.resting {
		box = b.sweptBounds(0)
	}
	e := worldsync.Entity{
		ID: worldsync.SoftBody.ID(uint64(b.id)), Kind: worldsync.SoftBody, Hash: b.defHash | 1,
		Attached: slices.Compact(t.attached[start:]), Min: box.Min, Max: box.Max,
	}
	e.Pose.Rotation.W = 1
	e.Asleep = b.asleep()
	t.changed = append(t.changed, e)
}

// AppendDefinition encodes against a base that holds only the body whose shape the definition would name.
func (t *entityTracker) AppendDefinition(dst []byte, id uint64) []byte {
	w := syncWorld{t.world}
	b, _ := w.lookup(BodyID(id))
	old, _ := t.base.lookup(BodyID(id))
	if b == nil || old != nil && old.def.givenGeometry().Hash() == b.def.givenGeometry().Hash() {
		return w.AppendDefinition(dst, id, t.base)
	}
	t.reducedBase.awake = t.reducedBase.awake[:0]
	if source := t.baseShapes.find(t.base, b.def.givenGeometry()); source != nil {
		t.reducedBase.awake = append(t.reducedBase.awake, *source)
	}
	return w.appendEntity(dst, id, t.reducedBase)
}
