//go:build ode

package ode

import (
	"testing"

	"github.com/entrain/entrain/engine/enginetest"
)

func TestConformance(t *testing.T) { enginetest.Run(t, "ode") }
