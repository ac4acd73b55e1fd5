package physics

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// neighbourhood implements [worldsync.Neighbourhood]. The entities that it holds are those that its world simulates.
type neighbourhood struct {
	world, base *World
	bare        *state // the base's settings and static bodies
	keyframer   keyframer
	causes      map[BodyID]*cause
	caused      []BodyID // the keys of causes, ascending; nil if they must be listed again
}

func (w syncWorld) Neighbourhood(base worldsync.Physics) worldsync.Neighbourhood {
	n := &neighbourhood{world: w.World, base: baseWorld(base), causes: map[BodyID]*cause{}}
	n.keyframer = keyframer{world: n.world, base: n.base}
	n.bare = &state{settings: n.base.settings}
	for resting := range n.base.resting.Values() {
		if resting.bodies[0].def.Motion == Static {
			n.bare.resting = n.bare.resting.With(resting.key(), resting)
			n.bare.restingHash += resting.hash
		}
	}
	return n
}

func (n *neighbourhood) Clear() {
	n.bare.tick = n.world.tick
	n.world.restore(n.bare)
	clear(n.causes)
	n.caused = nil
}

// held returns a body that is held or is a scene static, and its island if it rests.
func (n *neighbourhood) held(id uint64) (*body, *island) {
	b, resting := n.world.lookup(BodyID(id))
	if b == nil || b.def.mode != worldsync.Simulated {
		return nil, nil
	}
	return b, resting
}

// soft returns the soft body with an entity's id, or nil.
func (w *World) soft(id uint64) *softBody {
	if kind, own := worldsync.Split(id); kind == worldsync.SoftBody {
		return w.features.softs.get(SoftID(own))
	}
	return nil
}

// Edit reads what [journal.reportEdit] wrote.
func (n *neighbourhood) Edit(id uint64, data []byte) error {
	w := n.world
	if b := w.soft(id); b != nil {
		return w.editSoft(b.id, data)
	}
	b, resting := n.held(id)
	if b == nil {
		return errNoBody(BodyID(id))
	}
	in, r := bitpack.NewReader(data), w.recordOf(b, resting != nil)
	if r.crush != nil {
		r.crush = new(*r.crush)
	}
	awake, crouching := in.Bool(), in.Bool()
	r.resting = r.resting && !awake
	new(newRecordCoder()).read(in, &r)
	var invalidated []BodyID
	for in.Bool() {
		invalidated = append(invalidated, readExactID(in))
	}
	if err := cmp.Or(in.Finish(), r.check()); err != nil {
		return fmt.Errorf("an edit: %w", err)
	}
	w.setFeatures(&r)
	if r.resting {
		return nil
	}
	b = w.wake(r.id)
	b.bodyState = r.bodyState
	if def := b.def.inStance(crouching); def != b.def {
		b.def = def
		w.addProxy(b)
	}
	for _, other := range invalidated {
		w.editContacts()
		if i, found := w.contacts.search(pairKey{min(r.id, other), max(r.id, other)}); found {
			w.contacts.pairs[i].invalidate()
		}
	}
	return nil
}

// EditJoint reads what [journal.reportJoint] wrote.
func (n *neighbourhood) EditJoint(data []byte) error {
	js, in := &n.world.features.joints, bitpack.NewReader(data)
	id := JointID(readExactID(in))
	if exists := in.Bool(); !exists {
		js.deleteByID(id)
		return nil
	}
	reference := baseJoint(n.base, id, &joint{})
	if in.Bool() {
		old := js.byID.Get(uint64(id))
		if old == nil {
			return errNoJoint(id)
		}
		reference = js.recordOf(old)
	}
	r := readJointRecord(in, id, &reference)
	if err := in.Finish(); err != nil {
		return fmt.Errorf("an edit of a joint: %w", err)
	}
	js.put(&r, &n.world.digest)
	return nil
}

func (n *neighbourhood) SetCause(id uint64, data []byte) error {
	if b, _ := n.held(id); b == nil {
		return errNoBody(BodyID(id))
	}
	old := n.causes[BodyID(id)]
	c, in := orDefault(old, cause{}), bitpack.NewReader(data)
	c.read(in)
	switch err := in.Finish(); {
	case err != nil:
		return fmt.Errorf("a cause: %w", err)
	case sameBits(&c, &cause{}):
		n.dropCause(BodyID(id))
	case old == nil:
		n.causes[BodyID(id)] = new(c)
		n.caused = nil
	default:
		*old = c
	}
	return nil
}

