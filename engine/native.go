package engine

import (
	"strconv"

	"github.com/entrain/entrain/physics"
)

// ownVersion is that of the engines in this package, which all use the world's arithmetic.
var ownVersion = strconv.Itoa(physics.SimulationVersion)

type native struct{}

func (native) Info() Info { return Info{Version: ownVersion, Features: nativeFeatures, Exact: true} }

func (native) NewStepper() Stepper { return nil }
