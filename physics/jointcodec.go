package physics

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/bitpack"
	"github.com/entrain/entrain/internal/quantize"
	"github.com/entrain/entrain/vec"
)

// computeHashes takes them from the bits that a keyframe would hold, so that
// whatever they cover is also sent.
func (j *joint) computeHashes() {
	var out bitpack.Writer
	j.writePhysics(&out, &joint{})
	j.physicsHash = xxh3.Hash(out.Data())
	j.writeLabels(&out, &joint{})
	out.Bits(uint64(j.id), 64)
	j.hash = xxh3.Hash(out.Data())
}

// write sends the base's joints that are gone, then all that are new or changed.
// Each is written against its old self, or else the one before it.
func (js *jointSet) write(out *bitpack.Writer, base *features) {
	old := &base.joints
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
	if !out.Bool(len(gone) > 0 || len(changed) > 0 || js.numbered != old.numbered) {
		return
	}
	out.Count(int(js.numbered))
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
		guess := old.guess(j.id, last)
		j.writeLabels(out, guess)
		j.writePhysics(out, guess)
		last = j
	}
}

func (js *jointSet) guess(id JointID, last *joint) *joint {
	if j := js.byID.Get(uint64(id)); j != nil {
		return j
	}
	return last
}

func (js *jointSet) read(in *bitpack.Reader, w *World, base *features) {
	js.jointIndex = base.joints.jointIndex
	js.rebase()
	if in.Bool() {
		js.numbered = uint32(in.Limited("the count of joint ids", ownedBit-1))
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
	// The old selves go first, so that no body has too many joints in between.
	var changed []*joint
	last := &joint{}
	for range in.Count("joints", MaxJoints, 16) {
		id := readJointID(in, last.id)
		last = &joint{id: id, JointDef: readJointDef(in, base.guess(id, last))}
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
		if j.id = read.id; !w.mayHaveDrawn(j.id) {
			in.Fail("joint %d has an id that is yet to be drawn", j.id)
			return
		}
		js.insert(j)
	}
}

// mayHaveDrawn reports whether no later joint can be given this id.
func (w *World) mayHaveDrawn(id JointID) bool {
	tick, serial := Tick(id>>serialBits), uint32(id)&(1<<serialBits-1)
	if tick != w.tick {
		return tick < w.tick
	}
	if tick == 0 {
		return serial <= w.features.joints.numbered
	}
	var owner uint32
	if serial&ownedBit != 0 {
		owner, serial = serial&^ownedBit>>ownedCountBits, serial&(1<<ownedCountBits-1)
	}
	for _, c := range w.spawns {
		if c.owner == owner {
			return serial <= c.count
		}
	}
	return false
}

func (j *joint) writeLabels(out *bitpack.Writer, guess *joint) {
	if out.Bool(j.Name != guess.Name) {
		out.Text(j.Name)
	}
	out.Count(int(j.Owner))
}

// numbers lists the floats of a definition, once its limits and drives are counted.
func (d *JointDef) numbers() []*float32 {
	list := []*float32{&d.BreakForce, &d.BreakTorque}
	for _, f := range [...]*vec.Pose{&d.FrameA, &d.FrameB} {
		list = append(list, &f.Position.X, &f.Position.Y, &f.Position.Z, &f.Rotation.X, &f.Rotation.Y, &f.Rotation.Z, &f.Rotation.W)
	}
	for i := range d.Limits {
		l := &d.Limits[i]
		list = append(list, &l.Min, &l.Max, &l.Stiffness, &l.Damping)
	}
	for i := range d.Drives {
		v := &d.Drives[i]
		list = append(list, &v.Position, &v.Velocity, &v.Stiffness, &v.Damping, &v.MaxForce)
	}
	return list
}

func (j *joint) writePhysics(out *bitpack.Writer, guess *joint) {
	out.Int(int64(j.A-guess.A), 0)
	out.Int(int64(j.B-guess.B), 0)
	out.Bits(uint64(j.Locked), 6)
	out.Bool(j.Collide)
	out.Count(len(j.Limits))
	for _, l := range j.Limits {
		out.Bits(uint64(l.Axes), 6)
	}
	out.Count(len(j.Drives))
	for _, d := range j.Drives {
		out.Bits(uint64(d.Axis), 6)
		out.Bool(d.Acceleration)
	}
	guesses := guess.numbers()
	for i, x := range j.numbers() {
		if i >= len(guesses) || out.Bool(math.Float32bits(*x) != math.Float32bits(*guesses[i])) {
			quantize.WriteFloat(out, *x)
		}
	}
}

func readJointDef(in *bitpack.Reader, guess *joint) JointDef {
	d := JointDef{Name: guess.Name}
	if in.Bool() {
		d.Name = in.Text("a joint's name", MaxTextLen)
	}
	d.Owner = uint16(in.Limited("a joint's owner", math.MaxUint16))
	d.A, d.B = guess.A+BodyID(in.Int(0)), guess.B+BodyID(in.Int(0))
	d.Locked, d.Collide = Axes(in.Bits(6)), in.Bool()
	for range in.Limited("a joint's limits", MaxJointRules) {
		d.Limits = append(d.Limits, Limit{Axes: Axes(in.Bits(6))})
	}
	for range in.Limited("a joint's drives", MaxJointRules) {
		d.Drives = append(d.Drives, Drive{Axis: Axes(in.Bits(6)), Acceleration: in.Bool()})
	}
	guesses := guess.numbers()
	for i, x := range d.numbers() {
		if i >= len(guesses) || in.Bool() {
			*x = quantize.ReadFloat(in)
		} else {
			*x = *guesses[i]
		}
	}
	return d
}
