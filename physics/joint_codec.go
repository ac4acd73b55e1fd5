package physics

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// computeHashes hashes the bits that a keyframe would hold, so that whatever is hashed is also sent.
func (j *joint) computeHashes() {
	var out bitpack.Writer
	j.writePhysics(&out, &joint{})
	j.physicsHash = xxh3.Hash(out.Data())
	j.writeLabels(&out, &joint{})
	out.Bits(uint64(j.id), 64)
	j.hash = xxh3.Hash(out.Data())
}

func (j *joint) writeLabels(out *bitpack.Writer, guess *joint) {
	if out.Bool(j.Name != guess.Name) {
		out.Text(j.Name)
	}
	out.Count(int(j.Owner))
}

// numbers lists the floats of a definition. Limits and Drives must have their lengths already.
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
	baseNumbers := guess.numbers()
	for i, x := range j.numbers() {
		if i >= len(baseNumbers) || out.Bool(math.Float32bits(*x) != math.Float32bits(*baseNumbers[i])) {
			quantize.WriteFloat(out, *x)
		}
	}
}

func readJointDef(in *bitpack.Reader, guess *joint) JointDef {
	d := JointDef{Name: guess.Name}
	if in.Bool() {
		d.Name = in.Text("a joint's name", limits.MaxTextLen)
	}
	d.Owner = PlayerID(in.Limited("a joint's owner", math.MaxUint16))
	d.A, d.B = guess.A+BodyID(in.Int(0)), guess.B+BodyID(in.Int(0))
	d.Locked, d.Collide = Axes(in.Bits(6)), in.Bool()
	for range in.Limited("a joint's limits", limits.MaxJointRules) {
		d.Limits = append(d.Limits, Limit{Axes: Axes(in.Bits(6))})
	}
	for range in.Limited("a joint's drives", limits.MaxJointRules) {
		d.Drives = append(d.Drives, Drive{Axis: Axes(in.Bits(6)), Acceleration: in.Bool()})
	}
	baseNumbers := guess.numbers()
	for i, x := range d.numbers() {
		if i >= len(baseNumbers) || in.Bool() {
			*x = quantize.ReadFloat(in)
		} else {
			*x = *baseNumbers[i]
		}
	}
	return d
}
