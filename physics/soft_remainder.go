package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/vec"
)

// A keyframe holds a soft body's points as float32, which beyond 8 km is coarser than their grid. Its
// extension holds what that takes off, as it does for rigid bodies.

// roundSoftPosition returns the nearest point of the keyframe's grid.
func roundSoftPosition(at soft.Vector) soft.Vector {
	rounded := softPositionGrid.Round(at.Narrow())
	return soft.Sum(rounded, softPositionGrid.Round(at.From(rounded)))
}

func softRemainder(p *soft.Point) vec.Vec3 {
	return softPositionGrid.Round(p.Position.From(p.Position.Narrow()))
}

// withRemainders lists the soft bodies in which some point has a remainder.
func (ss *softSet) withRemainders() (ids []SoftID) {
	for id := range ss.ids.Values() {
		if slices.ContainsFunc(ss.get(*id).points, func(p soft.Point) bool { return !isZero(softRemainder(&p)) }) {
			ids = append(ids, *id)
		}
	}
	return ids
}

func (ss *softSet) writeRemainders(out *bitpack.Writer, ids []SoftID) {
	writeSoftIDs(out, ids)
	packer := quantize.Vectors{Grid: softPositionGrid}
	for _, id := range ids {
		points := ss.get(id).points
		for i := range points {
			packer.Write(out, softRemainder(&points[i]), vec.Vec3{})
		}
	}
}

func (ss *softSet) readRemainders(in *bitpack.Reader) {
	packer := quantize.Vectors{Grid: softPositionGrid}
	for _, id := range readSoftIDs(in) {
		if ss.get(id) == nil {
			in.Fail("it has remainders for soft body %d, which is missing", id)
		}
		if in.Err() != nil {
			return
		}
		b := ss.take(id)
		for i := range b.points {
			p, remainder := &b.points[i], packer.Read(in, vec.Vec3{})
			at := soft.Sum(p.Position.Narrow(), remainder)
			if checkVector("", remainder, maxRemainder) != nil || checkVector("", at.Narrow(), limits.MaxCoordinate) != nil {
				in.Fail("soft body %d: a position's remainder is out of range", id)
				break
			}
			p.Position = at
		}
		ss.put(b)
	}
}
