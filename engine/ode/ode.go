//go:build ode

package ode

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/foreign"
)

func init() { engine.Register("ode", foreign.ODE()) }
