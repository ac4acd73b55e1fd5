package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// worldSlot stands for body 0.
var worldSlot = slot{def: &definition{}, motion: Static, pose: vec.At(vec.Vec3{}), basis: vec.Identity().Mat3()}

func (w *World) jointSlot(id BodyID, index int32) *slot {
	if index != solver.Static {
		return &w.slots[w.awakeProxies[index]]
	}
	return w.slotOrWorld(id)
}

// slotOrWorld returns a body's slot, or worldSlot for body 0 or a missing body. A body is missing only
// when selective rollback steps too small a subset, and discards the result.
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
	joints := slices.Grow(w.problem.Joints[:0], len(js.active))
	kept := 0
	same := true
	js.anyMayBreak = false
	for i := range js.active {
		a, f := &js.active[i], &js.params[i]
		if a.solverIndices == [2]int32{solver.Static, solver.Static} {
			js.putResting(a, &w.digest)
			continue
		}
		if kept != i {
			js.active[kept] = *a
		}
		slotA := w.jointSlot(f.bodies[0], a.solverIndices[0])
		slotB := w.jointSlot(f.bodies[1], a.solverIndices[1])
		if f.constrains && (slotA.isAwakeDynamic() || slotB.isAwakeDynamic()) {
			same = js.setSource(len(joints), jointSource{a.joint, slotA.def, slotB.def, a.solverIndices}) && same
			joints = joints[:len(joints)+1]
			a.fillSolverJoint(&joints[len(joints)-1], f, slotA, slotB)
			js.anyMayBreak = js.anyMayBreak || f.mayBreak
			js.solved = append(js.solved, int32(kept))
		}
		kept++
	}
	js.active, w.problem.Joints = js.active[:kept], joints
	w.problem.SameJoints = same && len(js.sources) == len(joints)
	if !w.problem.SameJoints {
		js.sources = slices.Delete(js.sources, len(joints), len(js.sources))
		w.problem.JointArms = w.problem.JointArms[:0]
		for _, source := range js.sources {
			w.problem.JointArms = append(w.problem.JointArms, source.arms())
		}
	}
	if w.engine != nil { // the solver does not see this step
		js.sources = js.sources[:0]
	}
}

// jointSource is all that the lasting part of one of the solver's joints follows from. What it points to is immutable.
type jointSource struct {
	joint         *joint
	defA, defB    *definition
	solverIndices [2]int32
}

// setSource records the source of the solver's next joint, and reports whether it is that of the last step.
func (js *jointSet) setSource(index int, source jointSource) (same bool) {
	if index < len(js.sources) && js.sources[index] == source {
		return true
	}
	js.sources = append(js.sources[:index], source)
	return false
}

func (s *jointSource) arms() [2]float32 {
	return [2]float32{s.joint.FrameA.Position.Sub(s.defA.center).Len(), s.joint.FrameB.Position.Sub(s.defB.center).Len()}
}

func (a *activeJoint) fillSolverJoint(to *solver.Joint, f *jointParams, slotA, slotB *slot) {
	onA := slotA.basis.Apply(f.frameA.Position).Add(slotA.remainder)
	onB := slotB.basis.Apply(f.frameB.Position).Add(slotB.remainder)
	to.AnchorA, to.AnchorB = onA.Sub(slotA.center), onB.Sub(slotB.center)
	if f.bodies[0] == 0 || f.bodies[1] == 0 {
		// The world's anchor is a position too. Like terms cancel first, to stay precise far out.
		to.Gap = slotB.pose.Position.Sub(onA).Add(onB.Sub(slotA.pose.Position))
	} else {
		to.Gap = slotB.pose.Position.Sub(slotA.pose.Position).Add(onB.Sub(onA))
	}
	to.A = a.solverIndices[0]
	to.B = a.solverIndices[1]
	to.Settings = f.settings
	to.Cache = a.impulses
	to.Driven = false
	if !f.isPoint {
		to.FrameA = slotA.pose.Rotation.Mul(f.frameA.Rotation)
		to.FrameB = slotB.pose.Rotation.Mul(f.frameB.Rotation)
	}
}

func (js *jointSet) afterSolve(w *World) {
	for i, index := range js.solved {
		a, solved := &js.active[index], &w.problem.Joints[i]
		a.impulses = solved.Cache
		a.force = solved.Force
		a.torque = solved.Torque
		a.stepped = true
		breaks := js.anyMayBreak && a.isOverloaded()
		if breaks {
			j, _ := w.Joint(a.id)
			js.broken = append(js.broken, j)
		}
		if breaks || solved.Driven {
			for _, index := range a.solverIndices {
				if index != solver.Static && w.awake[index].def.Motion == Dynamic {
					w.awake[index].stillTicks = 0
				}
			}
		}
	}
	for i := range js.broken {
		js.delete(js.byID.Get(uint64(js.broken[i].ID)))
	}
}

func (a *activeJoint) isOverloaded() bool {
	return a.BreakForce > 0 && a.force.Len() > a.BreakForce || a.BreakTorque > 0 && a.torque.Len() > a.BreakTorque
}

// isLimb reports whether a joint locks a body to another that is dynamic.
func (w *World) isLimb(id BodyID) bool {
	return slices.ContainsFunc(w.features.joints.onBody(id), func(j *joint) bool {
		return j.settings.Locked != 0 && w.slotOrWorld(j.A+j.B-id).motion == Dynamic
	})
}
