package physics

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

// A keyframe's precision for the points of soft bodies, in grid steps per unit.
const (
	softPositionGrid quantize.Grid = 2048 // 0.49 mm
	softVelocityGrid quantize.Grid = 64   // 16 mm/s
)

// setPins also updates defHash, from the bits that a keyframe would hold, so that whatever is hashed is also sent.
func (b *softBody) setPins(pins []softPin) {
	b.pins = pins
	var out bitpack.Writer
	out.Bits(uint64(b.id), 64)
	b.writeDefinition(&out)
	b.defHash = xxh3.Hash(out.Data())
}

func (b *softBody) writeDefinition(out *bitpack.Writer) {
	new(b.label()).write(out, &label{})
	out.Bits(uint64(b.Form-RopeForm), 2)
	for axis := range b.Form.dimensions() {
		out.Count(b.Points[axis])
		quantize.WriteVector(out, b.Edges[axis])
	}
	quantize.WriteVector(out, b.Origin)
	quantize.WriteVector(out, b.Velocity)
	for _, x := range [...]float32{b.Mass, b.Stiffness, b.Bending, b.Thickness} {
		quantize.WriteFloat(out, x)
	}
	for _, x := range [...]*float32{b.Damping, b.Drag} {
		if out.Bool(x != nil) {
			quantize.WriteFloat(out, *x)
		}
	}
	if out.Bool(b.Material != nil) {
		geom.EncodeMaterial(out, *b.Material)
	}
	geom.EncodeFilter(out, b.Filter)
	out.Bool(b.CollidePinned)
	out.Bool(b.NoSleep)

	out.Count(len(b.pins))
	last := softPin{point: -1}
	for _, pin := range b.pins {
		out.Count(pin.point - last.point - 1)
		out.Int(int64(pin.body-last.body), 0)
		if out.Bool(!quantize.Identical(pin.anchor, b.model.Rest[pin.point])) {
			quantize.WriteVector(out, pin.anchor)
		}
		last = pin
	}
}

// readDefinition returns a soft body that has no points yet. On bad data it calls in.Fail.
func (ss *softSet) readDefinition(in *bitpack.Reader, id SoftID) softBody {
	l := readLabel(in, &label{})
	d := SoftDef{Name: l.name, Kind: l.kind, Look: l.look, Owner: l.owner, Form: RopeForm + SoftForm(in.Bits(2))}
	for axis := range d.Form.dimensions() {
		d.Points[axis] = in.Limited("a soft body's points", limits.MaxSoftPoints)
		d.Edges[axis] = quantize.ReadVector(in)
	}
	d.Origin, d.Velocity = quantize.ReadVector(in), quantize.ReadVector(in)
	for _, x := range [...]*float32{&d.Mass, &d.Stiffness, &d.Bending, &d.Thickness} {
		*x = quantize.ReadFloat(in)
	}
	for _, x := range [...]**float32{&d.Damping, &d.Drag} {
		if in.Bool() {
			*x = new(quantize.ReadFloat(in))
		}
	}
	if in.Bool() {
		d.Material = new(geom.DecodeMaterial(in))
	}
	d.Filter, d.CollidePinned, d.NoSleep = geom.DecodeFilter(in), in.Bool(), in.Bool()
	if err := cmp.Or(in.Err(), d.Check(), ss.checkLimits(&d)); err != nil {
		in.Fail("soft body %d: %v", id, err)
		return softBody{}
	}
	b := softBody{softParams: newSoftParams(d), id: id}
	b.setPins(readSoftPins(in, b.model.Rest))
	return b
}

func readSoftPins(in *bitpack.Reader, rest []vec.Vec3) (pins []softPin) {
	pin := softPin{point: -1}
	for range in.Count("a soft body's pins", len(rest), 3) {
		pin.point += 1 + in.Limited("a pinned point", len(rest))
		if pin.point >= len(rest) {
			in.Fail("a soft body has no point %d to pin", pin.point)
			return nil
		}
		pin.body, pin.anchor = pin.body+BodyID(in.Int(0)), rest[pin.point]
		if in.Bool() {
			pin.anchor = quantize.ReadVector(in)
		}
		if err := checkVector("a pin's anchor", pin.anchor, 4*limits.MaxCoordinate); err != nil {
			in.Fail("%v", err)
		}
		pins = append(pins, pin)
	}
	return pins
}

// write sends the base's soft bodies that are gone, then all that are new or changed.
func (ss *softSet) write(out *bitpack.Writer, base *features) {
	old := &base.softs
	var gone, changed []SoftID
	for id := range old.ids.Values() {
		if ss.get(*id) == nil {
			gone = append(gone, *id)
		}
	}
	for id := range ss.ids.Values() {
		if was := old.get(*id); was == nil || was.sum() != ss.get(*id).sum() {
			changed = append(changed, *id)
		}
	}
	if !out.Bool(len(gone) > 0 || len(changed) > 0 || ss.initialIDs != old.initialIDs) {
		return
	}
	out.Count(int(ss.initialIDs))
	writeSoftIDs(out, gone)
	writeSoftIDs(out, changed)
	for _, id := range changed {
		b, was := ss.get(id), old.get(id)
		if was == nil || out.Bool(was.defHash != b.defHash) {
			b.writeDefinition(out)
		}
		if out.Bool(b.resting) {
			out.Bool(b.follows)
		} else {
			out.Count(int(b.stillTicks))
		}
		b.writePoints(out)
	}
}

