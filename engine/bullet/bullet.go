//go:build bullet

package bullet

import (
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/engine/internal/cengine"
)

func init() { engine.Register("bullet", cengine.Bullet()) }
