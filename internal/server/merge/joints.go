package merge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// jointSlack is how far a joint may be from holding, in metres or radians, for the solver to close it gently.
const jointSlack = 0.1

func (m *merger) mergeJoints() error {
	for joint := range m.old.Joints() {
		if _, kept := m.new.Joint(joint.ID); !kept {
			m.report.remove(jointTitle(m.old, joint.ID))
			_ = m.world.RemoveJoint(joint.ID) // it may be gone already
		}
	}
	// Edits come first, since they may bring back a body, and so its other joints.
	for _, step := range []func(physics.JointID) error{m.mergeJoint, m.restoreJoint} {
		for joint := range m.new.Joints() {
			if err := step(joint.ID); err != nil {
				return fmt.Errorf("%s: %w", jointTitle(m.new, joint.ID), err)
			}
		}
	}
	return nil
}

func (m *merger) mergeJoint(id physics.JointID) error {
	edited, _ := m.new.JointDef(id)
	old, existed := m.old.JointDef(id)
	renumbered := old
	if ownName(old.Name) == ownName(edited.Name) {
		renumbered.Name = edited.Name
	}
	unchanged := existed && same(renumbered, edited)
	if !unchanged {
		m.rejoined = append(m.rejoined, id)
		if err := cmp.Or(m.restoreBody(edited.A), m.restoreBody(edited.B)); err != nil {
			return err
		}
	}
	saved, present := m.world.JointDef(id)
	_, wasPresent := m.before.JointDef(id)
	switch {
	case same(old, edited) || unchanged && !present:
		return nil
	case present:
		c := mergeFields(old, edited, &saved)
		if saved.Check() != nil { // the two sides' changes do not go together
			c.add("every property", true)
			saved = edited
		}
		if !unchanged {
			m.report.note(jointTitle(m.new, id), c)
		}
		return m.world.EditJoint(id, func(def *physics.JointDef) { *def = saved })
	case !existed:
		m.report.Added = append(m.report.Added, jointTitle(m.new, id))
	case wasPresent: // it went with a body that it no longer holds
		m.report.Changed = append(m.report.Changed, jointTitle(m.new, id))
	default:
		m.report.override("the removal of " + jointTitle(m.new, id))
	}
	return editorOf(m.world).AddJoint(id, edited)
}

// restoreJoint gives a body that has been brought back the joints that went with it.
func (m *merger) restoreJoint(id physics.JointID) error {
	def, _ := m.new.JointDef(id)
	_, present := m.world.JointDef(id)
	missing := func(end physics.BodyID) bool { return end != 0 && !exists(m.world, end) }
	if present || !m.restored[def.A] && !m.restored[def.B] || missing(def.A) || missing(def.B) {
		return nil
	}
	m.rejoined = append(m.rejoined, id)
	return editorOf(m.world).AddJoint(id, def)
}

// closeJoints puts back, where the scene has them, the bodies of each joint that the edit has pulled
// apart. The solver would otherwise fling them together.
func (m *merger) closeJoints() error {
	byBody := map[physics.BodyID][]physics.JointID{}
	queue := slices.Clone(m.rejoined)
	for joint := range m.world.Joints() {
		byBody[joint.A] = append(byBody[joint.A], joint.ID)
		byBody[joint.B] = append(byBody[joint.B], joint.ID)
		if m.placed[joint.A] || m.placed[joint.B] {
			queue = append(queue, joint.ID)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		joint, _ := m.world.Joint(id)
		if jointError(m.world, id) <= jointSlack+jointError(m.new, id) {
			continue
		}
		if _, authored := m.new.Joint(id); !authored {
			if jointError(m.world, id) > jointSlack+jointError(m.before, id) {
				m.report.override(jointTitle(m.world, id) + ", which was made in play")
				_ = m.world.RemoveJoint(id) // it exists
			}
			continue
		}
		for _, end := range [...]physics.BodyID{joint.A, joint.B} {
			moved, err := m.resetPose(end)
			if err != nil {
				return fmt.Errorf("%s: %w", bodyTitle(m.new, end), err)
			}
			if moved {
				queue = append(queue, byBody[end]...)
			}
		}
	}
	return nil
}

// jointError returns the most by which a joint is outside its locks and rigid limits. It is 0 if there is no such joint.
func jointError(w *physics.World, id physics.JointID) (most float32) {
	joint, _ := w.Joint(id)
	def, _ := w.JointDef(id)
	for axis := physics.LinearX; axis <= physics.LinearZ; axis <<= 1 {
		if def.Locked&axis != 0 {
			most = vec.Max(most, vec.Abs(joint.Measure(axis)))
		}
	}
	if turns := def.Locked & physics.AngularAxes; turns != 0 {
		most = vec.Max(most, vec.Abs(joint.Measure(turns)))
	}
	for _, limit := range def.Limits {
		if limit.Stiffness == 0 && limit.Damping == 0 {
			measure := joint.Measure(limit.Axes)
			most = vec.Max(most, vec.Max(limit.Min-measure, measure-limit.Max))
		}
	}
	return most
}
