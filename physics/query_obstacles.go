package physics

import (
	"cmp"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// restingDepth is how far, in metres, a body may reach into another and still only touch it.
const restingDepth = 0.02

// AppendObstacles appends, in id order, up to limit bodies that a body with this definition would
// collide with and be inside: by over 2 cm, or a quarter of the thinner one's thickness if that is less.
// Self is the body that it would replace, whose joints count, or 0. A one-way body is no obstacle, and has none.
func (w *World) AppendObstacles(dst []BodyID, def BodyDef, self BodyID, limit int) ([]BodyID, error) {
	if err := cmp.Or(def.checkState(), def.checkParameters()); err != nil {
		return dst, err
	}
	d := &definition{BodyDef: def.deepCopy(), geometry: def.collisionShape()}
	if d.Sensor || !isZero(d.OneWay) {
		return dst, nil
	}
	if d.isCrouching() {
		d.geometry = d.crouchingGeometry()
	}
	pose := vec.Pose{Position: def.Position, Rotation: normalized(def.Rotation)}
	w.updateAwakeSlots()
	start, end := len(w.candidates), len(dst)+limit
	w.candidates = w.broadPhase.AppendSwept(w.candidates, broadphase.Box(d.geometry.Bounds(pose)), vec.Vec3{})
	for _, proxy := range w.candidates[start:] {
		if len(dst) >= end {
			break
		}
		if s := &w.slots[proxy]; s.def != nil && s.id != self && w.obstructs(s, d, pose, self) {
			dst = append(dst, s.id)
		}
	}
	w.candidates = w.candidates[:start]
	return dst, nil
}

func (w *World) obstructs(s *slot, d *definition, pose vec.Pose, self BodyID) bool {
	other := s.def.actual()
	if other.Sensor || other.surface.IsOneWay || other.Motion != Dynamic && d.Motion != Dynamic {
		return false
	}
	if self != 0 && w.separated(self, s.id) {
		return false
	}
	accept := func(partA, partB int) bool { return other.partFilter(partA).Collides(d.partFilter(partB)) }
	return geom.Penetrates(other.geometry, d.geometry, s.pose.Relative(pose), restingDepth, accept, &w.geometry)
}
