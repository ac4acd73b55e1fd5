package physics

import (
	"math"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

func (js *jointSet) write(out *bitpack.Writer, base *features) {
	js.writeDefinitions(out, &base.joints)
	js.writeImpulses(out)
}

// writeDefinitions writes the base's joints that are gone, then all that are new or changed. Each is a
// delta against its version in the base, or else the joint before it.
func (js *jointSet) writeDefinitions(out *bitpack.Writer, old *jointSet) {
	var gone, changed []*joint
	for _, j := range old.byID.AppendMissing(nil, js.byID) {
		if js.byID.Get(uint64(j.id)) == nil {
			gone = append(gone, j)
		}
	}
	for _, j := range js.byID.AppendMissing(nil, old.byID) {
		if was := old.byID.Get(uint64(j.id)); was == nil || was.hash != j.hash {
			changed = append(changed, j)
		}
	}
	if !out.Bool(len(gone) > 0 || len(changed) > 0 || js.initialIDs != old.initialIDs) {
		return
	}
	out.Count(int(js.initialIDs))
	last := &joint{}
	out.Count(len(gone))
	for _, j := range gone {
		out.Uint(uint64(j.id-last.id-1), 0)
		last = j
	}
	last = &joint{}
	out.Count(len(changed))
	for _, j := range changed {
		out.Uint(uint64(j.id-last.id-1), 0)
		guess := old.deltaBase(j.id, last)
		j.writeLabels(out, guess)
		j.writePhysics(out, guess)
		last = j
	}
}

func (js *jointSet) deltaBase(id JointID, last *joint) *joint {
	if j := js.byID.Get(uint64(id)); j != nil {
		return j
	}
	return last
}

func (js *jointSet) read(in *bitpack.Reader, w *World, base *features) {
	js.jointIndex = base.joints.jointIndex
	js.rebase()
	if in.Bool() {
		js.initialIDs = uint32(in.Limited("the count of joint ids", ownedBit-1))
		js.readGone(in)
		js.readChanged(in, w, &base.joints)
	}
	js.active = js.active[:0]
	for j := range js.byID.Values() {
		js.active = append(js.active, activeJoint{joint: j})
		for _, id := range j.bodies() {
			if b, _ := w.lookup(id); b == nil && id != 0 {
				in.Fail("joint %d holds body %d, which is missing", j.id, id)
			}
		}
	}
	js.readImpulses(in)
}

// packImpulse keeps an impulse's sign, its exponent and 7 more bits: 0.4% at worst.
func packImpulse(x float32) uint16 {
	if vec.Abs(x) < 1e-20 {
		return 0
	}
	return uint16((math.Float32bits(x) + 1<<15) >> 16)
}

func unpackImpulse(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }

// writeImpulses includes each joint's count of solver rules, since another release may derive other
// rules from the same limits and drives.
func (js *jointSet) writeImpulses(out *bitpack.Writer) {
	var last JointID
	for i := range js.active {
		if a := &js.active[i]; a.stepped {
			out.Bool(true)
			out.Uint(uint64(a.id-last-1), 0)
			out.Count(len(a.settings.Rules))
			last = a.id
			a.eachImpulse(func(x *float32) {
				if bits := packImpulse(*x); out.Bool(bits != 0) {
					out.Bits(uint64(bits), 16)
				}
			})
		}
	}
	if js.count > 0 {
		out.Bool(false)
	}
}

func (js *jointSet) readImpulses(in *bitpack.Reader) {
	for id := JointID(0); js.count > 0 && in.Bool(); {
		id = readJointID(in, id)
		i, found := js.search(id)
		if !found {
			in.Fail("it has impulses for joint %d, which is missing", id)
			return
		}
		js.active[i].readImpulses(in)
	}
}

// readImpulses leaves the impulses zero if they were written for another number of rules.
func (a *activeJoint) readImpulses(in *bitpack.Reader) {
	const axes = 6
	rules := in.Limited("a joint's rules", math.MaxUint8)
	impulses := make([]float32, axes+rules)
	for i := range impulses {
		if in.Bool() {
			impulses[i] = unpackImpulse(uint16(in.Bits(16)))
		}
		if !(vec.Abs(impulses[i]) < 1e19) {
			in.Fail("joint %d has an impulse of %v", a.id, impulses[i])
		}
	}
	a.stepped = true
	if rules == len(a.settings.Rules) {
		a.eachImpulse(func(x *float32) { *x, impulses = impulses[0], impulses[1:] })
	}
}

func readJointID(in *bitpack.Reader, previous JointID) JointID {
	id := previous + 1 + JointID(in.Uint(0))
	if id <= previous {
		in.Fail("joint %d is out of order", id)
	}
	return id
}

func (js *jointSet) readGone(in *bitpack.Reader) {
	var id JointID
	for range in.Count("removed joints", js.count, 1) {
		id = readJointID(in, id)
		j := js.byID.Get(uint64(id))
		if j == nil {
			in.Fail("it removes joint %d, which its base lacks", id)
			return
		}
		js.delete(j)
	}
}

func (js *jointSet) readChanged(in *bitpack.Reader, w *World, base *jointSet) {
	// Remove the old versions first, so that no body has too many joints in between.
	var changed []*joint
	last := &joint{}
	for range in.Count("joints", limits.MaxJoints, 16) {
		id := readJointID(in, last.id)
		last = &joint{id: id, JointDef: readJointDef(in, base.deltaBase(id, last))}
		if in.Err() != nil {
			return
		}
		if old := js.byID.Get(uint64(id)); old != nil {
			js.delete(old)
		}
		changed = append(changed, last)
	}
	for _, read := range changed {
		j, err := w.newJoint(&read.JointDef, nil)
		if err != nil {
			in.Fail("joint %d: %v", read.id, err)
			return
		}
		j.id = read.id
		if !w.jointIDIsSpent(j.id) {
			in.Fail("joint %d has an id that is yet to be allocated", j.id)
			return
		}
		js.insert(j)
	}
}

// jointIDIsSpent reports whether no later joint can be given this id.
func (w *World) jointIDIsSpent(id JointID) bool {
	if w.tick == 0 {
		return id <= JointID(w.features.joints.initialIDs)
	}
	return w.spawns.isSpent(w.tick, uint64(id))
}
