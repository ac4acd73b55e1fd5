//go:build ode

package cengine

// #cgo pkg-config: ode
// #include "backend.h"
import "C"

import "github.com/entrain/entrain/engine"

// ODE returns the engine that runs on the Open Dynamics Engine.
func ODE() engine.Engine {
	return library{
		engine.Info{Version: C.GoString(C.odeVersion()), Features: sharedFeatures | engine.PartFilters},
		func() *C.Backend { return C.newODE() },
	}
}
