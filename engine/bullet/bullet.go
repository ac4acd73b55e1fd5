//go:build bullet

package bullet

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/foreign"
)

func init() { engine.Register("bullet", foreign.Bullet()) }
