package physics

import "github.com/entrain/entrain/vec"

// A step counts the effort that each pair of bodies takes, so that a server can find what makes it slow.
// The unit is geom.Scratch's. No result depends on the counts.

const (
	overlapEffort = 1  // of finding that two bodies' bounds overlap
	solveEffort   = 20 // of solving a patch
	sweptEffort   = 8  // a guess, for each body in the path of a fast one
)

// bodyEffort is that of sweeping a fast body against the scenery.
type bodyEffort struct {
	id     BodyID
	effort int32
}

// effortSince returns the effort of the world's own queries since its count stood at a value.
func (w *World) effortSince(before uint32) int32 { return int32(w.geometry.Effort - before) }

func (w syncWorld) EachCost(visit func(a, b uint64, effort int)) {
	for _, o := range w.overlaps {
		visit(uint64(w.slots[o.A].id), uint64(w.slots[o.B].id), overlapEffort)
	}
	for _, pair := range w.activePairs {
		if pair.effort > 0 {
			visit(uint64(w.slots[pair.first].id), uint64(w.slots[pair.second].id), int(pair.effort))
		}
	}
	for _, sweep := range w.sweepEfforts {
		visit(uint64(sweep.id), 0, int(sweep.effort))
	}
}

func (w syncWorld) EachPredictedCost(visit func(a, b uint64, effort int)) {
	for i := range w.awake {
		b := &w.awake[i]
		if float32(b.velocity.Len()*w.settings.timeStep) <= b.def.outerRadius {
			continue
		}
		w.updateAwakeSlots()
		w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], w.broadPhase.Box(w.awakeProxies[i]), vec.Vec3{})
		for _, proxy := range w.nearby {
			visit(uint64(b.id), uint64(w.slots[proxy].id), sweptEffort)
		}
	}
}
