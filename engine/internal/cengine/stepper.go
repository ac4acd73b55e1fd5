//go:build bullet || ode

package cengine

// #cgo CXXFLAGS: -std=c++17 -O2 -g0
// #include "backend.h"
import "C"

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const sharedFeatures = engine.AllFeatures &^ (engine.FastBodies | engine.SoftBodies | engine.PartFilters)

// library is an engine that runs on a C++ library.
type library struct {
	info engine.Info
	open func() *C.Backend
}

func (l library) Info() engine.Info { return l.info }

func (l library) NewStepper() engine.Stepper {
	s := &stepper{open: l.open, world: &backendWorld{}}
	runtime.AddCleanup(s, (*backendWorld).free, s.world)
	return s
}

// stepper owns a backend world, which is freed when the stepper is collected.
type stepper struct {
	open  func() *C.Backend
	world *backendWorld
	spent time.Duration

	bodies []C.BodyState
	joints []C.JointState
	rows   []C.Row
}

func (s *stepper) LibraryTime() time.Duration { return s.spent }

func (s *stepper) Advance(step *physics.EngineStep) {
	defer runtime.KeepAlive(s)
	w := s.world
	if w.handle == nil {
		*w = backendWorld{handle: s.open(), prototypes: map[uint64]*prototype{}}
	}
	w.sync(step)
	s.loadJoints(step)
	s.bodies = s.bodies[:0]
	for i, b := range w.bodies {
		s.bodies = append(s.bodies, b.exportState(&step.Bodies[i]))
	}
	stepResult := C.step(w.handle, C.float(step.TimeStep), toC(step.Gravity), unsafe.SliceData(s.bodies), C.int(len(s.bodies)),
		unsafe.SliceData(s.joints), C.int(len(s.joints)), unsafe.SliceData(s.rows))
	s.spent += time.Duration(stepResult.nanoseconds)
	if stepResult.failed {
		// The library met numbers that it cannot handle. Everything stops where it is, and goes on in a new backend world.
		*w = backendWorld{}
		for i := range step.Bodies {
			step.Bodies[i].Velocity, step.Bodies[i].AngularVelocity = vec.Vec3{}, vec.Vec3{}
		}
		return
	}
	step.DecidesSleep = true
	for i, b := range w.bodies {
		b.importState(&s.bodies[i], &step.Bodies[i])
	}
	for i := range s.joints {
		step.Joints[i].Force, step.Joints[i].Torque = fromC(s.joints[i].force), fromC(s.joints[i].torque)
	}
	for _, report := range unsafe.Slice(stepResult.reports, stepResult.reportCount) {
		step.Contacts = append(step.Contacts, physics.EngineContact{
			A: physics.BodyID(report.a), B: physics.BodyID(report.b), Point: fromC(report.point), Normal: fromC(report.normal),
		})
	}
}

func (s *stepper) loadJoints(step *physics.EngineStep) {
	s.joints, s.rows = s.joints[:0], s.rows[:0]
	for i, j := range s.world.joints {
		r := newRowBuilder(step, &step.Joints[i], s.rows)
		r.addAll()
		s.joints = append(s.joints, C.JointState{
			joint: j.handle, rows: C.int(len(r.rows) - len(s.rows)), pointA: toC(r.a.frame.Position), point: toC(r.b.frame.Position),
		})
		s.rows = r.rows
	}
}

func toC(v vec.Vec3) C.Vec   { return C.Vec{C.float(v.X), C.float(v.Y), C.float(v.Z)} }
func fromC(v C.Vec) vec.Vec3 { return vec.XYZ(float32(v.x), float32(v.y), float32(v.z)) }

func poseToC(position vec.Vec3, q vec.Quat) C.Pose {
	return C.Pose{toC(position), C.Quat{C.float(q.X), C.float(q.Y), C.float(q.Z), C.float(q.W)}}
}
