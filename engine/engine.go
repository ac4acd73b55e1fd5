package engine

import (
	"fmt"

	"github.com/entrain/entrain/internal/friend"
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
	Advance(*physics.EngineStep)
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
		friend.SetEngine(w, attach(stepper, name, e.Info().Features))
	} else {
		friend.SetEngine(w, nil)
	}
	return nil
}

// attach keeps a stepper's timer in sight, if it has one.
func attach(stepper Stepper, name string, features Features) any {
	a := &attached{stepper, name, features}
	if timer, ok := stepper.(friend.Timer); ok {
		return struct {
			*attached
			friend.Timer
		}{a, timer}
	}
	return a
}

// attached is an engine as a world sees it.
type attached struct {
	Stepper
	name     string
	features Features
}

func (a *attached) CheckBody(d physics.BodyDef) error { return a.checkFeatures(neededBy(&d)) }
func (a *attached) CheckJoint(physics.JointDef) error { return a.checkFeatures(Joints) }
func (a *attached) CheckSoft(physics.SoftDef) error   { return a.checkFeatures(SoftBodies) }

func (a *attached) checkFeatures(needed Features) error {
	if lacking := a.features.missing(needed); lacking != 0 {
		return fmt.Errorf("the engine %q lacks %v", a.name, lacking)
	}
	return nil
}
