//go:build ode

package ode

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/engine/internal/cengine"
)

func init() { engine.Register("ode", cengine.ODE()) }