func (b *softBody) sum() uint64 {
	var d digest
	b.addTo(&d)
	return d.sum()
}

func writeSoftIDs(out *bitpack.Writer, ids []SoftID) {
	out.Count(len(ids))
	var last SoftID
	for _, id := range ids {
		out.Uint(uint64(id-last-1), 0)
		last = id
	}
}

func readSoftIDs(in *bitpack.Reader) (ids []SoftID) {
	var last SoftID
	for range in.Count("soft bodies", limits.MaxSofts, 1) {
		id := last + 1 + SoftID(in.Uint(0))
		if id <= last || id >= worldsync.IDLimit {
			in.Fail("soft body %d is out of order", id)
		}
		ids = append(ids, id)
		last = id
	}
	return ids
}

func (ss *softSet) read(in *bitpack.Reader, w *World, base *features) {
	ss.copyFrom(base)
	ss.reactions = nil
	if in.Bool() {
		ss.initialIDs = uint32(in.Limited("the count of soft body ids", ownedBit-1))
		gone, changed := readSoftIDs(in), readSoftIDs(in)
		for i, id := range slices.Concat(gone, changed) {
			if ss.get(id) != nil {
				ss.delete(id)
			} else if i < len(gone) {
				in.Fail("it removes soft body %d, which its base lacks", id)
			}
		}
		for _, id := range changed {
			if in.Err() == nil {
				ss.readBody(in, w, id, base.softs.get(id))
			}
		}
	}
	for id := range ss.ids.Values() {
		ss.get(*id).checkPinnedBodies(in, w)
	}
}

func (b *softBody) checkPinnedBodies(in *bitpack.Reader, w *World) {
	for _, pin := range b.pins {
		if pinned, _ := w.lookup(pin.body); pinned == nil && pin.body != 0 {
			in.Fail("soft body %d is pinned to body %d, which is missing", b.id, pin.body)
		}
	}
}

func (ss *softSet) readBody(in *bitpack.Reader, w *World, id SoftID, was *softBody) {
	var b softBody
	if was == nil || in.Bool() {
		b = ss.readDefinition(in, id)
	} else {
		b = softBody{softParams: was.softParams, id: id, pins: was.pins, defHash: was.defHash}
	}
	resting := in.Bool()
	if resting {
		b.follows = in.Bool()
	} else {
		b.stillTicks = min(uint8(in.Limited("a soft body's wait for sleep", math.MaxUint8)), w.settings.sleepTicks())
	}
	if in.Err() == nil {
		b.readPoints(in)
		ss.insert(b, resting)
	}
}

// predictLatticeValue predicts a value of a lattice from those before it, as if it varied evenly.
func predictLatticeValue(values []vec.Vec3, i int, counts [3]int) vec.Vec3 {
	step := 0 // to the point before, along the first edge that has one
	for axis, stride := range [...]int{1, counts[0], counts[0] * counts[1]} {
		switch {
		case i/stride%counts[axis] == 0:
		case step == 0:
			step = stride
		default:
			return values[i-step].Add(values[i-stride].Sub(values[i-step-stride]))
		}
	}
	switch {
	case step == 0:
		return vec.Vec3{}
	case i == step:
		return values[0]
	}
	return values[i-step].Add(values[i-step].Sub(values[i-2*step]))
}

// softChannel is the positions or the velocities of a soft body's points.
type softChannel struct {
	of    func(*soft.Point) *soft.Vector
	grid  quantize.Grid
	limit float32
}

var softChannels = [...]softChannel{
	{func(p *soft.Point) *soft.Vector { return &p.Position }, softPositionGrid, limits.MaxCoordinate},
	{func(p *soft.Point) *soft.Vector { return &p.Velocity }, softVelocityGrid, limits.MaxSoftSpeed},
}

// writePoints needs only one bit for a channel that still has its starting values.
func (b *softBody) writePoints(out *bitpack.Writer) {
	values, start := make([]vec.Vec3, len(b.points)), b.startingPoints()
	for _, channel := range softChannels {
		moved := false
		for i := range b.points {
			values[i] = channel.of(&b.points[i]).Narrow()
			moved = moved || !quantize.Identical(values[i], channel.of(&start[i]).Narrow())
		}
		if out.Bool(moved) {
			packer := quantize.Vectors{Grid: channel.grid}
			for i, v := range values {
				packer.Write(out, v, predictLatticeValue(values, i, b.counts()))
			}
		}
	}
}

func (b *softBody) readPoints(in *bitpack.Reader) {
	b.points = b.startingPoints()
	values := make([]vec.Vec3, len(b.points))
	for _, channel := range softChannels {
		if !in.Bool() {
			continue
		}
		packer := quantize.Vectors{Grid: channel.grid}
		for i := range values {
			values[i] = packer.Read(in, predictLatticeValue(values, i, b.counts()))
			if err := checkVector("a point's position or velocity", values[i], channel.limit); err != nil {
				in.Fail("soft body %d: %v", b.id, err)
				return
			}
			*channel.of(&b.points[i]) = soft.Widen(values[i])
		}
	}
}
