package engine

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/internalapi"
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
	// Exact says that a step's outcome follows from its EngineStep alone, with the same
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
		internalapi.Of(w).SetEngine(&attached{stepper, name, e.Info().Features})
	} else {
		internalapi.Of(w).SetEngine(nil)
	}
	return nil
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

// CheckCrushes always fails: crushes are found in the native solver's contacts, so no engine can claim them.
func (a *attached) CheckCrushes() error {
	return fmt.Errorf("the engine %q lacks crush reports", a.name)
}

// LibrarySeconds lets a benchmark time a C++ library apart from the copying to and from it.
func (a *attached) LibrarySeconds() (float64, bool) {
	timer, ok := a.Stepper.(interface{ LibraryTime() time.Duration })
	if !ok {
		return 0, false
	}
	return timer.LibraryTime().Seconds(), true
}

func (a *attached) checkFeatures(needed Features) error {
	if lacking := a.features.missing(needed); lacking != 0 {
		return fmt.Errorf("the engine %q lacks %v", a.name, lacking)
	}
	return nil
}
