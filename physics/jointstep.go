package physics

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// seat finds a body among the awake, most often where it was a step ago.
func (w *World) seat(id BodyID, last int32) int32 {
	if uint(last) < uint(len(w.awake)) && w.awake[last].id == id {
		return last
	}
	if id == 0 {
		return solver.Static
	}
	return w.solverIndex(id)
}

func (js *jointSet) link(w *World) {
	if len(js.apart) < 2*len(js.active) {
		js.apart = append(js.apart[:0], make([]pairKey, 2<<bits.Len(uint(len(js.active))))...)
	}
	for i := range js.active {
		a := &js.active[i]
		if !a.Collide {
			*js.known(a.A, a.B) = pairKey{min(a.A, a.B), max(a.A, a.B)}
		}
		a.seats = [2]int32{w.seat(a.A, a.seats[0]), w.seat(a.B, a.seats[1])}
		if a.seats[0] != solver.Static && a.seats[1] != solver.Static {
			w.links = append(w.links, link{a.seats[0], a.seats[1]})
		} else if a.A != 0 && a.B != 0 {
			w.link(a.A, a.B)
		}
	}
}

// worldSlot stands for body 0.
var worldSlot = slot{def: &definition{}, motion: Static, pose: vec.At(vec.Vec3{}), basis: vec.Identity().Mat3()}

func (w *World) jointSlot(id BodyID, seat int32) *slot {
	if seat != solver.Static {
		return &w.slots[w.seats[seat]]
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
		if a.seats == [2]int32{solver.Static, solver.Static} {
			js.retire(a, &w.digest)
			continue
		}
		if kept != i {
			js.active[kept] = *a
		}
		slotA, slotB := w.jointSlot(a.A, a.seats[0]), w.jointSlot(a.B, a.seats[1])
		if slotA.yields() || slotB.yields() {
			joints = joints[:len(joints)+1]
			a.load(&joints[len(joints)-1], slotA, slotB)
			js.solved = append(js.solved, int32(kept))
		}
		kept++
	}
	js.active, w.problem.Joints = js.active[:kept], joints
}

func (s *slot) yields() bool { return s.island == nil && s.motion == Dynamic }

func (a *activeJoint) load(to *solver.Joint, slotA, slotB *slot) {
	onA, onB := slotA.basis.Apply(a.FrameA.Position), slotB.basis.Apply(a.FrameB.Position)
	to.AnchorA, to.AnchorB = onA.Sub(slotA.center), onB.Sub(slotB.center)
	if a.A == 0 || a.B == 0 {
		// The world's anchor is a position too. Like terms cancel first, to stay precise far out.
		to.Gap = slotB.pose.Position.Sub(onA).Add(onB.Sub(slotA.pose.Position))
	} else {
		to.Gap = slotB.pose.Position.Sub(slotA.pose.Position).Add(onB.Sub(onA))
	}
	to.A, to.B, to.Rig, to.Cache, to.Driven = a.seats[0], a.seats[1], &a.rig, a.impulses, false
	if !a.rig.IsPin() {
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
			for _, seat := range a.seats {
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
