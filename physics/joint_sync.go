package physics

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/worldsync"
)

var _ entitySource = (*jointSet)(nil)

func (js *jointSet) kind() worldsync.Kind { return worldsync.Joint }

func (js *jointSet) appendEntities(dst []worldsync.Entity, w *World) []worldsync.Entity {
	for j := range js.byID.Values() {
		start := len(w.attached)
		for _, id := range j.bodies() {
			if id != 0 {
				w.attached = append(w.attached, uint64(id))
			}
		}
		onA := w.poseOrOrigin(j.A).Apply(j.FrameA.Position)
		onB := w.poseOrOrigin(j.B).Apply(j.FrameB.Position)
		dst = append(dst, worldsync.Entity{ID: uint64(j.id), Hash: j.hash | 1, Filter: !j.Constrains(), Attached: w.attached[start:], Min: onA.Min(onB), Max: onA.Max(onB)})
	}
	return dst
}

func (js *jointSet) entityHash(id uint64) uint64 {
	if j := js.byID.Get(id); j != nil {
		return j.hash | 1
	}
	return 0
}

func (js *jointSet) writeEntity(out *bitpack.Writer, id uint64) {
	j := js.byID.Get(id)
	j.writeLabels(out, &joint{})
	j.writePhysics(out, &joint{})
}

func (js *jointSet) readEntity(in *bitpack.Reader, w *World, id uint64) {
	def := readJointDef(in, &joint{})
	if in.Err() != nil {
		return
	}
	if js.byID.Get(id) != nil {
		if err := w.EditJoint(JointID(id), func(d *JointDef) { *d = def }); err != nil {
			in.Fail("%w", err)
		}
		return
	}
	j, err := w.newJoint(&def, nil)
	if err != nil {
		in.Fail("%w", err)
		return
	}
	j.id = JointID(id)
	js.insert(j)
	w.jointChanged(j)
}

func (js *jointSet) removeEntity(w *World, id uint64) {
	j := js.byID.Get(id)
	js.delete(j)
	w.jointChanged(j)
}

// writeExact writes the state of each joint on the bodies that a step has solved.
func (js *jointSet) writeExact(out *bitpack.Writer, bodies []body) {
	for i := range bodies {
		for _, j := range js.onBody(bodies[i].id) {
			_, written := searchBodies(bodies[:i], j.A^j.B^bodies[i].id)
			if state, stepped := js.stateOf(j.id); stepped && !written {
				out.Bool(true)
				writeExactID(out, BodyID(j.id))
				writeFloats(out, &state)
			}
		}
	}
	out.Bool(false)
}

func (js *jointSet) readExact(in *bitpack.Reader, bodies []body) {
	for i := range bodies {
		for _, j := range js.onBody(bodies[i].id) {
			js.activate(j).resetState()
		}
	}
	for in.Bool() {
		var state jointState
		j := js.byID.Get(uint64(readExactID(in)))
		readFloats(in, &state)
		if j != nil {
			a := js.activate(j)
			a.jointState = state
			a.stepped = true
		}
	}
}
