//go:build !js

package bridge

import "time"

// stopwatch always returns 0 outside a browser, where a bridge runs on virtual time.
func stopwatch() time.Duration { return 0 }
