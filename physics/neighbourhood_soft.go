package physics

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

// A soft body's edit wakes it, and gives it any impulses. For every other change it is replaced.

// noteSoftImpulse comes before an impulse is applied. The journal may be nil.
func (j *journal) noteSoftImpulse(id SoftID, impulse vec.Vec3) {
	if j != nil {
		j.softImpulses[id] = append(j.softImpulses[id], impulse)
	}
}

func (j *journal) reportSofts() {
	old, softs := &j.old.features.softs, &j.world.features.softs
	var ids []SoftID
	add := func(b *softBody) { ids = append(ids, b.id) }
	eachDifferent(old.awake, softs.awake, (*softBody).key, (*softBody).same, add)
	old.resting.EachMissing(softs.resting, add)
	softs.resting.EachMissing(old.resting, add)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		entity, impulses := uint64(softEntity(id)), j.softImpulses[id]
		switch before, now := old.get(id), softs.get(id); {
		case now == nil:
			j.emit(worldsync.Removed, nil, false, entity)
		case before == nil:
			j.emit(worldsync.Added, nil, true, entity)
		case now.isEditOf(before, impulses):
			out := j.writer()
			out.Count(len(impulses))
			for _, impulse := range impulses {
				quantize.WriteVector(&out, impulse)
			}
			j.emit(worldsync.Edited, out.Data(), false, entity)
		default:
			j.replaced = append(j.replaced, entity)
		}
	}
	clear(j.softImpulses)
}

func (b *softBody) isEditOf(before *softBody, impulses []vec.Vec3) bool {
	var edited softBody
	edited.assign(before)
	edited.stillTicks = 0
	for _, impulse := range impulses {
		edited.addMomentum(impulse)
	}
	return !b.resting && b.same(&edited)
}

func (w *World) editSoft(id SoftID, data []byte) error {
	in := bitpack.NewReader(data)
	impulses := make([]vec.Vec3, in.Count("impulses", math.MaxInt32, 3))
	var err error
	for i := range impulses {
		impulses[i] = quantize.ReadVector(in)
		err = cmp.Or(err, checkVector("impulse", impulses[i], limits.MaxForce))
	}
	if err := cmp.Or(in.Finish(), err); err != nil {
		return fmt.Errorf("an edit of a soft body: %w", err)
	}
	w.features.softs.change(id, func(b *softBody) {
		for _, impulse := range impulses {
			b.addMomentum(impulse)
		}
	})
	return nil
}

// writeExactPoints writes the points as a keyframe does if that loses nothing, as after a rebase, and otherwise in full.
func (b *softBody) writeExactPoints(out *bitpack.Writer) {
	lossy := slices.ContainsFunc(b.points, func(p soft.Point) bool {
		return !sameBits(&p, &soft.Point{Position: soft.Widen(p.Position.Narrow()), Velocity: soft.Widen(p.Velocity.Narrow())})
	})
	if !out.Bool(lossy) {
		b.writePoints(out)
		return
	}
	for i := range b.points {
		for _, channel := range softChannels {
			v := channel.of(&b.points[i])
			for _, x := range [...]float64{v.X, v.Y, v.Z} {
				out.Bits(math.Float64bits(x), 64)
			}
		}
	}
}

func (b *softBody) readExactPoints(in *bitpack.Reader) {
	if lossy := in.Bool(); !lossy {
		b.readPoints(in)
		return
	}
	b.points = make([]soft.Point, b.pointCount())
	for i := range b.points {
		for _, channel := range softChannels {
			v := channel.of(&b.points[i])
			for _, x := range [...]*float64{&v.X, &v.Y, &v.Z} {
				*x = math.Float64frombits(in.Bits(64))
			}
			if err := checkVector("a point's position or velocity", v.Narrow(), float32(2*channel.limit)); err != nil {
				in.Fail("soft body %d: %v", b.id, err)
			}
		}
	}
}
