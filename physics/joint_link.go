package physics

import (
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A step begins by finding each active joint's bodies, and noting on those what it will ask of their joints.

// jointParams is what a step needs of a joint's definition, copied to where it is read in order.
type jointParams struct {
	joint          *joint
	settings       *solver.JointSettings
	bodies         [2]BodyID
	frameA, frameB vec.Pose

	constrains, collides, isPoint, mayBreak bool
}

func (f *jointParams) set(j *joint) {
	*f = jointParams{
		joint: j, settings: &j.settings, bodies: j.bodies(), frameA: j.FrameA, frameB: j.FrameB,
		constrains: j.Constrains(), collides: j.Collide, isPoint: j.settings.IsPointConstraint(),
		mayBreak: j.BreakForce > 0 || j.BreakTorque > 0,
	}
}

// jointedBody is what a step knows of the joints on an awake body.
type jointedBody struct {
	// exempt lists the first few earlier bodies in w.awake that joints keep from colliding with it, by how
	// far before it they are. Unused entries are 0.
	exempt      [3]int32
	exemptCount uint8
	isAnchored  bool // a joint holds it to the world or to a static body
}

func (js *jointSet) link(w *World) {
	js.jointed = js.jointed[:0]
	if len(js.active) == 0 {
		return
	}
	js.jointed = resize(js.jointed, len(w.awake))
	clear(js.jointed)
	js.params = resize(js.params[:0], len(js.active))
	for i := range js.active {
		a, f := &js.active[i], &js.params[i]
		if f.joint != a.joint {
			f.set(a.joint)
		}
		indexA, motionA := w.findJointBody(f.bodies[0], a.solverIndices[0])
		indexB, motionB := w.findJointBody(f.bodies[1], a.solverIndices[1])
		a.solverIndices = [2]int32{indexA, indexB}
		bothAwake := indexA != solver.Static && indexB != solver.Static
		if bothAwake && !f.collides {
			js.noteExempt(indexA, indexB)
		}
		if !f.constrains {
			continue
		}
		if motionA == Static && indexB != solver.Static {
			js.jointed[indexB].isAnchored = true
		}
		if motionB == Static && indexA != solver.Static {
			js.jointed[indexA].isAnchored = true
		}
		if bothAwake {
			w.links = append(w.links, link{indexA, indexB})
		} else if f.bodies[0] != 0 && f.bodies[1] != 0 {
			w.link(f.bodies[0], f.bodies[1])
		}
	}
}

// findJointBody returns a body's solver index and its motion. It first tries the index that the body had a step ago.
func (w *World) findJointBody(id BodyID, last int32) (int32, Motion) {
	if uint(last) < uint(len(w.awake)) {
		if s := &w.slots[w.awakeProxies[last]]; s.id == id {
			return last, s.motion
		}
	}
	if id == 0 {
		return solver.Static, Static
	}
	return w.solverIndex(id), w.slotOrWorld(id).motion
}

func (js *jointSet) noteExempt(a, b int32) {
	later := &js.jointed[max(a, b)]
	if int(later.exemptCount) < len(later.exempt) {
		later.exempt[later.exemptCount] = max(a, b) - min(a, b)
		later.exemptCount++
	}
}

// isNotedExempt is a quick form of separates, for use after link. It may miss a pair that joints keep from colliding.
func (js *jointSet) isNotedExempt(a, b *slot) bool {
	if len(js.jointed) == 0 || a.island != nil || b.island != nil {
		return false
	}
	exempt, distance := &js.jointed[max(a.index, b.index)].exempt, max(a.index-b.index, b.index-a.index)
	return exempt[0] == distance || exempt[1] == distance || exempt[2] == distance
}

// isAnchored reports whether a body is awake, and a joint holds it to the world or to a static body. It is for use after link.
func (js *jointSet) isAnchored(s *slot) bool {
	return len(js.jointed) > 0 && s.island == nil && js.jointed[s.index].isAnchored
}
