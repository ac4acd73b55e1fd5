package physics

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// These keep the followers in a neighbourhood. Followers are only near where the server has them, so
// nothing done to one may reach a held entity: not a contact, and not a wake.

// holds reports whether an entity is held, or is a scene static.
func (n *neighbourhood) holds(id uint64) bool {
	kind, own := worldsync.Split(id)
	if kind == worldsync.Joint {
		j := n.world.features.joints.byID.Get(own)
		return j != nil && n.world.hasOwner(j)
	}
	if b := n.world.soft(id); b != nil {
		return !b.follows
	}
	b, _ := n.held(id)
	return b != nil
}

func (n *neighbourhood) LoadDefinition(id uint64, data []byte, _ worldsync.Physics) error {
	if n.holds(id) {
		return nil
	}
	if len(data) == 0 && (syncWorld{n.base}).Has(id) {
		data = n.base.appendEntity(nil, id, n.base)
	}
	in := bitpack.NewReader(data)
	in.Bool()
	switch kind, own := worldsync.Split(id); {
	case own == 0 || kind > worldsync.SoftBody:
		in.Fail("no entity can have that id")
	case kind == worldsync.Joint:
		n.loadJoint(in, JointID(own))
	case kind == worldsync.SoftBody:
		n.loadSoft(in, SoftID(own))
	default:
		n.loadBody(in, BodyID(id))
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("definition of entity %#x: %w", id, err)
	}
	return nil
}

func (n *neighbourhood) loadBody(in *bitpack.Reader, id BodyID) {
	w := n.world
	def := w.readSharedBodyDef(in, id, n.base)
	var b body
	if err := cmp.Or(in.Finish(), b.define(&def)); err != nil {
		in.Fail("%w", err)
		return
	}
	b.id = id
	current, _ := w.lookup(id)
	switch {
	case def.Motion == Static:
		in.Fail("a follower cannot be static")
		return
	case current != nil:
		b.bodyState = current.bodyState
	case len(w.ids) >= limits.MaxBodies:
		in.Fail("%w", errTooManyBodies)
		return
	}
	b.def = w.inMode(w.internDefinition(b.def), worldsync.Inert)
	w.takeOut([]body{b})
	w.insert(b)
}

func (n *neighbourhood) loadJoint(in *bitpack.Reader, id JointID) {
	w := n.world
	j := readUnplacedJoint(in, id, &joint{})
	for _, end := range j.bodies() {
		if b, _ := w.lookup(end); b == nil && end != 0 {
			in.Fail("%w", errNoBody(end))
		}
	}
	if in.Finish() == nil && !w.hasOwner(j) {
		w.features.joints.put(&jointRecord{joint: j, active: true}, &w.digest)
	}
}

func (n *neighbourhood) loadSoft(in *bitpack.Reader, id SoftID) {
	softs := &n.world.features.softs
	old := softs.get(id)
	counted := softSet{softIndex: softs.softIndex}
	if old != nil {
		counted.count--
		counted.points -= len(old.points)
	}
	b := counted.readDefinition(in, id)
	if in.Finish() != nil {
		return
	}
	if old != nil {
		b.points = softs.delete(id).points
	}
	if len(b.points) != b.pointCount() {
		b.points = b.startingPoints()
	}
	b.follows = true
	softs.insert(b, true)
}

func (n *neighbourhood) RemoveEntity(id uint64) {
	if n.holds(id) {
		return
	}
	if kind, own := worldsync.Split(id); kind == worldsync.Joint {
		n.world.features.joints.deleteByID(JointID(own))
	} else {
		n.Remove([]uint64{id})
	}
}

func (*neighbourhood) SetMode(uint64, worldsync.Mode) {}

func (n *neighbourhood) SetState(id uint64, s worldsync.State) {
	current, _ := n.world.lookup(BodyID(id))
	if current == nil || current.def.mode == worldsync.Simulated {
		return
	}
	if b := current.inState(s); b.bodyState != current.bodyState {
		*n.world.wake(b.id) = b
	}
}

func (n *neighbourhood) SetPoints(id uint64, points []vec.Vec3) error {
	if n.holds(id) {
		return nil
	}
	return syncWorld{n.world}.SetPoints(id, points)
}
