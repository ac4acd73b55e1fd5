package physics

import (
	"math"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// jointRecord is all of a state that belongs to one joint.
type jointRecord struct {
	*joint
	jointState
	stepped, active bool
}

func (js *jointSet) recordOf(j *joint) jointRecord {
	r := jointRecord{joint: j}
	r.jointState, r.stepped = js.stateOf(j.id)
	_, r.active = js.search(j.id)
	return r
}

// ownsJoint reports whether a joint on a body can change that body's steps. A client has the joints that its held bodies own.
func (w *World) ownsJoint(b *body, j *joint) bool {
	if b.def.Motion != Kinematic {
		return b.def.Motion == Dynamic
	}
	other, _ := w.lookup(j.A ^ j.B ^ b.id)
	return b.def.mode == worldsync.Simulated && (other == nil || other.def.actual().Motion != Dynamic)
}

// appendOwners appends the bodies that own a joint.
func (w *World) appendOwners(dst []uint64, j *joint) []uint64 {
	for _, id := range j.bodies() {
		if b, _ := w.lookup(id); b != nil && w.ownsJoint(b, j) {
			dst = append(dst, uint64(id))
		}
	}
	return dst
}

func (w *World) hasOwner(j *joint) bool {
	var room [2]uint64
	return len(w.appendOwners(room[:0], j)) > 0
}

// write writes all of a record but its id, against a reference that both sides have.
func (r *jointRecord) write(out *bitpack.Writer, reference *jointRecord) {
	if out.Bool(r.hash != reference.hash) {
		r.writeLabels(out, reference.joint)
		r.writePhysics(out, reference.joint)
	}
	out.Bool(r.active)
	if !out.Bool(r.stepped) || !out.Bool(!sameBits(&r.jointState, &reference.jointState)) {
		return
	}
	for _, x := range floatsOf(&r.jointState) {
		// A rebase leaves only the upper half of an impulse.
		if bits := uint64(math.Float32bits(x)); out.Bool(bits != 0) {
			out.Bits(bits>>16, 16)
			if out.Bool(uint16(bits) != 0) {
				out.Bits(bits, 16)
			}
		}
	}
}

// readJointRecord does not need the joint's bodies, since a step takes a missing one for the world.
func readJointRecord(in *bitpack.Reader, id JointID, reference *jointRecord) jointRecord {
	r := jointRecord{joint: reference.joint}
	if in.Bool() {
		r.joint = readUnplacedJoint(in, id, reference.joint)
	}
	if r.id != id || id == 0 || uint64(id) >= worldsync.IDLimit {
		in.Fail("joint %d has no definition", id)
	}
	r.active = in.Bool()
	r.stepped = in.Bool()
	if !r.stepped {
		return r
	}
	if !in.Bool() {
		r.jointState = reference.jointState
		return r
	}
	floats := floatsOf(&r.jointState)
	for i := range floats {
		if !in.Bool() {
			continue
		}
		bits := in.Bits(16) << 16
		if in.Bool() {
			bits |= in.Bits(16)
		}
		floats[i] = math.Float32frombits(uint32(bits))
		if !(vec.Abs(floats[i]) < 1e30) {
			in.Fail("joint %d has an impulse of %v", id, floats[i])
		}
	}
	return r
}

func readUnplacedJoint(in *bitpack.Reader, id JointID, guess *joint) *joint {
	j := &joint{id: id, JointDef: readJointDef(in, guess)}
	if err := j.Check(); err != nil {
		in.Fail("joint %d: %v", id, err)
	}
	if in.Err() == nil {
		j.settings = j.solverSettings()
		j.computeHashes()
	}
	return j
}

// put adds or replaces a joint, and wakes nothing. Past the limit it does nothing.
func (js *jointSet) put(r *jointRecord, d *digest) {
	js.deleteByID(r.id)
	if js.count >= limits.MaxJoints {
		return
	}
	js.addToIndex(r.joint)
	a := activeJoint{joint: r.joint, jointState: r.jointState, stepped: r.stepped}
	if r.active {
		i, _ := js.search(r.id)
		js.active = slices.Insert(js.active, i, a)
	} else {
		js.putResting(&a, d)
	}
}

func (js *jointSet) deleteByID(id JointID) {
	if j := js.byID.Get(uint64(id)); j != nil {
		js.delete(j)
	}
}

// baseJoint returns the reference for a joint that the reader lacks: the base's, or else a given one.
func baseJoint(base *World, id JointID, otherwise *joint) jointRecord {
	return jointRecord{joint: base.features.joints.deltaBase(id, otherwise)}
}
