//go:build bullet || ode

package cengine

// #include "backend.h"
import "C"

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// backendWorld is a library's copy of a world. Its lists are in the order of the last step's.
type backendWorld struct {
	handle     *C.Backend
	prototypes map[uint64]*prototype // by revision
	bodies     []*body
	joints     []*joint

	spareBodies []*body
	spareJoints []*joint
}

type body struct {
	handle    *C.Body
	id        physics.BodyID
	prototype *prototype

	// What the library holds.
	pose                      vec.Pose
	velocity, angularVelocity vec.Vec3
}

type joint struct {
	handle   *C.Joint
	id       physics.JointID
	revision uint64
	a, b     *body // nil is the world
}

// sync adds and removes until the backend world holds what a step lists. An edited body or joint is removed and added again.
func (w *backendWorld) sync(step *physics.EngineStep) {
	var stale []*body
	old, bodies := w.bodies, w.spareBodies[:0]
	for i := range step.Bodies {
		b := &step.Bodies[i]
		for len(old) > 0 && (old[0].id < b.ID || old[0].id == b.ID && old[0].prototype.revision != b.Revision) {
			stale = append(stale, old[0])
			old = old[1:]
		}
		if len(old) > 0 && old[0].id == b.ID {
			bodies = append(bodies, old[0])
			old = old[1:]
		} else {
			bodies = append(bodies, w.addBody(b))
		}
	}
	stale = append(stale, old...)
	w.bodies, w.spareBodies = bodies, w.bodies
	w.syncJoints(step)
	for _, b := range stale {
		C.removeBody(w.handle, b.handle)
		b.prototype.users--
		if b.prototype.users == 0 {
			delete(w.prototypes, b.prototype.revision)
			C.freePrototype(b.prototype.handle)
		}
	}
}

func (w *backendWorld) syncJoints(step *physics.EngineStep) {
	old, joints := w.joints, w.spareJoints[:0]
	for i := range step.Joints {
		j := &step.Joints[i]
		same := func(k *joint) bool { return k.revision == j.Revision && k.a == w.at(j.A) && k.b == w.at(j.B) }
		for ; len(old) > 0 && (old[0].id < j.ID || old[0].id == j.ID && !same(old[0])); old = old[1:] {
			C.removeJoint(w.handle, old[0].handle)
		}
		if len(old) > 0 && old[0].id == j.ID {
			joints = append(joints, old[0])
			old = old[1:]
		} else {
			joints = append(joints, w.addJoint(step, j))
		}
	}
	for _, j := range old {
		C.removeJoint(w.handle, j.handle)
	}
	w.joints, w.spareJoints = joints, w.joints
}

func (w *backendWorld) at(index int) *body {
	if index < 0 {
		return nil
	}
	return w.bodies[index]
}

func (w *backendWorld) addBody(b *physics.EngineBody) *body {
	f := w.prototypes[b.Revision]
	if f == nil {
		f = newPrototype(b)
		w.prototypes[b.Revision] = f
	}
	f.users++
	handle := C.addBody(w.handle, f.handle, C.uint64_t(b.ID), poseToC(b.Pose.Apply(b.Center), b.Pose.Rotation))
	return &body{handle: handle, id: b.ID, prototype: f, pose: b.Pose}
}

func (w *backendWorld) addJoint(step *physics.EngineStep, j *physics.EngineJoint) *joint {
	d := j.Def
	made := &joint{id: j.ID, revision: j.Revision, a: w.at(j.A), b: w.at(j.B)}
	hasRows := d.Locked != physics.LinearAxes || len(d.Limits)+len(d.Drives) > 0
	needsFeedback := d.BreakForce > 0 || d.BreakTorque > 0
	end := func(index int, frame vec.Pose) (*C.Body, C.Vec) {
		if index < 0 {
			return nil, toC(frame.Position)
		}
		return w.bodies[index].handle, toC(frame.Position.Sub(step.Bodies[index].Center))
	}
	spec := C.JointSpec{pinned: C.bool(isPinned(d)), rows: C.bool(hasRows), collide: C.bool(d.Collide), needsFeedback: C.bool(needsFeedback)}
	spec.a, spec.onA = end(j.A, d.FrameA)
	spec.b, spec.onB = end(j.B, d.FrameB)
	made.handle = C.addJoint(w.handle, spec)
	return made
}

func (w *backendWorld) free() {
	if w.handle != nil {
		w.sync(&physics.EngineStep{})
		C.freeBackend(w.handle)
	}
}

// exportState returns a body's state for the library. What has not changed is left alone, so
// that the library's own state is not rounded.
func (b *body) exportState(e *physics.EngineBody) C.BodyState {
	moving := e.Motion == physics.Kinematic && (b.velocity != vec.Vec3{} || b.angularVelocity != vec.Vec3{})
	s := C.BodyState{
		body: b.handle, pose: poseToC(e.Pose.Apply(e.Center), e.Pose.Rotation),
		velocity: toC(e.Velocity), angularVelocity: toC(e.AngularVelocity), force: toC(e.Force), torque: toC(e.Torque),
		poseChanged: C.bool(e.Pose != b.pose || moving), velocityChanged: C.bool(e.Velocity != b.velocity || e.AngularVelocity != b.angularVelocity),
		wake: C.bool(e.Stirred), asleep: C.bool(e.Asleep),
	}
	b.pose, b.velocity, b.angularVelocity = e.Pose, e.Velocity, e.AngularVelocity
	return s
}

// importState copies the library's result into a body.
func (b *body) importState(s *C.BodyState, e *physics.EngineBody) {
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
		e.Velocity, e.AngularVelocity = fromC(s.velocity), fromC(s.angularVelocity)
	}
	b.pose, b.velocity, b.angularVelocity = e.Pose, e.Velocity, e.AngularVelocity
}
