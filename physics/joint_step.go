package physics

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// findSolverIndex finds a body among the awake, most often where it was a step ago.
func (w *World) findSolverIndex(id BodyID, last int32) int32 {
	if uint(last) < uint(len(w.awake)) && w.awake[last].id == id {
		return last
	}
	if id == 0 {
		return solver.Static
	}
	return w.solverIndex(id)
}

func (js *jointSet) link(w *World) {
	if len(js.noCollideCache) < 2*len(js.active) {
		js.noCollideCache = append(js.noCollideCache[:0], make([]pairKey, 2<<bits.Len(uint(len(js.active))))...)
	}
	for i := range js.active {
		a := &js.active[i]
		if !a.Collide {
			*js.noCollideEntry(a.A, a.B) = pairKey{min(a.A, a.B), max(a.A, a.B)}
		}
		a.solverIndices = [2]int32{w.findSolverIndex(a.A, a.solverIndices[0]), w.findSolverIndex(a.B, a.solverIndices[1])}
		if a.solverIndices[0] != solver.Static && a.solverIndices[1] != solver.Static {
			w.links = append(w.links, link{a.solverIndices[0], a.solverIndices[1]})
		} else if a.A != 0 && a.B != 0 {
			w.link(a.A, a.B)
		}
	}
}

// worldSlot stands for body 0.
var worldSlot = slot{def: &definition{}, motion: Static, pose: vec.At(vec.Vec3{}), basis: vec.Identity().Mat3()}

func (w *World) jointSlot(id BodyID, seat int32) *slot {
	if seat != solver.Static {
		return &w.slots[w.awakeProxies[seat]]
	}
	return w.slotOrWorld(id)
}

// slotOrWorld lets the world stand in for a missing body too. That happens only
// when part of a world is stepped on trial, and the trial is then thrown away.
func (w *World) slotOrWorld(id BodyID) *slot {
	if id != 0 {
		if p, found := w.proxies[id]; found {
			return &w.slots[p]
		}
	}
	return &worldSlot
}

func (js *jointSet) beforeSolve(w *World) {
	js.broken, js.solved = js.broken[:0], js.solved[:0]
	joints, kept := slices.Grow(w.problem.Joints[:0], len(js.active)), 0
	for i := range js.active {
		a := &js.active[i]
		if a.solverIndices == [2]int32{solver.Static, solver.Static} {
			js.putResting(a, &w.digest)
			continue
		}
		if kept != i {
			js.active[kept] = *a
		}
		slotA, slotB := w.jointSlot(a.A, a.solverIndices[0]), w.jointSlot(a.B, a.solverIndices[1])
		if slotA.isAwakeDynamic() || slotB.isAwakeDynamic() {
			joints = joints[:len(joints)+1]
			a.fillSolverJoint(&joints[len(joints)-1], slotA, slotB)
			js.solved = append(js.solved, int32(kept))
		}
		kept++
	}
	js.active, w.problem.Joints = js.active[:kept], joints
}

func (s *slot) isAwakeDynamic() bool { return s.island == nil && s.motion == Dynamic }

func (a *activeJoint) fillSolverJoint(to *solver.Joint, slotA, slotB *slot) {
	onA, onB := slotA.basis.Apply(a.FrameA.Position), slotB.basis.Apply(a.FrameB.Position)
	to.AnchorA, to.AnchorB = onA.Sub(slotA.center), onB.Sub(slotB.center)
	if a.A == 0 || a.B == 0 {
		// The world's anchor is a position too. Like terms cancel first, to stay precise far out.
		to.Gap = slotB.pose.Position.Sub(onA).Add(onB.Sub(slotA.pose.Position))
	} else {
		to.Gap = slotB.pose.Position.Sub(slotA.pose.Position).Add(onB.Sub(onA))
	}
	to.A, to.B, to.Settings, to.Cache, to.Driven = a.solverIndices[0], a.solverIndices[1], &a.rig, a.impulses, false
	if !a.rig.IsPointConstraint() {
		to.FrameA, to.FrameB = slotA.pose.Rotation.Mul(a.FrameA.Rotation), slotB.pose.Rotation.Mul(a.FrameB.Rotation)
	}
}

func (js *jointSet) afterSolve(w *World) {
	for i, place := range js.solved {
		a, solved := &js.active[place], &w.problem.Joints[i]
		a.impulses, a.force, a.torque, a.stepped = solved.Cache, solved.Force, solved.Torque, true
		breaks := a.BreakForce > 0 && a.force.Len() > a.BreakForce || a.BreakTorque > 0 && a.torque.Len() > a.BreakTorque
		if breaks {
			j, _ := w.Joint(a.id)
			js.broken = append(js.broken, j)
		}
		if breaks || solved.Driven {
			for _, seat := range a.solverIndices {
				if seat != solver.Static && w.awake[seat].def.Motion == Dynamic {
					w.awake[seat].stillTicks = 0
				}
			}
		}
	}
	for i := range js.broken {
		js.delete(js.byID.Get(uint64(js.broken[i].ID)))
	}
}
