//go:build bullet

package bullet

import (
	"testing"

	"github.com/entrain/entrain/engine/enginetest"
)

func TestConformance(t *testing.T) { enginetest.Run(t, "bullet") }
