//go:build bullet || ode

package cengine

// #include "twin.h"
import "C"

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// twin is a library's copy of a world. Its lists are in the order of the last step's.
type twin struct {
	handle *C.Twin
	forms  map[uint64]*form // by revision
	bodies []*body
	joints []*joint

	spareBodies []*body
	spareJoints []*joint
}

type body struct {
	handle *C.Body
	id     physics.BodyID
	form   *form

	// What the library holds.
	pose           vec.Pose
	velocity, spin vec.Vec3
}

type joint struct {
	handle   *C.Joint
	id       physics.JointID
	revision uint64
	a, b     *body // nil is the world
}

// match adds and removes until the twin holds what a step lists. An edited body or joint is made anew.
func (t *twin) match(step *physics.EngineStep) {
	var stale []*body
	old, bodies := t.bodies, t.spareBodies[:0]
	for i := range step.Bodies {
		b := &step.Bodies[i]
		for len(old) > 0 && (old[0].id < b.ID || old[0].id == b.ID && old[0].form.revision != b.Revision) {
			stale, old = append(stale, old[0]), old[1:]
		}
		if len(old) > 0 && old[0].id == b.ID {
			bodies, old = append(bodies, old[0]), old[1:]
		} else {
			bodies = append(bodies, t.addBody(b))
		}
	}
	stale, t.bodies, t.spareBodies = append(stale, old...), bodies, t.bodies
	t.matchJoints(step)
	for _, b := range stale {
		C.removeBody(t.handle, b.handle)
		b.form.users--
		if b.form.users == 0 {
			delete(t.forms, b.form.revision)
			C.freeForm(b.form.handle)
		}
	}
}

func (t *twin) matchJoints(step *physics.EngineStep) {
	old, joints := t.joints, t.spareJoints[:0]
	for i := range step.Joints {
		j := &step.Joints[i]
		same := func(k *joint) bool { return k.revision == j.Revision && k.a == t.at(j.A) && k.b == t.at(j.B) }
		for ; len(old) > 0 && (old[0].id < j.ID || old[0].id == j.ID && !same(old[0])); old = old[1:] {
			C.removeJoint(t.handle, old[0].handle)
		}
		if len(old) > 0 && old[0].id == j.ID {
			joints, old = append(joints, old[0]), old[1:]
		} else {
			joints = append(joints, t.addJoint(step, j))
		}
	}
	for _, j := range old {
		C.removeJoint(t.handle, j.handle)
	}
	t.joints, t.spareJoints = joints, t.joints
}

func (t *twin) at(index int) *body {
	if index < 0 {
		return nil
	}
	return t.bodies[index]
}

func (t *twin) addBody(b *physics.EngineBody) *body {
	f := t.forms[b.Revision]
	if f == nil {
		f = newForm(b)
		t.forms[b.Revision] = f
	}
	f.users++
	handle := C.addBody(t.handle, f.handle, C.uint64_t(b.ID), poseToC(b.Pose.Apply(b.Center), b.Pose.Rotation))
	return &body{handle: handle, id: b.ID, form: f, pose: b.Pose}
}

func (t *twin) addJoint(step *physics.EngineStep, j *physics.EngineJoint) *joint {
	d := j.Def
	made := &joint{id: j.ID, revision: j.Revision, a: t.at(j.A), b: t.at(j.B)}
	hasRows := d.Locked != physics.LinearAxes || len(d.Limits)+len(d.Drives) > 0
	weighed := d.BreakForce > 0 || d.BreakTorque > 0
	end := func(index int, frame vec.Pose) (*C.Body, C.Vec) {
		if index < 0 {
			return nil, toC(frame.Position)
		}
		return t.bodies[index].handle, toC(frame.Position.Sub(step.Bodies[index].Center))
	}
	spec := C.JointSpec{pinned: C.bool(isPinned(d)), rows: C.bool(hasRows), collide: C.bool(d.Collide), weighed: C.bool(weighed)}
	spec.a, spec.onA = end(j.A, d.FrameA)
	spec.b, spec.onB = end(j.B, d.FrameB)
	made.handle = C.addJoint(t.handle, spec)
	return made
}

func (t *twin) free() {
	if t.handle != nil {
		t.match(&physics.EngineStep{})
		C.freeTwin(t.handle)
	}
}

// state tells the library of a body. What has not changed is left alone, so
// that the library's own state is not rounded.
func (b *body) state(e *physics.EngineBody) C.BodyState {
	moving := e.Motion == physics.Kinematic && (b.velocity != vec.Vec3{} || b.spin != vec.Vec3{})
	s := C.BodyState{
		body: b.handle, pose: poseToC(e.Pose.Apply(e.Center), e.Pose.Rotation),
		velocity: toC(e.Velocity), spin: toC(e.AngularVelocity), force: toC(e.Force), torque: toC(e.Torque),
		placed: C.bool(e.Pose != b.pose || moving), pushed: C.bool(e.Velocity != b.velocity || e.AngularVelocity != b.spin),
		stirred: C.bool(e.Stirred), asleep: C.bool(e.Asleep),
	}
	b.pose, b.velocity, b.spin = e.Pose, e.Velocity, e.AngularVelocity
	return s
}

// take gives a body what the library made of it.
func (b *body) take(s *C.BodyState, e *physics.EngineBody) {
	if e.Motion != physics.Dynamic {
		return
	}
	e.Asleep = bool(s.asleep)
	if e.Asleep {
		e.Velocity, e.AngularVelocity = vec.Vec3{}, vec.Vec3{}
	} else {
		q := s.pose.rotation
		e.Pose.Rotation = vec.Quat{X: float32(q.x), Y: float32(q.y), Z: float32(q.z), W: float32(q.w)}
		e.Pose.Position = fromC(s.pose.position).Sub(e.Pose.Rotation.Rotate(e.Center))
		e.Velocity, e.AngularVelocity = fromC(s.velocity), fromC(s.spin)
	}
	b.pose, b.velocity, b.spin = e.Pose, e.Velocity, e.AngularVelocity
}
