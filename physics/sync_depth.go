package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

func (w syncWorld) OverlapDepth(idA, idB uint64, poseA, poseB vec.Pose) (depth float32) {
	a, _ := w.lookup(BodyID(idA))
	b, _ := w.lookup(BodyID(idB))
	if a == nil || b == nil || a.def.Sensor || b.def.Sensor {
		return 0
	}
	for _, f := range w.features.all() {
		if f.separates(min(a.id, b.id), max(a.id, b.id)) {
			return 0
		}
	}
	for _, m := range geom.Collide(a.def.geometry, b.def.geometry, poseA.Relative(poseB), 0, &w.geometry) {
		if !a.def.partFilter(int(m.PartA)).Collides(b.def.partFilter(int(m.PartB))) {
			continue
		}
		for _, point := range m.Points[:m.Count] {
			depth = max(depth, -point.Separation)
		}
	}
	return depth
}
