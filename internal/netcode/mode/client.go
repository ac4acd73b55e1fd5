package mode

import "github.com/entrain/entrain/physics"

// StepObserver is shown a client's world as it is run, in order to draw it.
type StepObserver interface {
	// BeforeLastStep comes before the last tick of a run.
	BeforeLastStep(*physics.World)
	// AfterStep comes after each tick. Corrected says that the server's news caused the run.
	AfterStep(w *physics.World, corrected bool)
}
