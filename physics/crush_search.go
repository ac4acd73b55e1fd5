package physics

import (
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A presser may push a row of bodies, so what opposes it is found by a search of the contact graph.

// isOpposed reports whether contacts that bear a load lead from a body, roughly along a direction, to
// a static or kinematic body other than its presser. A dynamic presser is opposed only by one that
// stands still, since it is held as if the body were static. The graph's queue then holds the bodies on the way.
func (w *World) isOpposed(body, presser *slot, direction vec.Vec3) bool {
	_, opposed := w.findOpposition(body, presser, direction)
	return opposed
}

// findOpposition is isOpposed. It also returns how far, in metres, the step has moved the far end of the row along the direction.
func (w *World) findOpposition(body, presser *slot, direction vec.Vec3) (advance float32, opposed bool) {
	g := &w.contactGraph
	g.beginSearch()
	g.visit(body.index)
	pushed := vec.Max(w.pushDistance(body, presser, direction), 0)
	advance = maxPressLength
	for next := 0; next < len(g.queue); next++ {
		index := g.queue[next]
		s := w.awakeSlot(index)
		stopped := s.stoppedByStatic
		for _, i := range g.of(index) {
			c := sideOf(&w.problem.Contacts[i], index)
			switch other := c.other(); {
			case !c.opposes(direction):
			case other == solver.Static:
				stopped = true
			case other == presser.solverIndex():
			case w.problem.Bodies[other].Kinematic:
				stopped = stopped || presser.motion != Dynamic || !w.awake[other].moving()
			default:
				g.visit(other)
			}
		}
		if !stopped {
			continue
		}
		// A body that slides up a ramp is not stopped by it.
		moved := w.stepMotion(index).move.Dot(direction)
		if moved < float32(followingShare*pushed)+s.def.holdDepth() {
			advance = vec.Min(advance, moved)
			opposed = true
		}
	}
	return advance, opposed
}

// searchedOverlapDeeply reports whether a body that isOpposed has just visited is pressed past its crushDepth into the next.
func (w *World) searchedOverlapDeeply(direction vec.Vec3) bool {
	for _, index := range w.contactGraph.queue {
		for _, i := range w.contactGraph.of(index) {
			c := sideOf(&w.problem.Contacts[i], index)
			if c.opposes(direction) && w.endSeparation(c.Contact) < -w.awake[index].def.crushDepth() {
				return true
			}
		}
	}
	return false
}

// opposes reports whether the contact bears a load, and resists its body's motion along a direction.
func (c contactSide) opposes(direction vec.Vec3) bool {
	return c.Impulse > 0 && c.normal().Dot(direction) < -minOpposingCosine
}

// unloadSearched drops the impulses on the bodies that isOpposed has just visited. They grew in a
// step that had no solution, and would throw the bodies in the next.
func (w *World) unloadSearched() {
	for _, index := range w.contactGraph.queue {
		for _, i := range w.contactGraph.of(index) {
			clearWarmStart(&w.problem.Contacts[i])
		}
	}
}
