package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
)

// reportJoints comes after findCandidates.
func (j *journal) reportJoints() {
	old, js := &j.old.features.joints, &j.world.features.joints
	old.byID.EachMissing(js.byID, func(before *joint) {
		if now := js.byID.Get(uint64(before.id)); now == nil || now.bodies() != before.bodies() {
			j.reportJointRemoval(before)
		}
	})
	j.findResentJoints()
	for _, now := range j.resentJoints {
		j.reportJointRemoval(now)
		j.reportJoint(now, nil)
	}
	reportEdit := func(now *joint) {
		if _, resent := slices.BinarySearchFunc(j.resentJoints, now, compareJointIDs); !resent {
			j.reportJoint(now, old.byID.Get(uint64(now.id)))
		}
	}
	js.byID.EachMissing(old.byID, reportEdit)
	if sameMemory(old.active, js.active) {
		return
	}
	for i := range js.active {
		a := &js.active[i]
		state, stepped := old.stateOf(a.id)
		if old.byID.Get(uint64(a.id)) == a.joint && (stepped != a.stepped || !sameBits(&state, &a.jointState)) {
			reportEdit(a.joint)
		}
	}
}

func compareJointIDs(a, b *joint) int { return cmp.Compare(a.id, b.id) }

// findResentJoints lists the joints on the bodies whose motion has changed, since they may have other owners now.
func (j *journal) findResentJoints() {
	js := &j.world.features.joints
	j.resentJoints = j.resentJoints[:0]
	if js.count == 0 {
		return
	}
	for _, id := range j.candidates {
		joints := js.onBody(id)
		if len(joints) == 0 {
			continue
		}
		b, _ := j.world.lookup(id)
		if old, existed := j.oldRecord(id); existed && b != nil && b.def.Motion != old.def.Motion {
			j.resentJoints = append(j.resentJoints, joints...)
		}
	}
	slices.SortFunc(j.resentJoints, compareJointIDs)
	j.resentJoints = slices.Compact(j.resentJoints)
}

// reportJointRemoval tells the holders of both bodies, since a client keeps the joints of a body that it has released.
func (j *journal) reportJointRemoval(of *joint) {
	out := j.writer()
	writeExactID(&out, BodyID(of.id))
	out.Bool(false)
	j.emit(worldsync.JointEdited, out.Data(), false, uint64(of.A), uint64(of.B))
}

// reportJoint reports a joint's record to its owners' holders, against the joint that they have, which may be nil.
func (j *journal) reportJoint(now, before *joint) {
	out := j.writer()
	writeExactID(&out, BodyID(now.id))
	out.Bool(true)
	reference := baseJoint(j.base, now.id, &joint{})
	if out.Bool(before != nil && before.bodies() == now.bodies()) {
		reference = j.old.features.joints.recordOf(before)
	}
	new(j.world.features.joints.recordOf(now)).write(&out, &reference)
	var room [2]uint64
	j.emit(worldsync.JointEdited, out.Data(), true, j.world.appendOwners(room[:0], now)...)
}
