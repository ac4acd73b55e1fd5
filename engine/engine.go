package engine

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/physics"
)

// Engine is a way of moving bodies. It must be safe for concurrent use.
type Engine interface {
	Info() Info
	// NewStepper returns what advances one world. Nil means the world's own solver.
	NewStepper() Stepper
}

// Stepper advances one world, from one goroutine at a time. It is dropped with
// its world; free any outside memory with [runtime.AddCleanup].
type Stepper interface {
	Advance(*Step)
}

// Info is what an engine says of itself.
type Info struct {
	// Version changes whenever the engine would give other results. A client
	// simulates a sector only with the version that the server has.
	Version  string
	Features Features
	// Exact says that a step's outcome follows from its Step alone, with the same
	// bits on every machine. Rollback mode needs that.
	Exact bool
}

// What a [Stepper] works on.
type (
	// Step is one step's work: the whole world, with the forces on it.
	Step = physics.EngineStep
	// Body is a body in a Step.
	Body = physics.EngineBody
	// Joint is a joint in a Step.
	Joint = physics.EngineJoint
	// Contact is a place where two bodies pressed on each other.
	Contact = physics.EngineContact
)

// Timer is a [Stepper] that wraps a library, and can tell that library's work from its own copying.
type Timer interface {
	// LibraryTime returns the CPU time that the library's steps have taken so far.
	LibraryTime() time.Duration
}

// Use has a registered engine advance a world from now on. It fails as [Check]
// does, and the world then refuses anything added that the engine lacks.
func Use(w *physics.World, name string) error {
	e, err := Lookup(name)
	if err == nil {
		err = Check(w, name)
	}
	if err != nil {
		return err
	}
	if stepper := e.NewStepper(); stepper != nil {
		w.SetEngine(&attached{stepper, name, e.Info().Features})
	} else {
		w.SetEngine(nil)
	}
	return nil
}

// StepperOf returns what [Use] gave a world, or nil if it runs on its own solver.
func StepperOf(w *physics.World) Stepper {
	if a, ok := w.Engine().(*attached); ok {
		return a.Stepper
	}
	return nil
}

// attached is an engine as a world sees it.
type attached struct {
	Stepper
	name     string
	features Features
}

func (a *attached) CheckBody(d physics.BodyDef) error { return a.refuse(neededBy(&d)) }
func (a *attached) CheckJoint(physics.JointDef) error { return a.refuse(Joints) }
func (a *attached) CheckSoft(physics.SoftDef) error   { return a.refuse(SoftBodies) }

func (a *attached) refuse(needed Features) error {
	if lacking := a.features.lacking(needed); lacking != 0 {
		return fmt.Errorf("the engine %q lacks %v", a.name, lacking)
	}
	return nil
}
