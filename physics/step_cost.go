package physics

import "github.com/entrain/entrain/vec"

// A step counts the cost of each pair of bodies, so that a server can find what makes it slow. The
// unit is that of geom.Scratch's counter. No result depends on the counts.

const (
	overlapCost = 1  // of finding that two bodies' bounds overlap
	solveCost   = 20 // of solving a manifold
	coverCost   = 3  // of making the covers of a manifold
	substepCost = 5  // of four more substeps for a body or a constraint
	sweptCost   = 8  // a guess, for each body in the path of a fast one
)

// bodyCost is a cost that one body causes: its sweep or overlap test against a static or kinematic body, the
// covers that it gets from one, or the extra substeps that it makes its island take.
type bodyCost struct {
	id, other BodyID // the other may be 0
	cost      int32
}

// costSince returns the cost of the world's own queries since the counter had a value.
func (w *World) costSince(before uint32) int32 { return int32(w.geometry.Cost - before) }

// countExtraWork charges the solver's extra work, such as more substeps, to the bodies that caused it.
func (w *World) countExtraWork() {
	for i, work := range w.solver.ExtraWork {
		w.sweepCosts = append(w.sweepCosts, bodyCost{w.awake[i].id, 0, int32(work * substepCost)})
	}
}

func (w syncWorld) EachCost(visit func(a, b uint64, cost int)) {
	for _, o := range w.overlaps {
		visit(uint64(w.slots[o.A].id), uint64(w.slots[o.B].id), overlapCost)
	}
	for _, pair := range w.activePairs {
		if pair.cost > 0 {
			visit(uint64(w.slots[pair.first].id), uint64(w.slots[pair.second].id), int(pair.cost))
		}
	}
	for _, sweep := range w.sweepCosts {
		visit(uint64(sweep.id), uint64(sweep.other), int(sweep.cost))
	}
	for _, run := range w.runs {
		for _, covers := range run.seams.costs {
			visit(uint64(covers.id), uint64(covers.other), int(covers.cost))
		}
	}
}

func (w syncWorld) EachPredictedCost(visit func(a, b uint64, cost int)) {
	for i := range w.awake {
		b := &w.awake[i]
		if float32(b.velocity.Len()*w.settings.timeStep) <= b.def.outerRadius {
			continue
		}
		w.updateAwakeSlots()
		w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], w.broadPhase.Box(w.awakeProxies[i]), vec.Vec3{})
		for _, proxy := range w.nearby {
			visit(uint64(b.id), uint64(w.slots[proxy].id), sweptCost)
		}
	}
}
