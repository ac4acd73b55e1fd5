package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// When a tilted disc rocks a little, its lowest point runs a long way round its rim. A contact keeps its
// points through a step, so its push comes late and feeds the rocking: a coin that leans on another
// would never rest. Such a contact gets enough rolling resistance to make up for that. A disc that
// rolls upright gets none.

const (
	// A rim is tilted if the square of the sine between its axis and the normal is within these.
	minRimTiltSq, maxRimTiltSq = 1e-5, 0.75
	// rimResistance is the least rolling resistance of a tilted rim, per unit of its radius.
	rimResistance = 0.1
)

// isDisc reports whether a shape is a cylinder or a cone so flat that it balances on its rim only beyond
// maxRimTiltSq. The resistance could hold a taller one there.
func isDisc(s *geom.Shape) bool {
	return s.Kind() == geom.Cylinder && s.HalfHeight()+s.HalfHeight() < vec.Max(s.Radii())
}

// hasRim reports whether a shape or a part of it is a disc.
func hasRim(s *geom.Shape) bool {
	return isDisc(s) || slices.ContainsFunc(s.Parts(), func(p geom.Part) bool { return isDisc(p.Shape) })
}

// dampRockingRims follows collide.
func (w *World) dampRockingRims() {
	if !w.anyAwakeRim() {
		return
	}
	next := 0
	for i, active := range w.activePairs {
		from := next
		next += int(w.contacts.pairs[i].manifolds)
		first, second := &w.slots[active.first], &w.slots[active.second]
		if !first.def.hasRim && !second.def.hasRim {
			continue
		}
		for k := from; k < next; k++ {
			c, m := &w.problem.Contacts[k], &w.contacts.manifolds[k]
			radius := vec.Max(first.tiltedRimRadius(m.partA(), c.Normal), second.tiltedRimRadius(m.partB(), c.Normal))
			c.RollingResistance = vec.Max(c.RollingResistance, float32(rimResistance*radius))
		}
	}
}

func (w *World) anyAwakeRim() bool {
	for i := range w.awake {
		if w.awake[i].def.hasRim {
			return true
		}
	}
	return false
}

// tiltedRimRadius returns the radius of the rim with which a part of a dynamic body meets a surface, or 0
// if it meets it otherwise.
func (s *slot) tiltedRimRadius(part int, normal vec.Vec3) float32 {
	if !s.def.hasRim || s.motion != Dynamic {
		return 0
	}
	round, axis := s.def.geometry, s.basis.Y
	if parts := round.Parts(); part < len(parts) {
		round = parts[part].Shape
		axis = s.basis.Apply(parts[part].Pose.Rotation.Rotate(vec.XYZ(0, 1, 0)))
	}
	tiltSq := axis.Cross(normal).LenSq()
	if !isDisc(round) || tiltSq < minRimTiltSq || tiltSq > maxRimTiltSq {
		return 0
	}
	return vec.Max(round.Radii())
}