func (n *neighbourhood) dropCause(id BodyID) {
	if n.causes[id] != nil {
		delete(n.causes, id)
		n.caused = nil
	}
}

func (n *neighbourhood) ApplyCauses(player uint16) {
	if n.caused == nil {
		n.caused = slices.Sorted(maps.Keys(n.causes))
	}
	for _, id := range n.caused {
		if c := n.causes[id]; player != 0 && c.mover == uint32(player) {
			n.world.applyEffort(id, &c.unmoved)
		} else {
			n.world.applyEffort(id, &c.effort)
		}
	}
}

// Release leaves the bodies' pairs as the server has them, since a body may be loaded again before the next step.
func (n *neighbourhood) Release(ids []uint64) {
	w := n.world
	var statics []uint64
	for _, id := range ids {
		n.dropCause(BodyID(id))
		if b := w.soft(id); b != nil {
			w.features.softs.setFollows(b.id, true)
		} else if b, _ := n.held(id); b != nil && b.def.Motion == Static {
			statics = append(statics, id)
		} else if b != nil {
			w.wakeQueue = w.appendIsland(w.wakeQueue, b.id)
		}
	}
	n.Remove(statics)
	w.wakeQueued()
	for _, id := range ids {
		if b := w.awakeOrNil(BodyID(id)); b != nil {
			b.def = w.inMode(b.def, worldsync.Inert)
			b.force = vec.Vec3{}
			b.torque = vec.Vec3{}
			b.stepped = false
			w.addProxy(b)
			w.setFeatures(&bodyRecord{body: *b, vehicle: optionalOf(w.features.vehicles.find(b.id))})
		}
	}
	w.slotsValid = false
}

// appendIsland appends the island in which a body rests, if there is one.
func (w *World) appendIsland(dst []*island, id BodyID) []*island {
	if _, resting := w.lookup(id); resting != nil {
		return append(dst, resting)
	}
	return dst
}

// Remove leaves the bodies' pairs, which the next step ends, and the joints that other bodies own.
func (n *neighbourhood) Remove(ids []uint64) {
	w := n.world
	var bodies []body
	for _, id := range ids {
		n.dropCause(BodyID(id))
		if b := w.soft(id); b != nil {
			w.features.softs.delete(b.id)
		} else if b, _ := w.lookup(BodyID(id)); b != nil {
			bodies = append(bodies, *b)
		}
	}
	if len(bodies) == 0 {
		return
	}
	// A kinematic body would seem to own a joint whose dynamic body has gone, so owners are found first.
	orphans := w.jointsOwnedOnlyBy(bodies, ids)
	w.takeOut(bodies)
	for _, b := range slices.Backward(bodies) {
		w.removeProxy(b.id)
		w.setFeatures(&bodyRecord{body: b})
	}
	for _, id := range orphans {
		w.features.joints.deleteByID(id)
	}
}

// jointsOwnedOnlyBy returns the joints on some bodies that have no owner but among some entities, which are in id order.
func (w *World) jointsOwnedOnlyBy(bodies []body, ids []uint64) (joints []JointID) {
	isOther := func(owner uint64) bool {
		_, found := slices.BinarySearch(ids, owner)
		return !found
	}
	for i := range bodies {
		for _, j := range w.features.joints.onBody(bodies[i].id) {
			var room [2]uint64
			if !slices.ContainsFunc(w.appendOwners(room[:0], j), isOther) {
				joints = append(joints, j.id)
			}
		}
	}
	return joints
}

func (n *neighbourhood) RemoveStatic(id uint64) { n.Remove([]uint64{id}) }

func (n *neighbourhood) RestoreStatic(id uint64) {
	if static := n.bare.resting.Get(id); static != nil {
		n.Remove([]uint64{id})
		n.world.addIsland(static)
	}
}

func (n *neighbourhood) SetGravity(gravity vec.Vec3) error {
	err := checkVector("gravity", gravity, limits.MaxGravity)
	if err == nil {
		n.world.settings.gravity = gravity
		n.world.slotsValid = false
	}
	return err
}

func (n *neighbourhood) Rebase(ids []uint64) {
	if ids == nil {
		n.keyframer.Rebase()
	} else {
		syncWorld{n.world}.RebaseEntities(ids)
	}
}
