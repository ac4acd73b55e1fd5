//go:build bullet

package cengine

// #cgo pkg-config: bullet
// #include "backend.h"
import "C"

import (
	"fmt"

	"github.com/entrain/entrain/engine"
)

// Bullet returns the engine that runs on the Bullet library.
func Bullet() engine.Engine {
	version := int(C.bulletVersion())
	return library{
		engine.Info{Version: fmt.Sprintf("%d.%02d", version/100, version%100), Features: sharedFeatures},
		func() *C.Backend { return C.newBullet() },
	}
}
